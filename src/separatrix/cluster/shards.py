"""`Shards` whose pieces are on Dask's workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, TypeVar
from uuid import uuid4

from dask.task_spec import DataNode, Task, TaskRef

from separatrix.cluster.on_worker import attempt, merged
from separatrix.cluster.schedulers import Graph, Key, Scheduler
from separatrix.core.shards import Piece, Result, Shards

Summary = TypeVar("Summary")

# Results merged by one task. A level of the tree costs a trip through the scheduler, so it is wide.
_FAN_IN = 8


class DaskShards(Shards[Piece]):
    """Each piece is a node of a task graph: a reference to one of its keys, a task, or a small value.

    `first_rows` says where each piece starts, so that an error can name a cell's place in the whole.
    """

    def __init__(
        self, scheduler: Scheduler, graph: Graph, pieces: Sequence[Any], first_rows: Sequence[int] = ()
    ) -> None:
        self.scheduler, self.graph, self.pieces = scheduler, graph, pieces
        self._first_rows = first_rows

    def each(self, task: Callable[[Piece], Result]) -> Iterator[Result]:
        graph = dict(self.graph)
        return iter(self._results(graph, self._add_tasks(graph, task, self.pieces)))

    def total(self, task: Callable[[Piece], Result], merge: Callable[[Result, Result], Result]) -> Result:
        """Merge neighbours on the workers, in a tree whose shape depends on the number of pieces alone."""
        graph = dict(self.graph)
        keys = self._add_tasks(graph, task, self.pieces)
        while len(keys) > 1:
            groups = [keys[start : start + _FAN_IN] for start in range(0, len(keys), _FAN_IN)]
            keys = new_keys("merge", len(groups))
            for key, group in zip(keys, groups, strict=True):
                graph[key] = Task(key, merged, DataNode(None, merge), *map(TaskRef, group))
        result: Result = self._results(graph, keys)[0]
        return result

    @contextmanager
    def surveyed(
        self, change: Callable[[Piece], Result], summarise: Callable[[Result], Summary]
    ) -> Iterator[tuple["DaskShards[Result]", list[Summary]]]:
        """Keep the changed pieces for the length of the block, and fetch a summary of each in that round."""
        graph = dict(self.graph)
        keys = self._add_tasks(graph, change, self.pieces)
        pieces = [TaskRef(key) for key in keys]
        summaries = self._add_tasks(graph, summarise, pieces)
        with self.scheduler.run(graph, summaries, keys) as (outcomes, ready):
            graph.clear()  # Or it would hold on to the pieces that these were made from.
            yield (
                DaskShards(self.scheduler, ready, pieces, self._first_rows),
                [outcome.get() for outcome in outcomes],
            )

    @contextmanager
    def _keep(self, change: Callable[[Piece], Result]) -> Iterator[Shards[Result]]:
        with self.surveyed(change, lambda _: None) as (kept, _):
            yield kept

    def _add_tasks(
        self, graph: dict[Any, Any], task: Callable[[Any], Any], pieces: Sequence[Any]
    ) -> list[Key]:
        # A piece is its task's only dependency, so the task goes to the piece and never the other way.
        keys = new_keys("piece", len(pieces))
        for key, piece, first_row in zip_longest(keys, pieces, self._first_rows):
            graph[key] = Task(key, attempt, DataNode(None, task), piece, first_row)
        return keys

    def _results(self, graph: Graph, keys: Sequence[Key]) -> list[Any]:
        with self.scheduler.run(graph, keys) as (outcomes, _):
            return [outcome.get() for outcome in outcomes]


def new_keys(kind: str, count: int) -> list[Key]:
    name = f"separatrix-{kind}-{uuid4().hex}"
    return [(name, i) for i in range(count)]
