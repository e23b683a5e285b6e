"""Gathering parsed chunks into one sparse matrix, in little more memory than the matrix takes."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_matrix

from separatrix.core.threads import blocks
from separatrix.io.libsvm_chunks import Rows

_BLOCK_ENTRIES = 1 << 18


class GrowingArray:
    """An array with room to spare, which costs no memory until it is written to."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._room = np.empty(0, dtype)
        self.length = 0

    @property
    def array(self) -> NDArray[Any]:
        return self._room[: self.length]

    def extend(self, pieces: list[NDArray[Any]], growth: float) -> None:
        """Append the pieces. If they do not fit, make room for `growth` times the new length."""
        length = self.length + sum(map(len, pieces))
        if length > len(self._room):
            room = np.empty(int(length * growth), self._room.dtype)
            room[: self.length] = self.array
            self._room = room
        np.concatenate(pieces, out=self._room[self.length : length])
        self.length = length


class MatrixBuilder:
    """The rows read so far."""

    def __init__(self) -> None:
        self.labels = GrowingArray(np.float64)
        self.row_starts = GrowingArray(np.int64)
        self.indices = GrowingArray(np.int32)
        self.values = GrowingArray(np.float64)

    def extend(self, chunks: list[Rows], share_read: float) -> None:
        """Append chunks. The share of the file read so far says how much room the rest will need."""
        # A share that is tiny or unknown says little, and moving the few rows so far is cheap.
        growth = 1.25 / share_read if share_read > 0.01 else 4
        offsets = np.cumsum([self.values.length, *(len(rows.values) for rows in chunks)])
        self.row_starts.extend([rows.row_starts + offsets[i] for i, rows in enumerate(chunks)], growth)
        self.labels.extend([rows.labels for rows in chunks], growth)
        self.indices.extend([rows.indices for rows in chunks], growth)
        self.values.extend([rows.values for rows in chunks], growth)

    def finish(self, n_features: int | None, index_base: int | None) -> tuple[csr_matrix, int, int]:
        """Return the matrix, its index base, and how many entries fell outside its columns."""
        indices, values = self.indices.array, self.values.array
        bounds = np.append(self.row_starts.array, len(values))
        lowest, highest = int(indices.min(initial=1)), int(indices.max(initial=-1))
        base = lowest if index_base is None else index_base
        width = max(highest + 1 - base, 0) if n_features is None else n_features
        indices -= base
        if lowest < base or highest - base >= width:
            bounds = _drop_outside(width, bounds, indices, values)
        kept = int(bounds[-1])
        X = csr_matrix((values[:kept], indices[:kept], bounds), shape=(len(bounds) - 1, width))
        X.has_canonical_format = True
        return X, base, len(values) - kept


def _drop_outside(
    width: int, bounds: NDArray[Any], indices: NDArray[Any], values: NDArray[Any]
) -> NDArray[Any]:
    """Move the entries of columns 0 to width − 1 to the front, in place, and return the new row bounds."""
    moved = np.zeros_like(bounds)
    end = 0
    for block in blocks(slice(0, len(values)), _BLOCK_ENTRIES):
        kept = block.start + np.flatnonzero((indices[block] >= 0) & (indices[block] < width))
        rows = slice(*np.searchsorted(bounds, [block.start, block.stop], side="right"))
        moved[rows] = end + np.searchsorted(kept, bounds[rows])
        indices[end : end + len(kept)], values[end : end + len(kept)] = indices[kept], values[kept]
        end += len(kept)
    return moved
