"""Which rows each fold of a cross-validation learns from, and which it is tested on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """Held-out results are kept in the order of `tested`, where `span(k)` finds fold k's.

    >>> folds = Folds.of([([2, 3], [0, 1]), ([0, 1], [2, 3])], n_rows=4)
    >>> folds.test(1).tolist(), folds.shown(1).tolist()
    ([2, 3], [1.0, 1.0, 0.0, 0.0])
    """

    n_rows: int
    tested: Ints  # Every fold's held-out rows, end to end.
    edges: Ints
    trained: tuple[Ints, ...] | None = (
        None  # None if each fold learns from all the rows that it does not test.
    )

    @classmethod
    def of(cls, splits: Iterable[tuple[Any, Any]], n_rows: int) -> Self:
        """Take pairs of training and test rows, as scikit-learn's splitters give them."""
        tests: list[Ints] = []
        trains: list[Ints | None] = []
        for train, test in splits:
            train, test = _positions(train, n_rows), _positions(test, n_rows)
            is_rest = (np.bincount(np.concatenate([train, test]), minlength=n_rows) == 1).all()
            tests.append(test)
            trains.append(None if is_rest else train)
        if not tests:
            raise InputError("There are no folds. If cv is a generator, it has been used up.")
        edges = np.cumsum([0, *map(len, tests)])
        if all(train is None for train in trains):
            return cls(n_rows, np.concatenate(tests), edges)
        rest = (np.delete(np.arange(n_rows), test) for test in tests)
        trained = tuple(
            others if train is None else train for train, others in zip(trains, rest, strict=True)
        )
        return cls(n_rows, np.concatenate(tests), edges, trained)

    @classmethod
    def leave_one_out(cls, n_rows: int) -> Self:
        return cls(n_rows, np.arange(n_rows), np.arange(n_rows + 1))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        return ((self.train(k), self.test(k)) for k in range(len(self)))

    def span(self, k: int) -> slice:
        return slice(int(self.edges[k]), int(self.edges[k + 1]))

    def test(self, k: int) -> Ints:
        return self.tested[self.span(k)]

    def train(self, k: int) -> Ints:
        return np.delete(np.arange(self.n_rows), self.test(k)) if self.trained is None else self.trained[k]

    def shown(self, k: int) -> Floats:
        """Return how many times fold k learns from each row: the fold as weights."""
        if self.trained is not None:
            return np.bincount(self.trained[k], minlength=self.n_rows).astype(np.float64)
        shown = np.ones(self.n_rows)
        shown[self.test(k)] = 0
        return shown

    def means(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Average held-out values within each fold. A fold with no weight gets NaN."""
        weights = np.ones(len(values)) if weights is None else weights
        starts = self.edges[:-1]
        with np.errstate(invalid="ignore"):
            return np.asarray(np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts))


def _positions(rows: Any, n_rows: int) -> Ints:
    try:
        positions: Ints = np.arange(n_rows)[rows]
    except IndexError as error:
        raise InputError(f"A fold names rows that X, with {n_rows:,} rows, does not have.") from error
    if positions.ndim != 1 or not len(positions):
        raise InputError("Each fold needs some rows to learn from, and some to be tested on.")
    return positions
