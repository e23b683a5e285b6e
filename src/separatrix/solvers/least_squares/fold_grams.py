"""Every fold's least-squares sums, from one read of X."""

import operator

import numpy as np

from separatrix.core.folds import Folds
from separatrix.core.threads import blocks
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Sample, Units, sum_parts
from separatrix.solvers.fold_sums import training_sums
from separatrix.solvers.least_squares.problem import Problem
from separatrix.solvers.least_squares.sums import Sums, gather

_PROBE_ROWS = 128
# A fold is read again if moving to its own mean cancels all but this share of a column's squares.
_LEAST_LEFT = 1e-3


def shown_to(problem: Problem, folds: Folds, k: int) -> Problem:
    return Problem(problem.matrix, problem.targets, problem.weights * folds.shown(k), problem.has_bias)


def has_room(problem: Problem, side: int, count: int) -> bool:
    """Say whether so many square matrices may be kept."""
    return 8 * side**2 * max(count, 3) <= 3 * problem.matrix.spare_bytes


def are_sound(sums: Sums) -> bool:
    """Say whether no square overflowed or underflowed."""
    return bool(np.isfinite(sums.gram).all() and not sums.cross[sums.raw_norms < 1e-140].any())


def fold_grams(problem: Problem, folds: Folds) -> list[Sums]:
    """Products about one centre, which all folds share, simply add up."""
    centre = _centre(problem)
    products = training_sums(folds, lambda rows: _products(problem, rows, centre), operator.add)
    return [
        _centred(problem, each, centre) or gather(shown_to(problem, folds, k))
        for k, each in enumerate(products)
    ]


def _centre(problem: Problem) -> Floats:
    """Return a middling value of each column, a zero for the ones, and a middling value of each target.

    Unlike a mean, it leaves a rare column exactly zero in the folds that never see it.
    """
    matrix, rows = problem.matrix, problem.sample.rows
    rows = rows[:: len(rows) // _PROBE_ROWS | 1].copy()
    raw = Units(np.zeros(matrix.n_columns), np.ones(matrix.n_columns + 1))
    probe = np.hstack(
        [matrix.standardised(Sample(rows, np.ones(len(rows))), raw, np.float64), problem.targets[rows]]
    )
    centre = problem.has_bias * np.sort(probe, axis=0)[len(rows) // 2]
    centre[matrix.n_columns] = 0
    if matrix.is_sparse:
        centre[np.abs(centre) <= 10 * probe.std(axis=0)] = 0
    return np.asarray(centre)


def _products(problem: Problem, rows: Ints, centre: Floats) -> Floats:
    """Return the weighted Gram matrix of [X, ones, targets] less the centre."""
    matrix, width = problem.matrix, problem.matrix.n_columns + 1
    rows, units = rows[problem.weights[rows] > 0], Units(centre[: width - 1], np.ones(width))
    weights = problem.weights[rows]
    roots, out = np.sqrt(weights), np.zeros((len(centre), len(centre)))
    if not len(rows):
        return out
    targets = (problem.targets[rows] - centre[width:]) * roots[:, None]

    def part_sum(part: slice) -> Floats:
        total = np.zeros((len(centre), width))
        for block in blocks(part, max(matrix.block_rows, 2 * width)):
            piece = matrix.standardised(Sample(rows[block], roots[block]), units, np.float64)
            total[:width] += piece.T @ piece
            total[width:] += targets[block].T @ piece
        return total

    if matrix.is_sparse and not units.centre.any():
        amounts = np.zeros(problem.targets.shape)
        np.add.at(amounts, rows, targets * roots[:, None])
        out[:width, :width] = matrix.gram(Sample(rows, weights), units, np.float64)
        out[width:, :width] = matrix.transposed_times(
            amounts[:, 0] if amounts.size == len(amounts) else amounts
        ).T
    else:
        out[:, :width] = sum_parts(part_sum, len(rows), matrix.gram_cost(len(rows)))
    out[width:, width:] = targets.T @ targets
    return out


def _centred(problem: Problem, products: Floats, centre: Floats) -> Sums | None:
    """Only the lower triangle of `products` has the targets."""
    d = problem.matrix.n_columns
    total = float(products[d, d])
    offsets, target_offsets = (
        problem.has_bias * products[part, d] / total for part in (slice(d), slice(d + 1, None))
    )
    gram = np.outer(-total * offsets, offsets)
    gram += products[:d, :d]
    squares = products.diagonal()[d + 1 :] - total * target_offsets**2
    if not (np.append(gram.diagonal(), squares) >= _LEAST_LEFT * np.delete(products.diagonal(), d)).all():
        return None
    cross = products[d + 1 :, :d].T - np.outer(total * offsets, target_offsets)
    means, target_means = centre[:d] + offsets, centre[d + 1 :] + target_offsets
    return Sums(total, means, target_means, gram, cross, squares, float(np.finfo(np.float64).eps))
