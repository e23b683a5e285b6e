"""Values as Python source. A user's text is only ever written by `repr`, or as JSON that is all ASCII."""

import base64
import json
import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from separatrix.model.export.plain_packing import unpacked_numbers, unpacked_words

# Longer lists are packed: Python takes seconds, and much memory, to compile a million literals.
MOST_ITEMS = 5000
_WIDTH = 110
_STEP = "    "


class Literals:
    """Writes values, and keeps in `used` the classes and functions that their text calls."""

    def __init__(self) -> None:
        self.used: dict[Any, None] = {}

    def of(self, value: Any, indent: str = "") -> str:
        inner = indent + _STEP
        if is_dataclass(value):
            self.used[type(value)] = None
            parts = ((field.name, getattr(value, field.name), field.default) for field in fields(value))
            items = [f"{name}={self.of(item, inner)}" for name, item, default in parts if item != default]
            return _bracketed(type(value).__name__, items, indent, fill=False)
        if isinstance(value, tuple | memoryview):
            if len(value) > MOST_ITEMS:
                return self._packed_words(value) if isinstance(value[0], str) else self.packed_numbers(value)
            items = [self.of(item, inner) for item in value]
            return _bracketed("", items, indent, fill=not any(map(is_dataclass, value)))
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        return repr(value)

    def packed_numbers(self, numbers: Any) -> str:
        self.used[unpacked_numbers] = None
        text = base64.encodebytes(np.asarray(numbers, "<f8").tobytes()).decode()
        return f'{unpacked_numbers.__name__}("""\n{text}""")'

    def _packed_words(self, words: Any) -> str:
        self.used[unpacked_words] = None
        rows = (json.dumps(words[start : start + 8])[1:-1] for start in range(0, len(words), 8))
        text = ",\n".join(rows).replace("'", r"\u0027")  # With no apostrophe, nothing can end the string.
        return f"{unpacked_words.__name__}(r'''[\n{text}\n]''')"


def _bracketed(name: str, items: list[str], indent: str, *, fill: bool) -> str:
    """Put items on one line if they fit; else one on each line, or with `fill` as many as fit."""
    line = f"{name}({', '.join(items)}{',' if len(items) == 1 and not name else ''})"
    if len(indent + line) <= _WIDTH - len("features=,") and "\n" not in line:
        return line
    lines: list[str] = []
    for item in items:
        if fill and lines and len(lines[-1]) + len(item) + 2 <= _WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{indent}{_STEP}{item},")
    return "\n".join([f"{name}(", *lines, f"{indent})"])
