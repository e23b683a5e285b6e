"""How much memory there is, how much the user allows, and how much some files would take."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from separatrix.core.errors import InputError
from separatrix.io.files import DECOMPRESSORS, PathLike
from separatrix.io.tables import is_read_whole

ALL = "all"
# The libraries take about half of this before any row is read.
LEAST_MEMORY = 700_000_000
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([kmgt])(i?)b?", re.IGNORECASE)
# What training in memory takes, for each byte of text or cell of a Parquet file.
_PER_BYTE, _PER_CELL, _COMPRESSION = 8, 60, 5


def bytes_allowed(memory: str | int | None) -> int | None:
    """Return the limit, or None if the user set none.

    >>> bytes_allowed("1.5GB"), bytes_allowed("1GiB"), bytes_allowed("all")
    (1500000000, 1073741824, None)
    """
    if memory in (None, ALL):
        return None
    if size := _SIZE.fullmatch(str(memory).strip()):
        allowed = int(float(size[1]) * (1024 if size[3] else 1000) ** (1 + "kmgt".index(size[2].lower())))
    elif str(memory).isdecimal():
        allowed = int(str(memory))
    else:
        raise InputError(f"--memory takes a size such as 800MB or 4GB, or {ALL}, not {memory!r}.")
    if allowed < LEAST_MEMORY:
        raise InputError(f"--memory must be at least {written_size(LEAST_MEMORY)}, not {memory!r}.")
    return allowed


def written_size(size: float) -> str:
    return f"{size / 1e9:,.1f}GB" if size >= 1e9 else f"{size / 1e6:.0f}MB"


def memory_here(root: Path = Path("/")) -> int | None:
    """Return the machine's memory or the container's limit, whichever is less, if either is known."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    groups = [Path()]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            own = Path(line.split(":", 2)[-1].lstrip("/"))
            groups += [own, *own.parents]
    for group in set(groups):
        for name in (group / "memory.max", "memory" / group / "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # No limit is written as "max".
                limits.append(int((root / "sys/fs/cgroup" / name).read_text()))
    return min(limits, default=None)


def memory_to_hold(files: Sequence[PathLike]) -> int:
    """Estimate what training on these files would take if it held all their rows."""
    return sum(_to_hold(Path(file)) for file in files if os.path.isfile(file))  # noqa: PTH113 (Never raises.)


def refuse_whole_reads(files: Sequence[PathLike], allowed: int) -> None:
    for file in files:
        if memory_to_hold([file]) > allowed and is_read_whole(file):
            raise InputError(
                f"{file}: such a file can only be read whole, which may take over {written_size(allowed)} of "
                f"memory. Save it as CSV or plain Parquet, or pass --memory {ALL}."
            )


def _to_hold(file: Path) -> int:
    if file.suffix.lower() == ".parquet":
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):  # The reader tells.
            lazy = pl.scan_parquet(file.resolve(), glob=False)
            return int(_PER_CELL * len(lazy.collect_schema()) * lazy.select(pl.len()).collect().item())
    return _PER_BYTE * file.stat().st_size * (_COMPRESSION if file.suffix.lower() in DECOMPRESSORS else 1)
