"""Reading a LIBSVM file a part at a time, for a model that already knows its columns."""

from collections.abc import Iterator
from itertools import islice

from separatrix.core.errors import InputError
from separatrix.core.threads import run_queue
from separatrix.io.files import PathLike, name_of, open_binary
from separatrix.io.libsvm import LibsvmFile, no_rows, parser_for
from separatrix.io.libsvm_chunks import split_chunks
from separatrix.io.libsvm_faults import Fault
from separatrix.io.libsvm_matrix import MatrixBuilder

_BATCH_CHUNKS = 16


def read_libsvm_batches(path: PathLike, width: int, index_base: int) -> Iterator[LibsvmFile]:
    lines = rows = 0
    with open_binary(path) as stream:
        chunks = split_chunks(stream)
        while texts := list(islice(chunks, _BATCH_CHUNKS)):
            parsed = []
            for part in run_queue(parser_for(texts), texts, len(texts)):
                if isinstance(part, Fault):
                    raise InputError(f"{name_of(path)}, line {lines + part.line}: {part.message}")
                lines += part.lines
                parsed.append(part)
            builder = MatrixBuilder()
            builder.extend(parsed, share_read=1)
            if builder.labels.length:
                rows += builder.labels.length
                X, _, ignored_values = builder.finish(width, index_base)
                yield LibsvmFile(X, builder.labels.array, index_base, ignored_values)
    if not rows:
        raise no_rows(path)
