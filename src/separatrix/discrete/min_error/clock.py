"""A time limit for any work that reports progress."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from separatrix.core import progress


class _Deadline:
    """Reads as an event that is set once its time has come."""

    def __init__(self, moment: float) -> None:
        self.moment = moment

    def is_set(self) -> bool:
        return time.monotonic() >= self.moment


@contextmanager
def until(moment: float) -> Iterator[None]:
    """Leave the block quietly at its first report of progress after this `time.monotonic()`."""
    with progress.abandoned_on(_Deadline(moment)):  # type: ignore[arg-type]
        yield
