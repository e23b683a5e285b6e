"""IBM's Snap ML. It has no softmax."""

import os
from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, Task


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if not isinstance(task, Fit) or task.loss == "softmax":
        return
    for jobs in {os.cpu_count()} if shape.is_large_and_dense else {1, os.cpu_count()}:
        yield Solver(f"dual, n_jobs={jobs}", 1e-2, {"n_jobs": jobs})
        if task.loss == "logistic":
            yield Solver(f"primal, n_jobs={jobs}", 1e-2, {"n_jobs": jobs, "dual": False})


def prepare(task: Fit, data: Any) -> Run:
    from snapml import LogisticRegression, SupportVectorMachine

    def fit(tol: float, **options: Any) -> Any:
        options |= {"tol": tol, "regularizer": 1 / task.C, "max_iter": MANY_ITERATIONS, "random_state": 0}
        if task.loss == "logistic":
            model = LogisticRegression(**options)
        else:
            model = SupportVectorMachine(loss=task.loss, **options)
        model.fit(*data)
        return lambda: (model.coef_,)

    return fit


SNAPML = Entrant("snapml", prepare, solvers)
