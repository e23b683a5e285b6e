"""separatrix, at its defaults. A tolerance is passed only to find the best known value."""

from typing import Any

from benchmarks.entrants.base import Entrant, Run, Solver
from benchmarks.tasks import Fit, Read, Task

RACED = Solver("default", options={"fit_intercept": False})
WITH_INTERCEPT = Solver("default, with an intercept")


def estimator(task: Fit, **options: Any) -> Any:
    import separatrix as sx

    if "hinge" in task.loss:
        return sx.LinearSVC(C=task.C, loss=task.loss, **options)
    return sx.LogisticRegression(C=task.C, **options)


def prepare(task: Task, data: Any) -> Run:
    if isinstance(task, Read):
        from separatrix import read_libsvm

        def read(tol: None, **_: Any) -> Any:
            answer = read_libsvm(data)
            return lambda: answer

        return read

    estimator(task)  # imports happen off the clock, as they do for the peers

    def fit(tol: float | None, **options: Any) -> Any:
        model = estimator(task, **options, **({"tol": tol} if tol else {})).fit(*data)
        return lambda: (model.coef_, model.intercept_)

    return fit


SEPARATRIX = Entrant("separatrix", prepare, environment="ours")
