"""Loops that read four dense rows at once, which keeps more of memory's bandwidth busy than one does."""

from separatrix.core.compile import inlined, kernel
from separatrix.core.types import Floats, Ints
from separatrix.matrix.kernels import prefetch_ahead
from separatrix.matrix.rows import DenseRows

_Four = tuple[int, int, int, int]


@inlined
def _add_four(X: Floats, rows: _Four, amounts: tuple[float, float, float, float], out: Floats) -> None:
    (a, b, c, d), (p, q, r, s) = rows, amounts
    for j in range(X.shape[1]):
        out[j] += p * X[a, j] + q * X[b, j] + r * X[c, j] + s * X[d, j]
    out[-1] += p + q + r + s


@kernel
def transposed_times(rows: DenseRows, first: int, amounts: Floats, out: Floats) -> None:
    a = b = c = first
    p = q = r = 0.0
    waiting = 0
    for k in range(len(amounts)):
        if amounts[k] == 0:
            continue
        if waiting == 3:
            _add_four(rows.values, (a, b, c, first + k), (p, q, r, amounts[k]), out)
            p = q = r = 0.0
            waiting = 0
        else:
            a, b, c, p, q, r = b, c, first + k, q, r, amounts[k]
            waiting += 1
    _add_four(rows.values, (a, b, c, c), (p, q, r, 0.0), out)


@kernel
def gram_times(rows: DenseRows, picked: Ints, weights: Floats, plane: Floats, out: Floats) -> None:
    X, last = rows.values, len(picked) - 1
    for k in range(0, len(picked), 4):
        for later in range(k, k + 4):
            prefetch_ahead(rows, picked, later)
        # Past the end, the last row stands in, with no weight.
        k1, k2, k3 = min(k + 1, last), min(k + 2, last), min(k + 3, last)
        a, b, c, d = picked[k], picked[k1], picked[k2], picked[k3]
        p = q = r = s = plane[-1]
        for j in range(X.shape[1]):
            p += X[a, j] * plane[j]
            q += X[b, j] * plane[j]
            r += X[c, j] * plane[j]
            s += X[d, j] * plane[j]
        q, r, s = q * weights[k1] * (k1 > k), r * weights[k2] * (k2 > k1), s * weights[k3] * (k3 > k2)
        _add_four(X, (a, b, c, d), (p * weights[k], q, r, s), out)


@kernel
def pick(X: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    for k in range(len(rows)):
        for m in range(len(columns)):
            out[k, m] = X[rows[k], columns[m]]
