"""What a command says on stderr: progress while it works, and notes once it is done."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from separatrix.core.progress import listening
from separatrix.core.wording import printable

# Work that ends sooner needs no spinner, and never pays for importing Rich.
_PATIENCE_SECONDS = 0.5


@contextmanager
def working() -> Iterator[list[str]]:
    """Show progress on a terminal. Afterwards print each warning once, and add it to the yielded list."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        with _spinner() if sys.stderr.isatty() else nullcontext():
            yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught)
    for message in notes:
        print(f"Note: {printable(message)}", file=sys.stderr)


@contextmanager
def _spinner() -> Iterator[None]:
    latest = ["Starting"]
    done = threading.Event()

    def spin() -> None:
        if done.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(latest[0])) as status:
            while not done.wait(0.1):
                status.update(Text(printable(latest[0])))

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        with listening(lambda message: latest.__setitem__(0, message)):
            yield
    finally:
        done.set()
        thread.join()
