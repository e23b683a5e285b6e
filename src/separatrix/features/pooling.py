"""Averaging a long axis down to a few cells, as images and sound both do."""

import numpy as np

from separatrix.core.types import Floats


def soft_cells(cells: int, length: int) -> Floats:
    """Return a row of weights per cell. Neighbours overlap, so a small shift makes a small change.

    >>> soft_cells(2, 4).astype(float).round(2).tolist()
    [[0.43, 0.43, 0.14, 0.0], [0.0, 0.14, 0.43, 0.43]]
    """
    offsets = (np.arange(length) + 0.5) / length - (np.arange(cells)[:, None] + 0.5) / cells
    weights = np.maximum(0, 1 - np.abs(offsets) * min(cells, length))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
