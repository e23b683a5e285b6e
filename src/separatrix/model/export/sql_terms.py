"""A model's features as SQL: which columns they read, and what each adds to a score."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.types import Floats
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import DAY, CalendarFeature, DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import FARTHEST_FACTOR
from separatrix.features.text import TextFeature
from separatrix.io.notes import quoted
from separatrix.model.export.sql_cells import Reading, read_category, read_number
from separatrix.model.export.sql_dates import read_date
from separatrix.model.export.sql_dialects import Dialect
from separatrix.model.table_encoding import readers_of

_TERM, _BRANCH = "\n      ", "\n          "
_LONGEST_SUM = 50  # Engines limit the depth of an expression, and each + adds one.


class Terms:
    """Each column is read once, under a name of ours, however many features use it."""

    def __init__(self, sql: Dialect, features: Sequence[Any], decimal: str | None) -> None:
        self.sql, self.features = sql, features
        self._points_may_group = decimal not in (None, "point")
        self._readers: dict[Hashable, list[Any]] = defaultdict(list)
        for feature in features:
            for factor in readers_of(feature):
                self._readers[_way_of_reading(factor)].append(factor)
        # The number keeps names apart, and keeps them from being keywords.
        self._names = {
            way: f"{_slug(readers[0].column)}_{position}"
            for position, (way, readers) in enumerate(self._readers.items(), 1)
        }

    def readings(self, table: str) -> list[tuple[str, Reading]]:
        """Return the columns of the table that are read, and how."""
        return [
            (rs[0].column, self._reading(table, self._names[way], rs)) for way, rs in self._readers.items()
        ]

    def score(self, weights: Floats, bias: float) -> str:
        """Add the terms in the model's own order."""
        edges = pairwise(np.cumsum([0, *(feature.width for feature in self.features)]))
        terms = [
            self._term(f, weights[start:end]) for f, (start, end) in zip(self.features, edges, strict=True)
        ]
        terms.append(self.sql.number(bias))
        while len(terms) > _LONGEST_SUM:
            starts = range(0, len(terms), _LONGEST_SUM)
            terms = [f"({f'{_TERM}+ '.join(terms[start : start + _LONGEST_SUM])})" for start in starts]
        return _TERM + f"{_TERM}+ ".join(terms)

    def _reading(self, table: str, name: str, readers: list[Any]) -> Reading:
        # Without its table, SQLite would take the name of a missing column for a string.
        sql, first = self.sql, readers[0]
        cell = f"{table}.{sql.identifier(first.column)}"
        if isinstance(first, CategoryFeature):
            keys = {key for reader in readers for key in (*reader.keys, *reader.rare)}
            return read_category(sql, cell, name, keys, first.match_case)
        if isinstance(first, DateFeature | CalendarFeature):
            return read_date(sql, cell, name, first.serial, self._points_may_group)
        # Farther out, the model caps a value so that its score cannot overflow.
        deviation = min(reader.deviation if isinstance(reader, NumberFeature) else 1 for reader in readers)
        most = min(MAX_MAGNITUDE, 10.0 ** math.floor(math.log10(MAX_MAGNITUDE / 4 * min(deviation, 10))))
        return read_number(sql, cell, name, first.unit, first.empty_words, most, self._points_may_group)

    def _name(self, feature: Any) -> str:
        return self._names[_way_of_reading(feature)]

    def _term(self, feature: Any, weights: Floats) -> str:
        number = self.sql.number
        if isinstance(feature, NumberFeature | DateFeature):
            if_empty = weights[1] if feature.flags_empty else 0
            return f"coalesce({number(weights[0])} * {self._scaled(feature)}, {number(if_empty)})"
        if isinstance(feature, CategoryFeature):
            return self._choice([feature], weights, _BRANCH)
        if isinstance(feature, BendFeature):
            return self._broken_line(feature, weights)
        if isinstance(feature, CalendarFeature):
            return self._calendar(feature, weights)
        if isinstance(feature, ConditionFeature):
            return f"CASE WHEN {self._test(feature)} THEN {number(weights[0])} ELSE {number(0)} END"
        categories = [factor for factor in feature.factors if isinstance(factor, CategoryFeature)]
        factors = [
            self.sql.held_within(f"coalesce({self._scaled(factor)}, 0)", FARTHEST_FACTOR)
            for factor in feature.factors
            if isinstance(factor, NumberFeature)
        ]
        return " * ".join([self._choice(categories, weights / feature.scale, _BRANCH), *factors])

    def _test(self, condition: ConditionFeature) -> str:
        name = self._name(condition.subject)
        if isinstance(condition.subject, CategoryFeature):
            return f"{name} = {self.sql.string(condition.key)}"
        return (
            f"{name} IS NULL" if condition.above is None else f"{name} > {self.sql.number(condition.above)}"
        )

    def _scaled(self, feature: NumberFeature | DateFeature) -> str:
        number = self.sql.number
        return f"(({self._name(feature)} - {number(feature.mean)}) / {number(feature.deviation)})"

    def _choice(self, categories: Sequence[CategoryFeature], weights: Floats, gap: str) -> str:
        """Pick the one weight that the cells of some category columns set."""
        if not categories:
            return self.sql.number(weights[0])
        first, *others = categories
        results = [self._choice(others, part, gap + "  ") for part in weights.reshape(first.width, -1)]
        otherwise = results.pop() if first.rare else self.sql.number(0)
        tests = map(self.sql.string, first.keys)
        return _case(self._name(first), zip(tests, results, strict=True), otherwise, gap)

    def _broken_line(self, feature: BendFeature, heights: Floats) -> str:
        name, number, knots = self._name(feature), self.sql.number, feature.knots
        branches = [
            (f"{name} IS NULL", number(np.interp(feature.mean, knots, heights))),
            (f"{name} < {number(knots[0])}", number(heights[0])),
        ]
        for (left, right), (start, end) in zip(pairwise(knots), pairwise(heights), strict=True):
            line = f"{number(start)} + {number((end - start) / (right - left))} * ({name} - {number(left)})"
            branches.append((f"{name} < {number(right)}", line))
        return _case("", branches, number(heights[-1]))

    def _calendar(self, feature: CalendarFeature, weights: Floats) -> str:
        seconds = self._name(feature)
        if feature.part == "month":
            position, first = self.sql.month(seconds), 1
        else:
            count = (
                f"floor({seconds} / 3600)" if feature.part == "hour" else f"(floor({seconds} / {DAY}) + 3)"
            )
            # The engines' own remainders are negative before 1970.
            position, first = f"{count} - {feature.width} * floor({count} / {feature.width})", 0
        branches = [(str(at), self.sql.number(weight)) for at, weight in enumerate(weights, first)]
        return _case(position, branches, self.sql.number(0))


