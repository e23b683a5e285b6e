"""Decimal text to float64, rounded exactly as Python's `float` rounds it.

These functions run in strict kernels and as plain Python, so no integer may pass 63 bits.
They check no bounds: the text must end with a byte that cannot be part of a number.
"""

from math import nan

import numpy as np

from separatrix.core.compile import inlined

ZERO, POINT, PLUS, MINUS, SMALL_E, CAPITAL_E = b"0.+-eE"

# A smaller number has room for one more digit.
_FULL = 10**17
# Every whole number up to 2⁵³, and every power of ten up to 10²², is a float64.
_EXACT_WHOLE = 2**53
_EXACT_POWER = 22
# Within these powers of ten, no term of `_scale` overflows or turns subnormal.
_MAX_POWER = 270
# The relative error of `_scale` before its last rounding is about 2⁻¹⁰³.
_DOUBT = 2.0**-95


def _power_of_ten(exponent: int) -> tuple[float, float]:
    """Return the float nearest to 10**exponent, and the float nearest to what that one misses."""
    top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
    near_top, near_bottom = (top / bottom).as_integer_ratio()
    return top / bottom, (top * near_bottom - near_top * bottom) / (bottom * near_bottom)


_POWERS = np.array([_power_of_ten(exponent) for exponent in range(-_MAX_POWER, _MAX_POWER + 1)])


@inlined
def byte_at(text: bytes, at: int) -> int:
    """Return text[at]. Clearing the sign spares compiled code a test for negative indices on every byte."""
    return text[at & 0x7FFF_FFFF_FFFF_FFFF]


@inlined
def _is_digit(byte: int) -> bool:
    return (byte >= ZERO) & (byte <= ZERO + 9)


@inlined
def read_digits(text: bytes, at: int, number: int) -> tuple[int, int]:
    """Append the digits at `at` to `number`, until it has 18. Return it and where reading stopped."""
    while _is_digit(byte_at(text, at)) and number < _FULL:
        number = number * 10 + (byte_at(text, at) - ZERO)
        at += 1
    return number, at


@inlined
def read_decimal(text: bytes, at: int) -> tuple[float, int]:
    """Return the number that starts at `at`, and where reading stopped.

    The caller leaves the token to `float` if the number is NaN, or if reading stopped short of its end.
    That happens to malformed numbers, and to rare ones: ties, extreme exponents, 19 whole digits.
    """
    sign, start = _read_sign(text, at)
    whole, at = read_digits(text, start, 0)
    digits, exponent, fraction = at - start, 0, 0.0
    if byte_at(text, at) == POINT:
        start = at + 1
        whole, at = read_digits(text, start, whole)
        digits += at - start
        exponent = start - at
        place = 1.0
        while _is_digit(byte_at(text, at)):  # Digits that `whole` has no room for can still tip the rounding.
            place *= 0.1
            fraction += place * (byte_at(text, at) - ZERO)
            at += 1
    if byte_at(text, at) == SMALL_E or byte_at(text, at) == CAPITAL_E:
        direction, start = _read_sign(text, at + 1)
        power, at = read_digits(text, start, 0)
        digits = min(digits, at - start)
        exponent += direction * power
    if digits == 0:
        return nan, at
    return sign * _scale(whole, fraction, exponent), at


@inlined
def _read_sign(text: bytes, at: int) -> tuple[int, int]:
    if byte_at(text, at) == MINUS:
        return -1, at + 1
    return 1, at + (byte_at(text, at) == PLUS)


@inlined
def _scale(whole: int, fraction: float, exponent: int) -> float:
    """Return the float nearest to (whole + fraction) × 10**exponent, or NaN if that is in doubt."""
    high = float(whole)
    if whole <= _EXACT_WHOLE and -_EXACT_POWER <= exponent <= 0:
        return high / float(_POWERS[_MAX_POWER - exponent, 0])  # Exact operands, so one rounding.
    if abs(exponent) > _MAX_POWER:
        return nan
    # Hold each factor as a sum of two floats, and multiply to twice the usual precision.
    low = (whole - int(high)) + fraction
    power, power_low = float(_POWERS[_MAX_POWER + exponent, 0]), float(_POWERS[_MAX_POWER + exponent, 1])
    product = high * power
    rest = _product_error(high, power) + (high * power_low + low * power)
    doubt = product * _DOUBT
    below, above = product + (rest - doubt), product + (rest + doubt)
    return below if below == above else nan


@inlined
def _product_error(a: float, b: float) -> float:
    """Return exactly what rounding takes from a × b, by Dekker's method."""
    a_high, b_high = _upper_half(a), _upper_half(b)
    a_low, b_low = a - a_high, b - b_high
    return ((a_high * b_high - a * b) + a_high * b_low + a_low * b_high) + a_low * b_low


@inlined
def _upper_half(number: float) -> float:
    """Keep the first 26 bits, so that a product of two halves is exact."""
    spread = number * (2.0**27 + 1)
    return spread - (spread - number)
