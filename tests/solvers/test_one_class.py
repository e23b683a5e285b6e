import cvxpy as cp
import numpy as np
import pytest
from scipy.sparse import csr_matrix

from separatrix.matrix.intake import as_matrix
from separatrix.solvers.one_class import solve_one_class
from separatrix.solvers.solution import Status, Stopping


@pytest.mark.parametrize("nu", [0.001, 0.1, 0.333, 1])
@pytest.mark.parametrize("max_iter", [1, 1000])
@pytest.mark.parametrize("shape", [(90, 4), (30, 60)])
def test_the_gap_bounds_the_distance_to_the_optimum(nu, max_iter, shape):
    X = np.random.default_rng(0).random(shape)
    X[3] = X[4]
    shown = np.arange(2, len(X))
    w, b = cp.Variable(shape[1]), cp.Variable()
    value = cp.sum_squares(w) / 2 + nu * len(shown) * b + cp.sum(cp.pos(-X[shown] @ w - b))
    optimum = cp.Problem(cp.Minimize(value)).solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-10)
    solution = solve_one_class(as_matrix(csr_matrix(X)), shown, nu, Stopping(1e-7, max_iter), 0)
    w.value, b.value = solution.plane[:-1], solution.plane[-1]
    assert (value.value - optimum) / -optimum <= solution.gap + 1e-8
    assert (solution.status is Status.CONVERGED) == (solution.gap <= 1e-7)
    assert solution.status is Status.CONVERGED or max_iter == 1
