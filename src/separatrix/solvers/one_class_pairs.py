"""The one-class SVM's steps. Its duals have a fixed sum, so they move two at a time."""

from separatrix.core.compile import kernel
from separatrix.core.types import Floats, Ints
from separatrix.matrix.rows import Rows, add_to, dot


@kernel
def trade(
    rows: Rows, givers: Ints, takers: Ints, norms: Floats, duals: Floats, plane: Floats, zeros: Floats
) -> None:
    """Within each pair, move as much of the duals as most shortens the plane. `zeros` is scratch space."""
    for k in range(len(givers)):
        i, j = givers[k], takers[k]
        lead = dot(rows, i, plane) - dot(rows, j, plane)
        least, most = -min(duals[j], 1 - duals[i]), min(duals[i], 1 - duals[j])
        if lead == 0 or (most if lead > 0 else least) == 0:
            continue
        add_to(rows, i, 1.0, zeros)
        sizes = norms[i] + norms[j]
        distance = max(sizes - 2 * dot(rows, j, zeros), 1e-15 * sizes)
        add_to(rows, i, -1.0, zeros)
        amount = min(max(lead / distance, least), most)
        duals[i] -= amount
        duals[j] += amount
        add_to(rows, i, -amount, plane)
        add_to(rows, j, amount, plane)


@kernel
def score(rows: Rows, picked: Ints, plane: Floats, out: Floats) -> None:
    for k in range(len(picked)):
        out[k] = dot(rows, picked[k], plane)
