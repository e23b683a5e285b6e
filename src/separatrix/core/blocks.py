"""Sentences and tables that a terminal, a notebook and the report can each lay out in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Tone = Literal["", "strong", "code", "caution", "good", "best", "number", "category", "date", "text"]


class Words(NamedTuple):
    text: str
    tone: Tone = ""


Piece: TypeAlias = str | Words


def as_words(piece: Piece) -> Words:
    return Words(piece) if isinstance(piece, str) else piece


class Line:
    def __init__(self, *pieces: Piece) -> None:
        self.pieces = [as_words(piece) for piece in pieces]


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[Piece]]
    sides: str  # For each column, "<" or ">".
    heading: Sequence[str] = ()


@dataclass(frozen=True)
class Verbatim:
    """Lines that are aligned by their spaces, and so must not be wrapped."""

    lines: Sequence[str]


Block: TypeAlias = Line | Grid | Verbatim


def caution(sentence: str) -> Line:
    return Line(Words(sentence, "caution"))
