"""The inputs of a model that was trained on a LIBSVM file: numbered features, used as they are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats
from separatrix.io.files import can_read_again, name_of, open_binary
from separatrix.io.notes import counted, note
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source, is_path
from separatrix.model.batch import Batch

LABEL_COLUMN = "label"
_FIRST_BYTES = 1 << 16


@dataclass(frozen=True)
class LibsvmInputs:
    width: int
    # A later file may never use index 0, and must still be read as the training file was.
    index_base: int

    def batches(self, source: Source, target: str, options: ReadOptions) -> Iterator[Batch]:
        """Yield the features, and the labels as a table of one column."""
        if not is_path(source):
            X = self._from_memory(source)
            yield Batch(label_table(np.full(X.shape[0], np.nan), "The array"), X)
            return
        from separatrix.io.libsvm_batches import read_libsvm_batches  # Brings in SciPy; tables do without.

        rows = ignored = 0
        for part in read_libsvm_batches(source, self.width, self.index_base):
            yield Batch(label_table(part.labels, name_of(source), rows), part.X)
            rows, ignored = rows + len(part.labels), ignored + part.ignored_values
        self._tell_of_ignored(ignored, name_of(source))

    def locate(self, table: Table, name: str) -> str:
        return name

    def _from_memory(self, source: Any) -> Data:
        try:
            if isinstance(source, list) and all(isinstance(row, Mapping) for row in source):
                source = self._from_dicts(source)
            X = source.tocsr() if hasattr(source, "tocsr") else np.asarray(source, dtype=np.float64)
        except (TypeError, ValueError):
            X = None
        if X is None or X.shape[1:] != (self.width,):
            raise InputError(
                f"This model was trained on a LIBSVM file. Give it such a file, a matrix with "
                f"{counted(self.width, 'column')}, or rows as {{index: value}}."
            )
        if X.shape[0] == 0:
            raise InputError("The array has no rows.")
        if not np.isfinite(X if isinstance(X, np.ndarray) else X.data).all():
            raise InputError("The array holds NaN or infinity. Replace those values.")
        return X

    def _from_dicts(self, rows: list[Mapping[Any, float]]) -> Floats:
        X = np.zeros((len(rows), self.width))
        ignored = 0
        for features, row in zip(X, rows, strict=True):
            for index, value in row.items():
                if 0 <= (position := int(index) - self.index_base) < self.width:
                    features[position] = value
                else:
                    ignored += 1
        self._tell_of_ignored(ignored, "The input")
        return X

    def _tell_of_ignored(self, count: int, source: str) -> None:
        if count:
            note(
                f"{source}: ignored {counted(count, 'value')} outside the indices met in training, "
                f"{self.index_base} to {self.index_base + self.width - 1}."
            )


def label_table(labels: Floats, source: str, rows_before: int = 0) -> Table:
    frame = pl.DataFrame({LABEL_COLUMN: labels + 0.0})  # Adding zero turns -0 into 0.
    return Table(frame, source, rows_before + np.arange(1, len(labels) + 1))


def is_libsvm_file(source: Source) -> bool:
    # A pipe can be read only once, so there is no looking ahead in it.
    if not (is_path(source) and can_read_again(source)):
        return False
    from separatrix.io.libsvm import looks_like_libsvm

    with open_binary(source) as stream:
        return looks_like_libsvm(stream.read(_FIRST_BYTES))
