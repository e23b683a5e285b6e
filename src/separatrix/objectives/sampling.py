"""Drawing the rows that shape the Hessian most. A row's importance is its curvature × its leverage."""

from functools import cached_property

import numpy as np

from separatrix.core.compile import kernel
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Sample, Units
from separatrix.objectives.objective import Objective

_GOLDEN_RATIO = (5**0.5 - 1) / 2
# A threshold is estimated from enough rows that about this many of them would be drawn.
_PROBE_DRAWS = 100
_MOST_LEVERAGE = 1e30


class Sampler:
    def __init__(self, objective: Objective) -> None:
        self._objective = objective

    def draw(self, curvature: Floats, count: float, weights: Floats) -> Sample:
        """Take about `count` rows, and raise their `weights` to stand for all rows with curvature."""
        threshold = self._threshold(curvature, count) if count < len(curvature) else 0
        if not threshold:
            rows = (curvature > 0).nonzero()[0]
            return Sample(rows, weights[rows])
        rows = np.empty(len(curvature), np.intp)
        rows = rows[: _draw(curvature, self._leverage, threshold, rows)]
        return Sample(
            rows, weights[rows] * np.maximum(threshold / (curvature[rows] * self._leverage[rows]), 1)
        )

    def favour(self, leverage: Floats) -> None:
        """Raise rows' leverage. Distances miss a row that alone breaks a tie among the columns."""
        np.fmax(self._leverage, np.minimum(leverage, _MOST_LEVERAGE), out=self._leverage)

    def _threshold(self, curvature: Floats, count: float) -> float:
        """Return the importance above which a row is surely drawn; zero if all rows are needed."""
        # An odd stride avoids falling in step with rows that come in pairs or tens.
        stride = int(count // _PROBE_DRAWS) | 1
        probe = curvature[::stride]
        if np.count_nonzero(probe > 0) * stride <= count:
            return 0.0
        probe = np.sort((probe * self._leverage[::stride])[probe > 0])
        drawn = np.cumsum(probe) / probe + np.arange(len(probe) - 1, -1, -1)
        n_uncertain = max(1, int(np.count_nonzero(drawn * stride > count)))
        return float(probe[:n_uncertain].sum() / (count / stride - (len(probe) - n_uncertain)))

    @cached_property
    def units(self) -> Units:
        """Every row counts here: a rare column is just what a quick look would misjudge."""
        matrix, weights = self._objective.matrix, self._objective.weights
        mean, squares = matrix.moments(Sample(np.arange(matrix.n_rows), weights))
        variance = (squares + self._objective.penalty.strength) / weights.sum() + 1e-12 * mean**2
        return Units(mean, np.append(np.maximum(variance, 1e-100) ** -0.5, 1))

    @cached_property
    def _leverage(self) -> Floats:
        """How far each row lies from the rest, in standardised columns."""
        distances = self._objective.matrix.squared_distances(self.units)
        return np.clip(distances, 1, _MOST_LEVERAGE, out=distances).astype(np.float32)


@kernel
def _draw(curvature: Floats, leverage: Floats, threshold: float, rows: Ints) -> int:
    # Multiples of the golden ratio are spread more evenly than random numbers, and need no seed.
    count = 0
    for i in range(len(curvature)):
        spread = (i + 1) * _GOLDEN_RATIO
        rows[count] = i
        count += curvature[i] * leverage[i] > threshold * (spread - np.floor(spread))
    return count
