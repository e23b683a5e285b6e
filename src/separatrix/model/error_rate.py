"""A count of mistakes, and how sure it makes us."""

import math
from dataclasses import dataclass

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class ErrorRate:
    mistakes: int
    rows: int

    @property
    def error(self) -> float:
        return self.mistakes / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest with few rows and with no mistakes.

        >>> [round(end, 3) for end in ErrorRate(0, 20).interval]
        [0.0, 0.161]
        """
        k, n, z = self.mistakes, self.rows, _Z_95
        centre = (k + z * z / 2) / (n + z * z)
        reach = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
        return 0.0 if k == 0 else centre - reach, 1.0 if k == n else centre + reach


@dataclass(frozen=True)
class Evaluation(ErrorRate):
    """A model's mistakes on given rows, beside those of always answering their commonest class."""

    commonest_class: str
    baseline: ErrorRate

    def to_dict(self) -> dict[str, object]:
        return {
            "rows": self.rows,
            "mistakes": self.mistakes,
            "error": self.error,
            "interval": list(self.interval),
            "baseline_error": self.baseline.error,
            "commonest_class": self.commonest_class,
        }
