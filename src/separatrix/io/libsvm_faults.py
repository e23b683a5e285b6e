"""Saying what is wrong with a token of a LIBSVM file, and what to do about it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from typing import Self

from separatrix.core.limits import MAX_COLUMNS

NUMBER = re.compile(rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_NOT_FINITE = re.compile(rb"[-+]?(?:nan?|inf|infinity)", re.IGNORECASE)
_TOKEN = re.compile(rb"[^ \t\r\n#]*")
_SHOWN_BYTES = 40


@dataclass(frozen=True)
class Fault:
    """A mistake in a chunk of text. Lines count from 1 at the chunk's start."""

    line: int
    message: str

    @classmethod
    def at(cls, text: bytes, place: int, problem: str) -> Self:
        """Describe the token at `place`; `problem` goes on from there, as in "is too large. ..."."""
        breaks = text.count(b"\n", 0, place) + text.count(b"\r", 0, place) - text.count(b"\r\n", 0, place)
        token = token_at(text, place)
        shown = repr(token[:_SHOWN_BYTES].decode(errors="replace"))[1:-1]  # Escapes what cannot be seen.
        return cls(breaks + 1, f'"{shown}{"..." if len(token) > _SHOWN_BYTES else ""}" {problem}')


def token_at(text: bytes, place: int) -> bytes:
    token = _TOKEN.match(text, place)
    assert token  # The pattern matches the empty string too.
    return token[0]


def label_problem(token: bytes) -> str:
    """Explain why a line's first token is not a label."""
    if token.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or not token.decode(errors="replace").isprintable():
        return "is not plain text. Save the file as UTF-8, or end an archive's name in .gz, .bz2 or .xz."
    if re.match(rb"(\d+|qid):", token):
        return "stands where the label should be. Start each line with a label; use 0 if it is unknown."
    if b"," in token:
        return "is not a single label. Give each line one label, then a space; write decimals with a point."
    return (
        f"is the label, but {_number_problem(token, 'Number the classes, and start any other line with #.')}"
    )


def entry_problem(token: bytes) -> str:
    """Explain why a token after the label is not an index:value pair."""
    index, colon, value = token.partition(b":")
    if not (index and colon and value):
        return "is not an index:value pair. Write pairs like 3:0.5, with no space beside the colon."
    if index == b"qid":
        return "is a misplaced query id. Give at most one, straight after the label."
    if re.fullmatch(rb"-\d+", index):
        return "has a negative index. Number the columns from 1 or from 0."
    if not index.isdigit():
        return "has an index that is not a whole number. Number the columns from 1 or from 0."
    if float(index) > MAX_COLUMNS:
        return f"has an index above the limit of {MAX_COLUMNS:,}. Number the columns in use consecutively."
    return f"has a value that {_number_problem(value, 'Write it like 0.5 or 1e-3, with a space after it.')}"


def _number_problem(token: bytes, remedy: str) -> str:
    if _NOT_FINITE.fullmatch(token):
        return "is missing or infinite. Put a finite number there, or remove the row."
    if NUMBER.fullmatch(token):
        return "is too large for a 64-bit float. Scale it down."
    return f"is not a number. {remedy}"
