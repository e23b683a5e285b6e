"""skglm, which minimises the mean loss plus alpha ‖w‖₁. It has no squared hinge."""

from collections.abc import Iterator
from typing import Any

from scipy import sparse

from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import L1Fit, Lasso, Task


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Lasso):
        yield Solver("AndersonCD" if shape.is_sparse else "GramCD", 1e-7 if shape.is_sparse else 1e-5)
    elif isinstance(task, L1Fit) and task.loss == "logistic":
        yield Solver("ProxNewton", 1e-7 if shape.is_tall or shape.is_sparse else 1e-5)


def prepare(task: Lasso | L1Fit, data: Any) -> Run:
    import skglm
    from skglm.penalties import L1
    from skglm.solvers import GramCD

    X, y = data
    alpha = task.alpha(data) if isinstance(task, Lasso) else 1 / (task.C * len(y))

    def weights(X: Any, y: Any, tol: float) -> Any:
        options = {"tol": tol, "max_iter": MANY_ITERATIONS, "fit_intercept": False}
        if isinstance(task, L1Fit):
            return skglm.SparseLogisticRegression(alpha, **options).fit(X, y).coef_
        if sparse.issparse(X):
            return skglm.Lasso(alpha, **options).fit(X, y).coef_
        return GramCD(use_acc=True, greedy_cd=False, **options).solve(X, y, None, L1(alpha))[0]

    def fit(tol: float) -> Any:
        found = weights(X, y, tol)
        return lambda: (found,)

    # It compiles anew in every process, for seconds. A few rows get that done off the clock.
    few = slice(None, None, max(1, len(y) // 200))
    weights(X[few].copy(), y[few].copy(), 1e-3)
    return fit


SKGLM = Entrant("skglm", prepare, solvers)
