import math
import random
import struct
from collections.abc import Iterator
from decimal import Context, Decimal

import numpy as np
import pytest

from separatrix.io.decimals import read_decimal
from separatrix.io.libsvm_chunks import parse_chunk

EDGES = """
    0 -0 -0.0 +0 0e999999999999999999999 1. .5 -.5 +1.e+2 1E5 007 1e22 1e23 1e-22 1e-23 0.1 0.3
    9007199254740992 9007199254740993 9007199254740993.0000000000000000000000001 9007199254740995
    999999999999999999 1000000000000000000 9223372036854775808 18446744073709551617.5
    1e270 1e271 999999999999999999e270 1e-270 1e-271 1.7976931348623157e308 2.2250738585072011e-308
    4.9e-324 2.4703282292062327e-324 2.4703282292062328e-324 1e-400 1e-99999999999999999999999
    1.00000000000000011102230246251565404236316680908203125
    1.00000000000000011102230246251565404236316680908203126
""".split()  # noqa: SIM905


def random_floats(rng: random.Random, count: int, reach: int) -> Iterator[float]:
    for _ in range(count):
        yield rng.choice([-1, 1]) * math.ldexp(1 + rng.random(), rng.randint(-reach, reach))


def near_ties(rng: random.Random, count: int) -> Iterator[str]:
    """Write the midpoint of two neighbouring floats to a few lengths, each a hair to one side of it."""
    exact = Context(prec=800)
    for number in random_floats(rng, count, 1000):
        middle = exact.divide(exact.add(Decimal(number), Decimal(math.nextafter(number, 0))), 2)
        for digits in (16, 17, 18, 19, 25, 30, 33, 40):
            yield f"{middle:.{digits - 1}e}"


@pytest.mark.parametrize("compiled", [False, True])
def test_every_number_has_the_bits_that_float_gives(compiled):
    rng = random.Random(0)
    tokens = [*EDGES, "0." + "0" * 400 + "1e400", "1" * 400 + "e-400", *near_ties(rng, 1500)]
    for style in ("%r", "%.6g", "%.15g", "%.16g", "%.17g", "%.18e", "%f", "%.25f"):
        tokens += [style % number for reach in (10, 80, 1020) for number in random_floats(rng, 300, reach)]
    rows = parse_chunk("".join(f"{token} 1:{token}\n" for token in tokens).encode(), compiled=compiled)
    expected = np.array([float(token) for token in tokens]).view(np.int64)
    np.testing.assert_array_equal(rows.values.view(np.int64), expected)
    np.testing.assert_array_equal(rows.labels.view(np.int64), expected)


@pytest.mark.parametrize("style", ["%r", "%.6g", "%.17g", "%.18e", "%.20f"])
def test_usual_styles_never_need_the_slow_path(style):
    for number in random_floats(random.Random(1), 500, 40):
        token = (style % number).encode()
        value, end = read_decimal(token + b" ", 0)
        assert (struct.pack("d", value), end) == (struct.pack("d", float(token)), len(token))


@pytest.mark.parametrize("token", [b"", b"-", b".", b"+.", b"e5", b"1e", b"1e+", b"--1", b"nan"])
def test_a_number_needs_digits(token):
    assert math.isnan(read_decimal(token + b" ", 0)[0])
