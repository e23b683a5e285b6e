"""LIBLINEAR and its multicore edition. Only the C solver is timed, not the conversion to its format."""

import ctypes
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.entrants.base import Entrant, Run, Shape, Solver
from benchmarks.tasks import Fit, L1Fit, Task
from benchmarks.tasks_folds import Tuning, splits

PRIMAL = {"logistic": "-s 0", "squared_hinge": "-s 2"}
DUAL = {"logistic": "-s 7", "squared_hinge": "-s 1", "hinge": "-s 3"}
L1 = {"logistic": "-s 6", "squared_hinge": "-s 5"}


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, L1Fit):
        yield Solver(L1[task.loss], 1e-5, {"flags": L1[task.loss]}, favourite=True)
    if isinstance(task, Tuning) and not shape.is_large_and_dense:  # there, 50 fits outlast the time cap
        yield Solver("-s 0 -C", 1e-3, {"flags": "-s 0"})
        if not shape.is_tall:
            yield Solver("-s 7", 0.1, {"flags": "-s 7"})
    if not isinstance(task, Fit):
        return
    if flags := PRIMAL.get(task.loss):
        yield Solver(flags, 1e-3, {"flags": flags}, favourite=shape.is_tall)
    if flags := DUAL.get(task.loss):
        yield Solver(flags, 0.5, {"flags": flags}, favourite=not shape.is_tall)


def multicore_solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    for solver in solvers(task, shape):
        if solver.name != DUAL["logistic"]:  # the one with no parallel version
            cores = f" -m {os.cpu_count()}"
            yield replace(
                solver, name=solver.name + cores, options={"flags": solver.options["flags"] + cores}
            )


def prepare(task: Fit | L1Fit | Tuning, data: Any) -> Run:
    from liblinear.liblinear import liblinear, parameter, problem, toPyModel

    if isinstance(task, Tuning):
        return _prepare_tuning(task, data)
    X, y = data
    converted = problem(y.astype(np.float64), sparse.csr_matrix(X))
    c_library = ctypes.CDLL(None)

    def fit(tol: float, flags: str) -> Any:
        c_library.srand(1)  # it shuffles with rand(), so this makes repeats alike
        model = toPyModel(liblinear.train(converted, parameter(f"{flags} -c {task.C} -e {tol} -q")))
        return lambda: (_weights(model),)

    return fit


def _prepare_tuning(task: Tuning, data: Any) -> Run:
    """`-C` picks its own folds and grid and hides its weights. This is its loop, warm starts included."""
    from liblinear.liblinear import liblinear, parameter, problem, toPyModel

    X, y = sparse.csr_matrix(data[0]), data[1].astype(np.float64)
    problems = [problem(y[train], X[train]) for train, _ in splits(len(y), task.folds)]

    def fit(tol: float, flags: str) -> Any:
        planes = np.zeros((task.folds, len(task.Cs), X.shape[1]))
        for converted, path in zip(problems, planes, strict=True):
            model = None
            for C, plane in zip(task.Cs, path, strict=True):
                settings = parameter(f"{flags} -c {C} -e {tol} -q")
                if model and flags.startswith(PRIMAL["logistic"]):
                    settings.init_sol = model.w
                model = toPyModel(liblinear.train(converted, settings))
                plane[: model.nr_feature] = _weights(model)
        return lambda: (planes,)

    return fit


def _weights(model: Any) -> np.ndarray:
    """LIBLINEAR orders classes as it meets them, and a binary model scores the first."""
    labels = model.get_labels()
    if len(labels) == 2:
        return np.ctypeslib.as_array(model.w, (model.nr_feature,)) * (1 if labels[0] == 1 else -1)
    return np.ctypeslib.as_array(model.w, (model.nr_feature, len(labels))).T[np.argsort(labels)]


OFFICIAL = Entrant("liblinear-official", prepare, solvers)
MULTICORE = Entrant("liblinear-multicore", prepare, multicore_solvers, environment="multicore")
