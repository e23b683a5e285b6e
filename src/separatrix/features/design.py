"""The features of many rows, in a form that multiplies by weights without SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from separatrix.core.types import Data, Floats, Ints

# Up to this many features per stored value, a dense matrix is the faster and costs little more memory.
_DENSE_RATIO = 3


@dataclass(frozen=True, eq=False)
class Block:
    """`width` features of which each row has one: `value[i]`, at position `index[i]`."""

    width: int
    index: Ints
    value: Floats

    def __len__(self) -> int:
        return len(self.value)

    def __matmul__(self, weights: Floats) -> Floats:
        terms = weights.take(self.index, axis=0)
        terms *= self.value if weights.ndim == 1 else self.value[:, None]
        return terms

    def __getitem__(self, rows: slice) -> "Block":
        return Block(self.width, self.index[rows], self.value[rows])

    def to_sparse(self) -> "SparseBlock":
        return SparseBlock(self.width, np.arange(len(self) + 1), self.index, self.value)


@dataclass(frozen=True, eq=False)
class DenseBlock:
    """A row of values for each row."""

    values: Floats

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def __len__(self) -> int:
        return len(self.values)

    def __matmul__(self, weights: Floats) -> Floats:
        return self.values @ weights

    def __getitem__(self, rows: slice) -> "DenseBlock":
        return DenseBlock(self.values[rows])

    def to_sparse(self) -> "SparseBlock":
        index = np.tile(np.arange(self.width, dtype=np.int32), len(self))
        return SparseBlock(self.width, np.arange(len(self) + 1) * self.width, index, self.values.ravel())


@dataclass(frozen=True, eq=False)
class SparseBlock:
    """Row i has the entries from `starts[i]` to `starts[i + 1]` of `index` and `value`, as in CSR."""

    width: int
    starts: Ints
    index: Ints
    value: Floats

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __matmul__(self, weights: Floats) -> Floats:
        if weights.ndim == 2:
            return np.column_stack([self @ column for column in weights.T])
        sums, filled = np.zeros(len(self)), np.diff(self.starts) > 0
        sums[filled] = np.add.reduceat(weights[self.index] * self.value, self.starts[:-1][filled])
        return sums

    def __getitem__(self, rows: slice) -> "SparseBlock":
        first, end, _ = rows.indices(len(self))
        starts = self.starts[first : end + 1]
        entries = slice(starts[0], starts[-1])
        return SparseBlock(self.width, starts - starts[0], self.index[entries], self.value[entries])

    def to_sparse(self) -> "SparseBlock":
        return self


AnyBlock: TypeAlias = Block | DenseBlock | SparseBlock


class Design:
    """Blocks side by side: one for each feature of a model."""

    def __init__(self, blocks: Sequence[AnyBlock]) -> None:
        edges = np.cumsum([0, *(block.width for block in blocks)]).tolist()
        self.placed = list(zip(edges, blocks, strict=False))
        self.shape = (len(blocks[0]), edges[-1])

    def __matmul__(self, weights: Floats) -> Floats:
        product = np.zeros((self.shape[0], *weights.shape[1:]))
        for start, block in self.placed:
            product += block @ weights[start : start + block.width]
        return product

    def __getitem__(self, rows: slice) -> "Design":
        """Return a run of neighbouring rows."""
        return Design([block[rows] for _, block in self.placed])

    @property
    def is_dense(self) -> bool:
        stored = sum(b.values.size if isinstance(b, DenseBlock) else len(b.value) for _, b in self.placed)
        return bool(self.shape[0] * self.shape[1] <= _DENSE_RATIO * stored)

    def to_matrix(self) -> Data:
        """Return a matrix for a learner: CSR if categories or words make it wide, else dense."""
        return self.to_dense() if self.is_dense else self.to_sparse()

    def to_dense(self) -> Floats:
        matrix, rows = np.zeros(self.shape), np.arange(self.shape[0])
        for start, block in self.placed:
            if isinstance(block, DenseBlock):
                matrix[:, start : start + block.width] = block.values
            elif block.width:
                at = rows if isinstance(block, Block) else np.repeat(rows, np.diff(block.starts))
                matrix[at, start + block.index] = block.value
        return matrix

    def to_sparse(self) -> Data:
        from scipy.sparse import csr_matrix, hstack

        parts = [block.to_sparse() for _, block in self.placed if block.width]
        pieces = [csr_matrix((p.value, p.index, p.starts), (len(p), p.width)) for p in parts]
        return pieces[0] if len(pieces) == 1 else hstack(pieces, format="csr", dtype=np.float64)
