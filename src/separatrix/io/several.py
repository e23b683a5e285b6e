"""Several files as one body of rows."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.io.files import PathLike, name_of
from separatrix.io.notes import counted, listed, quoted
from separatrix.io.table import Table

_LINE_BITS = 40


def files_of(source: Any) -> list[PathLike]:
    """Return the files that a path, a pattern or a list of those names. Data in memory names none."""
    names = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return []
    files = [file for name in names for file in _matches(name)]
    seen: set[str] = set()
    for file in files if len(files) > 1 else ():
        if (real := os.path.realpath(file)) in seen:
            raise InputError(f"{name_of(file)}: this file is named twice. Name it once.")
        seen.add(real)
    return files


def _matches(name: PathLike) -> Sequence[PathLike]:
    if os.path.lexists(name) or not set(str(name)) & set("*?["):
        return [name]
    found = glob.glob(str(name), recursive=True)  # noqa: PTH207 (Path's takes no absolute pattern.)
    if files := sorted(file for file in found if Path(file).is_file()):
        return files
    raise InputError(f"{name}: there is no such file, and none matches it as a pattern. Check the path.")


def name_of_all(files: Sequence[PathLike]) -> str:
    """
    >>> name_of_all(["a.csv", "b.csv", "c.csv"])
    'a.csv and 2 more files'
    """
    first = str(files[0])
    return f"{first} and {counted(len(files) - 1, 'more file')}" if len(files) > 1 else first


def without_folders(message: str, files: Sequence[PathLike]) -> str:
    """For a page that gets passed on.

    >>> without_folders("home/b.csv, line 2", ["home/a.csv", "home/b.csv"])
    'b.csv, line 2'
    """
    for file in files:
        message = message.replace(str(file), Path(file).name or str(file))
    return message


class Heading(NamedTuple):
    """What the files of one table must agree on. Named columns may come in any order."""

    source: str
    columns: list[str]
    separator: str | None

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(table.source, table.frame.columns, table.separator)

    def check(self, other: "Heading") -> None:
        ours, theirs = set(self.columns), set(other.columns)
        differences = [
            f"{verb} {listed([quoted(name) for name in names])}"
            for verb, names in (
                ("lacks", [name for name in self.columns if name not in theirs]),
                ("adds", [name for name in other.columns if name not in ours]),
            )
            if names
        ]
        if differences:
            raise InputError(
                f"{other.source}: beside {self.source}, this file {' and '.join(differences)}. "
                f"Give every file the same columns, and the same header."
            )
        if other.separator != self.separator:  # It bears on how numbers are read.
            raise InputError(
                f"{other.source}: this file has another format or separator than {self.source}. "
                f"Save them alike."
            )

    def aligned(self, table: Table) -> Table:
        self.check(Heading.of(table))
        if table.frame.columns == self.columns:
            return table
        return replace(table, frame=pl.DataFrame([table.frame[name] for name in self.columns]))


@dataclass(frozen=True, eq=False)
class JoinedTable(Table):
    """Rows of several tables. The high bits of a place say which of `sources` it is in."""

    sources: Sequence[str] = ()

    @classmethod
    def of(cls, tables: Sequence[Table], source: str) -> Self:
        first, sources = tables[0], list(dict.fromkeys(table.source for table in tables))
        numbers = {name: number << _LINE_BITS for number, name in enumerate(sources)}
        frames = [Heading.of(first).aligned(table).frame for table in tables]
        try:
            frame = pl.concat(frames, how="vertical_relaxed", rechunk=True)
        except pl.exceptions.PolarsError:
            other = next(table for table in tables if dict(table.frame.schema) != dict(first.frame.schema))
            raise InputError(
                f"{other.source}: its columns are of other types than those of {first.source}. "
                f"Save them alike."
            ) from None
        places = np.concatenate([table.places.astype(np.int64) + numbers[table.source] for table in tables])
        written = first.has_header, first.separator, first.decimal, first.date_order, first.place_word
        return cls(frame, source, places, *written, sources=sources)

    def place(self, row: int) -> str:
        file, line = divmod(int(self.places[row]), 1 << _LINE_BITS)
        return f"{self.sources[file]}, {'line' if self.separator else self.place_word} {line}"
