"""Which tolerance to try next for one solver. It depends on past attempts alone, so a search can resume."""

import math
from dataclasses import dataclass

# From loose to tight, six rungs to a factor of ten.
RUNGS = [float(f"{digit}e{power}") for power in range(1, -14, -1) for digit in (7, 5, 3, 2, 1.5, 1)]
LONGEST_STRIDE = 12
COSTLY_SECONDS = 2


@dataclass(frozen=True)
class Attempt:
    tol: float | None
    seconds: float
    excess: float | None  # above the best known value, relatively; None if it was cut off


def loosest_pass(attempts: list[Attempt], bar: float) -> Attempt | None:
    passes = [each for each in attempts if each.excess is not None and each.excess <= bar]
    return max(passes, key=lambda each: each.tol or 0, default=None)


def next_tol(attempts: list[Attempt], bar: float, time_to_beat: float) -> float | None:
    """Return the next tolerance, or None once no untried one could pass in less than `time_to_beat`.

    A miss is too loose. A pass or a cut-off is tight enough. The search closes in between the two.
    """
    ordered = sorted(attempts, key=_rung)
    tight = next((each for each in ordered if each.excess is None or each.excess <= bar), None)
    misses = ordered[: ordered.index(tight)] if tight else ordered
    if not misses:
        stride = LONGEST_STRIDE if tight.excess is None else max(3, _stride(bar, tight.excess))
        return RUNGS[max(0, _rung(tight) - stride)] if _rung(tight) > 0 else None

    miss = misses[-1]
    if miss.seconds >= time_to_beat:  # a tighter tolerance only takes longer
        return None
    if tight is None:
        stride = _stride(miss.excess, bar)
        if len(misses) > 1 and miss.excess > misses[-2].excess / 2:  # stalled, so speed up
            stride = max(stride, 2 * (_rung(miss) - _rung(misses[-2])))
        return RUNGS[min(len(RUNGS) - 1, _rung(miss) + stride)] if miss.tol != RUNGS[-1] else None

    room = _rung(tight) - _rung(miss)
    # Short of a costly cut-off, probe only if the miss came close enough for a pass to lie in between.
    is_costly = tight.excess is None and tight.seconds >= COSTLY_SECONDS
    is_hopeless = is_costly and _stride(miss.excess, bar) >= room
    return RUNGS[_rung(miss) + room // 2] if room > 1 and not is_hopeless else None


def _rung(attempt: Attempt) -> int:
    return RUNGS.index(attempt.tol)


def _stride(larger_excess: float, smaller_excess: float) -> int:
    """Guess the rungs between two excesses: near an optimum, the excess goes as the tolerance squared."""
    ratio = min(larger_excess / max(smaller_excess, 1e-16), 1e16)
    return min(LONGEST_STRIDE, max(1, math.ceil(3 * math.log10(ratio))))
