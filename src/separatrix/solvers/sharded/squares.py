"""Least squares on shards, at any number of penalties: from one round's sums, or else from one QR."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from separatrix.core import progress
from separatrix.core.shards import Shards
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats
from separatrix.solvers.least_squares.fold_grams import are_sound
from separatrix.solvers.least_squares.normal_equations import NormalEquations
from separatrix.solvers.least_squares.problem import Answer, Problem, by_alpha, exact
from separatrix.solvers.least_squares.qr import Factor, from_triangle, triangle_about
from separatrix.solvers.least_squares.small import stacked_triangle
from separatrix.solvers.least_squares.sums import Sums, gather
from separatrix.solvers.sharded.pieces import Rows, summed

ProblemOf = Callable[[Rows], Problem]

# A Gram matrix of this many columns takes 50 MB, and merging two needs room for several.
WIDEST_GRAM = 2500
# The relative error in the standardised weights that is worth no round. The objective's is its square.
_ROUGHEST = 1e-7


def piece_sums(problem_of: ProblemOf, rows: Rows) -> Sums | None:
    """Return None where there are too many columns."""
    return gather(problem_of(rows)) if rows.matrix.n_columns <= WIDEST_GRAM else None


class SummedSquares:
    def __init__(self, shards: Shards[Rows | None], problem_of: ProblemOf, sums: Sums | None) -> None:
        """`sums` are those of all the pieces, if an earlier round has gathered them."""
        self._shards, self._problem_of = shards, problem_of
        self._sums = sums or summed(shards.mapped(partial(_problem, problem_of)), gather, Sums.merged)

    def solve(self, alphas: Floats, *, positive: bool) -> Answer:
        with serial_blas(), np.errstate(all="ignore"):
            answer = None if positive else self._by_normal_equations(alphas)
            return answer or from_triangle(self._triangle, alphas, positive=positive)

    def _by_normal_equations(self, alphas: Floats) -> Answer | None:
        if not are_sound(self._sums):
            return None
        planes = np.empty((len(self._sums.means) + 1, len(alphas)))
        for alpha, targets in by_alpha(alphas):
            equations = NormalEquations(self._sums, alpha)
            # The sums cannot tell an alias from a column that is only nearly one.
            if (
                not equations.error <= _ROUGHEST
                or equations.cholesky.usable[equations.aliasing.dropped].any()
            ):
                return None
            planes[:, targets] = equations.planes(targets)
        if alphas.any():
            return Answer(exact(planes), "cholesky")
        return Answer(exact(planes), "cholesky", equations.cholesky.rank, equations.singular_values)

    @cached_property
    def _triangle(self) -> Factor:
        progress.report("factoring the rows")
        means, target_means = self._sums.means, self._sums.target_means
        task = partial(triangle_about, centre=means, target_centre=target_means)
        whole = summed(self._shards.mapped(partial(_problem, self._problem_of)), task, stacked_triangle)
        return Factor(whole, means, target_means, self._sums.total)


def _problem(problem_of: ProblemOf, rows: Rows | None) -> Problem | None:
    return None if rows is None else problem_of(rows)
