"""The features of many rows, in a form that multiplies by weights without SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass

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


class Design:
    """Blocks side by side."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        edges = np.cumsum([0, *(block.width for block in blocks)]).tolist()
        self.placed = list(zip(edges, blocks, strict=False))
        self.shape = (len(blocks[0].value), edges[-1])

    def __matmul__(self, weights: Floats) -> Floats:
        product = np.zeros((self.shape[0], *weights.shape[1:]))
        for start, block in self.placed:
            terms = weights[start : start + block.width].take(block.index, axis=0)
            terms *= block.value if weights.ndim == 1 else block.value[:, None]
            product += terms
        return product

    def to_matrix(self) -> Data:
        """Return a matrix for a learner: CSR if categories make it wide, else dense."""
        from scipy.sparse import csr_matrix

        (rows, width), per_row = self.shape, len(self.placed)
        values = np.stack([block.value for _, block in self.placed]).T.ravel()
        indices = np.stack([block.index + start for start, block in self.placed], dtype=np.int32).T.ravel()
        matrix = csr_matrix((values, indices, np.arange(rows + 1) * per_row), self.shape)
        return matrix.toarray() if width <= _DENSE_RATIO * per_row else matrix
