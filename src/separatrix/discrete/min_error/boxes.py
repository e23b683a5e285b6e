"""The exact search: branch and bound over boxes of planes.

Scale does not matter to a plane, so the faces of a cube hold them all. Within a box most rows are surely
right or surely wrong, whatever the rounding. The wrong ones bound its errors, and halves inherit only the
rest. Halving never decides rows that lie on one plane together, so those are solved as a problem of their
own, which has fewer dimensions.
"""

import heapq
import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np

from separatrix.core import progress
from separatrix.core.threads import run_parts, thread_count
from separatrix.core.types import Floats, Ints
from separatrix.discrete.min_error import kernels
from separatrix.discrete.min_error.kernels import BOUND, OPEN, PATIENCE, STATE, TOO_SMALL
from separatrix.discrete.min_error.problem import SAME
from separatrix.discrete.min_error.reading import Rows, independent_columns

# A thread's turn is some hundredths of a second.
_ROWS_PER_TURN = 1_500_000
_BOXES_PER_TURN = 128
# What a stalled box costs, as a share of a turn.
_STALL_WORK = 0.02


class BoxSearch:
    """Finds the best plane with fewer errors than `cutoff`, or proves that there is none.

    The rows' columns must be independent. The cutoff may be lowered at any time. At all times no plane
    has fewer errors than `lower_bound`.
    """

    def __init__(self, rows: Rows, cutoff: float, *, n_threads: int | None = None) -> None:
        self.rows, self.cutoff, self.lower_bound = rows, cutoff, 0.0
        self.plane: Floats | None = None
        self._n_threads = n_threads or thread_count()
        self._basis = round_basis(rows.centred)
        # With rows scaled so, one slack covers all the rounding in any score, from `centred` on.
        sizes = (np.abs(rows.centred) @ np.abs(self._basis)).sum(axis=1, keepdims=True)
        self._Z = np.ascontiguousarray(rows.centred @ self._basis / sizes)
        self._width = width = self._Z.shape[1]
        self._slack = 4 * (width + 2) * float(np.finfo(np.float64).eps)
        self._queue: list[tuple[float, int, Floats]] = []
        self._tickets = itertools.count(0, -1)  # Among equal bounds the newest box goes first.
        self._solved: dict[tuple[bytes, float], float] = {}
        axes = np.vstack([np.eye(width), -np.eye(width)])
        for face in np.hstack([axes, 1 - np.abs(axes), np.tile([0, 3 * width, OPEN], (2 * width, 1))]):
            self._push(face)

    def run(self) -> Iterator[float]:
        """Search, pausing often to yield the work done, in turns."""
        while boxes := self._pop(_BOXES_PER_TURN * self._n_threads):
            progress.report("searching all planes")
            shares = [np.array(boxes[k :: self._n_threads]) for k in range(min(len(boxes), self._n_threads))]
            unsettled: list[Floats] = []
            for left, errors, plane in run_parts(partial(self._explore, self.cutoff), shares):
                unsettled.extend(left)
                self._offer(plane, errors)
            for box in unsettled:
                if box[STATE] == OPEN:
                    self._push(box)
                elif self._matters(box[BOUND]):
                    yield from self._settle(box)
            self.lower_bound = min(self.cutoff, self._queue[0][0]) if self._queue else self.cutoff
            yield 1.0 if self._queue else _STALL_WORK
        self.lower_bound = self.cutoff

    def _matters(self, bound: float) -> bool:
        return bound < self.cutoff * (1 - SAME)

    def _push(self, box: Floats) -> None:
        heapq.heappush(self._queue, (float(box[BOUND]), next(self._tickets), box))

    def _pop(self, count: int) -> list[Floats]:
        boxes: list[Floats] = []
        while self._queue and len(boxes) < count and self._matters(self._queue[0][0]):
            boxes.append(heapq.heappop(self._queue)[2])
        return boxes

    def _offer(self, plane: Floats, errors: float) -> None:
        if self._matters(errors):
            self.plane, self.cutoff = self._basis @ plane, errors

    def _explore(self, cutoff: float, boxes: Floats) -> tuple[Floats, float, Floats]:
        depth, n_rows = (kernels.MOST_HALVINGS + 1) * self._width, len(self._Z)
        path, out = np.empty((depth, boxes.shape[1])), np.empty((depth + 512, boxes.shape[1]))
        plane = np.zeros(self._width)
        begun, n_out, errors = kernels.explore(
            self._Z,
            self.rows.weights,
            self._slack,
            boxes,
            float(cutoff),
            1 - SAME,
            max(_ROWS_PER_TURN, 8 * n_rows),
            np.arange(n_rows, dtype=np.uint32),
            path,
            np.empty((depth, kernels.TRAIL_WIDTH)),
            np.empty(self._width),
            plane,
            out,
        )
        return np.vstack([boxes[begun:], out[:n_out]]), errors, plane

    def _settle(self, box: Floats) -> Iterator[float]:
        """Raise a stalled box's bound by the fewest errors among its undecided rows."""
        progress.report("searching all planes")
        centre, half_widths = box[: self._width], box[self._width : 2 * self._width]
        scores, reach = self._Z @ centre, np.abs(self._Z) @ half_widths + self._slack
        wrong = float(self.rows.weights[scores < -reach].sum())
        undecided = np.flatnonzero(np.abs(scores) <= reach)
        key = undecided.tobytes(), self.cutoff - wrong
        if key not in self._solved:
            self._solved[key] = 0.0
            columns = independent_columns(self.rows.exact[undecided]) if len(undecided) else []
            if 0 < len(columns) < self._width:
                inner = BoxSearch(self.rows.take(undecided, columns), key[1], n_threads=1)
                yield from inner.run()
                self._solved[key] = inner.lower_bound
                if inner.plane is not None:
                    self._tilt(centre, undecided, len(columns), inner.rows.centred @ inner.plane)
            yield _STALL_WORK
        box[BOUND] = max(box[BOUND], wrong + self._solved[key])
        if box[STATE] == TOO_SMALL:
            # Floating point cannot tell these planes apart, so nothing beyond this bound can be proved.
            self.cutoff = min(self.cutoff, float(box[BOUND]))
        elif self._matters(box[BOUND]):
            box[PATIENCE], box[STATE] = 2 * box[PATIENCE], OPEN
            self._push(box)

    def _tilt(self, centre: Floats, tied: Ints, rank: int, wanted: Floats) -> None:
        """Offer the nearest plane through the tied rows, tilted to give them scores of the wanted signs."""
        rows = self.rows.centred[tied] @ self._basis
        left, sizes, right = np.linalg.svd(rows, full_matrices=False)
        through = centre - centre @ right[:rank].T @ right[:rank]
        tilt = wanted @ left[:, :rank] / sizes[:rank] @ right[:rank]
        room = np.abs(np.delete(self._Z @ through / (self._Z @ tilt), tied)).min(initial=1e6)
        plane = through + room / 2 * tilt
        plane /= np.abs(plane).max()
        self._offer(plane, float(self.rows.weights[~(self._Z @ plane > self._slack)].sum()))


def round_basis(rows: Floats) -> Floats:
    """Return a triangular, invertible change of basis under which the rows point evenly all round."""
    width = rows.shape[1]
    basis = np.diag(1 / np.maximum(np.abs(rows).max(axis=0), 1e-290))
    sample = rows[:: 1 + len(rows) // 20_000]
    for _ in range(1 if len(rows) < 8 * width else 4):
        turned = sample @ basis
        turned /= np.linalg.norm(turned, axis=1, keepdims=True) * np.sqrt(len(sample))
        basis = basis @ np.triu(np.linalg.inv(np.linalg.qr(np.vstack([turned, 1e-7 * np.eye(width)]), "r")))
    return basis
