"""What the harness needs to know about an entrant."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from scipy import sparse

from benchmarks import datasets
from benchmarks.tasks import Task

# Only the tolerance or the clock may stop a peer.
MANY_ITERATIONS = 1_000_000

# Calling a Run with (tol, **options) is what gets timed. It returns a function that gives the answer,
# so that putting a peer's weights into our layout is not charged to the peer.
Run = Callable[..., Callable[[], tuple]]


@dataclass(frozen=True)
class Shape:
    """What a knowing user would look at before choosing a solver."""

    rows: int
    columns: int
    classes: int
    is_sparse: bool

    @classmethod
    def of(cls, dataset: str) -> "Shape":
        X, y = datasets.load(dataset)
        return cls(*X.shape, classes=int(y.max()) + 1, is_sparse=sparse.issparse(X))

    @property
    def is_tall(self) -> bool:
        return self.rows > self.columns

    @property
    def is_large_and_dense(self) -> bool:
        """Here the time goes to matrix products, and a second thread never hurts."""
        return not self.is_sparse and self.rows * self.columns > 1e7


@dataclass(frozen=True)
class Solver:
    """One way to run an entrant."""

    name: str
    first_tol: float | None = None  # where the search starts; None if there is nothing to tune
    options: dict[str, Any] = field(default_factory=dict)
    favourite: bool = False  # tried early, as a fast first result shortens every later attempt
    one_thread: bool = False  # for BLAS and OpenMP, whose threads can cost more than they give


@dataclass(frozen=True)
class Entrant:
    """A library in the race. `prepare` runs in the entrant's interpreter, off the clock."""

    name: str  # as pip knows it
    prepare: Callable[[Any, Any], Run]
    solvers: Callable[[Task, Shape], Iterable[Solver]] = lambda task, shape: ()
    environment: str = "peers"
    debian_package: str | None = None  # for a program that pip does not know
