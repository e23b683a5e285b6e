"""`liblinear-train` and `separatrix liblinear train`, each as a whole process."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.entrants.base import Entrant, Run, Shape, Solver
from benchmarks.tasks import Task
from benchmarks.tasks_raw import TrainOnLibsvm


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, TrainOnLibsvm):
        yield Solver("-s 1", 0.1, favourite=True)


def prepare(task: TrainOnLibsvm, path: Path) -> Run:
    return lambda tol: _train(["liblinear-train", "-e", str(tol), path])


def prepare_ours(path: Path) -> Run:
    """Our distance from the optimum is (e / 100)², and e is given only to find the best known value."""
    command = [Path(sys.executable).with_name("separatrix"), "liblinear", "train"]
    return lambda tol, **_: _train([*command, *(["-e", str(100 * tol**0.5)] if tol else []), path])


def _train(command: list[Any]) -> Callable[[], tuple]:
    folder = tempfile.TemporaryDirectory()
    subprocess.run([*command, "model"], cwd=folder.name, check=True, capture_output=True)

    def answer() -> tuple:
        with folder:
            header, weights = Path(folder.name, "model").read_text().split("\nw\n")
        return (np.array(weights.split(), np.float64) * (1 if "\nlabel 1 " in header else -1),)

    return answer


PROGRAM = Entrant("liblinear-train", prepare, solvers, debian_package="liblinear-tools")
