"""What runs on a worker: a task on one piece, or a merge of several results."""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import reduce
from typing import Any

from separatrix.core.errors import InputError, SeparatrixError
from separatrix.core.threads import run_alone, serial_blas

_ROW_NUMBER = re.compile(r"\b((?:X|y|sample_weight)\[)(\d+)")


@dataclass(frozen=True)
class Outcome:
    """A user's mistake travels as a value. So the first piece's is the one shown, and no worker logs it."""

    value: Any = None
    error: SeparatrixError | None = None

    def get(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value

    def __sizeof__(self) -> int:
        """Dask would take an object that it does not know for tiny, and move it between workers freely."""
        buffers: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(self.value, protocol=5, buffer_callback=buffers.append)
        return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)


def attempt(task: Callable[[Any], Any], piece: Any, first_row: int | None = None) -> Outcome:
    try:
        piece = piece.get() if isinstance(piece, Outcome) else piece
        with nullcontext() if first_row is None else rows_counted_from(first_row):
            return Outcome(on_one_core(task, piece))
    except SeparatrixError as error:
        return Outcome(error=error.with_traceback(None))


def merged(merge: Callable[[Any, Any], Any], *outcomes: Outcome) -> Outcome:
    return attempt(lambda parts: reduce(merge, [part.get() for part in parts]), outcomes)


def on_one_core(task: Callable[[Any], Any], piece: Any) -> Any:
    """Dask already runs a task on every core, so neither our threads nor BLAS's may add to them."""
    with serial_blas():
        return run_alone(task, piece)


@contextmanager
def rows_counted_from(first_row: int | None, block: int = 0) -> Iterator[None]:
    """Make an error about a block's cell name its place in the whole, or else say which block it is in."""
    try:
        yield
    except InputError as error:
        if not _ROW_NUMBER.search(message := str(error)):
            raise
        if first_row is None:
            raise InputError(f"{message} (Rows are counted within block {block}.)") from None
        message = _ROW_NUMBER.sub(lambda at: f"{at[1]}{int(at[2]) + first_row}", message)
        raise InputError(message.partition(" (Rows are counted within")[0]) from None
