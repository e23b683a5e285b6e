"""The answer of a regression: the score itself, in the target's own units."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from separatrix.core.types import Bools, Floats, Labels
from separatrix.io.table import Table
from separatrix.model.links import Link
from separatrix.model.squared_error import SquaredError


@dataclass(frozen=True)
class Quantity:
    task: ClassVar[str] = "regression"
    planes: ClassVar[int] = 1
    column: str
    # These two say how the column is read, as they do for a NumberFeature.
    empty_words: tuple[str, ...] = ()
    unit: str = ""

    def describe(self) -> str:
        return "a quantity"

    def answers(self, scores: Floats) -> Floats:
        return scores

    def written_answers(self, scores: Floats) -> pl.Series:
        return pl.Series(scores)

    def decide(self, scores: Floats) -> Floats:
        return scores

    def judge(
        self,
        truth: Labels,
        decided: Labels,
        scores: Floats | None = None,
        probabilities: Floats | None = None,
        *,
        link: Link | None = None,
    ) -> SquaredError:
        """Take what `Classes.judge` takes, though the answers say all there is to say."""
        return SquaredError.of(truth, decided)

    def cells(self, table: Table, column: str) -> pl.Series:
        """Return all that `read` needs of a batch, so that the rest of it can be let go."""
        return pl.Series(table.only_numbers(column, self.unit, self.empty_words))

    def read(self, table: Table, column: str) -> tuple[Bools, Floats]:
        """Return which rows have a value, and those values. Tell of the others."""
        values = table.only_numbers(column, self.unit, self.empty_words)
        labelled = ~np.isnan(values)
        table.tell_of_unlabelled(column, labelled)
        return labelled, values[labelled]
