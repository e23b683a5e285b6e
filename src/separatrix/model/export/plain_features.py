"""The features of one row. Exported files hold this, so only the standard library.

Each class has the fields of its namesake in `separatrix.features`, and `start`, its first weight's position.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Protocol

from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.features.products import FARTHEST_FACTOR
from separatrix.features.spelling import key_of
from separatrix.features.text_rules import values_of
from separatrix.io.notes import quoted
from separatrix.model.export.plain_cells import Context, Row, read_date, read_number, read_text

# The features that are not zero: the position of each one's weight, and its value.
Terms = Sequence[tuple[int, float]]

_MOST_SPELLINGS, _LONGEST_SPELLING = 4096, 200


class Feature(Protocol):
    def terms(self, row: Row, context: Context) -> Terms: ...


@dataclass
class Scaled:
    """A value in standard deviations from the mean, or else a flag that the cell is empty."""

    start: int
    column: str
    mean: float
    deviation: float
    flags_empty: bool
    usual: tuple[float, float]  # A value beyond these earns a note.

    def scaled(self, value: float, context: Context) -> Terms:
        if math.isnan(value):
            if self.flags_empty:
                return ((self.start + 1, 1.0),)
            context.notes.append(
                f"Column {quoted(self.column)} had no empty cell in training. Used its mean."
            )
            return ()
        if not self.usual[0] <= value <= self.usual[1]:
            context.notes.append(f"Column {quoted(self.column)} holds a value far outside those of training.")
        gap, reach = value - self.mean, MAX_MAGNITUDE / 2 * self.deviation
        return ((self.start, (gap if abs(gap) <= reach else math.copysign(reach, gap)) / self.deviation),)


@dataclass
class NumberValue(Scaled):
    empty_words: tuple[str, ...] = ()
    unit: str = ""

    def __post_init__(self) -> None:
        # Between these, a value earns no note and meets no limit.
        reach = MAX_MAGNITUDE / 4 * self.deviation
        self._least = max(self.usual[0], self.mean - reach, -MAX_MAGNITUDE)
        self._most = min(self.usual[1], self.mean + reach, MAX_MAGNITUDE)

    def terms(self, row: Row, context: Context) -> Terms:
        value = row[self.column]
        if type(value) is not float and type(value) is not int:
            value = read_number(row, self.column, self.unit, self.empty_words, context)
        if self._least <= value <= self._most:
            return ((self.start, (value - self.mean) / self.deviation),)
        return self.scaled(read_number(row, self.column, self.unit, self.empty_words, context), context)


@dataclass
class Bend:
    """A broken line, flat beyond its ends. Each weight is its height at a knot."""

    start: int
    column: str
    knots: tuple[float, ...]
    mean: float
    empty_words: tuple[str, ...] = ()
    unit: str = ""

    def terms(self, row: Row, context: Context) -> Terms:
        value, knots = row[self.column], self.knots
        if (type(value) is not float and type(value) is not int) or not knots[0] <= value <= knots[-1]:
            value = read_number(row, self.column, self.unit, self.empty_words, context)
            value = min(max(self.mean if math.isnan(value) else value, knots[0]), knots[-1])
        piece = bisect_right(knots, value, 1, len(knots) - 1) - 1
        along = (value - knots[piece]) / (knots[piece + 1] - knots[piece])
        return (self.start + piece, 1 - along), (self.start + piece + 1, along)


@dataclass
class Category:
    """A weight for each of `keys`. If some values were `rare`, one more weight serves all others."""

    start: int
    column: str
    keys: tuple[str, ...]
    match_case: bool = False
    rare: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._positions = dict.fromkeys(self.rare, self.start + len(self.keys))
        self._positions.update(zip(self.keys, range(self.start, self.start + len(self.keys)), strict=True))
        self._by_spelling: dict[str, Terms] = {}

    def terms(self, row: Row, context: Context) -> Terms:
        cell = row[self.column]
        text = cell if type(cell) is str else read_text(row, self.column)
        if (terms := self._by_spelling.get(text)) is not None:
            return terms
        position = self._positions.get(key_of(text, match_case=self.match_case))
        if position is None:
            context.notes.append(f"Column {quoted(self.column)} holds a value not met in training.")
            return ((self.start + len(self.keys), 1.0),) if self.rare else ()
        terms = ((position, 1.0),)
        if len(self._by_spelling) >= _MOST_SPELLINGS:
            self._by_spelling.clear()
        if len(text) <= _LONGEST_SPELLING:
            self._by_spelling[text] = terms
        return terms


@dataclass
class Trend(Scaled):
    order: str | None = None
    serial: bool = False

    def terms(self, row: Row, context: Context) -> Terms:
        return self.scaled(read_date(row, self.column, self.order, self.serial, context), context)


@dataclass
class Calendar:
    """A weight for each month, weekday or hour, in UTC."""

    start: int
    column: str
    part: str
    order: str | None = None
    serial: bool = False

    def terms(self, row: Row, context: Context) -> Terms:
        seconds = read_date(row, self.column, self.order, self.serial, context)
        if math.isnan(seconds):
            return ()
        days, hour = divmod(math.floor(min(max(seconds, -1e15), 1e15) / 3600), 24)
        day = date(1970, 1, 1) + timedelta(days % 146_097)  # The calendar repeats every 400 years.
        position = hour if self.part == "hour" else day.month - 1 if self.part == "month" else day.weekday()
        return ((self.start + position, 1.0),)


@dataclass
class Product:
    """The product of its factors' values. Those that are categories choose the weight."""

    start: int
    factors: tuple[Feature, ...]
    widths: tuple[int, ...]
    scale: float = 1.0

    def terms(self, row: Row, context: Context) -> Terms:
        position, product = 0, 1.0
        for factor, width in zip(self.factors, self.widths, strict=True):
            ((place, value),) = factor.terms(row, context) or ((0, 0.0),)
            position = position * width + place
            product *= min(max(value, -FARTHEST_FACTOR), FARTHEST_FACTOR)
        return ((self.start + position, product / self.scale),)


