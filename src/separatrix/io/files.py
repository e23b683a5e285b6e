"""Opening a user's file, compressed or not, so that every failure names it."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import stat
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import IO, Any, TypeAlias

from separatrix.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_INPUT = "-"
_SIGNATURES = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh[1-9]1AY&SY", ".xz": rb"\xfd7zXZ"}


def _only_member(stream: BufferedReader) -> IO[bytes]:
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(names) != 1:
        raise InputError(f"{stream.name}: the archive holds {len(names):,} files. Unpack it, and name one.")
    try:
        return archive.open(names[0])
    except RuntimeError:  # A password, or a rare method of compression.
        raise InputError(f"{stream.name}: the archive cannot be opened here. Unpack it first.") from None


DECOMPRESSORS: dict[str, Callable[[BufferedReader], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def name_of(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def compression_suffix(first_bytes: bytes) -> str:
    return next((suffix for suffix, mark in _SIGNATURES.items() if re.match(mark, first_bytes)), "")


def can_read_again(path: PathLike) -> bool:
    return _is_unnamed_pipe(path) or os.path.isfile(path)  # noqa: PTH113 (Path's raises on a bad name.)


def is_plain_file(path: PathLike) -> bool:
    """Say whether a library could read this path by itself."""
    if path == STANDARD_INPUT or not Path(path).is_file():
        return False
    with open_binary(path) as stream:
        return isinstance(stream, BufferedReader)


@contextmanager
def open_binary(path: PathLike) -> Iterator[BufferedIOBase]:
    """Open a file, or standard input for "-", and decompress it if its suffix or a pipe's first bytes say so.

    An archive shows its damage only when read, so errors raised inside the block are translated too.
    """
    name, suffix = name_of(path), Path(path).suffix.lower()
    try:
        with _open(path) as raw:
            if _is_unnamed_pipe(path):
                suffix = compression_suffix(raw.peek(10))
            with DECOMPRESSORS[suffix](raw) if suffix in DECOMPRESSORS else nullcontext(raw) as stream:
                yield stream
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{name}: this is a folder. Name a file inside it.") from None
    except EOFError:
        raise InputError(f"{name}: the archive is cut short. Copy or download it again.") from None
    except (OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if reason := getattr(error, "strerror", None):  # From the system, not from a decompressor.
            raise InputError(f"{name}: the file cannot be read. {reason}.") from None
        raise InputError(
            f"{name}: this is not an intact {suffix} archive ({error}). "
            f"Copy or download it again, or drop the suffix if it is not compressed."
        ) from None


def _is_unnamed_pipe(path: PathLike) -> bool:
    return path == STANDARD_INPUT or (
        str(path).startswith(("/dev/stdin", "/dev/fd/")) and Path(path).is_fifo()
    )


def _open(path: PathLike) -> BufferedReader:
    if not _is_unnamed_pipe(path):
        return Path(path).open("rb")
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the data in, or name a file.")
    copy = _copy_of_pipe(str(path), sys.stdin if path == STANDARD_INPUT else Path(path).stat().st_ino)
    os.lseek(copy.fileno(), 0, os.SEEK_SET)
    return open(copy.fileno(), "rb", closefd=False)


@lru_cache(maxsize=2)
def _copy_of_pipe(path: str, identity: Hashable) -> IO[bytes]:
    """Keep a pipe's bytes in a private file with no name, as readers look ahead and may need two passes."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else Path(path).open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
    copy.flush()
    return copy


def read_bytes(path: PathLike) -> bytes:
    """Return all of a file, decompressed."""
    with open_binary(path) as stream:
        return stream.read()


def share_read(stream: BufferedIOBase) -> float:
    """Return the share of the file on disk that has been read, or 0 if it has no size, like a pipe."""
    if isinstance(stream, zipfile.ZipExtFile):
        return 0.0
    status = os.fstat(stream.fileno())
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return 0.0
    return min(1.0, os.lseek(stream.fileno(), 0, os.SEEK_CUR) / status.st_size)
