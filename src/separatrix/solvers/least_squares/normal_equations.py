"""From sums to planes by a Cholesky factor, refined against X where squaring it cost digits."""

from typing import Any

import numpy as np
from scipy import linalg

from separatrix.core import progress
from separatrix.core.types import Floats
from separatrix.solvers.least_squares.problem import Answer, Problem, by_alpha, exact, through
from separatrix.solvers.least_squares.small import ROUNDING, Aliasing, PivotedCholesky
from separatrix.solvers.least_squares.sums import Sums, gather

# Relative errors in the standardised weights: where refinement stops, by an estimate that errs on the high
# side, and the most that it may stall at.
_AIM, _STALL = 1e-10, 1e-9
# A factor with a larger relative error than this cannot be trusted to point the way.
_ROUGHEST = 0.1
_MOST_REFINEMENTS = 8
# Squares of smaller norms underflow.
_LEAST_NORM = 1e-140


class NormalEquations:
    """Needs only the sums, so they may as well come from a stream, or be a total less one fold's."""

    def __init__(self, sums: Sums, alpha: float) -> None:
        self.sums, self.alpha = sums, alpha
        self.cholesky = cholesky = PivotedCholesky(sums.gram, alpha, (ROUNDING * sums.raw_norms) ** 2)
        self.error = sums.precision * cholesky.condition
        noise = max(ROUNDING, 10 * sums.precision * cholesky.condition**0.5)
        self.aliasing = Aliasing.of(cholesky.factor, cholesky.order, cholesky.sizes, noise)

    def planes(self, targets: Any = slice(None)) -> Floats:
        """Return the planes of some targets. Their relative error is about `error`."""
        return self._planes(self.sums.cross[:, targets], self.sums.target_means[targets])

    def correction(self, planes: Floats, residual_sums: Floats, *, has_bias: bool) -> Floats:
        """Return the Newton step from some planes, given Xᵀ(weights × residuals) there."""
        cross = residual_sums[:-1] - np.outer(self.sums.means, residual_sums[-1]) - self.alpha * planes[:-1]
        return self._planes(cross, has_bias * residual_sums[-1] / self.sums.total)

    def singular_values(self) -> Floats:
        cholesky = self.cholesky
        return np.asarray(linalg.svdvals(cholesky.factor * cholesky.sizes[cholesky.order]))

    def _planes(self, cross: Floats, target_means: Floats) -> Floats:
        return through(self.sums.means, target_means, self.aliasing.least_norm(self.cholesky.solve(cross)))


def by_normal_equations(problem: Problem, alphas: Floats, dtype: type[np.floating[Any]]) -> Answer | None:
    """Return None if a Gram matrix of this precision holds too little of X."""
    progress.report("forming the Gram matrix")
    sums = gather(problem, dtype)
    if not np.isfinite(sums.gram).all() or sums.cross[sums.raw_norms < _LEAST_NORM].any():
        return None
    planes = np.empty((len(sums.means) + 1, len(alphas)))
    for alpha, targets in by_alpha(alphas):
        equations = NormalEquations(sums, alpha)
        refined = trusted_planes(problem.only(targets), equations, targets)
        if refined is None:
            return None
        planes[:, targets] = refined
    if alphas.any():
        return Answer(exact(planes), "cholesky")
    return Answer(exact(planes), "cholesky", equations.cholesky.rank, equations.singular_values)


def trusted_planes(problem: Problem, equations: NormalEquations, targets: Any = slice(None)) -> Floats | None:
    """Return the planes of the problem, whose `targets` those are, or None if the equations are too rough."""
    if not (equations.error <= _ROUGHEST and _drops_only_aliases(problem, equations)):
        return None
    return _refined(problem, equations, equations.planes(targets), equations.sums.target_squares[targets])


def _drops_only_aliases(problem: Problem, equations: NormalEquations) -> bool:
    """Ask X itself whether the columns that the factor left out are aliases, or only nearly so."""
    varies = equations.cholesky.usable[equations.aliasing.dropped]
    if not varies.any() or equations.alpha:
        return not varies.any()
    sums, null_space = equations.sums, equations.aliasing.null_space()[:, varies]
    null_space /= np.linalg.norm(null_space * sums.raw_norms[:, None], axis=0)
    # One uneven mixture stands for them all.
    mixture = null_space @ np.random.default_rng(0).uniform(1, 2, null_space.shape[1])
    scores = problem.matrix.times(np.append(mixture, -sums.means @ mixture))
    return bool(problem.weights @ scores**2 <= ROUNDING**2 * null_space.shape[1])


def _refined(
    problem: Problem, equations: NormalEquations, planes: Floats, target_squares: Floats
) -> Floats | None:
    """Each pass over X shrinks the error by the factor's own error, down to what QR would reach."""

    def norms(planes: Floats) -> Floats:
        return np.asarray(np.linalg.norm(planes[:-1] * equations.cholesky.sizes[:, None], axis=0))

    if equations.error <= _AIM:
        return planes
    sizes, last_change = norms(planes) + np.sqrt(target_squares) + 1e-300, 1.0
    for count in range(_MOST_REFINEMENTS):
        progress.report(f"refinement {count + 1}")
        step = equations.correction(planes, problem.residual_sums(planes)[0], has_bias=problem.has_bias)
        planes = planes + step
        change = float((norms(step) / sizes).max())
        # The first change understates the rate if the answer has little part in the weak directions.
        rate = change / last_change if count else equations.error
        if change * rate <= _AIM:
            return planes
        if not rate < 0.5:
            break
        last_change = change
    return planes if change <= _STALL else None
