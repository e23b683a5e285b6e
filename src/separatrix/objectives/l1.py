"""The L1 part of a penalty, the iterate that counts it, and its duality gap."""

import math
from dataclasses import dataclass

import numpy as np

from separatrix.core.types import Floats
from separatrix.objectives.duality import balance, loss_and_mismatch
from separatrix.objectives.iterate import Iterate, Probe
from separatrix.objectives.objective import Objective


@dataclass(frozen=True)
class L1:
    """strength × ‖w‖₁, beside the objective's own L2 penalty. `positive` forbids negative weights."""

    strength: float
    positive: bool = False


class L1Iterate(Iterate):
    """`value` and probes count the L1 penalty; `gradient` is that of the smooth part alone."""

    own_pressure: Floats

    def __init__(self, objective: Objective, l1: L1, plane: Floats) -> None:
        self.l1, penalty = l1, objective.penalty
        # The force that each coefficient must feel before it rises above zero, or falls below it.
        self.to_rise = np.full(plane.shape, l1.strength)
        self.to_rise[-1] = l1.strength * math.sqrt(penalty.bias_share) if penalty.has_bias else np.inf
        self.to_fall = self.to_rise.copy()
        if l1.positive:
            self.to_fall[:-1] = np.inf
        super().__init__(objective, plane)

    def l1_value(self, plane: Floats) -> float:
        nonzero = plane != 0
        return float(self.to_rise[nonzero] @ np.abs(plane[nonzero]))

    def probe(self, length: float, *, settle: bool, new_step: Floats | None = None) -> Probe:
        value, slope, curvature = super().probe(length, settle=settle, new_step=new_step)
        plane = self._base + length * self._step
        l1_value, moving = self.l1_value(plane), self._step != 0
        if settle:
            self.value, self.own_pressure = self.value + l1_value, self.pressure(self.gradient)
        # A coefficient that has just arrived at zero was lowering the penalty on the way.
        signs = np.sign(np.where(plane[moving] == 0, self._base[moving], plane[moving]))
        return Probe(
            value + l1_value, slope + float(self.to_rise[moving] @ (signs * self._step[moving])), curvature
        )

    def pressure(self, gradient: Floats) -> Floats:
        """Return the force on each coefficient over what holds it at zero; 0 where nothing does."""
        pressure = np.zeros(gradient.shape)
        if self.l1.strength:
            np.abs(np.minimum(gradient, 0) if self.l1.positive else gradient, out=pressure)
            pressure *= 1 / self.l1.strength
        holding = self.to_rise[-1].max()
        pressure[-1] = np.abs(gradient[-1]) / holding if holding else 0
        return pressure

    def rough_gap(self) -> float:
        """Return the leading terms of `gap`, from the gradient at hand."""
        plane, gradient, pressure = self.plane, self.gradient, self.own_pressure
        l1_value, share = self.l1_value(plane), 1 / max(float(pressure.max()), 1)
        rough = abs(l1_value + share * float(np.vdot(gradient, plane)))
        if strength := self.objective.penalty.strength:
            at_zero = gradient * (1 - 1 / np.maximum(pressure, 1))
            misses = np.where(plane == 0, at_zero, gradient + np.copysign(self.to_rise, plane))
            rough = min(rough, float(np.vdot(misses, misses)) / (2 * strength))
        return rough

    def gap(self) -> float:
        """Return the gap to the slopes, balanced, and shrunk if they press harder than the penalty holds."""
        objective, penalty, duals = self.objective, self.objective.penalty, self.slopes()
        if not self.l1.strength:
            return math.inf
        if penalty.has_free_bias:
            balance(objective, duals)
        forces = objective.row_sum(duals)
        if penalty.has_free_bias or not penalty.has_bias:
            forces[-1] = 0
        own = self.l1_value(self.plane) + penalty.inner(self.plane, self.plane) / 2
        pressure, pairing = self.pressure(forces), float(np.vdot(forces, self.plane))

        def gap_at(share: float) -> float:
            return (
                float(loss_and_mismatch(objective, self.scores_of, share * duals)[1]) + own + share * pairing
            )

        shrunk = gap_at(1 / max(float(pressure.max()), 1))
        if not penalty.strength:
            return shrunk
        return min(shrunk, gap_at(1) + penalty.conjugate(forces * (1 - 1 / np.maximum(pressure, 1))))
