"""Drawing planes at random, and keeping the one with the fewest errors."""

from typing import NamedTuple

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix, Sample, Units

MOST_DRAWS = 10_000_000
# A block is held to this many draws, weights and multiplications: the last so that Ctrl-C is answered.
_BLOCK_DRAWS, _BLOCK_WEIGHTS, _BLOCK_WORK = 64, 2_000_000, 500_000_000


class BestDraw(NamedTuple):
    planes: Floats  # A row for each plane: its weights, then its bias.
    best_errors: Floats  # The lowest weighted error rate after each draw.


def standard_units(matrix: Matrix, weights: Floats) -> Units:
    """Return the data's centre and scale. A constant column has a scale of zero, so it gets no weight."""
    rows = np.flatnonzero(weights)
    centre, squares = matrix.moments(Sample(rows, weights[rows]))
    deviations = np.sqrt(squares / weights.sum())
    return Units(centre, np.append(1 / np.where(deviations > 0, deviations, np.inf), 1))


def best_of(
    k: int, matrix: Matrix, classes: Ints, weights: Floats, n_planes: int, units: Units | None, seed: int
) -> BestDraw:
    """Draw every weight and bias from the standard normal, in the given units. The earliest wins a tie."""
    rng, width = np.random.default_rng(seed), matrix.n_columns + 1
    room = min(_BLOCK_WEIGHTS // width, _BLOCK_WORK // (matrix.size + 10 * matrix.n_rows)) // n_planes
    size = max(1, min(_BLOCK_DRAWS, room))
    errors, lowest, best = np.empty(k), np.inf, np.zeros((n_planes, width))
    with serial_blas():
        for start in range(0, k, size):
            progress.report(f"draw {start + 1:,} of {k:,}")
            # Even the last block is whole, so that no draw's rounding depends on k.
            draws = rng.standard_normal((size, n_planes, width))
            if units is not None:
                draws *= units.scales
                draws[..., -1] -= draws[..., :-1] @ units.centre
            errors[start : start + size] = block = _errors(matrix, classes, weights, draws)[: k - start]
            if block.min() < lowest:
                lowest, best = block.min(), draws[block.argmin()].copy()
    return BestDraw(best, np.minimum.accumulate(errors) / weights.sum())


def _errors(matrix: Matrix, classes: Ints, weights: Floats, draws: Floats) -> Floats:
    n_draws, n_planes, width = draws.shape
    planes = np.ascontiguousarray(draws.reshape(-1, width).T)

    def count(rows: slice, _: Floats) -> Floats:
        scores = np.empty((rows.stop - rows.start, planes.shape[1]))
        matrix.block_times(rows, planes, scores)
        answers = scores > 0 if n_planes == 1 else scores.reshape(-1, n_draws, n_planes).argmax(axis=2)
        return np.asarray(weights[rows] @ (answers != classes[rows, None]))

    return np.asarray(sum(matrix.map_blocks(count, planes.shape[1:])[0]))
