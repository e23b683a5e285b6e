"""Loops over rows. Each takes one thread's share of the work, and adds to or fills `out`."""

from separatrix.core.compile import inlined, kernel
from separatrix.core.types import Floats, Ints
from separatrix.matrix.rows import Rows, add_to, add_to_each, dot, dot_each, prefetch_row


@inlined
def prefetch_ahead(rows: Rows, picked: Ints, k: int) -> None:
    """Ask early for a row that is picked by index, which the processor cannot foresee."""
    prefetch_row(rows, picked[min(k + 12, len(picked) - 1)], 64)


@kernel
def times(rows: Rows, first: int, plane: Floats, out: Floats) -> None:
    bias = plane[-1]
    for k in range(len(out)):
        out[k] = dot(rows, first + k, plane) + bias


@kernel
def transposed_times(rows: Rows, first: int, amounts: Floats, out: Floats) -> None:
    total = 0.0
    for k in range(len(amounts)):
        if amounts[k] != 0:
            add_to(rows, first + k, amounts[k], out)
            total += amounts[k]
    out[-1] += total


@kernel
def times_each(rows: Rows, first: int, planes: Floats, out: Floats) -> None:
    for k in range(len(out)):
        dot_each(rows, first + k, planes, out[k])


@kernel
def transposed_times_each(rows: Rows, first: int, amounts: Floats, out: Floats) -> None:
    for k in range(len(amounts)):
        add_to_each(rows, first + k, amounts[k], 1.0, out)


@kernel
def gram_times(rows: Rows, picked: Ints, weights: Floats, plane: Floats, out: Floats) -> None:
    """Both products share one read of each row."""
    bias, total = plane[-1], 0.0
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        amount = weights[k] * (dot(rows, picked[k], plane) + bias)
        add_to(rows, picked[k], amount, out)
        total += amount
    out[-1] += total


@kernel
def squared_norms(rows: Rows, first: int, out: Floats) -> None:
    for k in range(len(out)):
        start, stop = rows.span(first + k)
        total = 0.0
        for position in range(start, stop):
            total += rows.entry(first + k, position)[1] ** 2
        out[k] = total


@kernel
def squared_distances(rows: Rows, first: int, centre: Floats, scales: Floats, out: Floats) -> None:
    """Sum over stored entries alone: less the squared distance of a row of zeros."""
    for k in range(len(out)):
        start, stop = rows.span(first + k)
        total = 0.0
        for position in range(start, stop):
            j, x = rows.entry(first + k, position)
            total += scales[j] * x * (x - 2 * centre[j])
        out[k] = total


@kernel
def column_sums(rows: Rows, picked: Ints, weights: Floats, shift: Floats, out: Floats) -> None:
    """Sum powers 0, 1 and 2 of each column's stored entries less its shift. Power 0 skips full rows."""
    stored, first, second = out[0], out[1], out[2]
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        i, weight = picked[k], weights[k]
        start, stop = rows.span(i)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            deviation = x - shift[j]
            first[j] += weight * deviation
            second[j] += weight * deviation * deviation
        if stop - start < len(shift):
            stored[-1] += weight
            for position in range(start, stop):
                stored[rows.entry(i, position)[0]] += weight


@kernel
def gather(rows: Rows, picked: Ints, factors: Floats, centre: Floats, scales: Floats, out: Floats) -> None:
    """Write the stored entries of picked rows, standardised, and then a 1, all times the row's factor."""
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        i, factor = picked[k], factors[k]
        start, stop = rows.span(i)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            out[k, j] = (x - centre[j]) * (scales[j] * factor)
        out[k, -1] = scales[-1] * factor


@kernel
def half_gram(rows: Rows, picked: Ints, weights: Floats, out: Floats) -> None:
    """Visit each pair of stored entries once; the Gram matrix is `out` plus its transpose."""
    for k in range(len(picked)):
        i = picked[k]
        start, stop = rows.span(i)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            for earlier in range(start, position):
                other, value = rows.entry(i, earlier)
                out[j, other] += weights[k] * x * value
            out[j, j] += 0.5 * weights[k] * x * x
            out[j, -1] += weights[k] * x
        out[-1, -1] += 0.5 * weights[k]
