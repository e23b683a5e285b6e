"""For fewer rows than columns: the weights are a mixture of the rows, so solve for the mixture."""

import numpy as np
from scipy import linalg

from separatrix.core import progress
from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.matrix.base import Sample, Units
from separatrix.solvers.least_squares.problem import Answer, Problem, by_alpha, exact, through
from separatrix.solvers.least_squares.small import PivotedCholesky

_BLOCK_NUMBERS = 4_000_000
# The largest relative error that is accepted, by an estimate that errs on the high side.
_ROUGHEST = 1e-9


def by_row_space(problem: Problem, alphas: Floats) -> Answer | None:
    """Return None if the rows are too nearly dependent, as a column that dwarfs the rest makes them."""
    (rows, weights), matrix = problem.sample, problem.matrix
    means, variance = problem.moments(problem.sample)
    roots = np.sqrt(weights)
    overlaps = _overlaps(problem, means)
    # Products with the raw X cancel in proportion to how far its rows lie from zero.
    precision = np.finfo(np.float64).eps * np.sqrt(1 + means @ means / variance.sum())
    # Centred rows sum to zero. No target has a part in that direction, so it can be stiffened.
    stiffened = overlaps + problem.has_bias * overlaps.diagonal().mean() / problem.total * np.outer(
        roots, roots
    )
    targets = (problem.targets[rows] - problem.target_means) * roots[:, None]
    amounts = np.zeros(problem.targets.shape)
    for alpha, chosen in by_alpha(alphas):
        cholesky = PivotedCholesky(stiffened, alpha, floors=-alpha)
        if cholesky.rank < len(rows) or not precision * cholesky.condition <= _ROUGHEST:
            return None
        mixture = cholesky.solve(targets[:, chosen])
        amounts[np.ix_(rows[cholesky.order], chosen)] = mixture * roots[cholesky.order, None]
    sums = matrix.transposed_times(amounts)
    solutions = exact(through(means, problem.target_means, sums[:-1] - np.outer(means, sums[-1])))
    if alphas.any():
        return Answer(solutions, "row-space")
    rank = len(rows) - problem.has_bias
    return Answer(solutions, "row-space", rank, lambda: np.sqrt(linalg.eigvalsh(overlaps)[::-1][:rank]))


def _overlaps(problem: Problem, means: Floats) -> Floats:
    """Return the products of each pair of centred rows, times the roots of their weights."""
    (rows, weights), matrix = problem.sample, problem.matrix
    roots, units = np.sqrt(weights), Units(means, np.ones(len(means) + 1))
    overlaps = np.empty((len(rows), len(rows)))
    for block in blocks(slice(0, len(rows)), max(1, _BLOCK_NUMBERS // max(matrix.n_rows, matrix.n_columns))):
        progress.report(f"comparing row {block.start + 1:,} of {len(rows):,} with the others")
        planes = matrix.standardised(Sample(rows[block], roots[block]), units, np.float64).T.copy()
        planes[-1] = -means @ planes[:-1]
        overlaps[block] = matrix.times(planes)[rows].T * roots
    return overlaps
