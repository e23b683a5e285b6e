"""Dense algebra on factors, which are small beside X. None of it minds how the columns are scaled."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from separatrix.core.types import Floats, Ints

# A column that lies this close to the span of others, relative to its size, is taken to lie in it.
ROUNDING = 1e-13


class Aliasing(NamedTuple):
    """X[:, dropped] = X[:, kept] @ mixture, after centring."""

    kept: Ints
    dropped: Ints
    mixture: Floats

    @classmethod
    def of(cls, factor: Floats, order: Ints, sizes: Floats, noise: float = ROUNDING) -> "Aliasing":
        """Read it from a triangular factor, with a row for each kept column, of (X / sizes)[:, order]."""
        kept, dropped = order[: len(factor)], order[len(factor) :]
        square = factor[:, : len(kept)]
        mixture = substitute(square, factor[:, len(kept) :])
        # In raw units, noise could tie a tiny column to a huge one, and decide the least norm. So entries
        # that may be noise are removed, wherever the alias holds as well without them.
        doubtful = mixture * (np.abs(mixture) <= noise / np.abs(square.diagonal()).min(initial=1))
        mixture -= doubtful * (np.linalg.norm(square @ doubtful, axis=0) <= noise)
        return cls(kept, dropped, mixture * sizes[dropped] / sizes[kept, None])

    def null_space(self) -> Floats:
        """Return a column of weights for each way of changing no score."""
        return self._joined(-self.mixture, np.eye(len(self.dropped)))

    def least_norm(self, on_kept: Floats) -> Floats:
        """Return the smallest weights that give the same scores as these weights on the kept columns."""
        # Columns with no part in any alias stay out, so that their weights' rounding does too.
        givers, takers = self.mixture.any(axis=1), self.mixture.any(axis=0)
        on_dropped = np.zeros((len(self.dropped), on_kept.shape[1]))
        if takers.any():
            on_dropped[takers] = damped(self.mixture[np.ix_(givers, takers)], on_kept[givers], 1.0)
        return self._joined(on_kept - self.mixture @ on_dropped, on_dropped)

    def _joined(self, on_kept: Floats, on_dropped: Floats) -> Floats:
        weights = np.empty((len(self.kept) + len(self.dropped), on_kept.shape[1]))
        weights[self.kept], weights[self.dropped] = on_kept, on_dropped
        return weights


def damped(matrix: Floats, targets: Floats, alpha: float) -> Floats:
    """Minimise ‖matrix @ z − targets‖² + alpha × ‖z‖² by QR, for a positive alpha."""
    height, width = matrix.shape
    if height < width:
        # The answer lies in the row space. Sorting and pivoting keep small columns accurate beside large.
        order = np.argsort(-np.abs(matrix).max(axis=0, initial=0))
        basis, square, pivots = linalg.qr(matrix.T[order], mode="economic", pivoting=True)
        return np.asarray((basis @ damped(square.T, targets[pivots], alpha))[np.argsort(order)])
    damping = np.sqrt(alpha) * np.eye(width, width + targets.shape[1])
    triangle = stacked_triangle(np.hstack([matrix, targets]), damping)
    return substitute(triangle[:width, :width], triangle[:width, width:])


def stacked_triangle(top: Floats, bottom: Floats) -> Floats:
    """Return R of one matrix above another. NumPy's QR lets other threads run."""
    return np.asarray(np.linalg.qr(np.vstack([top, bottom]), mode="r"))


def substitute(upper: Floats, targets: Floats, *, transposed: bool = False) -> Floats:
    return np.asarray(linalg.solve_triangular(upper, targets, trans=int(transposed), check_finite=False))


class PivotedCholesky:
    """The factor of a Gram matrix plus alpha × I, as far as its columns are clearly independent."""

    # Squaring X leaves too few digits to tell a column with less of its own than this from an alias.
    _LEAST_PIVOT = 1e-10

    def __init__(self, gram: Floats, alpha: float, floors: Floats | float = 0.0) -> None:
        """A column whose own square is at or under its floor is left out."""
        squares = gram.diagonal()
        self.usable = squares > floors
        self.sizes = np.sqrt(np.where(self.usable, squares + alpha, 1))
        scales = self.usable / self.sizes
        scaled = gram * scales
        scaled *= scales[:, None]
        np.fill_diagonal(scaled, self.usable)
        norm = linalg.lapack.dlange("1", scaled.T)
        factor, pivots, self.rank, _ = linalg.lapack.dpstrf(scaled.T, tol=self._LEAST_PIVOT, overwrite_a=True)
        self.order: Ints = pivots - 1
        self.factor: Floats = np.asfortranarray(np.triu(factor[: self.rank]))
        inverse = linalg.lapack.dpocon(self.factor[:, : self.rank], norm)[0] if self.rank else 1.0
        self.condition = float(1 / np.float64(inverse))

    def solve(self, targets: Floats) -> Floats:
        """Return the solution on the columns `order[:rank]`, with the others held at zero."""
        kept, square = self.order[: self.rank], self.factor[:, : self.rank]
        inner = substitute(square, targets[kept] / self.sizes[kept, None], transposed=True)
        return substitute(square, inner) / self.sizes[kept, None]
