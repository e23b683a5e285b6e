"""For each loss, the best value of one row's dual variable while the others stay fixed.

As the dual moves by δ, the row's own score moves by −stiffness × δ. A step returns the new dual and
about how much the row added to the duality gap before it.
"""

import math
from typing import NamedTuple

from separatrix.core.compile import inlined, read_only, struct
from separatrix.core.types import Floats, Ints
from separatrix.objectives.losses import Hinge, Logistic, Loss, Softmax, SquaredHinge

# Once a Newton step in the log odds is this short, following the tangent is accurate enough.
_SHORT_STEP = 0.1
_MAX_STEPS = 30


@struct
class HingeStep(NamedTuple):
    """The hinge has no softness and a pull of at most 1; the squared hinge has softness ½ and no limit."""

    signs: Ints
    softness: float
    max_pull: float

    def solve(self, sign: float, score: float, dual: float, stiffness: float) -> tuple[float, float]:
        pull = -sign * dual
        excess = 1 - sign * score - self.softness * pull
        best = min(max(pull + excess / (stiffness + self.softness), 0.0), self.max_pull)
        wanted = min(max(pull + excess / (self.softness + 1e-300), 0.0), self.max_pull)
        return -sign * best, (wanted - pull) * (excess - self.softness * (wanted - pull) / 2)

    def slack(self, sign: float, score: float, dual: float) -> float:
        """How far the score may move before the dual has to; if negative, how far off the dual is."""
        pull = -sign * dual
        excess = 1 - sign * score - self.softness * pull
        return -excess if pull == 0 else excess if pull == self.max_pull else -abs(excess)

    def solve_each(self, i: int, scores: Floats, duals: Floats, stiffness: float, work: Floats) -> None:
        """Write the new duals to work[0] and the gaps to work[1]."""
        for k in range(len(scores)):
            work[0, k], work[1, k] = self.solve(self.signs[i, k], scores[k], duals[k], stiffness)


@struct
class LogisticStep(NamedTuple):
    signs: Ints

    def solve(self, sign: float, score: float, dual: float, stiffness: float) -> tuple[float, float]:
        pull, log_odds, gap = -sign * dual, -sign * score, 0.0
        best = pull
        for attempt in range(_MAX_STEPS):
            chance = 1 / (1 + math.exp(-log_odds))
            spread = chance * (1 - chance)
            if attempt == 0:
                gap = (chance - pull) ** 2 / (spread + pull * (1 - pull) + 1e-300)
            step = -(log_odds + sign * score + stiffness * (chance - pull)) / (1 + stiffness * spread)
            if abs(step) < _SHORT_STEP:
                best = chance + spread * step
                break
            # From zero, where the curve turns, Newton's method never overshoots.
            log_odds = log_odds + step if (log_odds + step) * log_odds >= 0 else 0.0
        return -sign * best, gap

    def slack(self, sign: float, score: float, dual: float) -> float:
        return 0.0


@struct
class SoftmaxStep(NamedTuple):
    classes: Ints

    def solve_each(self, i: int, scores: Floats, duals: Floats, stiffness: float, work: Floats) -> None:
        """Newton's method on the shift of the row's scores. Its Jacobian is diagonal plus rank one."""
        own, count = self.classes[i], len(scores)
        chances, gaps, shifts, steps = work[0], work[1], work[2], work[3]
        for k in range(count):
            shifts[k] = 0
        for attempt in range(_MAX_STEPS):
            _softmax(scores, shifts, chances)
            weighted, weights = 0.0, 0.0
            for k in range(count):
                before = duals[k] + (k == own)
                if attempt == 0:
                    gaps[k] = (chances[k] - before) ** 2 / (chances[k] + before + 1e-300)
                damping = 1 / (1 + stiffness * chances[k])
                steps[k] = -(shifts[k] + stiffness * (chances[k] - before)) * damping
                weighted += chances[k] * steps[k]
                weights += chances[k] * damping
            long_steps = 0
            for k in range(count):
                steps[k] -= weighted / weights / (1 + stiffness * chances[k])
                long_steps += abs(steps[k]) >= _SHORT_STEP
            if long_steps == 0:
                chances[own] = rivals = 0.0
                for k in range(count):
                    chances[k] *= 1 + steps[k]
                    rivals += chances[k]
                chances[own] = -rivals
                return
            for k in range(count):
                shifts[k] += steps[k] / (1 + abs(steps[k]) / 4)
        for k in range(count):
            chances[k] = duals[k]


@inlined
def _softmax(scores: Floats, shifts: Floats, out: Floats) -> None:
    top, total = -math.inf, 0.0
    for k in range(len(out)):
        top = max(top, scores[k] + shifts[k])
    for k in range(len(out)):
        out[k] = _exp(scores[k] + shifts[k] - top)
        total += out[k]
    for k in range(len(out)):
        out[k] *= 1 / total


@inlined
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0, to 13 digits where it matters, in arithmetic that vectorises, unlike `math.exp`."""
    small, power = max(x, -80.0) * 2.0**-7, 1.0
    for order in range(10, 0, -1):
        power = 1 + power * small * (1 / order)
    for _ in range(7):
        power *= power
    return power


Step = HingeStep | LogisticStep | SoftmaxStep


def step_for(loss: Loss) -> Step:
    match loss:
        case Hinge():
            return HingeStep(read_only(loss.signs), 0.0, loss.max_pull)
        case SquaredHinge():
            return HingeStep(read_only(loss.signs), 0.5, loss.max_pull)
        case Logistic():
            return LogisticStep(read_only(loss.signs))
        case Softmax():
            return SoftmaxStep(read_only(loss.classes))
    raise TypeError(f"{type(loss).__name__} has no dual step")
