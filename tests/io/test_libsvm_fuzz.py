"""Damaged text against a plain reading of the format.

The interpreted scan raises IndexError where the compiled one would leave its arrays, so it runs first.
"""

import math
import random
import re

import numpy as np

from separatrix.core.limits import MAX_COLUMNS
from separatrix.io.libsvm_chunks import parse_chunk
from separatrix.io.libsvm_faults import Fault

PIECES = [
    *(bytes([byte]) for byte in b"0159  \t\n\r::..#+-eEq,_\x00\x0b\xff"),
    *(b"\r\n", b"qid:", b" qid:7 ", b"nan", b"e400", b"e-400", b"9" * 20, b"0" * 20, b" 1:1", b"100000000"),
]


def number(token: bytes) -> float:
    if not re.fullmatch(rb"[-+.\deE]+", token) or not math.isfinite(float(token)):
        raise ValueError(token)
    return float(token)


def oracle(text: bytes) -> int | list[tuple[float, list[tuple[int, float]]]]:
    """Return each row's label and sorted entries, or the number of the first bad line."""
    rows = []
    for line_number, line in enumerate(text.splitlines(), 1):
        if not (tokens := re.findall(rb"[^ \t]+", line.partition(b"#")[0])):
            continue
        label, *pairs = tokens
        if pairs and re.fullmatch(rb"qid:[^:]+", pairs[0]):
            del pairs[0]
        entries = {}
        try:
            for index, value in (pair.split(b":") for pair in pairs):
                if not index.isdigit() or int(index) > MAX_COLUMNS or int(index) in entries:
                    return line_number
                entries[int(index)] = number(value)
            rows.append((number(label), sorted(entries.items())))
        except ValueError:
            return line_number
    return rows


def outcome(text: bytes, compiled: bool) -> int | list[tuple[float, list[tuple[int, float]]]]:
    rows = parse_chunk(text, compiled=compiled)
    if isinstance(rows, Fault):
        return rows.line
    entries = list(zip(rows.indices, rows.values, strict=True))
    bounds = np.append(rows.row_starts, len(entries))
    return [(label, entries[bounds[i] : bounds[i + 1]]) for i, label in enumerate(rows.labels)]


def damaged_text(rng: random.Random) -> bytes:
    text = bytearray()
    for _ in range(rng.randrange(4)):
        indices = rng.sample(range(12), rng.randrange(4))
        pairs = [f"{index}:{rng.gauss(0, 9):.{rng.randrange(20)}{rng.choice('efg')}}" for index in indices]
        text += " ".join([str(rng.randint(-2, 2)), *pairs]).encode() + b"\n"
    for _ in range(rng.randrange(5)):
        at = rng.randint(0, len(text))
        text[at : at + rng.choice([0, 0, 1, 2, 99])] = rng.choice([*PIECES, b"", rng.randbytes(2)])
    return bytes(text)


def test_damaged_text_is_read_or_refused_as_the_oracle_says():
    rng = random.Random(0)
    refused = 0
    for _ in range(4000):
        text = damaged_text(rng)
        expected = oracle(text)
        assert outcome(text, compiled=False) == expected, text
        assert outcome(text, compiled=True) == expected, text
        refused += isinstance(expected, int)
    assert 1000 < refused < 3000
