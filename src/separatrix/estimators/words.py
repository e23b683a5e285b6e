"""Naming the column of words or dates that keeps X from being read as numbers."""

from datetime import date
from typing import Any

import numpy as np

from separatrix.core.errors import InputError


def refuse_words(X: Any) -> None:
    """Raise an error that names the first such cell, if there is one."""
    if hasattr(X, "iloc") and hasattr(X, "columns"):
        columns = [(name, cells) for name, cells in X.items() if cells.dtype.kind not in "fiub"]
    elif hasattr(X, "iter_columns"):
        columns = [(cells.name, cells) for cells in X.iter_columns() if not cells.dtype.is_numeric()]
    elif isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype.kind in "OU"):
        table = np.asarray(X, object)
        columns = list(enumerate(table.T)) if table.ndim == 2 else []
    else:
        return
    for name, cells in columns:
        for cell in cells:
            if _is_word(cell):
                raise InputError(
                    f"Column {name!r} of X holds {str(cell)[:40]!r}, which is not a number. "
                    "To learn from words and dates, use make_pipeline(sx.TableVectorizer(), estimator) "
                    "or sx.train. Otherwise fix the cell, or drop the column."
                ) from None


def _is_word(cell: object) -> bool:
    if isinstance(cell, str):
        try:
            float(cell)
        except ValueError:
            return True
    return isinstance(cell, date)
