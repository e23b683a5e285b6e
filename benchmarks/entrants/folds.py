"""How separatrix and scikit-learn go through folds."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.entrants.base import MANY_ITERATIONS, Run, Shape, Solver
from benchmarks.tasks_folds import BayesFolds, OverFolds, Tuning, splits


def prepare_ours(task: OverFolds, data: Any) -> Run:
    from separatrix import LogisticRegressionCV, MultinomialNB, Ridge, cross_validate

    if isinstance(task, Tuning):
        return _tuner(LogisticRegressionCV, task, data)
    cv = splits(len(data[1]), task.folds)

    def run(tol: None, **_: Any) -> Any:
        found = cross_validate(MultinomialNB() if isinstance(task, BayesFolds) else Ridge(), *data, cv=cv)
        return lambda: (found.fold_errors,)

    return run


def scikit_learn_solvers(task: OverFolds, shape: Shape) -> Iterator[Solver]:
    """Its threads serve where its solvers release the GIL. Starting processes costs more than it gives."""
    side_by_side = {"n_jobs": os.cpu_count()}
    if not isinstance(task, Tuning):
        yield Solver("cross_val_score")
        yield Solver("cross_val_score, folds in threads", options=side_by_side, one_thread=True)
        return
    methods = [("newton-cholesky", 1e-6, {})] if shape.is_tall else [("liblinear", 0.1, {"dual": True})]
    if shape.rows * shape.columns < 1e7:  # on more, one fit of these takes over twice as long
        methods += [("newton-cg", 1e-6, {}), ("lbfgs", 1e-7, {})]
    for place, (name, tol, options) in enumerate(methods):
        options = {"solver": name, **options}
        yield Solver(f"{name}, folds in threads", tol, options | side_by_side, place == 0, one_thread=True)
        if place == 0 and shape.is_tall:
            yield Solver(name, tol, options)


def prepare_scikit_learn(task: OverFolds, data: Any) -> Run:
    from joblib import parallel_config
    from sklearn.linear_model import LogisticRegressionCV, Ridge
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB

    parallel_config(backend="threading")
    if isinstance(task, Tuning):
        settings = {"fit_intercept": False, "max_iter": MANY_ITERATIONS, "random_state": 0}
        return _tuner(partial(LogisticRegressionCV, **settings), task, data)
    cv = splits(len(data[1]), task.folds)

    def run(tol: None, **options: Any) -> Any:
        if isinstance(task, BayesFolds):
            right = cross_val_score(MultinomialNB(), *data, cv=cv, **options)
            return lambda: (1 - right,)
        gains = cross_val_score(Ridge(), *data, cv=cv, scoring="neg_root_mean_squared_error", **options)
        return lambda: (-gains,)

    return run


def _tuner(kind: Callable[..., Any], task: Tuning, data: Any) -> Run:
    cv = splits(len(data[1]), task.folds)

    def run(tol: float | None, **options: Any) -> Any:
        options |= {"tol": tol} if tol else {}
        model = kind(Cs=task.Cs, cv=cv, refit=False, use_legacy_attributes=False, **options).fit(*data)
        return lambda: (model.coefs_paths_[:, 0, :, 0],)

    return run
