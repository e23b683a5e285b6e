"""One pass of the perceptron over rows in a given order."""

from typing import NamedTuple

from separatrix.core.compile import inlined, kernel, struct
from separatrix.core.types import Floats, Ints
from separatrix.matrix.rows import Rows, add_to, dot, dot_ahead

_AHEAD = 2
# A scale that falls this low is multiplied into the weights, long before it could underflow.
_LEAST_SCALE = 1e-9


@struct
class Lesson(NamedTuple):
    """One class against the rest. A mistake on row i moves the plane by `steps[i]` times the row."""

    classes: Ints
    positive: int
    steps: Floats
    bias_entry: float  # The constant that ends every row: 1, or 0 for a plane through the origin.
    margin: float

    def sign_of(self, i: int) -> float:
        return 1.0 if self.classes[i] == self.positive else -1.0


class Decay(NamedTuple):
    """A penalty: at each visit the weights are multiplied by `kept`, and move toward zero by `pull`."""

    kept: float
    pull: float


@inlined
def _dot(rows: Rows, order: Ints, k: int, plane: Floats) -> float:
    """Multiply the row at place k by the weights. The processor fetches ahead only if rows come in turn."""
    i, upcoming = order[k], order[min(k + _AHEAD, len(order) - 1)]
    return dot(rows, i, plane) if upcoming == i + _AHEAD else dot_ahead(rows, i, plane, upcoming)


@inlined
def _update(rows: Rows, lesson: Lesson, i: int, multiple: float, plane: Floats) -> None:
    step = multiple * lesson.sign_of(i) * lesson.steps[i]
    add_to(rows, i, step, plane)
    plane[-1] += step * lesson.bias_entry


@kernel
def perceptron_pass(
    rows: Rows, lesson: Lesson, order: Ints, plane: Floats, mistakes: Ints
) -> tuple[int, float]:
    """Visit each row once, move the plane toward every mistake, and note the mistake's place in `order`.

    Return the number of mistakes, and by how much they missed in all.
    """
    count, loss = 0, 0.0
    for k in range(len(order)):
        i = order[k]
        score = _dot(rows, order, k, plane) + plane[-1]
        miss = lesson.margin - lesson.sign_of(i) * score
        if miss >= 0:  # A row on the plane is a mistake, or zero weights would never move.
            _update(rows, lesson, i, 1.0, plane)
            mistakes[count] = k
            count += 1
            loss += miss
    return count, loss


@kernel
def replay(rows: Rows, lesson: Lesson, picked: Ints, multiples: Floats, plane: Floats) -> None:
    """Make the updates of some rows again, each times its multiple."""
    for k in range(len(picked)):
        _update(rows, lesson, picked[k], multiples[k], plane)


@kernel
def decaying_pass(
    rows: Rows, lesson: Lesson, order: Ints, plane: Floats, decay: Decay, visits: int, pulled: Floats
) -> tuple[int, float]:
    """`perceptron_pass` with a penalty, at a cost that still follows the row's entries and not the columns.

    The weights share a scale until the pass ends. A weight takes the pulls of all `visits` so far, less
    what it was `pulled` before, when a row next has its column (Tsuruoka's cumulative penalty).
    """
    count, loss, scale = 0, 0.0, 1.0
    for k in range(len(order)):
        i = order[k]
        score = scale * _dot(rows, order, k, plane) + plane[-1]
        miss = lesson.margin - lesson.sign_of(i) * score
        scale *= decay.kept
        if scale < _LEAST_SCALE:
            _rescale(plane, scale)
            scale = 1.0
        if miss >= 0:
            step = lesson.sign_of(i) * lesson.steps[i]
            add_to(rows, i, step / scale, plane)
            plane[-1] += step * lesson.bias_entry
            count += 1
            loss += miss
        if decay.pull:
            _pull_toward_zero(rows, i, decay.pull * (visits + k + 1), scale, plane, pulled)
    _rescale(plane, scale)
    return count, loss


@inlined
def _rescale(plane: Floats, scale: float) -> None:
    for j in range(len(plane) - 1):
        plane[j] *= scale


@inlined
def _pull_toward_zero(rows: Rows, i: int, owed: float, scale: float, plane: Floats, pulled: Floats) -> None:
    start, stop = rows.span(i)
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        if x != 0 and plane[j] != 0:
            side, before = 1.0 if plane[j] > 0 else -1.0, plane[j]
            plane[j] = side * max(0.0, abs(before) - (owed + side * pulled[j]) / scale)
            pulled[j] += scale * (plane[j] - before)
