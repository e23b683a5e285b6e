"""Features from summaries that merge, so that they are those of all the rows, as if these were in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.shards import Shards
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.features.bends import BendFeature
from separatrix.features.categories import Categories, CategoryFeature
from separatrix.features.dates import CALENDAR, CalendarFeature, DateFeature, cycles_in
from separatrix.features.design import Design
from separatrix.features.numbers import NumberFeature
from separatrix.io.notes import quoted
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.spread import Spread
from separatrix.model.table_inputs import Feature, TableInputs
from separatrix.roles.columns import CategoryColumn, DateColumn, NumberColumn
from separatrix.workflow.large.rows import Reader, Remarks, Rows, StreamedColumn

_BYTES_A_CATEGORY = 2_000


@dataclass(frozen=True, eq=False)
class _Counted(Categories):
    """Categories whose cells are gone. Their `codes` are how many rows each had."""

    def counts(self, rows: Bools | slice = slice(None)) -> Ints:
        return self.codes


class Summary(NamedTuple):
    fold_rows: Ints
    class_rows: Ints
    spreads: Mapping[str, Spread]  # Of numbers and dates, and of a target that is a quantity.
    categories: Mapping[str, Mapping[str, tuple[int, str]]]  # Each key's rows, and a spelling.
    landmarks: Mapping[str, Floats]  # A few dates, which run through the same cycles as all.
    remarks: Remarks

    @classmethod
    def of(cls, reader: Reader, fold: int | None, rows: Rows) -> "Summary":
        shown, output = rows.outside(fold), reader.output
        spreads, categories, landmarks, class_rows = {}, {}, {}, np.zeros(0, np.intp)
        for column in reader.columns:
            name, values = column.name, rows.values[column.name]
            if isinstance(values, Categories):
                found = zip(values.keys, values.counts(shown).tolist(), values.spellings, strict=True)
                categories[name] = {key: (count, spellings[0]) for key, count, spellings in found if count}
                continue
            spreads[name] = Spread.of(values[shown])
            if isinstance(column, DateColumn):
                landmarks[name] = _landmarks(values[shown])
        if isinstance(output, Classes):
            class_rows = np.bincount(rows.y[shown], minlength=len(output.labels))
        else:
            spreads[output.column] = Spread.of(rows.y[shown])
        fold_rows = np.bincount(rows.folds[shown], minlength=reader.n_folds)
        return cls(fold_rows, class_rows, spreads, categories, landmarks, rows.remarks)

    def merged(self, other: "Summary", memory: int) -> "Summary":
        categories = {}
        for name, ours in self.categories.items():
            categories[name] = both = dict(ours)
            for key, (count, spelling) in other.categories[name].items():
                before, spelling = both.get(key, (0, spelling))
                both[key] = before + count, spelling
        if sum(map(len, categories.values())) * _BYTES_A_CATEGORY > memory:
            widest = max(categories, key=lambda name: len(categories[name]))
            raise InputError(
                f"Column {quoted(widest)} has over {len(categories[widest]):,} different values, and there "
                f"is no room for a feature for each. Pass it to --ignore, or allow more with --memory."
            )
        return Summary(
            self.fold_rows + other.fold_rows,
            self.class_rows + other.class_rows,
            {name: spread.merged(other.spreads[name]) for name, spread in self.spreads.items()},
            categories,
            {
                name: _landmarks(np.append(dates, other.landmarks[name]))
                for name, dates in self.landmarks.items()
            },
            self.remarks.merged(other.remarks),
        )

    def inputs(self, reader: Reader, knots_from: Mapping[str, Floats]) -> TableInputs | LibsvmInputs:
        """Return the features. A column that has values in `knots_from` gets a bend."""
        if isinstance(reader.inputs, LibsvmInputs):
            return reader.inputs
        features = [feature for column in reader.columns for feature in self._features(column)]
        numbers = [each for each in features if isinstance(each, NumberFeature) and each.column in knots_from]
        bends = [BendFeature.fit(number, knots_from[number.column]) for number in numbers]
        return replace(reader.inputs, features=(*features, *filter(None, bends)))

    def empty_words(self, name: str) -> tuple[str, ...]:
        return tuple(sorted(self.remarks.empty_words.get(name, ())))

    def describe(self, column: StreamedColumn) -> str:
        if isinstance(column, CategoryColumn):
            return replace(column, values=self._counted(column)).describe()
        spread = self.spreads[column.name]
        if isinstance(column, DateColumn):
            extent = replace(column, seconds=self.landmarks[column.name]).describe()
        else:
            extent = replace(column, values=np.array([spread.low, spread.high])).describe()
        return f"{extent}; {spread.empty:,} empty" if spread.empty else extent

    def _features(self, column: StreamedColumn) -> Iterator[Feature]:
        name = column.name
        if isinstance(column, CategoryColumn):
            yield CategoryFeature.fit(name, self._counted(column), np.zeros(0, bool))
            return
        scale = self.spreads[name].feature(name)
        if isinstance(column, NumberColumn):
            yield replace(scale, empty_words=self.empty_words(name), unit=column.unit)
            return
        orders = self.remarks.date_orders[name]
        if len(orders) > 1:
            found = " ".join(f"From {place}, it is {order}." for order, place in orders.items())
            raise InputError(f"Column {quoted(name)} has dates of two kinds. {found} Write them all one way.")
        written = next(iter(orders), None), column.serial
        yield DateFeature(
            name, scale.mean, scale.deviation, scale.flags_empty, *written, scale.low, scale.high
        )
        yield from (CalendarFeature(name, part, *written) for part in cycles_in(self.landmarks[name]))

    def _counted(self, column: CategoryColumn) -> Categories:
        found = self.categories[column.name]
        keys = sorted(found)
        counts = np.array([found[key][0] for key in keys], np.intp)
        return _Counted(counts, keys, [[found[key][1]] for key in keys], column.values.match_case)


def summarise_rows(shards: Shards[Rows], reader: Reader, fold: int | None, memory: int) -> Summary:
    """Summarise the rows outside a fold, or all rows."""
    report("Measuring the columns")
    summary: Summary = shards.total(partial(Summary.of, reader, fold), partial(Summary.merged, memory=memory))
    return summary


def encode(inputs: TableInputs | LibsvmInputs, rows: Rows, chosen: Bools) -> Data:
    """Return the features of the chosen rows, of which there must be some."""
    if isinstance(inputs, LibsvmInputs):
        assert rows.X is not None
        return rows.X if chosen.all() else rows.X[chosen]
    values: dict[str, Any] = {
        name: replace(each, codes=each.codes[chosen]) if isinstance(each, Categories) else each[chosen]
        for name, each in rows.values.items()
    }
    return Design([feature.encode(values[feature.column]) for feature in inputs.features]).to_matrix()


def _landmarks(seconds: Floats) -> Floats:
    known = seconds[~np.isnan(seconds)]
    if not len(known):
        return known
    firsts = [
        np.unique(CalendarFeature("", part).encode(known).index, return_index=True)[1] for part in CALENDAR
    ]
    return np.asarray(known[np.concatenate([[known.argmin(), known.argmax()], *firsts])])
