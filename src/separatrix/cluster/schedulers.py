"""Running a graph of tasks, on a cluster or in this process."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeAlias

from separatrix.core import progress
from separatrix.core.errors import SeparatrixError
from separatrix.core.extras import from_extra

with from_extra("dask", "A cluster"):
    import dask.base
    import dask.threaded
    import distributed
    from dask.task_spec import DataNode

Key: TypeAlias = tuple[Any, ...]
Graph: TypeAlias = Mapping[Any, Any]


class LocalScheduler:
    def __init__(self, get: Any) -> None:
        self._get = get

    @contextmanager
    def run(
        self, graph: Graph, wanted: Sequence[Key], held: Sequence[Key] = ()
    ) -> Iterator[tuple[list[Any], Graph]]:
        """Yield the `wanted` results, and a graph that has the `held` ones ready until the block ends."""
        results, values = self._get(graph, [list(wanted), list(held)])
        ready = {key: DataNode(key, value) for key, value in zip(held, values, strict=True)}
        del values
        try:
            yield list(results), ready
        finally:
            ready.clear()


class ClusterScheduler:
    def __init__(self, client: Any) -> None:
        self._client = client

    @contextmanager
    def run(
        self, graph: Graph, wanted: Sequence[Key], held: Sequence[Key] = ()
    ) -> Iterator[tuple[list[Any], Graph]]:
        """The scheduler remembers how each held result was made, and makes it again if its worker dies."""
        results, futures = self._client.get(dict(graph), [list(wanted), list(held)], sync=False)
        try:
            yield self._gather(results), dict(zip(held, futures, strict=True))
        finally:
            for future in [*results, *futures]:
                future.release()

    def _gather(self, futures: list[Any]) -> list[Any]:
        try:
            for future in futures:
                self._wait(future)
            return list(self._client.gather(futures))
        except distributed.KilledWorker as error:
            raise SeparatrixError(
                "Worker after worker died on the same piece of the data, most likely for want of memory. "
                "Give the workers more, or cut the data into smaller pieces."
            ) from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise SeparatrixError(
                "The cluster dropped the work: its scheduler went away, or a worker died with the only copy "
                "of scattered data. Try again, with data that the workers can read or compute for themselves."
            ) from error

    def _wait(self, future: Any) -> None:
        while not future.done():
            try:
                future.exception(timeout=1)
            except TimeoutError:
                count = len(self._client.nthreads())
                progress.report(f"workers at work: {count}" if count else "waiting for a worker to join")


Scheduler: TypeAlias = LocalScheduler | ClusterScheduler


def current_scheduler() -> Scheduler:
    """Return what `compute()` would use: the configured scheduler, the current client, or threads."""
    get = dask.base.get_scheduler() or dask.threaded.get
    client = getattr(get, "__self__", None)
    return ClusterScheduler(client) if isinstance(client, distributed.Client) else LocalScheduler(get)
