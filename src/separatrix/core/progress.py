"""How long work says where it is, without knowing who shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Event

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("progress_listener", default=None)


def report(message: str) -> None:
    """Tell the current listener, if there is one. Any thread of the pool may call this."""
    if listener := _listener.get():
        listener(message)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Send every report made inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def abandoned_on(event: Event) -> Iterator[None]:
    """Leave the block quietly at its first report after the event. Ctrl-C reaches only the main thread."""

    class AbandonedError(BaseException):
        """A class for each block, so that a nested block cannot catch this one's."""

    def relay(message: str) -> None:
        if event.is_set():
            raise AbandonedError
        if listener:
            listener(message)

    listener = _listener.get()
    with suppress(AbandonedError), listening(relay):
        yield
