"""Having a cluster's workers read files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from separatrix.core.errors import InputError, SeparatrixError
from separatrix.core.extras import from_extra
from separatrix.core.shards import Piece, Shards

with from_extra("dask", "A cluster"):
    import distributed
    from dask.task_spec import DataNode

from separatrix.cluster.schedulers import ClusterScheduler
from separatrix.cluster.shards import DaskShards

_CONNECT_SECONDS = 3


@contextmanager
def shards_on_cluster(address: str, sources: Sequence[Piece]) -> Iterator[Shards[Piece]]:
    """Connect to a scheduler, and yield shards whose pieces are the `sources`.

    A source is small and says what to read, such as an absolute path and a range of it. Then
    `.mapped(read).kept()` reads each on a worker, and holds the result there.
    """
    with _connect(address) as client:
        _check_versions(client)
        yield DaskShards(ClusterScheduler(client), {}, [DataNode(None, source) for source in sources])


def _connect(address: str) -> Any:
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own.
        raise InputError(f"The scheduler's address is {address!r}. Give one such as tcp://HOST:8786.")
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise SeparatrixError(
            f"No Dask scheduler answered at {address} within {_CONNECT_SECONDS} seconds. "
            "Check that it is running, and that this is the address that it printed."
        ) from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot use {address!r} as a scheduler's address ({error}). Give one such as tcp://HOST:8786."
        ) from error


def _check_versions(client: Any) -> None:
    ours = version("separatrix")
    for worker, theirs in client.run(version, "separatrix", on_error="return").items():
        # A worker that died just now answers with another error, and the fit does without it.
        if isinstance(theirs, str | ModuleNotFoundError) and theirs != ours:
            found = f"separatrix {theirs}" if isinstance(theirs, str) else "no separatrix"
            raise SeparatrixError(
                f"The worker at {worker} has {found}. Install separatrix {ours} on it and on the scheduler."
            )
