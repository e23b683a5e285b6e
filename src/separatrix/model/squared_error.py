"""How far a regression's answers fall from the truth, and how sure that makes us."""

import math
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from separatrix.core.types import Floats

_TAIL = 0.025


@dataclass(frozen=True)
class SquaredError:
    """A model's root mean squared error on given rows, beside that of always answering their mean.

    >>> result = SquaredError.of(np.array([10.0, 20.0]), np.array([11.0, 19.0]))
    >>> result.error, result.baseline_error, result.r2
    (1.0, 5.0, 0.96)
    """

    rows: int
    error: float
    interval: tuple[float, float]
    baseline_error: float
    mean: float
    # R² is the share of the baseline's squared error that the model removes. Equal targets have none.
    r2: float | None
    r2_interval: tuple[float, float] | None

    @classmethod
    def of(cls, truth: Floats, answers: Floats) -> Self:
        # The mean of equal numbers can differ from them by rounding.
        mean = float(truth.mean() if np.ptp(truth) else truth[0])
        error, misses = _size_and_shape(answers - truth)
        baseline, spreads = _size_and_shape(truth - mean)
        interval = _error_interval(error, misses)
        if baseline == 0:
            return cls(len(truth), error, interval, baseline, mean, None, None)
        unexplained = min(error / baseline, 1e100) ** 2
        r2_interval = _r2_interval(unexplained, misses, spreads)
        return cls(len(truth), error, interval, baseline, mean, 1 - unexplained, r2_interval)

    def to_dict(self) -> dict[str, object]:
        return {
            key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()
        }


def _size_and_shape(gaps: Floats) -> tuple[float, Floats]:
    """Return the root mean square, and the gaps divided by it, at any scale without overflow."""
    largest = float(np.abs(gaps).max())
    if largest == 0:
        return 0.0, np.ones(len(gaps))
    size = largest * math.sqrt(np.mean((gaps / largest) ** 2))
    return size, gaps / size


# A few rows seldom show the tails, so neither interval is ever narrower than normal errors would make it.


def _error_interval(error: float, misses: Floats) -> tuple[float, float]:
    """The chi-square interval, with fewer degrees of freedom where a few misses dominate."""
    from scipy.special import chdtri  # Predicting does without SciPy.

    freedom = len(misses) / max(1.0, float(np.var(misses**2)) / 2)
    low, high = (error * math.sqrt(freedom / chdtri(freedom, tail)) for tail in (_TAIL, 1 - _TAIL))
    return low, high


def _r2_interval(unexplained: float, misses: Floats, spreads: Floats) -> tuple[float, float]:
    """The delta method on log(1 − R²). Its two sums share their rows, so their luck partly cancels."""
    from scipy.special import stdtrit

    rows, correlation = len(misses), np.mean(misses * spreads)
    variance = max(np.var(misses**2 - spreads**2, ddof=1), 4 * (1 - correlation**2))
    reach = math.exp(stdtrit(rows - 1, 1 - _TAIL) * math.sqrt(variance / rows))
    return 1 - unexplained * reach, 1 - unexplained / reach
