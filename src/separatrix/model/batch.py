"""Some rows of a user's data, with their features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats
from separatrix.io.table import Table
from separatrix.model.oddities import Oddity


class Batch(NamedTuple):
    table: Table
    X: Data  # A `Design`, an array or a CSR matrix.
    oddities: Sequence[Oddity] = ()
    results: Mapping[str, Floats] = {}  # Of the user's own functions.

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
