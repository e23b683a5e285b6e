"""Lists too long for Python to compile quickly, held in one string. Only the standard library."""

import base64
import json
import sys
from array import array
from collections.abc import Sequence


def unpacked_numbers(text: str) -> Sequence[float]:
    """Read little-endian doubles in Base64."""
    numbers = array("d", base64.b64decode(text))
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def unpacked_words(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))
