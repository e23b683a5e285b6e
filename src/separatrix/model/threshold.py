"""Choosing the threshold of least expected cost from the scores of held-out rows.

Three candidates assume ever less and need ever more rows: the Bayes rule for log odds, that rule after
calibration, and the cheapest cut of the rows themselves. Each replaces the last only if the rows favour it.
"""

import math

import numpy as np

from separatrix.core.types import Bools, Floats
from separatrix.solvers.platt import fit_calibration

# The saving that a candidate must show, in standard errors. In simulations, asking for more lost more to
# scores that were not what they claimed than it gained on those that were.
_PROOF_FOR_CALIBRATED = 0.5
_PROOF_FOR_EMPIRICAL = 1.0


def choose_threshold(is_positive: Bools, scores: Floats, cost: float, *, log_odds: bool) -> float:
    """Return the score above which to answer positive, if a miss costs `cost` and a false alarm 1."""
    bayes = 0.0 - math.log(cost)
    finite = np.isfinite(scores)
    is_positive, scores = is_positive[finite], scores[finite].astype(np.float64)
    if is_positive.all() or not is_positive.any():
        return bayes if log_odds else 0.0
    savings = np.where(is_positive, cost, -1.0)  # Of answering positive, for each row.

    def better(old: float, new: float, proof: float) -> float:
        changes = (scores > new).astype(int) - (scores > old)
        # Where both answers cost the same on average, a row's saving has mean 0 and variance `cost`.
        return new if changes @ savings > proof * math.sqrt(cost * np.count_nonzero(changes)) else old

    cuts, paid = _cuts_and_costs(scores, savings)
    line = fit_calibration(scores, is_positive.astype(np.intp), np.ones(len(scores)))
    # Scores that say nothing have no slope, which would send the threshold far beyond any of them.
    best = float(np.clip((bayes - line.offsets[0]) / line.slope, cuts[0], cuts[-1]))
    if log_odds:
        best = better(bayes, best, _PROOF_FOR_CALIBRATED)
    return better(best, _middle_of_the_cheapest(cuts, paid, cost), _PROOF_FOR_EMPIRICAL)


def _cuts_and_costs(scores: Floats, savings: Floats) -> tuple[Floats, Floats]:
    """Return a threshold in each gap between the scores and at both ends, and its cost above the least."""
    values, places = np.unique(scores, return_inverse=True)
    margin = float(np.ptp(values)) / len(values) or max(1.0, abs(float(values[0])))
    cuts = np.concatenate([values[:1] - margin, (values[:-1] + values[1:]) / 2, values[-1:] + margin])
    paid = np.append(0, np.cumsum(np.bincount(places, savings)))
    return cuts, paid - paid.min()


def _middle_of_the_cheapest(cuts: Floats, paid: Floats, cost: float) -> float:
    """The very cheapest cut owes much to luck, so take the median of all, weighed by how cheap they are."""
    weights = np.cumsum(np.exp(-paid / math.sqrt(cost)))  # In units of the luck of one row.
    return float(cuts[np.searchsorted(weights, weights[-1] / 2)])
