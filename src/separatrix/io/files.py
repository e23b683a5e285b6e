"""Opening a user's file, compressed or not, so that every failure names it."""

import bz2
import gzip
import lzma
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import TypeAlias

from separatrix.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

DECOMPRESSORS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}


@contextmanager
def open_binary(path: PathLike) -> Iterator[BufferedIOBase]:
    """Open a file for reading, decompressing it if its suffix says so.

    An archive shows its damage only when read, so errors raised inside the block are translated too.
    """
    file = Path(path)
    suffix = file.suffix.lower()
    try:
        with DECOMPRESSORS[suffix](file) if suffix in DECOMPRESSORS else file.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder. Name a file inside it.") from None
    except EOFError:
        raise InputError(f"{path}: the archive is cut short. Copy or download it again.") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        if reason := getattr(error, "strerror", None):  # From the system, not from a decompressor.
            raise InputError(f"{path}: the file cannot be read. {reason}.") from None
        raise InputError(
            f"{path}: this is not an intact {suffix} archive ({error}). "
            f"Copy or download it again, or drop the suffix if it is not compressed."
        ) from None


def read_bytes(path: PathLike) -> bytes:
    """Return all of a file, decompressed."""
    with open_binary(path) as stream:
        return stream.read()


def share_read(stream: BufferedIOBase) -> float:
    """Return the share of the file on disk that has been read, or 0 if it has no size, like a pipe."""
    status = os.fstat(stream.fileno())
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return 0.0
    return min(1.0, os.lseek(stream.fileno(), 0, os.SEEK_CUR) / status.st_size)