def _case(subject: str, branches: Iterable[tuple[str, str]], otherwise: str, gap: str = _BRANCH) -> str:
    lines = "".join(f"{gap}WHEN {test} THEN {result}" for test, result in branches)
    return f"CASE {subject}".rstrip() + f"{lines}{gap}ELSE {otherwise} END" if lines else otherwise


def _way_of_reading(feature: Any) -> Hashable:
    if isinstance(feature, NumberFeature | BendFeature):
        return "number", feature.column, feature.unit, feature.empty_words
    if isinstance(feature, CategoryFeature):
        return "category", feature.column, feature.match_case
    if isinstance(feature, DateFeature | CalendarFeature):
        return "date", feature.column, feature.serial
    name = quoted(feature.column)
    if isinstance(feature, FunctionFeature):
        raise InputError(f"SQL cannot run the Python function {name}. Make it a column, and train again.")
    if isinstance(feature, TextFeature):
        raise InputError(
            f"Column {name} is text, whose words SQL cannot find as the model does. "
            f"Export --to python, or train without the column."
        )
    raise InputError(f"SQL cannot compute the {type(feature).__name__} of column {name}. Train without it.")


def _slug(column: str) -> str:
    words = "_".join(re.findall("[a-z0-9]+", column.lower()))[:30]
    return words if words[:1].isalpha() else f"column_{words}".rstrip("_")
