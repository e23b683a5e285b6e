"""Reading the truth a batch at a time. What is amiss with it can be told only after the last."""

from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Labels
from separatrix.io.notes import counted, note, quoted
from separatrix.io.table import Table
from separatrix.model.classes import Classes
from separatrix.model.quantity import Quantity


class Marked(NamedTuple):
    """How many rows have some fault, and the place of the first."""

    rows: int = 0
    first: str = ""

    @classmethod
    def of(cls, table: Table, marks: Bools) -> "Marked":
        return cls(int(marks.sum()), table.place(int(marks.argmax()))) if marks.any() else cls()

    def merged(self, other: "Marked") -> "Marked":
        return Marked(self.rows + other.rows, self.first or other.first)

    def tell_as_unlabelled(self, column: str) -> None:
        if self.rows:
            rows = counted(self.rows, "such row")
            note(f"{self.first}: column {quoted(column)} has no label. Left out {rows}.")


class LabelReader:
    _MOST_NAMES = 10_000

    def __init__(self, output: Classes | Quantity) -> None:
        self._output, self._unlabelled = output, Marked()
        self._labelled = self._strange_rows = 0
        self._strangers: dict[str, None] = {}
        self._source = self._strange_source = self._column = ""

    def read(self, table: Table, column: str) -> tuple[Bools, Labels]:
        """Return which rows have a label, and the truth of each of those."""
        output, self._source, self._column = self._output, table.source, column
        truth: Labels
        if isinstance(output, Classes):
            labelled, truth, strangers = output.find(table, column)
            if strangers and len(self._strangers) < self._MOST_NAMES:
                self._strangers |= dict.fromkeys(strangers)
                self._strange_source = self._strange_source or table.source
            self._strange_rows += int(np.count_nonzero(truth[labelled] < 0))
        else:
            truth = table.only_numbers(column, output.unit, output.empty_words)
            labelled = ~np.isnan(truth)
        self._labelled += int(labelled.sum())
        self._unlabelled = self._unlabelled.merged(Marked.of(table, ~labelled))
        return labelled, truth[labelled]

    def tell(self) -> None:
        if not self._labelled:
            raise InputError(f"{self._source}: no row has a label in column {quoted(self._column)}.")
        self._unlabelled.tell_as_unlabelled(self._column)
        if isinstance(self._output, Classes) and self._strangers:
            names = list(self._strangers)
            self._output.tell_of_strangers(self._strange_source, names, self._strange_rows, self._labelled)
