"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from separatrix.core.errors import InputError
from separatrix.io.files import PathLike


def check_output(path: PathLike, *inputs: PathLike) -> None:
    """Refuse a destination that is also an input, or that cannot be a file, before any work is spent."""
    file = Path(path)
    if path == "-":
        raise InputError("This cannot be written to stdout. Name a file in the place of -.")
    if file.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if not file.parent.is_dir():
        raise InputError(f"{path}: there is no folder {file.parent}. Create it, or choose another.")
    if file.is_file() and any(Path(source).exists() and file.samefile(source) for source in inputs):
        raise InputError(f"{path}: this file is an input, and would be overwritten. Choose another name.")


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes take the file's place only once all of them are on disk."""
    file = Path(path)
    try:
        # A pipe or a device such as /dev/null must be written to, never replaced.
        is_special = file.exists() and not file.is_file()
        with file.open("wb") if is_special else _replacing(file.resolve()) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: the file cannot be written. {error.strerror or error}. No file was changed."
        ) from None


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    draft = file.with_name(f".separatrix-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                file.open("ab").close()  # A rename would ignore that the file is read-only.
                shutil.copymode(file, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
