"""For each loss, the best value of one row's dual variable while the others stay fixed.

As the dual moves by δ, the row's own score moves by −stiffness × δ. A step returns the new dual and
about how much the row added to the duality gap before it. With two classes, a row's target is its sign.
"""

import math
from typing import NamedTuple

from separatrix.core.compile import inlined, read_only, struct
from separatrix.core.types import Floats, Ints
from separatrix.objectives.crammer_singer import CrammerSinger
from separatrix.objectives.losses import Hinge, Logistic, Loss, Softmax, SquaredHinge
from separatrix.objectives.residual_losses import SquaredTube, Tube

# Once a Newton step in the log odds is this short, following the tangent is accurate enough.
_SHORT_STEP = 0.1
_MAX_STEPS = 30


@struct
class HingeStep(NamedTuple):
    """The hinge has no softness and a pull of at most 1; the squared hinge has softness ½ and no limit."""

    targets: Ints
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
            work[0, k], work[1, k] = self.solve(self.targets[i, k], scores[k], duals[k], stiffness)


@struct
class TubeStep(NamedTuple):
    """A hinge on each side of the tube, with the softness and the limit of `HingeStep`."""

    targets: Floats
    epsilon: float
    softness: float
    max_pull: float

    def solve(self, target: float, score: float, dual: float, stiffness: float) -> tuple[float, float]:
        residual, epsilon, softness = score - target, self.epsilon, self.softness
        best = _tube_dual(residual + stiffness * dual, epsilon, stiffness + softness, self.max_pull)
        wanted = _tube_dual(residual, epsilon, softness + 1e-300, self.max_pull)
        gain = (wanted - dual) * (residual - softness * (wanted + dual) / 2)
        return best, gain - epsilon * (abs(wanted) - abs(dual))

    def slack(self, target: float, score: float, dual: float) -> float:
        if dual == 0:
            return self.epsilon - abs(score - target)
        excess = math.copysign(1.0, dual) * (score - target) - self.epsilon - self.softness * abs(dual)
        return excess if abs(dual) == self.max_pull else -abs(excess)


@inlined
def _tube_dual(residual: float, epsilon: float, stiffness: float, max_pull: float) -> float:
    return math.copysign(min(max(abs(residual) - epsilon, 0.0) / stiffness, max_pull), residual)


@struct
class CrammerSingerStep(NamedTuple):
    classes: Ints

    def solve_each(self, i: int, scores: Floats, duals: Floats, stiffness: float, work: Floats) -> None:
        """Project on the simplex, as the rounded loss does when its width is the stiffness."""
        own, count = self.classes[i], len(scores)
        wanted, gaps, shortfalls = work[0], work[1], work[2]
        worst, top, offset = 0.0, -math.inf, 1 - scores[own]
        for k in range(count):
            shortfalls[k] = (scores[k] + offset) * (k != own)
            wanted[k] = duals[k] + shortfalls[k] * (1 / stiffness)
        for k in range(count):
            worst, top = max(worst, shortfalls[k]), max(top, wanted[k])
        for k in range(count):
            gaps[k] = (duals[k] + (k == own)) * (worst - shortfalls[k])
            wanted[k] -= top
        own_wanted, wanted[own] = wanted[own], -math.inf
        level = _simplex_level(wanted, own_wanted)
        for k in range(count):
            wanted[k] = max(wanted[k] - level, 0.0)
        wanted[own] = max(own_wanted - level, -1.0)


@inlined
def _simplex_level(rivals: Floats, own: float) -> float:
    """Return the level whose removal leaves duals that sum to zero: rivals stop at 0, and own at −1."""
    level, last_count = max(own, -1.0), len(rivals) + 1
    while True:
        total, count = (own, 1) if own + 1 >= level else (-1.0, 0)
        for k in range(len(rivals)):
            total += rivals[k] if rivals[k] >= level else 0.0
            count += rivals[k] >= level
        if count >= last_count:
            return level
        level, last_count = total / count, count


@struct
class LogisticStep(NamedTuple):
    targets: Ints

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


Step = HingeStep | TubeStep | CrammerSingerStep | LogisticStep | SoftmaxStep


def step_for(loss: Loss) -> Step:
    match loss:
        case Hinge():
            return HingeStep(read_only(loss.signs), 0.0, loss.max_pull)
        case SquaredHinge():
            return HingeStep(read_only(loss.signs), 0.5, loss.max_pull)
        case Tube():
            return TubeStep(read_only(loss.targets), loss.epsilon, 0.0, loss.max_pull)
        case SquaredTube():
            return TubeStep(read_only(loss.targets), loss.epsilon, 0.5, loss.max_pull)
        case CrammerSinger():
            return CrammerSingerStep(read_only(loss.classes))
        case Logistic():
            return LogisticStep(read_only(loss.signs))
        case Softmax():
            return SoftmaxStep(read_only(loss.classes))
    raise TypeError(f"{type(loss).__name__} has no dual step")
