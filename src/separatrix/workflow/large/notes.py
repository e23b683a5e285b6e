"""Collecting the notes that a thread makes, as nobody reads those of a cluster's workers."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Lock, get_ident
from typing import Any

from separatrix.io.notes import DataWarning

# The settings of warnings belong to the process. So the first thread changes them, and the last restores.
_lock, _settings = Lock(), ExitStack()
_by_thread: dict[int, list[str]] = {}


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Yield a list that gets this thread's notes, in place of their being shown."""
    with _lock:
        if not _by_thread:
            _settings.enter_context(warnings.catch_warnings(action="always", category=DataWarning))
            warnings.showwarning = partial(_collect, warnings.showwarning)
        notes = _by_thread[get_ident()] = []
    try:
        yield notes
    finally:
        with _lock:
            del _by_thread[get_ident()]
            if not _by_thread:
                _settings.close()


def _collect(show: Callable[..., None], message: Warning | str, *rest: Any) -> None:
    if isinstance(message, DataWarning) and get_ident() in _by_thread:
        _by_thread[get_ident()].append(str(message))
    else:
        show(message, *rest)
