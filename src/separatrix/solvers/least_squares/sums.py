"""Gathering the sums that are all a least-squares fit needs to know of its rows."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.matrix.base import Sample, Units
from separatrix.solvers.least_squares.problem import Problem, through

# About this many rows give a centre that is near enough to the mean, for no pass over X.
_PROBE_ROWS = 512
# The sums are gathered again if moving to the true mean cancels all but this share of a column's squares.
_LEAST_LEFT = 1e-3


class Sums(NamedTuple):
    """Weighted sums of products of deviations from the means, in the columns' own units."""

    total: float
    means: Floats
    target_means: Floats
    gram: Floats  # (columns, columns)
    cross: Floats  # (columns, targets)
    target_squares: Floats
    precision: float  # of the arithmetic that made `gram`

    @property
    def raw_norms(self) -> Floats:
        """The columns' norms before centring, which is what their rounding errors are relative to."""
        return np.asarray(np.sqrt(np.maximum(self.gram.diagonal(), 0) + self.total * self.means**2))

    def merged(self, other: "Sums") -> "Sums":
        """Return the sums of both sets of rows. Only squares are added, so nothing cancels."""
        total = self.total + other.total
        share, gaps = other.total / total, other.means - self.means
        weight, target_gaps = self.total * share, other.target_means - self.target_means
        gram = np.outer(weight * gaps, gaps)
        gram += self.gram
        gram += other.gram
        return Sums(
            total,
            self.means + share * gaps,
            self.target_means + share * target_gaps,
            gram,
            self.cross + other.cross + np.outer(weight * gaps, target_gaps),
            self.target_squares + other.target_squares + weight * target_gaps**2,
            max(self.precision, other.precision),
        )


def gather(problem: Problem, dtype: type[np.floating[Any]] = np.float64) -> Sums:
    """Read X twice: for its Gram matrix, in the given precision, and for its products with the targets."""
    rows, weights = problem.sample
    stride = len(rows) // _PROBE_ROWS | 1  # An odd stride stays out of step with rows that come in pairs.
    probe = Sample(rows[::stride].copy(), weights[::stride].copy())
    means, gram, precision, is_sound = _centred_gram(problem, probe, dtype)
    if not is_sound:
        means, gram, precision, _ = _centred_gram(problem, problem.sample, dtype)
    flat = through(means, problem.target_means, np.zeros((len(means), len(problem.target_means))))
    sums, target_squares = problem.residual_sums(flat)
    cross = sums[:-1] - np.outer(means, sums[-1])
    return Sums(problem.total, means, problem.target_means, gram, cross, target_squares, precision)


def _centred_gram(
    problem: Problem, probe: Sample, dtype: type[np.floating[Any]]
) -> tuple[Floats, Floats, float, bool]:
    """Centre on the probe's means, and let the column of ones say how far off those were."""
    centre, variance = problem.moments(probe)
    norms = np.sqrt(np.append(variance + 1e-16 * centre**2, 1) * problem.total)
    sizes = np.ldexp(1.0, np.frexp(norms)[1])  # Powers of two scale without rounding.
    scaled = problem.matrix.gram(problem.sample, Units(centre, 1 / sizes), dtype)
    gram = scaled[:-1, :-1] * sizes[:-1]
    gram *= sizes[:-1, None]
    about_centre = gram.diagonal().copy()
    offsets = problem.has_bias * scaled[-1, :-1] * sizes[:-1] * sizes[-1] / problem.total
    gram -= np.outer(problem.total * offsets, offsets)
    is_sound = bool((gram.diagonal() >= _LEAST_LEFT * about_centre).all())
    return centre + offsets, gram, float(np.finfo(scaled.dtype).eps), is_sound
