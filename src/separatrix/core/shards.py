"""Data in pieces that are never all in this process at once: on disk, or on a cluster's workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from typing import Any, Generic, TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class Shards(ABC, Generic[Piece]):
    """Each call of `each` or `total` is a round: one read of the disk, or one trip to the workers.

    A task can be pickled, changes no piece and keeps nothing between rounds, so lost work can be done again.
    """

    @abstractmethod
    def each(self, task: Callable[[Piece], Result]) -> Iterator[Result]:
        """Yield the task's result for every piece, in order."""

    def total(self, task: Callable[[Piece], Result], merge: Callable[[Result, Result], Result]) -> Result:
        """Merge the results, in an order that depends on the pieces alone."""
        return reduce(merge, self.each(task))

    def mapped(self, change: Callable[[Piece], Result]) -> "Shards[Result]":
        """Return shards whose pieces are changed afresh in every round."""
        return _Mapped(self, change)

    def kept(self) -> AbstractContextManager["Shards[Piece]"]:
        """Compute the pieces once, and hold them for the length of a `with` block."""
        return self._keep(lambda piece: piece)

    @abstractmethod
    def _keep(self, change: Callable[[Piece], Result]) -> AbstractContextManager["Shards[Result]"]: ...


class ListedShards(Shards[Piece]):
    """Pieces in memory."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces

    def each(self, task: Callable[[Piece], Result]) -> Iterator[Result]:
        return map(task, self._pieces)

    def _keep(self, change: Callable[[Piece], Result]) -> AbstractContextManager[Shards[Result]]:
        return nullcontext(ListedShards(list(self.each(change))))


class _Mapped(Shards[Piece]):
    def __init__(self, source: Shards[Any], change: Callable[[Any], Piece]) -> None:
        self._source, self._change = source, change

    def each(self, task: Callable[[Piece], Result]) -> Iterator[Result]:
        return self._source.each(self._then(task))

    def total(self, task: Callable[[Piece], Result], merge: Callable[[Result, Result], Result]) -> Result:
        return self._source.total(self._then(task), merge)

    def _keep(self, change: Callable[[Piece], Result]) -> AbstractContextManager[Shards[Result]]:
        return self._source._keep(self._then(change))

    def _then(self, task: Callable[[Piece], Result]) -> Callable[[Any], Result]:
        change = self._change  # The task must not carry `self`, and the source with it, to the workers.
        return lambda piece: task(change(piece))
