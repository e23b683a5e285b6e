"""ReHLine, for the hinge loss."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, Task


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Fit) and task.loss == "hinge":
        yield Solver("coordinate descent", 0.1, favourite=shape.is_tall)


def prepare(task: Fit, data: Any) -> Run:
    from rehline import plqERM_Ridge

    X, y = data
    signs = 2.0 * y - 1

    def fit(tol: float) -> Any:
        model = plqERM_Ridge(loss={"name": "svm"}, C=task.C, tol=tol, max_iter=MANY_ITERATIONS)
        model.fit(X, signs)
        return lambda: (model.coef_,)

    return fit


REHLINE = Entrant("rehline", prepare, solvers)
