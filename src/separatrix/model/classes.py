"""The answers that a classifier can give."""

import re
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.linear import decide
from separatrix.core.types import Bools, Floats, Ints, Labels
from separatrix.features.categories import UNSEEN, Categories
from separatrix.features.spelling import EMPTY, key_of, tidy
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.model.error_rate import ErrorRate, Evaluation

LabelType = Literal["text", "integer", "float", "boolean"]

# Leading zeros make a code, and longer numbers would lose digits.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?")
_TWO_CAPITALS = re.compile("[A-Z]{2}")


@dataclass(frozen=True)
class Classes:
    task: ClassVar[str] = "classification"
    column: str
    labels: tuple[str, ...]  # As the training data spells them, in the order of the model's planes.
    label_type: LabelType  # What they are in Python.
    match_case: bool = False

    @classmethod
    def fit(cls, column: str, cells: pl.Series) -> Self:
        """Find the classes in a column of labels."""
        found = Categories.of(cells, key=_label_key)
        groups = {key: group for key, group in zip(found.keys, found.spellings, strict=True) if key}
        # Among country or region codes NA is one more; elsewhere it marks an empty cell.
        if "NA" in groups and not all(_TWO_CAPITALS.fullmatch(tidy(group[0])) for group in groups.values()):
            del groups["NA"]
        if merged := [f"{quoted(b)} as {quoted(a)}" for a, *others in groups.values() for b in others]:
            note(f"In column {quoted(column)}, read {listed(merged)}.")

        label_type = _label_type(cells, list(groups))
        order = sorted(groups, key=float if label_type in ("integer", "float") else str.casefold)
        return cls(column, tuple(groups[key][0] for key in order), label_type, found.match_case)

    @property
    def planes(self) -> int:
        return 1 if len(self.labels) == 2 else len(self.labels)

    def describe(self) -> str:
        return listed(self.labels)

    def answers(self, scores: Floats) -> Labels:
        return self.values()[decide(scores)]

    def written_answers(self, scores: Floats) -> pl.Series:
        return pl.Series(self.labels).gather(decide(scores))

    def decide(self, scores: Floats) -> Ints:
        """Return the answers in the form that `read` gives the truth."""
        return decide(scores)

    def judge(self, truth: Labels, decided: Labels) -> Evaluation:
        counts = np.bincount(truth[truth != UNSEEN])
        baseline = ErrorRate(len(truth) - int(counts.max()), len(truth))
        return Evaluation(int((decided != truth).sum()), len(truth), self.labels[counts.argmax()], baseline)

    def values(self) -> Labels:
        """Return the labels as Python users expect them: numbers as numbers."""
        keys = self._keys()
        if self.label_type == "text":
            return np.array(self.labels, dtype=object)
        if self.label_type == "boolean":
            return np.array([key == "true" for key in keys])
        return np.array([int(key) if self.label_type == "integer" else float(key) for key in keys])

    def read(self, table: Table, column: str) -> tuple[Bools, Ints]:
        """Return which rows have a label, and the class of each of those, or UNSEEN. Tell of the others."""
        found = Categories.of(table.cells(column), self.match_case, _label_key)
        codes = found.positions_in(self._keys())
        labelled = (codes != UNSEEN) | (found.positions_in([EMPTY, "NA"]) == UNSEEN)
        table.tell_of_unlabelled(column, labelled)
        if (strangers := labelled & (codes == UNSEEN)).any():
            names = [quoted(found.spellings[code][0]) for code in np.unique(found.codes[strangers])]
            known = listed([quoted(label) for label in self.labels])
            problem = f"{table.source}: the model knows the labels {known}, but not {listed(names)}."
            if strangers.sum() == labelled.sum():
                raise InputError(f"{problem} Spell the labels as the training data does.")
            note(f"{problem} Counted {counted(int(strangers.sum()), 'such row')} as wrong.")
        return labelled, codes[labelled]

    def _keys(self) -> list[str]:
        return [_label_key(label, match_case=self.match_case) for label in self.labels]


def _label_key(cell: str, *, match_case: bool) -> str:
    return "NA" if tidy(cell) == "NA" else key_of(cell, match_case=match_case)


def _label_type(cells: pl.Series, keys: list[str]) -> LabelType:
    if cells.dtype == pl.Boolean:
        return "boolean"
    if cells.dtype.is_numeric():
        return "integer" if cells.dtype.is_integer() else "float"
    if not all(map(_NUMBER.fullmatch, keys)):
        return "text"
    return "integer" if all(key.lstrip("-").isdecimal() for key in keys) else "float"
