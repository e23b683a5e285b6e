"""The two hot loops: splitting boxes of planes, and a walk among planes that cools."""

import math

from separatrix.core.compile import inlined, kernel
from separatrix.core.types import Floats, Ints

# A box is its centre, its half-widths, and then these. It is reported once it has been split PATIENCE
# times running with no row decided. BOUND is the least weight of errors that a plane in it can have.
BOUND, PATIENCE, STATE = -3, -2, -1
OPEN, STALLED, TOO_SMALL = 0.0, 1.0, 2.0
# Halving stops here, well before centres would be rounded.
MOST_HALVINGS = 44
# What `trail` holds for each box on the path.
_WRONG, _UNDECIDED, _IDLE, _AXIS, _NEXT_SIDE = range(5)
TRAIL_WIDTH = 5


@inlined
def _sift(
    Z: Floats, weights: Floats, slack: float, box: Floats, order: Ints, count: int, spread: Floats
) -> tuple[int, float, float]:
    """Move the rows that the box leaves undecided to the front of `order`.

    Return their number, the weight that is surely wrong, and what else is wrong at the centre.
    """
    width, undecided, wrong, at_centre = Z.shape[1], 0, 0.0, 0.0
    for j in range(width):
        spread[j] = 0.0
    for place in range(count):
        i, score, reach = order[place], 0.0, slack
        for j in range(width):
            score += Z[i, j] * box[j]
            reach += abs(Z[i, j]) * box[width + j]
        is_open = abs(score) <= reach
        wrong += weights[i] * (score < -reach)
        at_centre += weights[i] * (is_open & (score <= slack))
        order[place], order[undecided] = order[undecided], i
        undecided += is_open
    for place in range(0, undecided, 1 + undecided // 32):
        for j in range(width):
            spread[j] += abs(Z[order[place], j]) * box[width + j]
    return undecided, wrong, at_centre


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for j in range(len(target)):
        target[j] = source[j]


@inlined
def _halve(box: Floats, axis: int, side: float, half: Floats) -> None:
    width = (len(box) - 3) // 2
    _copy(box, half)
    half[width + axis] /= 2
    half[axis] += side * half[width + axis]


@kernel
def explore(
    Z: Floats,
    weights: Floats,
    slack: float,
    boxes: Floats,
    cutoff: float,
    same: float,
    budget: int,
    order: Ints,
    path: Floats,
    trail: Floats,
    spread: Floats,
    plane: Floats,
    out: Floats,
) -> tuple[int, int, float]:
    """Search boxes, depth first, for a `plane` with fewer errors than the cutoff, reading `budget` rows.

    Return how many boxes were begun, how many unsettled parts of them are in `out`, and the new cutoff.
    """
    width, n_out = Z.shape[1], 0
    for begun in range(len(boxes)):
        if budget <= 0 or n_out + len(path) + 2 > len(out):
            return begun, n_out, cutoff
        _copy(boxes[begun], path[0])
        depth = 0
        while True:
            box = path[depth]
            count = int(trail[depth - 1, _UNDECIDED]) if depth else len(Z)
            undecided, wrong, at_centre = _sift(Z, weights, slack, box, order, count, spread)
            budget -= count + 8
            wrong += trail[depth - 1, _WRONG] if depth else 0.0
            if wrong + at_centre < cutoff * same:
                cutoff = wrong + at_centre
                _copy(box, plane)
            box[BOUND] = max(box[BOUND], wrong)
            if box[BOUND] < cutoff * same:
                axis, idle = 0, int(trail[depth - 1, _IDLE]) + 1 if depth and undecided == count else 0
                for j in range(width):
                    axis = j if spread[j] > spread[axis] else axis
                is_too_small = box[width + axis] <= 0.5**MOST_HALVINGS
                if is_too_small or idle >= box[PATIENCE]:
                    depth -= idle  # Back to the largest box with these very rows undecided.
                    _copy(path[depth], out[n_out])
                    out[n_out, STATE] = TOO_SMALL if is_too_small else STALLED
                    n_out += 1
                else:
                    trail[depth, _WRONG], trail[depth, _UNDECIDED] = wrong, undecided
                    trail[depth, _IDLE], trail[depth, _AXIS], trail[depth, _NEXT_SIDE] = idle, axis, -1
                    depth += 1
            # Go on with the deepest half that is left, or hand all of them back.
            is_spent = budget <= 0 or n_out + len(path) + 2 > len(out)
            while depth:
                side, parent = trail[depth - 1, _NEXT_SIDE], path[depth - 1]
                if side > 1 or parent[BOUND] >= cutoff * same:
                    depth -= 1
                    continue
                trail[depth - 1, _NEXT_SIDE] += 2
                _halve(parent, int(trail[depth - 1, _AXIS]), side, out[n_out] if is_spent else path[depth])
                if not is_spent:
                    break
                n_out += 1
            if not depth:
                break
    return len(boxes), n_out, cutoff


@kernel
def walk(
    slopes: Floats,
    margins: Floats,
    weights: Floats,
    luck: Floats,
    reach: float,
    heat: float,
    odds: Floats,
    moves: Floats,
    best_moves: Floats,
) -> None:
    """Move along one direction after another, to a point drawn with odds of exp(−errors / heat).

    `slopes` says how each direction changes each margin. The errors at all points of a line come from
    one histogram of where rows change sides, so nothing is sorted. Each step uses a row of `luck`.
    """
    n_points, fewest = len(odds) - 1, math.inf
    middle = n_points // 2
    for step in range(len(luck)):
        direction = int(luck[step, 0] * len(slopes))
        slope, spacing = slopes[direction], reach / middle * 0.03 ** luck[step, 1]
        for point in range(len(odds)):
            odds[point] = 0.0
        errors = 0.0
        for i in range(len(margins)):
            crossing = middle + 1 - margins[i] / (slope[i] * spacing)
            point = int(min(crossing, n_points)) if crossing > 0 else 0
            odds[point] -= math.copysign(weights[i], slope[i])
            errors += weights[i] * (slope[i] > 0)
        least, least_at = math.inf, 0
        for point in range(n_points):
            errors += odds[point]
            odds[point] = errors
            if errors < least:
                least, least_at = errors, point
        if least < fewest:
            fewest = least
            _copy(moves, best_moves)
            best_moves[direction] += (least_at - middle) * spacing
        total = 0.0
        for point in range(n_points):
            total += math.exp((least - odds[point]) / heat)
            odds[point] = total
        point = 0
        while point < n_points - 1 and odds[point] < luck[step, 2] * total:
            point += 1
        move = (point - middle) * spacing
        moves[direction] += move
        for i in range(len(margins)):
            margins[i] += move * slope[i]
