"""Writing CSV that is safe to open in a spreadsheet."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import polars as pl

from separatrix.core.errors import InputError
from separatrix.io.atomic import write_atomically
from separatrix.io.files import PathLike
from separatrix.io.notes import quoted

# One frame, or the parts of one, which are then never all in memory.
Frames: TypeAlias = pl.DataFrame | Iterable[pl.DataFrame]

_ROWS_AT_A_TIME = 100_000
FORMULA_START = r"^\s*[=+\-@]"
# A number, or nothing but signs (the labels "+" and "-"), computes nothing.
HARMLESS = r"^([-+][0-9.,]+([eE][-+]?[0-9]+)?%?|[-+]+)$"
# Programs trust these names, and would fail on CSV.
_OTHER_FORMATS = {
    ".xlsx",
    ".xls",
    ".parquet",
    ".arrow",
    ".feather",
    ".json",
    ".jsonl",
    ".ndjson",
    ".tsv",
    ".zip",
}
# Each of these formats allows pieces that were compressed one by one.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


def save_csv(frames: Frames, path: PathLike) -> None:
    """Write a file whole or not at all, compressed if its suffix says so."""
    name = Path(Path(path).name.lower())
    compress = _COMPRESSORS.get(name.suffix, bytes)
    if (suffix := name.suffix if compress is bytes else name.with_suffix("").suffix) in _OTHER_FORMATS:
        raise InputError(f"{path}: the output is CSV, not {suffix}. End the name in .csv or .csv.gz.")
    with write_atomically(path) as stream:
        stream.writelines(map(compress, _pieces(frames)))


def print_csv(frames: Frames) -> None:
    for piece in _pieces(frames, for_screen=sys.stdout.isatty()):
        while piece:  # An unbuffered stream may take only a part.
            piece = piece[sys.stdout.buffer.write(piece) :]


def _pieces(frames: Frames, *, for_screen: bool = False) -> Iterator[bytes]:
    """Yield UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    if for_screen:  # A cell must not be able to redraw the screen.
        text = text.str.replace_all(r"[\p{Cc}--\n]", "\ufffd")
    is_formula = text.str.contains(FORMULA_START) & ~text.str.contains(HARMLESS)
    defused = pl.when(is_formula).then("'" + text).otherwise(text).name.keep()
    for position, frame in enumerate([frames] if isinstance(frames, pl.DataFrame) else frames):
        _refuse_unwritable(frame)
        header = [] if position else [pl.DataFrame([frame.columns], orient="row")]
        for rows in (*header, *frame.iter_slices(_ROWS_AT_A_TIME)):
            as_text = rows.cast({pl.Categorical: pl.String, pl.Enum: pl.String})
            as_text = as_text.with_columns(pl.col(pl.Binary).bin.encode("hex"))
            yield as_text.with_columns(defused).write_csv(include_header=False).encode()


def _refuse_unwritable(frame: pl.DataFrame) -> None:
    for name, dtype in frame.schema.items():
        if dtype.is_nested() or dtype in (pl.Duration, pl.Object):
            raise InputError(
                f"Column {quoted(name)} holds {dtype} values, which CSV cannot. Do not --keep it."
            )
