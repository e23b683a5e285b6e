"""Pieces read in the roles that the sample suggested, and divided into folds by a hash."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy import sparse

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES
from separatrix.core.types import Bools, Data, Floats, Ints, Labels
from separatrix.features.categories import Categories
from separatrix.features.dates import seconds_of_serials
from separatrix.features.spelling import EMPTY, key_of
from separatrix.io.table import Table
from separatrix.model.classes import Classes
from separatrix.model.labels import Marked
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.columns import CategoryColumn, DateColumn, NumberColumn
from separatrix.workflow.large.pieces import Piece, draws_of
from separatrix.workflow.plan import FOLDS

StreamedColumn = NumberColumn | CategoryColumn | DateColumn
# Equal rows that are more of the sample than this are a default, not copies, and would fill a fold.
_STOCK_SHARE, _STOCK_ROWS = 0.002, 10
_NEARLY_ALL = 0.99


class Remarks(NamedTuple):
    """What reading showed, beyond the values."""

    unlabelled: Marked
    ungrouped: Marked
    empty_words: Mapping[str, frozenset[str]]  # Of the columns that were declared to be numbers.
    date_orders: Mapping[str, Mapping[str, str]]  # Each column's, with a place from which it holds.

    def merged(self, other: "Remarks") -> "Remarks":
        return Remarks(
            self.unlabelled.merged(other.unlabelled),
            self.ungrouped.merged(other.ungrouped),
            {name: words | other.empty_words[name] for name, words in self.empty_words.items()},
            {name: {**other.date_orders[name], **orders} for name, orders in self.date_orders.items()},
        )


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a piece that have a label."""

    y: Labels
    values: Mapping[str, Floats | Categories]
    X: Data | None  # In the place of `values`, for a LIBSVM file.
    ids: Ints
    keys: Ints  # Rows with one key share a fold.
    folds: Ints
    inner_folds: Ints  # These divide the rows of any fit again, for its choices.
    remarks: Remarks

    def outside(self, fold: int | None) -> Bools:
        return np.ones(len(self.y), bool) if fold is None else np.asarray(self.folds != fold)


