"""Exact arithmetic on floats: turning them into whole numbers, and solving linear systems in those.

Elimination in fractions multiplies huge numbers n³ times. Dixon's method inverts the matrix once, modulo a
small prime, and then gets each further digit of the solution from products that BLAS does without rounding.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from separatrix.core.types import Floats, Ints

Wholes: TypeAlias = NDArray[Any]  # Python's own integers, of any size.
Tick: TypeAlias = Callable[[], None]  # Called between steps. It raises once time is up.

# Sums of 8,192 products of two numbers of this size are exact in float64.
_BITS = 20


def as_wholes(values: Floats) -> tuple[Wholes, Ints]:
    """Return whole numbers, and each column's power of 2, such that values = wholes × 2**powers."""
    fractions, exponents = np.frexp(values)
    digits = np.ldexp(fractions, 53).astype(np.int64)
    zeros = np.maximum(np.frexp(digits & -digits)[1] - 1, 0)
    exponents = exponents - 53 + zeros
    powers = exponents.min(axis=0, where=digits != 0, initial=0)
    return (digits >> zeros).astype(object) << np.maximum(exponents - powers, 0).astype(object), powers


def primes() -> Iterator[int]:
    odd = range((1 << _BITS) - 1, 3, -2)
    return (n for n in odd if all(n % factor for factor in range(3, math.isqrt(n) + 1, 2)))


def solve(matrix: Wholes, target: Wholes, prime: int, tick: Tick) -> Wholes | None:
    """Return a positive multiple of a solution. Give None if there is none, or for an unlucky prime."""
    rows, columns, inverse = _invert(np.asarray(matrix % prime, np.int64), prime, tick)
    for numerators, denominator in _lift(matrix[np.ix_(rows, columns)], target[rows], inverse, prime, tick):
        for row, wanted in zip(matrix[:, columns], target, strict=True):
            tick()
            if row @ numerators != wanted * denominator:
                break
        else:
            solution = np.zeros(matrix.shape[1], object)
            solution[columns] = numerators
            return solution
    return None


def _invert(matrix: Ints, prime: int, tick: Tick) -> tuple[list[int], list[int], Floats]:
    """Return the rows and columns of a largest square invertible modulo the prime, and its inverse."""
    rows, columns, is_free = [], [], np.ones(len(matrix), bool)
    for j in range(matrix.shape[1]):
        tick()
        column = matrix[:, j] % prime  # The rest can wait: it grows by under 2**40 a step.
        for i in np.flatnonzero(is_free & (column != 0))[:1].tolist():
            matrix[:, j], matrix[i, j] = 0, 1
            pivot_row = matrix[i] % prime * pow(int(column[i]), -1, prime) % prime
            matrix -= np.outer(column, pivot_row)
            matrix[i], is_free[i] = pivot_row, False
            rows.append(i)
            columns.append(j)
    return rows, columns, (matrix[np.ix_(rows, columns)] % prime).astype(np.float64)


def _lift(
    matrix: Wholes, rest: Wholes, inverse: Floats, prime: int, tick: Tick
) -> Iterator[tuple[Wholes, int]]:
    """Yield guesses at the solution as its digits grow. By Hadamard's bound, the last one is right."""
    signs, sizes = np.sign(matrix).astype(np.float64), np.abs(matrix)
    shifts = range(0, max(1, int(sizes.max(initial=0)).bit_length()), _BITS)
    limbs = np.array([signs * ((sizes >> shift) & ((1 << _BITS) - 1)).astype(np.float64) for shift in shifts])
    places = np.array([1 << shift for shift in shifts], object)
    bits = sum(int(square).bit_length() for square in (matrix * matrix).sum(axis=1) + rest * rest)
    enough = int((bits + 2) / math.log2(prime)) + 1
    digits: list[Ints] = []
    for count in range(1, enough + 1):
        tick()
        digit = inverse @ (rest % prime).astype(np.float64) % prime
        rest = (rest - places @ (limbs @ digit).astype(np.int64).astype(object)) // prime
        digits.append(digit.astype(np.int64))
        is_due = count == enough or (count > 2 and count.bit_count() == 1)
        if is_due and (guess := _fractions(_joined(digits, prime, tick), prime**count, tick)):
            yield guess


def _joined(digits: list[Ints], base: int, tick: Tick) -> Wholes:
    if len(digits) == 1:
        return digits[0].astype(object)
    tick()
    half = len(digits) // 2
    return np.asarray(_joined(digits[:half], base, tick) + _joined(digits[half:], base, tick) * base**half)


def _fractions(residues: Wholes, modulus: int, tick: Tick) -> tuple[Wholes, int] | None:
    """Return small numerators and one denominator that leave these residues, by Euclid's algorithm."""
    bound, denominator, numerators = math.isqrt(modulus // 2), 1, np.zeros(len(residues), object)
    for i, residue in enumerate(residues):
        tick()
        (before, top), (earlier, bottom) = (modulus, residue * denominator % modulus), (0, 1)
        while top > bound:
            quotient, remainder = divmod(before, top)
            before, top, earlier, bottom = top, remainder, bottom, earlier - quotient * bottom
        if (denominator := denominator * abs(bottom)) > bound:
            return None
        numerators *= abs(bottom)
        numerators[i] = top if bottom > 0 else -top
    return numerators, denominator
