"""The few products that a solver may ask of X.

X has an implicit last column of ones. So a plane is a vector of weights followed by the bias, and
several planes are the columns of a matrix.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from separatrix.core.threads import blocks, run_parts, split
from separatrix.core.types import Data, Floats, Ints
from separatrix.matrix import kernels
from separatrix.matrix.rows import Rows

# A loss's temporary arrays stay in cache at this size.
_BLOCK_SCORES = 32_768
_BLOCK_ENTRIES = 500_000
# Each large aid to a fit, such as a factored matrix, may take this much and half a byte for each entry of X.
_FIXED_SPARE_BYTES = 90e6

Result = TypeVar("Result")


class Sample(NamedTuple):
    """Some rows of X, in order, each with a weight."""

    rows: Ints
    weights: Floats


class Units(NamedTuple):
    """Standardised columns are (x − centre) × scales. The last scale is that of the column of ones."""

    centre: Floats
    scales: Floats


def sum_parts(task: Callable[[slice], Floats], length: int, work: float) -> Floats:
    """Add up what each thread makes of its share of range(length)."""
    return reduce(np.ndarray.__iadd__, run_parts(task, split(length, work)))


class Matrix(ABC):
    """X in memory. Costs are rough nanoseconds on one core: enough to choose between methods."""

    is_sparse: bool
    entry_cost: float
    # The most rows that `sketch` can hold.
    sketch_rows = 0
    # Whether kernels can step through its rows one at a time, as dual coordinate descent does.
    can_step_rows = True
    # BLAS needs this many rows at a time to reach its speed on a Gram matrix.
    block_rows = 1024

    def __init__(self, rows: Rows, shape: tuple[int, int]) -> None:
        self.rows = rows
        self._squared_norms: Floats | None = None
        self.n_rows, self.n_columns = shape
        self.size = rows.values.size
        self.row_size = self.size / self.n_rows
        self.spare_bytes = _FIXED_SPARE_BYTES + self.size / 2

    def product_cost(self, n_rows: float, n_planes: int = 1) -> float:
        return n_rows * (2 + self.row_size * self.entry_cost) * (0.85 + 0.15 * n_planes)

    def gram_cost(self, n_rows: float) -> float:
        return n_rows * (self.n_columns + 10) * (1 + self.n_columns / 200)

    def times(self, planes: Floats) -> Floats:
        """Return each row's score under each plane."""
        scores = self.empty_scores(planes.shape[1:])
        self.map_blocks(lambda rows, _: self.block_times(rows, planes, scores[rows]), planes.shape[1:])
        return scores

    def transposed_times(self, amounts: Floats, weights: Floats | None = None) -> Floats:
        """Return the sum of the rows, each times its amount and weight; a sum per column of `amounts`."""

        def add(rows: slice, out: Floats) -> None:
            self.add_block(
                rows, amounts[rows] if weights is None else (amounts[rows].T * weights[rows]).T, out
            )

        return self.map_blocks(add, amounts.shape[1:], sums=True)[1]

    def map_blocks(
        self,
        task: Callable[[slice, Floats], Result],
        shape: tuple[int, ...],
        *,
        sums: bool = False,
        reads: bool = True,
    ) -> tuple[list[Result], Floats]:
        """Run `task` on blocks of rows that fit in cache, so that its products share one read of X.

        A row has scores of the given shape. With `sums`, the task also gets planes to add to. Return
        the results in order, and the total of those planes.
        """
        n_planes = shape[0] if shape else 1
        size = max(1, int(min(_BLOCK_SCORES / n_planes, _BLOCK_ENTRIES / (reads * self.row_size + 1))))
        work = reads * self.size * 2 * self.entry_cost * (1 + n_planes // 4) + 2 * self.n_rows * n_planes

        def run(part: slice) -> tuple[list[Result], Floats]:
            out = np.zeros((self.n_columns + 1 if sums else 0, *shape))
            return [task(rows, out) for rows in blocks(part, size)], out

        (results, total), *others = run_parts(run, split(self.n_rows, work))
        for more, out in others:
            results += more
            total += out
        return results, total

    def empty_scores(self, shape: tuple[int, ...]) -> Floats:
        return np.empty((self.n_rows, *shape))

    def block_times(self, rows: slice, planes: Floats, out: Floats) -> None:
        """Fill `out` with the scores of some rows."""
        (kernels.times if planes.ndim == 1 else kernels.times_each)(
            self.rows, rows.start, np.ascontiguousarray(planes), out
        )

    def add_block(self, rows: slice, amounts: Floats, out: Floats) -> None:
        """Add some rows, each times its amounts, to `out`."""
        add = kernels.transposed_times if amounts.ndim == 1 else kernels.transposed_times_each
        add(self.rows, rows.start, np.ascontiguousarray(amounts), out)

    def gram_times(self, sample: Sample, plane: Floats) -> Floats:
        """Multiply by the sample's weighted Gram matrix without forming it."""
        return self._over_sample(kernels.gram_times, sample, plane.shape, plane)

    def squared_norms(self) -> Floats:
        """Kept, as every fit along a path of penalties asks. Do not change them."""
        if self._squared_norms is None:
            self._squared_norms = self._per_row(kernels.squared_norms)
        return self._squared_norms

    def squared_distances(self, units: Units) -> Floats:
        """Return each row's squared norm in standardised columns, roughly where means dwarf deviations."""
        squares = units.scales[:-1] ** 2
        distances = self._per_row(kernels.squared_distances, units.centre, squares)
        distances += squares @ units.centre**2
        return np.maximum(distances, 0, out=distances)

    def moments(self, sample: Sample) -> tuple[Floats, Floats]:
        """Return each column's weighted mean, and weighted sum of squared deviations from it."""
        # Deviations from a real row are small even where the mean is huge, so their squares lose nothing.
        shift = self._row(sample.rows[sample.weights.argmax()])
        sums = self._over_sample(kernels.column_sums, sample, (3, self.n_columns + 1), shift)
        total, (stored, first, second) = sample.weights.sum(), sums[:, :-1]
        if self.is_sparse:
            zeros = (sums[0, -1] - stored) * shift
            first -= zeros
            second += zeros * shift
        offset = first / total
        return shift + offset, np.maximum(second - first * offset, 0)

    def gram(self, sample: Sample, units: Units, dtype: type[np.floating[Any]]) -> Floats:
        """Return the weighted Gram matrix of the sample's standardised rows."""
        roots = np.sqrt(sample.weights)

        def part_sum(part: slice) -> Floats:
            pieces = (
                self.standardised(Sample(sample.rows[block], roots[block]), units, dtype)
                for block in blocks(part, self.block_rows)
            )
            return reduce(np.ndarray.__iadd__, (piece.T @ piece for piece in pieces))

        return sum_parts(part_sum, len(roots), self.gram_cost(len(roots)))

    def laplacian_gram(
        self, sample: Sample, links: Floats, units: Units, dtype: type[np.floating[Any]]
    ) -> Floats:
        """Return the Hessian of several planes, where a row ties each pair by the product of their `links`.

        Its axes are plane, column, plane, column.
        """
        n_planes, width, roots = links.shape[1], self.n_columns + 1, np.sqrt(sample.weights)

        def part_sum(part: slice) -> Floats:
            total = np.zeros((n_planes * width, n_planes * width), dtype)
            for block in blocks(part, self.block_rows // 2):
                piece = self.standardised(Sample(sample.rows[block], roots[block]), units, dtype)
                spread = np.einsum("ik,ij->ikj", links[block].astype(dtype), piece).reshape(len(piece), -1)
                total -= spread.T @ spread
            return total

        work, planes = len(roots) * (n_planes * width) ** 2 / 100, np.arange(n_planes)
        grid = sum_parts(part_sum, len(roots), work).reshape((n_planes, width) * 2)
        grid[planes, :, planes] = 0
        grid[planes, :, planes] = -grid.sum(axis=2)
        return grid

    def standardised(self, sample: Sample, units: Units, dtype: type[np.floating[Any]]) -> Floats:
        """Return the sample's rows, dense, standardised, with the column of ones, each times its weight."""
        out = np.empty((len(sample.rows), self.n_columns + 1), dtype)
        if self.is_sparse:
            np.multiply.outer(sample.weights, -units.centre * units.scales[:-1], out=out[:, :-1])
        kernels.gather(self.rows, *sample, *units, out)
        return out

    def sketch(self, rows: Ints, units: Units) -> "Matrix":
        """Return a float32 copy of up to `sketch_rows` rows, good only for products with several planes."""
        raise NotImplementedError

    @abstractmethod
    def submatrix(self, rows: Ints, columns: Ints) -> Data:
        """Return a copy of some cells: an array, or a float64 sparse matrix stored by columns."""

    @abstractmethod
    def _row(self, i: int) -> Floats: ...

    def _per_row(self, kernel: Callable[..., None], *arguments: Floats) -> Floats:
        out = np.empty(self.n_rows)
        run_parts(
            lambda part: kernel(self.rows, part.start, *arguments, out[part]), split(self.n_rows, self.size)
        )
        return out

    def _over_sample(
        self, kernel: Callable[..., None], sample: Sample, shape: tuple[int, ...], *arguments: Floats
    ) -> Floats:
        def part_sum(part: slice) -> Floats:
            out = np.zeros(shape)
            kernel(self.rows, sample.rows[part], sample.weights[part], *arguments, out)
            return out

        return sum_parts(part_sum, len(sample.rows), len(sample.rows) * self.row_size)
