"""The L2 penalty, and what becomes of the bias."""

import math
from dataclasses import dataclass

import numpy as np

from separatrix.core.types import Floats

FREE_BIAS = 0.0
NO_BIAS = math.inf


@dataclass(frozen=True)
class Penalty:
    """strength × (‖w‖² + bias_share × b²) / 2. A share of `NO_BIAS` holds the bias at zero."""

    strength: float
    bias_share: float = FREE_BIAS

    @property
    def has_bias(self) -> bool:
        return self.bias_share != NO_BIAS

    @property
    def has_free_bias(self) -> bool:
        return self.bias_share == FREE_BIAS

    @property
    def bias_strength(self) -> float:
        return self.strength * self.bias_share if self.has_bias else 0.0

    def inner(self, left: Floats, right: Floats) -> float:
        """The inner product in which the penalty is half a plane's squared norm."""
        if not self.strength:
            return 0.0
        product = self.strength * float(np.vdot(left[:-1], right[:-1]))
        if self.bias_strength:
            product += self.bias_strength * float(np.vdot(left[-1], right[-1]))
        return product

    def conjugate(self, gradient: Floats) -> float:
        """Return the most that the penalty lets any step gain along a gradient, ignoring a free bias."""
        total = float(np.vdot(gradient[:-1], gradient[:-1])) / self.strength
        if self.bias_strength:
            total += float(np.vdot(gradient[-1], gradient[-1])) / self.bias_strength
        return total / 2

    def add_gradient(self, plane: Floats, out: Floats) -> Floats:
        """Add the gradient at `plane`, which is also the Hessian times `plane`, to that of the loss."""
        out[:-1] += self.strength * plane[:-1]
        out[-1] = out[-1] + self.bias_strength * plane[-1] if self.has_bias else 0
        return out
