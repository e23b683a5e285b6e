"""How scores become probabilities, for the learners whose scores mean any."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from separatrix.core.calibration import Calibration
from separatrix.core.linear import probabilities
from separatrix.core.types import Floats


@dataclass(frozen=True)
class Logit:
    """Scores are log odds."""

    def __call__(self, scores: Floats) -> Floats:
        return probabilities(scores)


@dataclass(frozen=True)
class NormalisedSigmoids:
    """Each score is its class's log odds against the rest, and those chances are scaled to add up to 1."""

    def __call__(self, scores: Floats) -> Floats:
        return probabilities(-np.logaddexp(0, -scores))


Link: TypeAlias = Logit | NormalisedSigmoids | Calibration
