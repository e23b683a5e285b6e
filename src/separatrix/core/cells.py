"""Naming the cell that makes an array unusable."""

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_MAGNITUDE
from separatrix.core.threads import blocks
from separatrix.core.types import Data


def refuse_unusable_cell(X: Data) -> None:
    """Raise an error that names the first NaN, infinite or huge cell, if there is one."""
    from scipy import sparse  # Predicting from a table must not pay for SciPy.

    X = X.tocsr() if sparse.issparse(X) else X
    for block in blocks(slice(0, X.shape[0]), 1 + 1_000_000 * X.shape[0] // max(1, X.size)):
        cells = sparse.coo_array(X[block].astype(np.float64))
        for at in np.flatnonzero(~(np.abs(cells.data) <= MAX_MAGNITUDE))[:1]:
            place, value = f"X[{block.start + cells.row[at]}, {cells.col[at]}]", cells.data[at]
            if np.isfinite(value):
                raise InputError(
                    f"{place} is {value:g}, and the limit is {MAX_MAGNITUDE:g}. Rescale the column."
                )
            raise InputError(
                f"{place} is {'NaN' if np.isnan(value) else value}. Fill the cell, or drop its row."
            )
