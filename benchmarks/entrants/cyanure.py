"""Cyanure, which minimises the mean loss plus lambda_1/2 ‖w‖², and halves its squared hinge."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, Task

LOSSES = {"logistic": "logistic", "softmax": "multiclass-logistic", "squared_hinge": "sqhinge"}


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Fit) and task.loss in LOSSES:
        # Plain MISO has no acceleration, and pays only where rows are short.
        for name in ["qning-miso", "catalyst-miso"] + ([] if shape.is_large_and_dense else ["miso"]):
            yield Solver(name, 1e-3, {"solver": name}, favourite=name == "qning-miso" and shape.is_tall)


def prepare(task: Fit, data: Any) -> Run:
    from cyanure.estimators import Classifier

    X, y = data
    strength = 1 / (task.C * len(y) * (2 if task.loss == "squared_hinge" else 1))
    problem = {"loss": LOSSES[task.loss], "lambda_1": strength, "fit_intercept": False}

    def fit(tol: float, solver: str) -> Any:
        # It sizes its log by max_iter, so an enormous one would cost it time.
        limits = {"tol": tol, "max_iter": MANY_ITERATIONS // 100, "duality_gap_interval": 3}
        model = Classifier(solver=solver, verbose=False, safe=False, **problem, **limits).fit(X, y)
        return lambda: (model.coef_.T,)

    return fit


CYANURE = Entrant("cyanure", prepare, solvers)
