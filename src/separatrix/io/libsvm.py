"""Reading LIBSVM files: a label, then index:value pairs, on each line."""

import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from itertools import islice
from numbers import Integral
from typing import Any, Literal

from scipy.sparse import csr_matrix

from separatrix.core import progress
from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_COLUMNS
from separatrix.core.threads import run_queue
from separatrix.core.types import Floats
from separatrix.io.files import PathLike, name_of, open_binary, share_read
from separatrix.io.libsvm_chunks import Rows, parse_chunk, split_chunks
from separatrix.io.libsvm_faults import NUMBER, Fault
from separatrix.io.libsvm_matrix import MatrixBuilder

# Up to here, plain Python is done well before Numba would have loaded.
INTERPRETED_BYTES = 1 << 17
# A round is short enough for Ctrl-C even with bzip2, and its chunks stay in cache.
_ROUND_CHUNKS = 8
_INDEX_BASES = {"auto": None, True: 0, False: 1}


@dataclass(frozen=True, eq=False)
class LibsvmFile:
    """A file's rows, and what a model must know to read another file the same way."""

    X: csr_matrix
    labels: Floats
    index_base: int  # The index that names the first column: 0 or 1.
    ignored_values: int  # Entries that fell outside the columns asked for.


def read_libsvm(
    path: PathLike, *, n_features: int | None = None, zero_based: bool | Literal["auto"] = "auto"
) -> tuple[csr_matrix, Floats]:
    """Read a LIBSVM (SVMlight) file, plain or compressed, into a CSR matrix and its labels.

    `n_features` fixes the number of columns. `zero_based` says whether the first column has index 0;
    "auto" means that it does if index 0 occurs. Entries outside the columns are dropped with a warning.
    """
    file = read_libsvm_file(path, n_features=n_features, zero_based=zero_based)
    if file.ignored_values:
        last = file.index_base + file.X.shape[1] - 1
        warnings.warn(
            f"{name_of(path)}: ignored {file.ignored_values:,} of the values, as their indices are outside "
            f"{file.index_base} to {last}. To keep them, leave out n_features and zero_based.",
            stacklevel=2,
        )
    return file.X, file.labels


def read_libsvm_file(
    path: PathLike, *, n_features: int | None = None, zero_based: bool | Literal["auto"] = "auto"
) -> LibsvmFile:
    """Read a file as `read_libsvm` does, but count the dropped entries instead of warning."""
    if zero_based not in _INDEX_BASES:
        raise InputError(f'zero_based must be True, False or "auto", not {zero_based!r}.')
    if n_features is not None and not (isinstance(n_features, Integral) and 0 <= n_features <= MAX_COLUMNS):
        raise InputError(f"n_features must be a whole number from 0 to {MAX_COLUMNS:,}, not {n_features!r}.")
    with open_binary(path) as stream:
        builder = _read_rows(stream, path)
    if builder.labels.length == 0:
        raise no_rows(path)
    X, index_base, ignored_values = builder.finish(n_features, _INDEX_BASES[zero_based])
    return LibsvmFile(X, builder.labels.array, index_base, ignored_values)


def looks_like_libsvm(first_bytes: bytes) -> bool:
    """Tell from a file's first few kilobytes whether it is meant as LIBSVM text, sound or not."""
    for line in first_bytes.removeprefix(BOM_UTF8).splitlines():
        tokens = line.partition(b"#")[0].split(maxsplit=2)
        if any(re.fullmatch(rb"(?:-?\d+|qid):[^:,;]+", token) for token in tokens[:2]):
            return True
        if len(tokens) > 1 or (tokens and not NUMBER.fullmatch(tokens[0])):
            return False  # Only a blank line or a bare label leaves the question open.
    return False


def no_rows(path: PathLike) -> InputError:
    return InputError(f"{name_of(path)}: the file has no rows. Give each row a line, like 1 3:0.5 7:2.")


def parser_for(chunks: list[bytes | Fault]) -> Callable[[bytes | Fault], Rows | Fault]:
    """Return a parser that is compiled if these chunks are worth it, and passes a fault on."""
    compiled = sum(len(chunk) for chunk in chunks if isinstance(chunk, bytes)) > INTERPRETED_BYTES
    return lambda chunk: chunk if isinstance(chunk, Fault) else parse_chunk(chunk, compiled=compiled)


def _read_rows(stream: BufferedIOBase, path: PathLike) -> MatrixBuilder:
    """Work in rounds. Each reads the next chunks, parses those in hand and stores the last, side by side."""
    builder = MatrixBuilder()
    chunks = split_chunks(stream)
    lines = 0

    def read() -> list[bytes | Fault]:
        return list(islice(chunks, _ROUND_CHUNKS))

    in_hand = read()
    parse = parser_for(in_hand)
    store: list[Callable[[], None]] = []
    while in_hand:
        share = share_read(stream)
        tasks: list[Callable[[], Any]] = [read, *store, *(partial(parse, chunk) for chunk in in_hand)]
        results = run_queue(lambda task: task(), tasks, len(in_hand))
        in_hand, parsed = results[0], results[1 + len(store) :]
        for rows in parsed:
            if isinstance(rows, Fault):
                raise InputError(f"{name_of(path)}, line {lines + rows.line}: {rows.message}")
            lines += rows.lines
        store = [partial(builder.extend, parsed, share)]
        progress.report(f"Reading {name_of(path)}: {lines:,} lines")
    for task in store:
        task()
    return builder
