"""Reading Parquet and Arrow files, whose columns have names and types already."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.io import text_blocks
from separatrix.io.files import PathLike, is_plain_file, name_of, read_bytes
from separatrix.io.frames import table_of
from separatrix.io.table import Table

_SAMPLE_ROWS = 1000


def read_columnar(path: PathLike, kind: str, *, whole: bool) -> Iterator[Table]:
    source = name_of(path)
    # Polars would take some names for patterns or web addresses.
    file = Path(path).resolve() if is_plain_file(path) else read_bytes(path)
    try:
        lazy = (pl.scan_parquet if kind == "Parquet" else pl.scan_ipc)(file, glob=False)
        count = lazy.select(pl.len()).collect().item()
        step = max(count, 1) if whole else _rows_in_a_batch(lazy)
        for start in range(0, count, step):
            report(f"Reading {source}")
            yield table_of(lazy.slice(start, step).collect(), source, start)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{source}: this is not an intact {kind} file ({str(error).partition(chr(10))[0]}). "
            f"Copy or write it again."
        ) from None


def _rows_in_a_batch(lazy: pl.LazyFrame) -> int:
    sample = lazy.head(_SAMPLE_ROWS).collect()
    # Large batches, as each one decodes the whole of the row groups that it touches.
    return 1 + int(8 * text_blocks.BLOCK_BYTES * sample.height / max(sample.estimated_size(), 1))
