"""celer, for the lasso and L1 logistic regression. Its estimators call `celer_path`, as this does."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import Entrant, Run, Shape, Solver
from benchmarks.tasks import L1Fit, Lasso, Task

# It sizes its logs by this limit, so an enormous one would cost it time.
WORKING_SETS = 1000


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Lasso):
        yield Solver("working sets", 1e-6)
    elif isinstance(task, L1Fit) and task.loss == "logistic":
        yield Solver("proximal Newton", 1e-6)


def prepare(task: Lasso | L1Fit, data: Any) -> Run:
    from celer import celer_path

    X, y = data
    if isinstance(task, Lasso):
        problem = {"pb": "lasso", "alphas": [task.alpha(data)]}
    else:
        y, problem = 2.0 * y - 1, {"pb": "logreg", "alphas": [1 / task.C], "use_PN": True}

    def fit(tol: float) -> Any:
        weights = celer_path(X, y, tol=tol, max_iter=WORKING_SETS, prune=True, **problem)[1]
        return lambda: (weights.T,)

    return fit


CELER = Entrant("celer", prepare, solvers)
