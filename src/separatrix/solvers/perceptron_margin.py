"""Whether the perceptron will ever finish, and after how many mistakes. A hard-margin SVM tells both."""

import math

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix, Sample, Units
from separatrix.matrix.dense import DenseMatrix
from separatrix.objectives.losses import SquaredHinge
from separatrix.objectives.penalty import FREE_BIAS, NO_BIAS, Penalty
from separatrix.objectives.task import Task
from separatrix.solvers.choose import solve
from separatrix.solvers.perceptron_passes import Lesson
from separatrix.solvers.solution import Stopping

# A narrower margin than this, for rows of length 1, could cost the perceptron 10¹² mistakes.
_NARROWEST = 1e-6
# A plane with an error has an objective of 1 or more, and that of a separating one can be under ½.
_ROUGHLY = Stopping(tol=0.5, max_iter=200)
_CLOSELY = Stopping(tol=1e-8, max_iter=10_000)
# A plane can split about two rows a column whatever their labels, so this many are a real test.
_SUSPECTS_PER_COLUMN = 4


def is_separable(matrix: Matrix, lesson: Lesson, suspects: Ints) -> bool:
    """Return whether a plane was found that has every row with a step strictly on its own side.

    If none splits even some recent mistakes, the `suspects`, the other rows need not be read.
    """
    enough = _SUSPECTS_PER_COLUMN * (matrix.n_columns + 1)
    rows, ones = np.sort(suspects[:enough]), np.ones(enough)
    if len(rows) == enough and 0 < np.count_nonzero(lesson.classes[rows] == lesson.positive) < enough:
        as_given = Units(np.zeros(matrix.n_columns), np.ones(matrix.n_columns + 1))
        few = DenseMatrix(matrix.standardised(Sample(rows, ones), as_given, np.float64)[:, :-1].copy())
        if not _widest_margin(
            few, lesson._replace(classes=lesson.classes[rows], steps=ones), FREE_BIAS, _ROUGHLY
        ):
            return False
    return _widest_margin(matrix, lesson, FREE_BIAS, _ROUGHLY) > 0


def mistake_bound(matrix: Matrix, lesson: Lesson) -> float:
    """Return Novikoff's (R/γ)², in the form that allows for a margin and for unequal steps."""
    margin = _widest_margin(matrix, lesson, 1.0, _CLOSELY)  # The bias is a weight like any other.
    if not margin > 0:
        return math.inf
    present = lesson.steps > 0
    steps, squared_norms = lesson.steps[present], matrix.squared_norms()[present] + lesson.bias_entry
    return float(((steps * squared_norms).max() + 2 * lesson.margin) / steps.min() / margin / margin)


def _widest_margin(matrix: Matrix, lesson: Lesson, bias_share: float, stopping: Stopping) -> float:
    """Return the margin of the best plane found, with the bias folded in: positive only if it separates."""
    present, sides = lesson.steps > 0, lesson.classes == lesson.positive
    strength = _NARROWEST**2 * np.clip(matrix.squared_norms()[present].max(), 1e-200, 1)
    penalty = Penalty(float(strength), bias_share if lesson.bias_entry else NO_BIAS)
    task = Task(matrix, sides.astype(np.int16), 2, present.astype(np.float64), SquaredHinge, penalty)
    plane: Floats = solve(task, None, stopping, seed=0)[0].plane
    least = (matrix.times(plane) * np.where(sides, 1, -1))[present].min()
    return float(least / np.hypot.reduce(plane)) if least > 0 else 0.0
