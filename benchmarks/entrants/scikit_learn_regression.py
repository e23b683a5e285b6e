"""scikit-learn's least squares, ridge and lasso."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Run, Shape, Solver
from benchmarks.tasks import Lasso, Regression

# LARS takes a step for each weight that enters or leaves, and sizes its arrays by this limit.
LARS_STEPS = 5_000


def solvers(task: Regression, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Lasso) and shape.is_sparse:
        yield Solver("coordinate descent", 1e-5, favourite=True)
    elif isinstance(task, Lasso):
        yield Solver("LARS", options={"lars": True}, favourite=True)
        yield Solver("coordinate descent on the Gram matrix", 1e-5, {"precompute": True})
    elif task.alpha:
        yield Solver("cholesky", options={"solver": "cholesky"}, favourite=True)
        yield Solver("lsqr", 1e-4, {"solver": "lsqr"})
    else:
        yield Solver("LinearRegression")


def prepare(task: Regression, data: Any) -> Run:
    from sklearn import linear_model

    is_lasso = isinstance(task, Lasso)
    alpha = task.alpha(data) if is_lasso else task.alpha

    def fit(tol: float | None, lars: bool = False, **options: Any) -> Any:
        options |= {"fit_intercept": False, "copy_X": False}  # with no intercept, X is not changed
        if tol:
            options |= {"tol": tol, "max_iter": MANY_ITERATIONS}
        if lars:
            model = linear_model.LassoLars(alpha, max_iter=LARS_STEPS, fit_path=False, **options)
        elif alpha:
            model = (linear_model.Lasso if is_lasso else linear_model.Ridge)(alpha, **options)
        else:
            model = linear_model.LinearRegression(**options)
        model.fit(*data)
        return lambda: (model.coef_,)

    return fit
