"""A count of mistakes, and how sure it makes us."""

import math
from dataclasses import dataclass

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class ErrorRate:
    mistakes: float  # Whole numbers, unless the rows have weights that are not.
    rows: float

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
