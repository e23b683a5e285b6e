"""glum, which minimises the mean loss plus alpha/2 ‖w‖²."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, Task


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Fit) and task.loss == "logistic":
        name = "irls-ls" if shape.is_tall else "lbfgs"  # its L-BFGS is SciPy's, as scikit-learn's is
        yield Solver(name, 1e-4, {"solver": name})


def prepare(task: Fit, data: Any) -> Run:
    from glum import GeneralizedLinearRegressor

    X, y = data
    problem = {"family": "binomial", "alpha": 1 / (task.C * len(y)), "l1_ratio": 0, "fit_intercept": False}

    def fit(tol: float, solver: str) -> Any:
        model = GeneralizedLinearRegressor(
            solver=solver, gradient_tol=tol, max_iter=MANY_ITERATIONS, **problem
        )
        model.fit(X, y)
        return lambda: (model.coef_,)

    return fit


GLUM = Entrant("glum", prepare, solvers)
