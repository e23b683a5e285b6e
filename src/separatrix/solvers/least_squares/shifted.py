"""Solving with a Gram matrix plus alpha × I, for one alpha after another."""

from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats
from separatrix.solvers.least_squares.small import PivotedCholesky, substitute

# The largest relative error that is accepted, by an estimate that errs far on the high side.
ROUGHEST = 1e-8
_EPSILON = float(np.finfo(np.float64).eps)


class Spectrum(NamedTuple):
    """(gram + alpha)⁻¹ = basis × gains(alpha) × basisᵀ, for any alpha within about 1e±7 times the anchor.

    The eigenvectors of a Gram matrix itself lose its small columns beside a large one. These are taken
    from the inverse of a Cholesky factor, and like that factor do not mind how the columns are scaled.
    """

    anchor: float
    basis: Floats
    lengths: Floats  # squared, of the basis's columns
    anchor_error: float

    @classmethod
    def of(cls, cholesky: PivotedCholesky, alpha: float, error: float) -> "Spectrum":
        kept = cholesky.order[: cholesky.rank]
        root = np.zeros((len(cholesky.order), len(kept)))
        root[kept] = (
            substitute(cholesky.factor[:, : len(kept)], np.eye(len(kept))) / cholesky.sizes[kept, None]
        )
        lengths, rotation = np.linalg.eigh(root.T @ root)
        return cls(alpha, root @ rotation, lengths, error)

    def gains(self, alpha: float) -> Floats:
        return 1 / (1 + (alpha - self.anchor) * self.lengths)

    def error(self, alpha: float) -> float:
        stretch = (alpha - self.anchor) * self.lengths.max(initial=0)
        if stretch >= 0:
            return float(self.anchor_error + _EPSILON * stretch)
        return float(self.anchor_error / (1 + stretch)) if stretch > -1 else np.inf

    def solve(self, alpha: float, targets: Floats) -> Floats:
        return np.asarray(self.basis @ (self.gains(alpha)[:, None] * (self.basis.T @ targets)))


class Shifted:
    """Each method returns None where the matrix holds too few digits for that alpha."""

    def __init__(self, gram: Floats, floors: Floats | None, precision: float = _EPSILON) -> None:
        """A column whose square is at or under its floor is left out. With no floors, none is."""
        self._gram, self._floors, self._precision = gram, floors, precision
        self._spectrum: Spectrum | None = None
        self._n_factors, self._declined = 0, -1.0

    def solve(self, alpha: float, targets: Floats) -> Floats | None:
        # A spectrum is built once as much has been spent on factors as it costs.
        if self._n_factors >= np.clip(len(self._gram) // 20, 3, 25):
            return spectrum.solve(alpha, targets) if (spectrum := self.spectrum(alpha)) else None
        self._n_factors += 1
        if (cholesky := self._factor(alpha)) is None:
            return None
        answer = np.zeros(targets.shape)
        answer[cholesky.order[: cholesky.rank]] = cholesky.solve(targets)
        return answer

    def spectrum(self, alpha: float) -> Spectrum | None:
        if self._spectrum is None or not self._spectrum.error(alpha) <= ROUGHEST:
            if (cholesky := self._factor(alpha)) is None:
                return None
            self._spectrum = Spectrum.of(cholesky, alpha, self._precision * cholesky.condition)
        return self._spectrum

    def _factor(self, alpha: float) -> PivotedCholesky | None:
        if alpha <= self._declined:
            return None
        cholesky = PivotedCholesky(self._gram, alpha, -alpha if self._floors is None else self._floors)
        n_needed = len(self._gram) if self._floors is None else cholesky.usable.sum()
        if cholesky.rank == n_needed and self._precision * cholesky.condition <= ROUGHEST:
            return cholesky
        self._declined = alpha
        return None
