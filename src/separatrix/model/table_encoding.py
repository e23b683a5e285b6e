"""Reading a table's cells as a model's features say, and marking those that training never showed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Floats
from separatrix.features.bends import BendFeature
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import LAST_SERIAL, CalendarFeature, DateFeature, seconds_of_serials
from separatrix.features.design import AnyBlock
from separatrix.features.functions import Function, FunctionFeature, results_of
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.features.text import TextFeature
from separatrix.io.notes import quoted
from separatrix.io.table import Table
from separatrix.model.oddities import Oddity, Remark

Feature: TypeAlias = (
    NumberFeature
    | BendFeature
    | CategoryFeature
    | DateFeature
    | CalendarFeature
    | ProductFeature
    | FunctionFeature
    | TextFeature
    | ConditionFeature
)

# A value is far outside the training range if it lies beyond an end by this share of the range.
FAR_SHARE = 0.5
# Codes such as 007 and 7 can be different things, so only the user can say that they are the same.
_RESPELLED = (
    "Training met them with other leading zeros, or with true and false for 1 and 0 or the reverse. "
    "Spreadsheets make such changes: if they mean the same, write them as in training."
)


def columns_of(feature: Feature) -> list[str]:
    """Return the columns of the table that a feature reads."""
    if isinstance(feature, ProductFeature):
        return list(dict.fromkeys(factor.column for factor in feature.factors))
    if isinstance(feature, FunctionFeature):
        return [*(number.column for number in feature.numbers), *feature.texts]
    return [feature.column]


def readers_of(feature: Feature) -> Sequence[Feature]:
    """Return the parts of a feature that say how cells are read."""
    if isinstance(feature, ConditionFeature):
        return [feature.subject]
    return feature.factors if isinstance(feature, ProductFeature) else [feature]


def usual_range(feature: NumberFeature | DateFeature) -> tuple[float, float]:
    """Return the ends beyond which a value is far outside the range of training."""
    if feature.low is None or feature.high is None:
        return -np.inf, np.inf
    margin = FAR_SHARE * (feature.high - feature.low)
    return feature.low - margin, feature.high + margin


def written_date(seconds: float) -> str:
    """
    >>> written_date(86_400.0)
    '1970-01-02'
    """
    return str(np.datetime64(int(np.clip(seconds, -1e15, 1e15)), "s").astype("datetime64[D]"))


class Encoder:
    """Encodes one table. A column is read once, however many features it feeds."""

    def __init__(self, table: Table, located: Mapping[str, str], functions: Mapping[str, Function]) -> None:
        """`located` gives this table's name for each column of training."""
        self._table, self._located, self._functions = table, located, functions
        self._read: dict[tuple[Any, ...], Any] = {}
        self.oddities: list[Oddity] = []
        self.results: dict[str, Floats] = {}

    def encode(self, feature: Feature) -> AnyBlock:
        if isinstance(feature, ProductFeature):
            return feature.encode([self._values(factor) for factor in feature.factors])
        if isinstance(feature, FunctionFeature):
            results = self.results[feature.column] = self._results(feature)
            self._mark_numbers(feature.result, results, f"the function {quoted(feature.column)}", None)
            return feature.encode(results)
        if isinstance(feature, TextFeature):
            return self._encode_texts(feature)
        if isinstance(feature, ConditionFeature):
            return self._encode_condition(feature)
        values, column = self._values(feature), self._located[feature.column]
        if isinstance(feature, CategoryFeature):
            fate = "count as one of its rare values" if feature.rare else "add nothing to the score"
            self._mark_unseen(feature, values, fate)
        elif isinstance(feature, NumberFeature | DateFeature):
            self._mark_numbers(feature, values, f"column {quoted(column)}", self._table[column])
        return feature.encode(values)

    def _encode_condition(self, feature: ConditionFeature) -> AnyBlock:
        subject, column = feature.subject, self._located[feature.column]
        values = self._values(subject)
        if isinstance(subject, CategoryFeature):
            self._mark_unseen(subject, values, "equal no value that the rule names")
        elif not subject.flags_empty:
            closing = ", and had none in training. An empty cell counts as below every threshold."
            self._mark(np.isnan(values), None, f"column {quoted(column)} has", "", "empty cell", closing)
        return feature.encode(values)

    def _encode_texts(self, feature: TextFeature) -> AnyBlock:
        column = self._located[feature.column]
        block = feature.encode(self._table.cells(column))
        opening, closing = (
            f"column {quoted(column)} has no known word",
            ". Such a text adds nothing to the score.",
        )
        self._mark(np.diff(block.starts) == 0, None, opening, "in ", "row", closing)
        return block

    def _values(self, feature: Feature) -> Any:
        column = self._located[feature.column]
        if isinstance(feature, NumberFeature | BendFeature):
            return self._once(self._table.only_numbers, column, feature.unit, feature.empty_words)
        if isinstance(feature, DateFeature | CalendarFeature):
            return self._once(self._dates, column, feature.order, feature.serial)
        assert isinstance(feature, CategoryFeature)
        return self._once(self._categories, column, feature.match_case)

    def _once(self, read: Callable[..., Any], *arguments: Any) -> Any:
        if (key := (read.__name__, *arguments)) not in self._read:
            self._read[key] = read(*arguments)
        return self._read[key]

    def _categories(self, column: str, match_case: bool) -> Categories:
        return Categories.of(self._table.cells(column), match_case)

    def _dates(self, column: str, order: str | None, serial: bool) -> Floats:
        table = self._table
        order = table.date_order or order  # Only the user's own word overrides that of training.
        seconds, strays, _ = table.dates(column, order)
        if serial and strays.any():
            days = table.numbers(column).values
            are_days = strays & (days >= 0) & (days <= LAST_SERIAL)
            seconds, strays = np.where(are_days, seconds_of_serials(days), seconds), strays & ~are_days
        if strays.any():
            kind, other = (f"a {order} date", ", or pass --date-order") if order else ("a date", "")
            raise InputError(
                f"{table.describe_first(column, strays)}, but the model needs {kind}. "
                f"Fix the cell, or empty it{other}."
            )
        return seconds

    def _results(self, feature: FunctionFeature) -> Floats:
        cells = {number.column: self._values(number).tolist() for number in feature.numbers}
        for name in feature.texts:
            cells[name] = self._table.cells(self._located[name]).cast(pl.String).fill_null("").to_list()
        rows = (_Row(feature.column, cells, position) for position in range(len(self._table)))
        return results_of(feature.column, self._functions[feature.column], rows, self._table.place)

    def _mark_unseen(self, feature: CategoryFeature, values: Categories, fate: str) -> None:
        column = self._located[feature.column]
        if not (unseen := feature.unseen(values)).any():
            return
        opening = f"column {quoted(column)} holds values not met in training"
        cells, respelled = self._table[column], feature.respelled(values)
        self._mark(unseen & ~respelled, cells, opening, "in ", "row", f". They {fate}.")
        self._mark(respelled, cells, opening, "in ", "row", f". They {fate}. {_RESPELLED}")

    def _mark_numbers(
        self, feature: NumberFeature | DateFeature, values: Floats, subject: str, cells: pl.Series | None
    ) -> None:
        written = written_date if isinstance(feature, DateFeature) else "{:.7g}".format
        if not feature.flags_empty:
            mean = written(feature.mean) if isinstance(feature, DateFeature) else f"{feature.mean:.4g}"
            closing = f", and had none in training. Used its training mean, {mean}."
            self._mark(np.isnan(values), None, f"{subject} has", "", "empty cell", closing)
        if feature.low is not None and feature.high is not None:
            least, most = usual_range(feature)
            opening = f"{subject} holds values far outside the training range"
            closing = (
                f". Training met {written(feature.low)} to {written(feature.high)}, so trust those less."
            )
            self._mark((values < least) | (values > most), cells, opening, "in ", "row", closing)

    def _mark(self, rows: Bools, cells: pl.Series | None, opening: str, *rest: str) -> None:
        if rows.any():
            self.oddities.append(Oddity(Remark(f"{self._table.source}: {opening}", *rest), rows, cells))


class _Row(Mapping[str, Any]):
    def __init__(self, function: str, cells: Mapping[str, list[Any]], position: int) -> None:
        self._function, self._cells, self._position = function, cells, position

    def __getitem__(self, column: str) -> Any:
        if column not in self._cells:  # Not a KeyError, which `get` would turn into an empty cell.
            raise InputError(
                f"The function {quoted(self._function)} asks for column {quoted(column)}, which it did not "
                f"read in training. Supply the function that the model was trained with, or train again."
            )
        return self._cells[column][self._position]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)