@dataclass(frozen=True, eq=False)
class Reader:
    output: Classes | Quantity
    inputs: TableInputs | LibsvmInputs
    columns: Sequence[StreamedColumn]  # They say how cells are read. Their own values are not used.
    declared_numbers: frozenset[str]
    marks: Mapping[str, str]  # The decimal mark that the sample showed for each column.
    group: str | None
    n_folds: int
    seed: int
    # Copies share a key, except for these. With None, equal rows are taken to be equal by chance.
    stock: Ints | None = field(default_factory=lambda: np.zeros(0, np.int64))

    def judging_copies_by(self, sample: Piece, has_copies: bool) -> Self:
        """Where few rows are possible, holding out all that are equal would test on what was never taught."""
        if self.group is not None:
            return self
        keys, counts = np.unique(self.read(sample).keys, return_counts=True)
        is_stock = counts > max(_STOCK_ROWS, _STOCK_SHARE * counts.sum())
        are_distinct = np.count_nonzero(counts == 1) >= _NEARLY_ALL * counts[~is_stock].sum()
        return replace(self, stock=keys[is_stock] if has_copies or are_distinct else None)

    def read(self, piece: Piece) -> Rows:
        # A piece by itself may leave in doubt what the sample has settled.
        habits = {("--decimal", column): mark for column, mark in self.marks.items()}
        mark = self.inputs.decimal if isinstance(self.inputs, TableInputs) else None
        whole = replace(piece.table, habits=habits, trained_mark=mark, marks_read={})
        words: dict[str, frozenset[str]] = {}
        orders: dict[str, dict[str, str]] = {}
        labelled, y = self._target(whole, words)
        table, ids = whole.filter(labelled), piece.ids[labelled]
        values = {column.name: self._values(table, column, words, orders) for column in self.columns}
        X = None if piece.X is None else self._matrix(piece.X[labelled])
        keys, ungrouped = _contents(values, X), np.zeros(len(table), bool)
        keys = ids if self.stock is None else np.where(np.isin(keys, self.stock), ids, keys)
        if self.group is not None and len(table):
            groups = Categories.of(table.cells(self.group), match_case=True)
            ungrouped = groups.positions_in([EMPTY]) == 0
            keys = np.where(ungrouped, keys, _hashes(groups).view(np.int64))
        folds, inner_folds = np.divmod(
            (draws_of(keys, self.seed) * self.n_folds * FOLDS).astype(np.int16), FOLDS
        )
        remarks = Remarks(Marked.of(whole, ~labelled), Marked.of(table, ungrouped), words, orders)
        return Rows(y[labelled], values, X, ids, keys, folds, inner_folds, remarks)

    def _target(self, table: Table, words: dict[str, frozenset[str]]) -> tuple[Bools, Labels]:
        if isinstance(output := self.output, Quantity):
            values = self._numbers(table, output.column, output.unit, words, "--task classification")
            return ~np.isnan(values), values
        labelled, codes, strangers = output.find(table, output.column)
        if strangers:  # The sample holds every label, if there are few enough.
            raise InputError(
                f"{table.describe_first(output.column, labelled & (codes < 0))}, one of more than "
                f"{MAX_CLASSES:,} different values, which is the limit for classes."
            )
        return labelled, codes

    def _values(
        self,
        table: Table,
        column: StreamedColumn,
        words: dict[str, frozenset[str]],
        orders: dict[str, dict[str, str]],
    ) -> Floats | Categories:
        name = column.name
        if isinstance(column, CategoryColumn):
            if not len(table):
                return Categories(np.zeros(0, np.int32), [], [], column.values.match_case)
            return Categories.of(table.cells(name), column.values.match_case)
        if isinstance(column, NumberColumn):
            return self._numbers(table, name, column.unit, words, f"--category {shlex.quote(name)}")
        orders[name] = {}
        if column.serial:
            return seconds_of_serials(self._numbers(table, name, "", words, f"--ignore {shlex.quote(name)}"))
        if not len(table):
            return np.zeros(0)
        seconds, strays, order = table.dates(name, column.order)
        if strays.any():
            raise InputError(
                f"{table.describe_first(name, strays)} but is otherwise {f'{order} ' if order else ''}dates. "
                f"Fix the cell, or empty it, or pass --ignore {shlex.quote(name)}."
            )
        if order:
            orders[name][order] = table.place(0)
        return seconds

    def _numbers(
        self, table: Table, name: str, unit: str, words: dict[str, frozenset[str]], remedy: str
    ) -> Floats:
        values, strays = table.numbers(name, unit) if len(table) else (np.zeros(0), np.zeros(0, bool))
        if name in self.declared_numbers:
            words[name] = frozenset(map(key_of, table[name].filter(strays).cast(pl.String).unique()))
        elif strays.any():
            raise InputError(
                f"{table.describe_first(name, strays)} but is otherwise numeric. Fix the cell, or pass "
                f"{remedy}, or --number {shlex.quote(name)} to read such cells as empty."
            )
        table.refuse_extremes(name, values)
        return values

    def _matrix(self, written: Data) -> Data:
        assert isinstance(self.inputs, LibsvmInputs)
        return in_columns(written, self.inputs)


def in_columns(written: Data, inputs: LibsvmInputs) -> Data:
    entries = written.data, written.indices - inputs.index_base, written.indptr
    return sparse.csr_matrix(entries, (written.shape[0], inputs.width))


def without_values(column: StreamedColumn) -> StreamedColumn:
    """Tasks travel to a cluster's workers, and the sample need not go with them."""
    if isinstance(column, CategoryColumn):
        return replace(column, values=Categories(np.zeros(0, np.int32), [], [], column.values.match_case))
    return (
        replace(column, values=np.zeros(0))
        if isinstance(column, NumberColumn)
        else replace(column, seconds=np.zeros(0))
    )


def _hashes(values: Categories) -> np.ndarray:
    return np.asarray(pl.Series(values.keys, dtype=pl.String).hash().to_numpy()[values.codes])


def _contents(values: Mapping[str, Floats | Categories], X: Data | None) -> Ints:
    """Return a hash of all that a learner sees of each row."""
    if X is None:
        columns = [_hashes(each) if isinstance(each, Categories) else each for each in values.values()]
        hashes = pl.DataFrame({str(j): each for j, each in enumerate(columns)}).hash_rows().to_numpy()
    else:
        entries = pl.DataFrame({"index": X.indices.astype(np.int64), "value": X.data}).hash_rows().to_numpy()
        hashes = np.diff(np.append(np.uint64(0), np.cumsum(entries))[X.indptr])
    return np.asarray(hashes.view(np.int64))
