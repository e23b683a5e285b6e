"""The command line. Commands import what they need when they run, so that each starts quickly."""

import atexit
import gc
import io
import os
import sys

from separatrix.core.errors import SeparatrixError
from separatrix.core.wording import printable

# What a shell reports for a process ended by Ctrl-C, or by a reader that stopped reading.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main() -> None:
    """Run a command, and turn whatever a user can cause into one message and an exit code."""
    # Importing libraries makes many lasting objects, and searching them for cycles took a quarter of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            _run(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_pending_output()
        sys.exit(_PIPE_CLOSED)
    except SeparatrixError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory for this data. Use fewer rows, columns or classes.")
    except OSError as error:
        _drop_pending_output()
        _fail(f"{error.filename or 'The output cannot be written'}: {error.strerror or error}.")


def _run(words: list[str]) -> None:
    if words[:1] == ["liblinear"]:  # Scripts call it in loops, and it has no use for the other commands.
        from separatrix.cli.liblinear import run

        run(words[1:])
    else:
        from separatrix.cli.app import app

        app(prog_name="separatrix")


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(1)


def _drop_pending_output() -> None:
    """Python flushes stdout again as it exits, and would report the same failure with a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
