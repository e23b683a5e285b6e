"""What a classifier's mistakes cost, where a missed positive and a false alarm are not equally bad."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from separatrix.io.notes import quoted
from separatrix.model.confusion import Confusion


@dataclass(frozen=True)
class Costs:
    """A missed positive costs `cost`, and any other mistake costs 1."""

    cost: float
    threshold: float  # The answer is positive where the score of that class is above this.
    threshold_probability: float | None
    mean_cost: float
    baseline_cost: float  # That of always answering `cheapest_class`.
    cheapest_class: str

    @classmethod
    def of(
        cls,
        cells: Confusion,
        labels: tuple[str, ...],
        positive: int,
        cost: float,
        threshold: float,
        threshold_probability: float | None,
    ) -> Self:
        at_stake = cells.rows * np.where(cells.truth == positive, cost, 1.0) / cells.rows.sum()
        paid = float(at_stake[cells.truth != cells.answer].sum())
        baseline, cheapest = min((float(at_stake[cells.truth != k].sum()), k) for k in (0, 1))
        return cls(cost, threshold, threshold_probability, paid, baseline, labels[cheapest])

    def describe(self, positive: str) -> str:
        return (
            f"{rule_in_words(positive, self.cost, self.threshold, self.threshold_probability)}\n"
            f"Cost per row {self.mean_cost:.4g}, against {self.baseline_cost:.4g} "
            f"for always answering {quoted(self.cheapest_class)}"
        )


def rule_in_words(positive: str, cost: float, threshold: float, threshold_probability: float | None) -> str:
    """
    >>> rule_in_words("ill", 4, -1.3863, 0.2)
    'Answers "ill" above a score of -1.386 (a probability of 0.2), as a miss costs 4 times a false alarm.'
    """
    chance = "" if threshold_probability is None else f" (a probability of {threshold_probability:.4g})"
    return (
        f"Answers {quoted(positive)} above a score of {threshold:.4g}{chance}, "
        f"as a miss costs {cost:g} times a false alarm."
    )
