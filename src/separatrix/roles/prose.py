"""Telling text that someone wrote from names, codes and the names of categories."""

import re

import polars as pl

_NAME_OF_A_NAME = re.compile(r"(?i)name|address|street|city|author|e-?mail|phone|url")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
# In those scripts, a person's or a town's name is shorter than this.
_SHORTEST_UNSPACED = 6


def is_prose(sample: pl.Series) -> bool:
    """Say whether cells are about as long as sentences, and hold letters rather than a list of numbers."""
    rows = len(sample)
    if _count(sample, _UNSPACED) >= _SHORTEST_UNSPACED * rows:
        return True
    return _count(sample, r"\s+") >= 4 * rows and _count(sample, r"\p{L}[\p{L}\p{M}]+") >= 2 * rows


def are_phrases(column: str, sample: pl.Series) -> bool:
    """Spot queries and titles. Unlike those of a name, their words after the first lack capitals."""
    if _NAME_OF_A_NAME.search(column):
        return False
    plain, caseless = (_count(sample, rf"\p{{L}}\s{word}") for word in (r"\p{Ll}{2}", r"\p{Lo}"))
    return 4 * plain >= 3 * len(sample) or caseless >= 2 * len(sample)


def has_words(sample: pl.Series) -> bool:
    """Say whether most cells could be cut into words, as an id cannot."""
    return 2 * int(sample.str.contains(rf"\p{{L}}\S*\s+\S*\p{{L}}|{_UNSPACED}").sum()) >= len(sample)


def _count(sample: pl.Series, pattern: str) -> int:
    return int(sample.str.slice(0, 500).str.count_matches(pattern).sum())
