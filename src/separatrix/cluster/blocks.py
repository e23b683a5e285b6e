"""Dask arrays and data frames as blocks of whole rows."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import dask.array
import numpy as np
from dask.task_spec import DataNode, List, Task, TaskRef
from scipy import sparse

from separatrix.cluster.on_worker import Outcome, on_one_core, rows_counted_from
from separatrix.cluster.schedulers import Graph, current_scheduler
from separatrix.cluster.shards import DaskShards, new_keys
from separatrix.core.errors import InputError
from separatrix.core.types import Data


class Rows(NamedTuple):
    """The same rows of X, y and the weights, as the user gave them."""

    X: Data
    y: Any
    sample_weight: Any


@dataclass(frozen=True)
class Blocks:
    graph: Graph
    pieces: list[Any]
    lengths: tuple[float, ...]  # NaN where Dask does not know.

    @classmethod
    def of(cls, name: str, data: Any) -> Self:
        ndim = getattr(data, "ndim", None)
        if not (isinstance(ndim, int) and (ndim == 2 or (ndim == 1 and name != "X"))):
            shape = "two dimensions" if name == "X" else "a row for each of X's"
            raise InputError(f"{name} must be a Dask array or data frame with {shape}.")
        # The graph is not optimised: X and y would each get their own run of a shuffle, and could part.
        is_array, keys = isinstance(data, dask.array.Array), data.__dask_keys__()
        grid = keys if is_array and ndim == 2 else [[key] for key in keys]
        lengths = data.chunks[0] if is_array else (np.nan,) * len(grid)
        pieces = [Task(None, _side_by_side, *map(TaskRef, row)) for row in grid]
        return cls(data.__dask_graph__(), pieces, lengths)

    def mapped(self, change: Callable[[Data], Any], like: Any) -> Any:
        """Return a lazy array with a block of results for each block. `like` is such a block with no rows."""
        graph, keys, (shared,) = dict(self.graph), new_keys("rows", len(self.pieces)), new_keys("model", 1)
        graph[shared] = DataNode(shared, change)
        starts = accumulate(self.lengths, initial=0)
        for key, piece, start in zip(keys, self.pieces, starts, strict=False):
            place = (int(start) if np.isfinite(start) else None, key[1])
            key += (0,) * (like.ndim - 1)
            graph[key] = Task(key, _changed, TaskRef(shared), piece, DataNode(None, like), *place)
        chunks = (self.lengths, *((width,) for width in like.shape[1:]))
        return dask.array.Array(graph, keys[0][0], chunks, meta=like[..., :0])


@contextmanager
def aligned(X: Any, y: Any, sample_weight: Any) -> Iterator[tuple[DaskShards[Rows], int]]:
    """Compute the blocks once. Yield X's, each with its rows of y and the weights, and X's width.

    The other two may be cut differently from X, or be arrays in this process, or the weights one number.
    """
    given = {"X": X, "y": y, "sample_weight": sample_weight}
    lazy = {name: Blocks.of(name, data) for name, data in given.items() if dask.is_dask_collection(data)}
    graph = {key: task for blocks in lazy.values() for key, task in blocks.graph.items()}
    pieces = [piece for blocks in lazy.values() for piece in blocks.pieces]
    with DaskShards[Data](current_scheduler(), graph, pieces).surveyed(_same, np.shape) as (kept, shapes):
        found = iter(zip(kept.pieces, shapes, strict=True))
        held = {name: [next(found) for _ in blocks.pieces] for name, blocks in lazy.items()}
        filled = [(piece, shape) for piece, shape in held["X"] if shape[0]]
        if not filled:
            raise InputError("X has no rows.")
        cuts = list(accumulate((shape[0] for _, shape in filled), initial=0))
        others = [_cut(name, given[name], held, cuts) for name in ("y", "sample_weight")]
        rows = [Task(None, _rows, piece, *rest) for (piece, _), *rest in zip(filled, *others, strict=True)]
        yield DaskShards(kept.scheduler, kept.graph, rows, cuts[:-1]), filled[0][1][1]


def _cut(name: str, data: Any, held: Mapping[str, list[Any]], cuts: list[int]) -> list[Any]:
    """Return a node for the rows of `data` between each two cuts."""
    if name in held:
        starts = list(accumulate((shape[0] for _, shape in held[name]), initial=0))
    elif np.ndim(data) == 0:
        return [DataNode(None, data)] * (len(cuts) - 1)
    else:
        data = np.asarray(data)
        starts = [0, len(data)]
    if starts[-1] != cuts[-1]:
        raise InputError(
            f"X has {cuts[-1]} rows and {name} has {starts[-1]}: inconsistent numbers of samples."
        )
    if name not in held:
        return [DataNode(None, data[start:stop]) for start, stop in pairwise(cuts)]

    def between(start: int, stop: int) -> Any:
        overlapping = range(bisect_right(starts, start) - 1, bisect_right(starts, stop - 1))
        runs = [
            Task(None, _run_of, held[name][i][0], max(0, start - starts[i]), stop - starts[i])
            for i in overlapping
            if starts[i] < starts[i + 1]
        ]
        return Task(None, np.concatenate, List(*runs))

    return [between(start, stop) for start, stop in pairwise(cuts)]


def _same(block: Data) -> Data:
    return block


def _side_by_side(*chunks: Any) -> Data:
    # The arrays of the `sparse` package convert themselves to SciPy's.
    chunks = tuple(
        chunk.tocsr() if hasattr(type(chunk), "tocsr") and chunk.ndim == 2 else chunk for chunk in chunks
    )
    if len(chunks) == 1:
        return chunks[0]
    if any(map(sparse.issparse, chunks)):
        return sparse.hstack([sparse.csr_array(chunk) for chunk in chunks], format="csr")
    return np.ma.hstack(chunks) if any(map(np.ma.is_masked, chunks)) else np.hstack(chunks)


def _run_of(block: Outcome, start: int, stop: int) -> Any:
    column = block.get()
    return np.asarray(getattr(column, "iloc", column)[start:stop])


def _rows(block: Outcome, y: Any, sample_weight: Any) -> Rows:
    return Rows(block.get(), y, sample_weight)


def _changed(
    change: Callable[[Data], Any], block: Data, like: Any, first_row: int | None, number: int
) -> Any:
    with rows_counted_from(first_row, number):
        return on_one_core(change, block) if block.shape[0] else like
