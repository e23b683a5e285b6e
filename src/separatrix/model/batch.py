"""Some rows of a user's data, with their features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.threads import blocks
from separatrix.core.types import Data, Floats
from separatrix.io.table import Table
from separatrix.model.oddities import Oddity

MOST_SCORES = 1 << 22


class Batch(NamedTuple):
    table: Table
    X: Data  # A `Design`, an array or a CSR matrix.
    oddities: Sequence[Oddity] = ()
    results: Mapping[str, Floats] = {}  # Of the user's own functions.

    def parts(self, planes: int) -> Iterator["Batch"]:
        """Yield runs of rows whose scores are few, however many classes there are. They hold no oddities."""
        table = self.table
        if planes == 1 or len(table) * planes <= MOST_SCORES:
            yield self._replace(oddities=())
            return
        for rows in blocks(slice(0, len(table)), max(1, MOST_SCORES // planes)):
            part = replace(table, frame=table.frame[rows], places=table.places[rows])
            yield Batch(part, self.X[rows], (), {name: each[rows] for name, each in self.results.items()})

    def scores(self, linear: LinearModel) -> Floats:
        with np.errstate(invalid="ignore", over="ignore"):
            scores = linear.scores(self.X)
        if not (finite := np.isfinite(scores)).all():
            row = int(finite.reshape(len(scores), -1).all(axis=1).argmin())
            raise InputError(
                f"{self.table.place(row)}: the score overflows. "
                f"Check that the values are in the units of training."
            )
        return scores
