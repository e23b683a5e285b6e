"""readsparse, a LIBSVM reader in C++."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.entrants.base import Entrant, Run, Shape, Solver
from benchmarks.tasks import Read, Task


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, Read):
        yield Solver("read_sparse", options={"sort_indices": False}, favourite=True)


def prepare(task: Read, path: Path) -> Run:
    from readsparse import read_sparse

    def read(tol: None, **options: Any) -> Any:
        parts = read_sparse(str(path), **options)
        return lambda: (parts["X"], parts["y"])

    return read


READSPARSE = Entrant("readsparse", prepare, solvers)
