"""e01loss, an exact search for the fewest errors. It is under the GPL, and is only called."""

from collections.abc import Iterator
from typing import Any

from benchmarks.entrants.base import Entrant, Run, Shape, Solver
from benchmarks.tasks import Task
from benchmarks.tasks_exact import FewestErrors

# A few hundred rows take it gigabytes.
MOST_ROWS = 100


def solvers(task: Task, shape: Shape) -> Iterator[Solver]:
    if isinstance(task, FewestErrors) and shape.rows <= MOST_ROWS:
        for method in ("cell", "purge", "comb"):
            yield Solver(method, options={"method": method}, favourite=method == "cell")


def prepare(task: FewestErrors, data: Any) -> Run:
    from e01loss import exact_classify01loss as package

    X, signs = data[0], 2.0 * data[1] - 1

    def search(tol: None, method: str) -> Any:
        *_, weights, bias = getattr(package, f"exact_classify01loss_{method}")(X, signs, max_margin=True)
        return lambda: (weights, bias)

    return search


E01LOSS = Entrant("e01loss", prepare, solvers)
