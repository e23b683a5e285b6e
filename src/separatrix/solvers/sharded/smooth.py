"""A smooth loss on shards, at one penalty after another. Separate problems share their rounds."""

import math
from collections.abc import Generator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from separatrix.core import progress
from separatrix.core.shards import Shards
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats
from separatrix.matrix.base import Units
from separatrix.objectives.penalty import Penalty
from separatrix.solvers.class_sums import Moments
from separatrix.solvers.sharded.curvature import Form
from separatrix.solvers.sharded.descent import Descent
from separatrix.solvers.sharded.looks import Draw, Look, ObjectiveOf, Sight, merge_sights, see
from separatrix.solvers.sharded.pieces import Rows, summed
from separatrix.solvers.sharded.softening import softly
from separatrix.solvers.solution import Solution, Stopping

# A piece's Hessians may hold this many numbers, and up to the most if the piece itself is nearly as large.
_SMALL_MESSAGE, _LARGEST_MESSAGE, _NUMBERS_PER_ENTRY = 1.1e6, 4.3e6, 4
# Rounds are dear, so samples are larger than in memory.
_FEWEST_ROWS_PER_UNKNOWN, _MOST_ROWS_PER_UNKNOWN = 40, 2000
_MEMORY_NUMBERS, _SHORTEST_MEMORY, _LONGEST_MEMORY = 16e6, 3, 40


class Extent(NamedTuple):
    """The size of the pieces that have weight, and their columns' moments, as of one class."""

    n_pieces: int
    n_rows: int
    n_entries: int
    moments: Moments

    def merged(self, other: "Extent") -> "Extent":
        return Extent(
            self.n_pieces + other.n_pieces,
            self.n_rows + other.n_rows,
            self.n_entries + other.n_entries,
            self.moments.merged(other.moments),
        )


class SmoothPath:
    def __init__(
        self, shards: Shards[Rows | None], objective_of: ObjectiveOf, extent: Extent, starts: list[Floats]
    ) -> None:
        """`objective_of` gives a piece's share of each problem, with no penalty."""
        self._shards, self._objective_of, self._moments = shards, objective_of, extent.moments
        self._n_rows = extent.n_rows
        draw = _draw(extent, starts[0], len(starts))
        self.form = draw.form
        memory = np.clip(
            _MEMORY_NUMBERS / (2 * len(starts) * starts[0].size), _SHORTEST_MEMORY, _LONGEST_MEMORY
        )
        self._descents = [Descent(start, draw, int(memory)) for start in starts]

    def solve(
        self, penalties: list[Penalty], stopping: Stopping, *, has_margin: bool = False
    ) -> list[Solution]:
        """Solve each problem under its penalty, starting from its last optimum."""
        softens = has_margin and self.form is Form.WHOLE
        run = partial(softly, self._stiffness()) if softens else Descent.run
        runs = [run(each, penalty, stopping) for each, penalty in zip(self._descents, penalties, strict=True)]
        units = None if self.form is Form.DIAGONAL else self._units()
        solutions: dict[int, Solution] = {}
        sights: dict[int, Sight | None] = dict.fromkeys(range(len(runs)))
        for number in count(1):
            with serial_blas(), np.errstate(all="ignore"):
                replies = {problem: _advance(runs[problem], sight) for problem, sight in sights.items()}
            solutions |= {problem: each for problem, each in replies.items() if isinstance(each, Solution)}
            if not (looks := {problem: each for problem, each in replies.items() if isinstance(each, Look)}):
                break
            progress.report(f"round {number}")
            seen = summed(self._shards, partial(see, self._objective_of, units, looks), merge_sights)
            sights = dict(zip(looks, seen, strict=True))
        return [solutions[problem] for problem in range(len(runs))]

    def _stiffness(self) -> float:
        """Return the mean over rows of weight × squared norm."""
        (total,), (mean,), squares = self._moments
        with np.errstate(over="ignore"):
            return float(squares.sum() + total * (mean @ mean)) / self._n_rows

    def _units(self) -> Units:
        (total,), (mean,), squares = self._moments
        return Units(mean, np.append(np.maximum(squares / total + 1e-12 * mean**2, 1e-100) ** -0.5, 1))


def _advance(run: Generator[Look, Sight, Solution], sight: Sight | None) -> Look | Solution:
    try:
        return next(run) if sight is None else run.send(sight)
    except StopIteration as end:
        solution: Solution = end.value
        return solution


def _draw(extent: Extent, plane: Floats, n_problems: int) -> Draw:
    """Choose the most of the Hessian that can travel, and rows whose products cost about half a pass."""
    room = np.clip(_NUMBERS_PER_ENTRY * extent.n_entries / extent.n_pieces, _SMALL_MESSAGE, _LARGEST_MESSAGE)
    if n_problems * plane.size**2 <= room:
        form, unknowns = Form.WHOLE, plane.size
    elif n_problems * plane.size * len(plane) <= room:
        form, unknowns = Form.PER_CLASS, len(plane)
    else:
        return Draw(Form.DIAGONAL, math.inf, extent.n_rows, 0)
    affordable = (extent.n_entries / 2 + 12 * extent.n_rows) / ((unknowns + 10) * (2 + unknowns / 100))
    per_unknown = np.clip(affordable / unknowns, _FEWEST_ROWS_PER_UNKNOWN, _MOST_ROWS_PER_UNKNOWN)
    return Draw(form, float(per_unknown * unknowns), extent.n_rows, 0)
