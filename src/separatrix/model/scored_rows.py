"""A model's or a method's answers for labelled rows, kept so that they can be judged in other ways."""

from dataclasses import dataclass

from separatrix.core.types import Floats, Labels
from separatrix.model.links import Link


@dataclass(frozen=True, eq=False, repr=False)
class ScoredRows:
    truth: Labels  # For classes, positions in their labels. A negative one is none of them.
    answers: Labels
    scores: Floats | None
    link: Link | None  # What gives these scores' probabilities.
    # Of each row, where folds chose their own. Like a model's, they apply to the positive class's score.
    thresholds: Floats | None = None
