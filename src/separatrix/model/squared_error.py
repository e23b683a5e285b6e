"""How far a regression's answers fall from the truth, and how sure that makes us."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from separatrix.core.types import Floats
from separatrix.model.confusion import are_counts, evidence_in

_TAIL = 0.025


@dataclass(frozen=True, repr=False)
class SquaredError:
    """A model's root mean squared error on given rows, beside that of always answering their mean.

    >>> result = SquaredError.of(np.array([10.0, 20.0]), np.array([11.0, 19.0]))
    >>> result.error, result.baseline_error, result.r2
    (1.0, 5.0, 0.96)
    """

    rows: float
    error: float
    interval: tuple[float, float]
    baseline_error: float
    mean: float
    # R² is the share of the baseline's squared error that the model removes. Equal targets have none.
    r2: float | None
    r2_interval: tuple[float, float] | None
    mae: float  # The mean absolute error.

    @classmethod
    def of(cls, truth: Floats, answers: Floats, weights: Floats | None = None) -> Self:
        weights = np.ones(len(truth)) if weights is None else weights
        if not (kept := weights > 0).all():
            truth, answers, weights = truth[kept], answers[kept], weights[kept]
        rows = int(weights.sum()) if are_counts(weights) else float(weights.sum())
        sample = _Sample(weights, evidence_in(weights))
        # The mean of equal numbers can differ from them by rounding.
        mean = sample.mean(truth) if np.ptp(truth) else float(truth[0])
        error, misses = _size_and_shape(answers - truth, sample)
        baseline, spreads = _size_and_shape(truth - mean, sample)
        r2 = r2_interval = None
        if baseline > 0:
            unexplained = min(error / baseline, 1e100) ** 2
            r2, r2_interval = 1 - unexplained, _r2_interval(unexplained, misses, spreads, sample)
        interval, mae = _error_interval(error, misses, sample), sample.mean(np.abs(answers - truth))
        return cls(rows, error, interval, baseline, mean, r2, r2_interval, mae)

    def to_dict(self) -> dict[str, Any]:
        return {
            key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()
        }

    def _repr_html_(self) -> str:
        from separatrix.model.account.notebook import evaluation_html

        return evaluation_html(self.to_dict())

    def __repr__(self) -> str:
        low, high = self.interval
        lines = [
            f"RMSE {self.error:.4g} (95% interval {low:.4g} to {high:.4g}) on {self.rows:,.15g} rows",
            f"Baseline RMSE {self.baseline_error:.4g}, always answering {self.mean:.4g}",
            f"MAE {self.mae:.4g}",
        ]
        if self.r2_interval:
            low, high = self.r2_interval
            lines.append(f"R² {self.r2:.4g} (95% interval {low:.4g} to {high:.4g})")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class _Sample:
    weights: Floats
    size: float

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def variance(self, values: Floats) -> float:
        return self.mean((values - self.mean(values)) ** 2)


def _size_and_shape(gaps: Floats, sample: _Sample) -> tuple[float, Floats]:
    """Return the root mean square, and the gaps divided by it, at any scale without overflow."""
    largest = float(np.abs(gaps).max())
    if largest == 0:
        return 0.0, np.ones(len(gaps))
    size = largest * math.sqrt(sample.mean((gaps / largest) ** 2))
    return size, gaps / size


# A few rows seldom show the tails, so neither interval is ever narrower than normal errors would make it.


def _error_interval(error: float, misses: Floats, sample: _Sample) -> tuple[float, float]:
    """The chi-square interval, with fewer degrees of freedom where a few misses dominate."""
    from scipy.special import chdtri  # Predicting does without SciPy.

    freedom = max(1.0, sample.size / max(1.0, sample.variance(misses**2) / 2))
    low, high = (error * math.sqrt(freedom / chdtri(freedom, tail)) for tail in (_TAIL, 1 - _TAIL))
    return low, high


def _r2_interval(unexplained: float, misses: Floats, spreads: Floats, sample: _Sample) -> tuple[float, float]:
    """The delta method on log(1 − R²). Its two sums share their rows, so their luck partly cancels."""
    from scipy.special import stdtrit

    rows, correlation = max(sample.size, 2.0), sample.mean(misses * spreads)
    variance = max(sample.variance(misses**2 - spreads**2) * rows / (rows - 1), 4 * (1 - correlation**2))
    reach = math.exp(min(stdtrit(rows - 1, 1 - _TAIL) * math.sqrt(variance / rows), 100))
    return 1 - unexplained * reach, 1 - unexplained / reach
