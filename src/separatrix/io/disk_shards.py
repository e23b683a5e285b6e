"""Shards on this machine's disk, in a file that has no name and so cannot outlive the process."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.shards import Piece, Result, Shards

_MOUNTS = Path("/proc/self/mounts")
_SPARE_FOLDER = "/var/tmp"


class DiskShards(Shards[Piece]):
    """Pieces that `read` yields afresh in each round, one at a time. Those that are kept go to disk."""

    def __init__(self, read: Callable[[], Iterable[Piece]]) -> None:
        self._read = read

    def each(self, task: Callable[[Piece], Result]) -> Iterator[Result]:
        return map(task, self._read())

    @contextmanager
    def _keep(self, change: Callable[[Piece], Result]) -> Iterator[Shards[Result]]:
        folder = cache_folder()
        with _writing_in(folder):
            file = tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
        with file:
            cache = _Cache(file)
            for piece in self.each(change):
                with _writing_in(folder):
                    cache.add(piece)
            yield DiskShards(cache.pieces)


class _Cache:
    """Arrays go to and from the file as they are. They are read, as mapped pages would count as resident."""

    def __init__(self, file: FileIO) -> None:
        self._file, self._lock = file, Lock()
        self._index: list[tuple[int, list[int]]] = []

    def add(self, piece: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(piece, protocol=5, buffer_callback=buffers.append)
        views = [memoryview(outline), *(buffer.raw() for buffer in buffers)]
        self._index.append((self._file.tell(), [len(view) for view in views]))
        for view in views:
            while view:
                view = view[self._file.write(view) :]

    def pieces(self) -> Iterator[Any]:
        return (self._piece(*entry) for entry in self._index)

    def _piece(self, start: int, sizes: list[int]) -> Any:
        outline, *buffers = views = [np.empty(size, np.uint8).data for size in sizes]
        with self._lock:
            self._file.seek(start)
            for view in views:
                while view:
                    if not (count := self._file.readinto(view)):
                        raise InputError("The temporary cache was cut short. Check the disk, and run again.")
                    view = view[count:]
        return pickle.loads(outline, buffers=buffers)  # Only this process could write the file.


def cache_folder() -> str:
    """Return the folder for temporary files, unless it is itself kept in memory."""
    usual = tempfile.gettempdir()
    for folder in (usual, _SPARE_FOLDER):
        if Path(folder).is_dir() and not _is_in_memory(Path(folder).resolve()):
            return folder
    raise InputError(f"{usual}: this folder is kept in memory. Set TMPDIR to a folder on a disk.")


def _is_in_memory(folder: Path) -> bool:
    kinds = {}
    with suppress(OSError):
        for line in _MOUNTS.read_text(errors="replace").splitlines():
            _, place, kind, *_ = line.split()
            kinds[Path(place.replace("\\040", " "))] = kind
    return next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "") in (
        "tmpfs",
        "ramfs",
    )


@contextmanager
def _writing_in(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{folder}: the temporary cache cannot be written. {error.strerror or error}. "
            f"Free some space, or set TMPDIR to a folder on a larger disk."
        ) from None
