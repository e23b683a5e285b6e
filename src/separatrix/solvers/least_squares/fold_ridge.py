"""Ridge on every fold. A way gives each fold's planes, or None for a fold that it cannot fit accurately."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import blocks, run_parts, split
from separatrix.core.types import Floats
from separatrix.matrix.base import Sample
from separatrix.solvers.least_squares.fold_grams import are_sound
from separatrix.solvers.least_squares.normal_equations import (
    NormalEquations,
    trusted_planes,
)
from separatrix.solvers.least_squares.problem import Problem, through
from separatrix.solvers.least_squares.shifted import Shifted
from separatrix.solvers.least_squares.small import ROUNDING
from separatrix.solvers.least_squares.sums import Sums

ProblemOf = Callable[[int], Problem]

_BLOCK_NUMBERS = 4_000_000


class Way(Protocol):
    def planes(self, alpha: float) -> list[Floats | None]: ...


def column_solver(sums: Sums) -> Shifted | None:
    return Shifted(sums.gram, (ROUNDING * sums.raw_norms) ** 2) if are_sound(sums) else None


class ByColumns:
    """For more rows than columns: the normal equations."""

    def __init__(self, sums: list[Sums], problem_of: ProblemOf) -> None:
        self._sums, self._problem_of = sums, problem_of
        self._solvers = [column_solver(each) for each in sums]

    def planes(self, alpha: float) -> list[Floats | None]:
        folds = range(len(self._sums))
        parts = split(len(folds), len(folds) * self._sums[0].gram.size)
        done = run_parts(lambda part: [self._planes(k, alpha) for k in folds[part]], parts)
        return [planes for part in done for planes in part]

    def _planes(self, k: int, alpha: float) -> Floats | None:
        progress.report(f"fold {k + 1} of {len(self._sums)}")
        sums, solver = self._sums[k], self._solvers[k]
        if solver is None:
            return None
        if (slopes := solver.solve(alpha, sums.cross)) is not None:
            return through(sums.means, sums.target_means, slopes)
        return trusted_planes(self._problem_of(k), NormalEquations(sums, alpha))


class Overlaps(NamedTuple):
    """The product of each pair of rows, less a centre."""

    products: Floats
    raw_squares: Floats

    @classmethod
    def of(cls, problem: Problem) -> "Overlaps":
        matrix = problem.matrix
        if matrix.is_sparse:
            X = matrix.csr.astype(np.float64, copy=False)  # type: ignore[attr-defined]
            return cls((X @ X.T).toarray(), matrix.squared_norms())
        centre, products = problem.moments(problem.sample)[0], np.zeros((matrix.n_rows, matrix.n_rows))
        for block in blocks(slice(0, matrix.n_columns), max(1, _BLOCK_NUMBERS // matrix.n_rows)):
            progress.report(f"comparing the rows in column {block.start + 1:,}")
            piece = matrix.rows.values[:, block] - centre[block]
            products += piece @ piece.T
        return cls(products, matrix.squared_norms())


class RowSystem:
    """(gram + alpha) × duals = targets, for the centred rows that have weight, each times its root."""

    def __init__(self, problem: Problem, overlaps: Overlaps) -> None:
        self.problem, (self.rows, weights) = problem, problem.sample
        self.roots, shares = np.sqrt(weights), problem.has_bias * weights / problem.total
        gram = overlaps.products[np.ix_(self.rows, self.rows)]
        uncentred, middles = weights @ gram.diagonal(), gram @ shares
        gram -= middles
        gram -= (middles - shares @ middles)[:, None]
        spread = weights @ gram.diagonal()
        # Centred rows sum to zero. No target has a part in that direction, so it can be stiffened.
        self.stiffness = problem.has_bias * spread / len(weights)
        gram += self.stiffness / problem.total
        gram *= np.outer(self.roots, self.roots)
        # Both the centring and the later products with the raw X cancel.
        loss = max(uncentred / spread, np.sqrt(weights @ overlaps.raw_squares[self.rows] / spread))
        self.solver = Shifted(gram, None, np.finfo(np.float64).eps * (loss if loss > 0 else np.inf))
        self.targets = (problem.targets[self.rows] - problem.target_means) * self.roots[:, None]
        self._means = problem.moments(Sample(self.rows, weights))[0]

    def planes(self, alpha: float) -> Floats | None:
        if (duals := self.solver.solve(alpha, self.targets)) is None:
            return None
        amounts = np.zeros(self.problem.targets.shape)
        amounts[self.rows] = duals * self.roots[:, None]
        sums = self.problem.matrix.transposed_times(amounts)
        return through(self._means, self.problem.target_means, sums[:-1] - np.outer(self._means, sums[-1]))


class ByRows:
    """For more columns than rows: the weights are a mixture of the rows, whose products all folds share."""

    def __init__(self, problem: Problem, problem_of: ProblemOf, n_folds: int) -> None:
        overlaps = Overlaps.of(problem)
        self._systems = [RowSystem(problem_of(k), overlaps) for k in range(n_folds)]

    def planes(self, alpha: float) -> list[Floats | None]:
        return [system.planes(alpha) for system in self._systems]
