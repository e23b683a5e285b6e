"""separatrix, at its defaults. A tolerance is passed only to find the best known value."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.entrants import exact, folds, liblinear_process, raw
from benchmarks.entrants.base import Entrant, Run, Solver
from benchmarks.tasks import L1Fit, Lasso, LeastSquares, Minimise, Read, Task
from benchmarks.tasks_exact import Exact
from benchmarks.tasks_folds import OverFolds
from benchmarks.tasks_raw import OnRawInput, TrainOnLibsvm

RACED = Solver("default", options={"fit_intercept": False})
WITH_INTERCEPT = Solver("default, with an intercept")


def estimator(task: Minimise, data: Any) -> Callable[..., Any]:
    """Return the estimator's class, with the parameters that set the objective filled in."""
    import separatrix as sx

    if isinstance(task, Lasso):
        return partial(sx.Lasso, alpha=task.alpha(data))
    if isinstance(task, LeastSquares):
        return partial(sx.Ridge, alpha=task.alpha) if task.alpha else sx.LinearRegression
    is_l1 = isinstance(task, L1Fit)
    if "hinge" in task.loss:
        return partial(sx.LinearSVC, C=task.C, loss=task.loss, penalty="l1" if is_l1 else "l2")
    return partial(sx.LogisticRegression, C=task.C, l1_ratio=float(is_l1))


def prepare(task: Task, data: Any) -> Run:
    if isinstance(task, TrainOnLibsvm):
        return liblinear_process.prepare_ours(data)
    if isinstance(task, OnRawInput):
        return raw.prepare_ours(task, data)
    if isinstance(task, OverFolds):
        return folds.prepare_ours(task, data)
    if isinstance(task, Exact):
        return exact.prepare_ours(task, data)
    if isinstance(task, Read):
        from separatrix import read_libsvm

        def read(tol: None, **_: Any) -> Any:
            answer = read_libsvm(data)
            return lambda: answer

        return read

    make = estimator(task, data)  # imports happen off the clock, as they do for the peers

    def fit(tol: float | None, **options: Any) -> Any:
        model = make(**options, **({"tol": tol} if tol else {})).fit(*data)
        return lambda: (model.coef_, model.intercept_)

    return fit


SEPARATRIX = Entrant("separatrix", prepare, environment="ours")
