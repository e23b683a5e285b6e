"""How scores become probabilities, for the learners whose scores mean any."""

from dataclasses import dataclass
from typing import TypeAlias

from separatrix.core.calibration import Calibration
from separatrix.core.linear import probabilities
from separatrix.core.types import Floats


@dataclass(frozen=True)
class Logit:
    """Scores are log odds."""

    def __call__(self, scores: Floats) -> Floats:
        return probabilities(scores)


Link: TypeAlias = Logit | Calibration
