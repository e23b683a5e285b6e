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

PRIMAL = {"logistic": "-s 0", "squared_hinge": "-s 2"}
DUAL = {"logistic": "-s 7", "squared_hinge": "-s 1", "hinge": "-s 3"}
L1 = {"logistic": "-s 6", "squared_hinge": "-s 5"}


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, L1Fit):
        yield Solver(L1[task.loss], 1e-5, {"flags": L1[task.loss]}, favourite=True)
    if not isinstance(task, Fit):
        return
    if flags := PRIMAL.get(task.loss):
        yield Solver(flags, 1e-3, {"flags": flags}, favourite=shape.is_tall)
    if flags := DUAL.get(task.loss):
        yield Solver(flags, 0.5, {"flags": flags}, favourite=not shape.is_tall)


def multicore_solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    for solver in solvers(task, shape):
        if solver.name != DUAL["logistic"]:  # the one with no parallel version
            flags = f"{solver.name} -m {os.cpu_count()}"
            yield replace(solver, name=flags, options={"flags": flags})


def prepare(task: Fit | L1Fit, data: Any) -> Run:
    from liblinear.liblinear import liblinear, parameter, problem, toPyModel

    X, y = data
    converted = problem(y.astype(np.float64), sparse.csr_matrix(X))
    c_library = ctypes.CDLL(None)

    def fit(tol: float, flags: str) -> Any:
        c_library.srand(1)  # it shuffles with rand(), so this makes repeats alike
        model = toPyModel(liblinear.train(converted, parameter(f"{flags} -c {task.C} -e {tol} -q")))
        return lambda: (_weights(model),)

    return fit


def _weights(model: Any) -> np.ndarray:
    """LIBLINEAR orders classes as it meets them, and a binary model scores the first."""
    labels = model.get_labels()
    if len(labels) == 2:
        return np.ctypeslib.as_array(model.w, (model.nr_feature,)) * (1 if labels[0] == 1 else -1)
    return np.ctypeslib.as_array(model.w, (model.nr_feature, len(labels))).T[np.argsort(labels)]


OFFICIAL = Entrant("liblinear-official", prepare, solvers)
MULTICORE = Entrant("liblinear-multicore", prepare, multicore_solvers, environment="multicore")
