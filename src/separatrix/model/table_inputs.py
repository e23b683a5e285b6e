"""The inputs of a model that was trained on a table: finding its columns again, and encoding them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from separatrix.core.errors import InputError
from separatrix.features.design import Design
from separatrix.features.functions import Function, FunctionFeature
from separatrix.io.files import name_of
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.io.table_numbers import TrainedMark
from separatrix.io.tables import ReadOptions, Source, read_batches
from separatrix.model.batch import Batch
from separatrix.model.libsvm_inputs import is_libsvm_file
from separatrix.model.table_encoding import Encoder, Feature, columns_of

__all__ = ["Feature", "TableInputs"]


@dataclass(frozen=True)
class TableInputs:
    columns: tuple[str, ...]  # All of the training table's, in order, for files that have no header.
    has_header: bool
    features: tuple[Feature, ...]
    # The code of each FunctionFeature, by name. A model file holds no code, so `load` is given it again.
    functions: Mapping[str, Function] = field(default_factory=dict, compare=False, metadata={"saved": False})
    decimal: TrainedMark | None = None

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.features)

    def batches(self, source: Source, target: str, options: ReadOptions) -> Iterator[Batch]:
        """Yield the rows a part at a time, with their features."""
        self._require_functions()
        try:
            tables = read_batches(source, self.columns if self.has_header else None, options)
            for position, table in enumerate(tables):
                yield self._encode(replace(table, trained_mark=self.decimal), target, is_first=position == 0)
        except InputError:
            if is_libsvm_file(source):
                raise InputError(
                    f"{name_of(source)}: this is a LIBSVM file, but the model learned from a table."
                ) from None
            raise

    def _encode(self, table: Table, target: str, *, is_first: bool) -> Batch:
        needed = dict.fromkeys(column for feature in self.features for column in columns_of(feature))
        if not table.has_header or not (self.has_header or all(map(table.match, needed))):
            named = self._named_by_position(table, target)
            if is_first and self.has_header != table.has_header:
                note(
                    f"{table.source}: only one of this and the training data has a header; "
                    f"matched by position."
                )
            table = named
        encoder = Encoder(table, {name: self.locate(table, name) for name in needed}, self.functions)
        design = Design([encoder.encode(feature) for feature in self.features])
        return Batch(table, design, encoder.oddities, encoder.results)

    def _require_functions(self) -> None:
        names = [feature.column for feature in self.features if isinstance(feature, FunctionFeature)]
        if missing := [name for name in names if not callable(self.functions.get(name))]:
            raise InputError(
                f"This model needs your own Python code for {listed([quoted(name) for name in missing])}, "
                f"and a model file holds only the name. Open it in Python, with "
                f"sx.load(path, functions={{{quoted(missing[0])}: your_function}})."
            )

    def locate(self, table: Table, name: str) -> str:
        """Return the column of `table` that is the training table's column `name`."""
        column = table.match(name)
        # "X" is no spelling of "x" if training had both.
        if column is None or (column != name and column in self.columns):
            raise table.no_such_column(name, [c for c in table.frame.columns if c not in self.columns])
        return column

    def _named_by_position(self, table: Table, target: str) -> Table:
        frame = table.frame
        while frame.width > len(self.columns) and frame[:, -1].is_null().all():
            frame = frame[:, :-1]
        names = [name for name in self.columns if name != target or frame.width == len(self.columns)]
        if frame.width != len(names):
            which = "this file" if self.has_header else "the training file"
            raise InputError(
                f"{table.source}: found {counted(frame.width, 'column')}, but the model needs "
                f"{len(self.columns)}, or {len(self.columns) - 1} without the target. As {which} has "
                f"no header, they must be in the order of training: {listed(self.columns)}."
            )
        return replace(
            table, frame=frame.rename(dict(zip(frame.columns, names, strict=True))), has_header=True
        )
