"""Finding the images or recordings in a folder, and the class that each one's subfolder names."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.io.files import PathLike
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table

FILE_COLUMN, CLASS_COLUMN = "file", "class"
SUFFIXES = {
    "image": (
        *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff"),
        *(".webp", ".avif", ".pbm", ".pgm", ".ppm"),
    ),
    "recording": (".wav", ".flac", ".mp3", ".ogg", ".opus", ".aif", ".aiff", ".au", ".caf"),
}
MAX_FILES = 5_000_000

_NOUN_OF_SUFFIX = {suffix: noun for noun, suffixes in SUFFIXES.items() for suffix in suffixes}
# "train" alone may be a vehicle, and "valid" a verdict. Together they are the parts of a data set.
_TRAINING_PART = re.compile(r"(.*[_ -])?train(ing)?([_ -]?(set|data|images|[0-9]+))?", re.IGNORECASE)
_TEST_PART = re.compile(
    r"(.*[_ -])?(test(ing)?|val(id(ation)?)?|dev|eval)([_ -]?(set|data|images|[0-9]+))?", re.IGNORECASE
)


def noun_of(name: str) -> str | None:
    """Return "image" or "recording", if the file's suffix says so."""
    return _NOUN_OF_SUFFIX.get(name[name.rfind(".") :].lower())


@dataclass(frozen=True, eq=False)
class Folder:
    path: str
    names: list[str]  # Of every file that is not hidden, from the folder down, with "/" between levels.
    subfolders: list[str]
    hidden: int

    @classmethod
    def scan(cls, path: PathLike) -> Self:
        """List files by name, which is the same order on every system."""
        names, subfolders, hidden = [], [], 0
        for name, is_folder in _walk(os.fspath(path), "", ()):
            if _is_hidden(name.rpartition("/")[2]):
                hidden += 1
            elif not is_folder:
                names.append(name)
                if len(names) > MAX_FILES:
                    raise InputError(f"{path}: there are over {MAX_FILES:,} files. Name a smaller folder.")
            elif "/" not in name:
                subfolders.append(name)
        return cls(os.fspath(path), names, subfolders, hidden)

    def paths(self, names: Sequence[str]) -> list[str]:
        root = self.path.rstrip("/")
        return [f"{root}/{name}" for name in names]

    def choose(self, noun: str) -> list[str]:
        """Return the names of one kind of file, and tell of the rest."""
        names = [name for name in self.names if noun_of(name) == noun]
        if not names:
            raise self.nothing_found([noun])
        strays = [quoted(shown(name)) for name in self.names if noun_of(name) != noun]
        skipped = [counted(self.hidden, "hidden file or folder", "hidden files or folders")] * bool(
            self.hidden
        )
        if strays:
            suffix = f"with no known {noun} suffix ({listed(strays, most=3)})"
            skipped.append(f"{counted(len(strays), 'file')} {suffix}")
        if skipped:
            note(f"{self.path}: skipped {' and '.join(skipped)}.")
        return names

    def nothing_found(self, nouns: Sequence[str]) -> InputError:
        others = listed([quoted(shown(name)) for name in self.names], most=3)
        wanted = " or ".join(f"{noun}s ({' '.join(SUFFIXES[noun])})" for noun in nouns)
        return InputError(
            f"{self.path}: this folder holds no {wanted}"
            + (f", only {others}. Convert them, or name another folder or a file." if others else ".")
        )


def refuse_parts_as_classes(source: str, subfolders: Sequence[str]) -> None:
    training, test = ([n for n in subfolders if part.fullmatch(n)] for part in (_TRAINING_PART, _TEST_PART))
    if training and test:
        raise InputError(
            f"{source}: {quoted(training[0])} and {quoted(test[0])} are parts of a data set, not classes. "
            f"Train on {Path(source, training[0])}, and evaluate on {Path(source, test[0])}."
        )


def class_of(name: str) -> str | None:
    """The topmost subfolder is the class, however deep the file lies in it."""
    top, slash, _ = name.partition("/")
    return top if slash else None


def file_table(source: str, names: Sequence[str], classes: Sequence[str | None]) -> Table:
    columns = {FILE_COLUMN: list(map(shown, names)), CLASS_COLUMN: [c and shown(c) for c in classes]}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return Table(frame, source, np.arange(1, len(names) + 1), labels_are_names=True)


def shown(name: str) -> str:
    """Spell out the bytes of a name that is not valid text."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini")


def _walk(folder: str, prefix: str, above: tuple[Path, ...]) -> Iterator[tuple[str, bool]]:
    """Follow links, except those that lead back up. A broken one is listed, and reported when read."""
    report("Listing the files")
    here = Path(folder).resolve()
    if any(each.is_relative_to(here) for each in above):
        return
    try:
        with os.scandir(folder) as found:
            entries = sorted((entry.name, entry.path, entry.is_dir()) for entry in found)
    except OSError as error:
        raise InputError(f"{shown(folder)}: the folder cannot be read. {error.strerror}.") from None
    for name, path, is_folder in entries:
        yield prefix + name, is_folder
        if is_folder and not _is_hidden(name):
            yield from _walk(path, f"{prefix}{name}/", (*above, here))
