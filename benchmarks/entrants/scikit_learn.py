"""scikit-learn, and Intel's drop-in replacement for its logistic regression."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.entrants import exact, folds, raw
from benchmarks.entrants import scikit_learn_regression as regression
from benchmarks.entrants.base import MANY_ITERATIONS, Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, Read, Regression, Task
from benchmarks.tasks_exact import Exact
from benchmarks.tasks_folds import OverFolds
from benchmarks.tasks_raw import OnRawInput

LARGEST_HESSIAN = 5_000  # past this side length, forming and factoring it outlasts the time cap


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Read):
        yield Solver("load_svmlight_file")
    elif isinstance(task, OnRawInput):
        yield from raw.scikit_learn_solvers(task)
    elif isinstance(task, OverFolds):
        yield from folds.scikit_learn_solvers(task, shape)
    elif isinstance(task, Exact):
        yield Solver("default")
    elif isinstance(task, Regression):
        yield from regression.solvers(task, shape)
    elif isinstance(task, Fit):  # with an L1 penalty, LIBLINEAR's own entry stands for it
        yield from (_svm_solvers if "hinge" in task.loss else _logistic_solvers)(task, shape)


def _svm_solvers(task: Fit, shape: Shape) -> Iterator[Solver]:
    # LIBLINEAR itself stops after 300 dual passes and this copy does not, so hinge always needs it.
    if task.loss == "hinge" or not shape.is_large_and_dense:
        yield Solver("dual", 1, {"dual": True})
    if task.loss == "squared_hinge" and not shape.is_large_and_dense:
        yield Solver("primal", 1e-3, {"dual": False})
    if shape.classes > 2:
        yield Solver("dual, classes in threads", 0.1, {"dual": True, "classes_in_threads": True})


def _logistic_solvers(task: Fit, shape: Shape) -> Iterator[Solver]:
    is_softmax = task.loss == "softmax"
    threaded = [
        Solver("newton-cg", 1e-5, {"solver": "newton-cg"}, favourite=is_softmax),
        Solver("lbfgs", 1e-5, {"solver": "lbfgs"}),
    ]
    if shape.columns * (shape.classes if is_softmax else 1) <= LARGEST_HESSIAN:
        threaded.append(Solver("newton-cholesky", 1e-5, {"solver": "newton-cholesky"}, favourite=True))
    yield from threaded
    if not shape.is_large_and_dense:
        yield from (replace(each, name=f"{each.name}, 1 thread", one_thread=True) for each in threaded)
    if not is_softmax and not shape.is_large_and_dense:  # there, LIBLINEAR's own entry stands for it
        yield Solver("liblinear primal", 1e-3, {"solver": "liblinear"})
        yield Solver("liblinear dual", 1, {"solver": "liblinear", "dual": True})
    for name in ("sag", "saga") if shape.is_sparse else ():
        yield Solver(name, 1e-2, {"solver": name}, favourite=is_softmax)


def prepare(task: Task, data: Any) -> Run:
    from sklearn.datasets import load_svmlight_file
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    def read(tol: None) -> Any:
        answer = load_svmlight_file(str(data))
        return lambda: answer

    if isinstance(task, Read):
        return read
    if isinstance(task, OnRawInput):
        return raw.prepare_scikit_learn(task, data)
    if isinstance(task, OverFolds):
        return folds.prepare_scikit_learn(task, data)
    if isinstance(task, Exact):
        return exact.prepare_scikit_learn(task, data)
    if isinstance(task, Regression):
        return regression.prepare(task, data)
    if "hinge" in task.loss:
        return _fitter(LinearSVC, data, C=task.C, loss=task.loss)
    return _fitter(LogisticRegression, data, C=task.C)


def _fitter(estimator: type, data: Any, **problem: Any) -> Run:
    from joblib import parallel_config
    from sklearn.multiclass import OneVsRestClassifier

    def fit(tol: float, classes_in_threads: bool = False, **options: Any) -> Any:
        model = estimator(
            tol=tol, fit_intercept=False, max_iter=MANY_ITERATIONS, random_state=0, **problem, **options
        )
        if classes_in_threads:
            with parallel_config(backend="threading"):
                models = OneVsRestClassifier(model, n_jobs=-1).fit(*data).estimators_
        else:
            models = [model.fit(*data)]
        return lambda: (np.vstack([each.coef_ for each in models]),)

    return fit


def intelex_solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    # Everything else it hands back to scikit-learn, newton-cg without an intercept included.
    if isinstance(task, Fit) and "hinge" not in task.loss and not shape.is_sparse:
        yield Solver("lbfgs", 0.3, {"solver": "lbfgs"})


def prepare_intelex(task: Fit, data: Any) -> Run:
    from sklearnex.linear_model import LogisticRegression

    return _fitter(LogisticRegression, data, C=task.C)


SCIKIT_LEARN = Entrant("scikit-learn", prepare, solvers)
INTELEX = Entrant("scikit-learn-intelex", prepare_intelex, intelex_solvers)
