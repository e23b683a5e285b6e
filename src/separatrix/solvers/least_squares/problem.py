"""What every least-squares method takes and returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix, Sample
from separatrix.solvers.solution import Solution, Status


@dataclass(frozen=True)
class Problem:
    """Σ weight × (target − w·x − b)² + alpha × ‖w‖², for each column of `targets` and its own alpha."""

    matrix: Matrix
    targets: Floats
    weights: Floats
    has_bias: bool

    @cached_property
    def sample(self) -> Sample:
        """The rows that have weight."""
        if self.weights.min() > 0:
            return Sample(np.arange(len(self.weights)), self.weights)
        rows = np.flatnonzero(self.weights)
        return Sample(rows, self.weights[rows])

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def target_means(self) -> Floats:
        """Here and in every method, a mean is taken to be zero if there is no bias to absorb it."""
        return self.has_bias * (self.weights @ self.targets) / self.total

    def moments(self, sample: Sample) -> tuple[Floats, Floats]:
        """Return the columns' means over some rows, and their mean squared deviations."""
        mean, squares = self.matrix.moments(sample)
        variance = squares / sample.weights.sum()
        return (mean, variance) if self.has_bias else (np.zeros(len(mean)), variance + mean**2)

    def only(self, targets: Ints) -> "Problem":
        if len(targets) == self.targets.shape[1]:
            return self
        return replace(self, targets=self.targets[:, targets])

    def residual_sums(self, planes: Floats) -> tuple[Floats, Floats]:
        """Return Xᵀ(weights × residuals) and the weighted sums of squared residuals, in one read of X."""
        # The kernels for one plane are faster than those for several.
        fit, targets = (planes[:, 0], self.targets[:, 0]) if planes.shape[1] == 1 else (planes, self.targets)
        is_flat = not fit[:-1].any()

        def add(rows: slice, out: Floats) -> Floats:
            scores = np.full(targets[rows].shape, fit[-1])
            if not is_flat:
                self.matrix.block_times(rows, fit, scores)
            residuals = np.subtract(targets[rows], scores, out=scores)
            weighted = (residuals.T * self.weights[rows]).T
            self.matrix.add_block(rows, weighted, out)
            return np.atleast_1d(np.vecdot(weighted.T, residuals.T))

        squares, sums = self.matrix.map_blocks(add, fit.shape[1:], sums=True)
        return sums.reshape(planes.shape), np.sum(squares, axis=0)


class Answer(NamedTuple):
    """A solution for each target. Direct methods also learn the centred X's rank, if there is no penalty."""

    solutions: list[Solution]
    method: str
    rank: int | None = None
    singular_values: Callable[[], Floats] | None = None


def exact(planes: Floats) -> list[Solution]:
    """Wrap the planes of a direct method, which leaves no gap but rounding."""
    return [Solution(plane, None, 0.0, 1, Status.CONVERGED) for plane in planes.T]


def through(means: Floats, target_means: Floats, slopes: Floats) -> Floats:
    """Return the planes that have these weights and pass through the means."""
    return np.vstack([slopes, target_means - means @ slopes])


def by_alpha(alphas: Floats) -> Iterator[tuple[float, Ints]]:
    """Group the targets that can share one factorisation."""
    for alpha in set(alphas.tolist()):
        yield alpha, np.flatnonzero(alphas == alpha)
