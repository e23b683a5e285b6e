"""Whether a value from a model file is of the type that its field declares."""

from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np


def conforms(value: Any, declared: Any) -> bool:
    """Numbers must also be finite, and text must be valid Unicode.

    >>> conforms((1, 2.5), tuple[float, ...]), conforms(True, float | None), conforms(np.nan, float)
    (True, False, False)
    """
    origin, arguments = get_origin(declared), get_args(declared)
    if origin in (Union, UnionType):
        return any(conforms(value, each) for each in arguments)
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin is tuple:
        return isinstance(value, tuple) and all(conforms(item, arguments[0]) for item in value)
    if declared is float:
        return type(value) in (int, float) and abs(value) < 1e308
    if declared is str:
        return isinstance(value, str) and (value.isascii() or value.encode(errors="ignore").decode() == value)
    if origin is None:
        return type(value) is declared
    # Only arrays are left. Their element type is the last argument, bare or inside a dtype.
    element = get_args(arguments[-1])[0] if get_origin(arguments[-1]) is np.dtype else arguments[-1]
    return (
        isinstance(value, np.ndarray)
        and np.issubdtype(value.dtype, get_origin(element) or element)
        and value.dtype.isnative
        and value.dtype.char not in "egm"  # Half and extended floats, and spans of time.
        and bool(np.isfinite(value).all())
    )