@dataclass
class Condition:
    """Whether a number or date is `above` a threshold, or a category is `key`, or else the cell is empty."""

    start: int
    subject: Any  # The feature that says how cells are read.
    above: float | None = None
    key: str = ""

    def terms(self, row: Row, context: Context) -> Terms:
        return ((self.start, 1.0),) if self._holds(self.subject, row, context) else ()

    def _holds(self, subject: Any, row: Row, context: Context) -> bool:
        if isinstance(subject, Category):
            subject.terms(row, context)  # For its note on a new value.
            return key_of(read_text(row, subject.column), match_case=subject.match_case) == self.key
        if isinstance(subject, Trend):
            value = read_date(row, subject.column, subject.order, subject.serial, context)
        else:
            value = read_number(row, subject.column, subject.unit, subject.empty_words, context)
        if math.isnan(value) and not subject.flags_empty:
            context.notes.append(
                f"Column {quoted(subject.column)} had no empty cell in training. "
                f"One counts as below every threshold."
            )
        return math.isnan(value) if self.above is None else value > self.above


class Words(Protocol):
    def values(self, text: str) -> dict[int, float]: ...


@dataclass
class TfIdf:
    """A weight for each term of `vocabulary`."""

    vocabulary: Sequence[str]
    idf: Sequence[float]
    shortest: int = 1
    longest: int = 2
    pieces: bool = False
    sublinear: bool = True

    def __post_init__(self) -> None:
        self._positions = dict(zip(self.vocabulary, range(len(self.idf)), strict=True))

    def values(self, text: str) -> dict[int, float]:
        found = values_of(text, self._idf_of, self.shortest, self.longest, self.pieces, self.sublinear)
        return {self._positions[term]: value for term, value in found.items()}

    def _idf_of(self, term: str) -> float | None:
        position = self._positions.get(term)
        return None if position is None else self.idf[position]


@dataclass
class FreeText:
    start: int
    column: str
    words: Words

    def terms(self, row: Row, context: Context) -> Terms:
        if not (values := self.words.values(read_text(row, self.column))):
            context.notes.append(f"Column {quoted(self.column)} holds a text with no known word.")
        return [(self.start + position, value) for position, value in values.items()]
