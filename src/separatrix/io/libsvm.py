"""Reading LIBSVM files: a label, then index:value pairs, on each line."""

import re
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix

from separatrix.core.errors import InputError
from separatrix.core.types import Floats
from separatrix.io.files import PathLike, read_bytes


@dataclass(frozen=True, eq=False)
class LibsvmFile:
    X: csr_matrix
    labels: Floats | None
    index_base: int
    ignored_values: int


def looks_like_libsvm(first_bytes: bytes) -> bool:
    return bool(re.search(rb"(?m)^(\xef\xbb\xbf)?[ \t]*[-+.\deE]+[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\d]", first_bytes))


def read_libsvm_file(
    path: PathLike, *, n_features: int | None = None, zero_based: bool | Literal["auto"] = "auto"
) -> LibsvmFile:
    labels, rows, columns, values = [], [], [], []
    for number, line in enumerate(read_bytes(path).removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if tokens := line.partition(b"#")[0].split():
            try:
                labels.append(float(tokens[0]))
                for index, value in (t.split(b":") for t in tokens[1:] if not t.startswith(b"qid:")):
                    rows.append(len(labels) - 1)
                    columns.append(int(index))
                    values.append(float(value))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    base = int(0 not in columns if zero_based == "auto" else not zero_based)
    shifted = np.array(columns, int) - base
    width = int(shifted.max(initial=-1)) + 1 if n_features is None else n_features
    kept = (shifted >= 0) & (shifted < width)
    X = csr_matrix((np.array(values)[kept], (np.array(rows)[kept], shifted[kept])), (len(labels), width))
    return LibsvmFile(X, np.array(labels), base, int((~kept).sum()))


def read_libsvm(
    path: PathLike, *, n_features: int | None = None, zero_based: bool | Literal["auto"] = "auto"
) -> tuple[csr_matrix, Floats | None]:
    file = read_libsvm_file(path, n_features=n_features, zero_based=zero_based)
    if file.ignored_values:
        warnings.warn(f"{path}: ignored {file.ignored_values} values.", stacklevel=2)
    return file.X, file.labels
