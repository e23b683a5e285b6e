"""The terms of a text, and their values. Saved models rest on these rules, so they must not change.

Exported Python files hold a copy of this one, so it imports only the standard library.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache

# The kinds of character. A symbol, or a character of a script without spaces, is a word by itself.
GAP, MARK, LETTER, UNSPACED, SYMBOL = "gmlus"
# Characters of scripts without spaces join into terms of up to this many, even if words stay single.
LONGEST_UNSPACED = 3
PIECE_SIZES = (2, 3, 4)

_WORD_OF_KINDS = re.compile("l[lm]*|[us]m*")
_ASCII_WORD = re.compile("[a-z0-9]+|[!?$%]")
# Soft hyphens, the Arabic stretching stroke, joiners, direction marks and variation selectors.
_DECORATION = re.compile("[\xad\u0640\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
_UNSPACED_SCRIPT = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer.
    "\u3005-\u30ff\u3100-\u312f\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Kana and Han.
    "\uac00-\ud7af]"  # Korean has spaces, but fastens its particles to the words.
)


def folded(text: str) -> str:
    """Drop the differences of letter case and Unicode form."""
    if text.isascii():
        return text.lower()
    # The Turkish capital İ would keep its dot as a mark.
    return unicodedata.normalize("NFKC", _DECORATION.sub("", text)).casefold().replace("i\u0307", "i")


@cache
def kind_of(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LN":
        return UNSPACED if category[0] == "L" and _UNSPACED_SCRIPT.match(character) else LETTER
    if category[0] == "M":
        return MARK
    return SYMBOL if category in ("Sc", "So") or character in "!?%" else GAP


def words_of(text: str) -> list[str]:
    """
    >>> words_of("Don't pay £5, Zoë!"), words_of("हिन्दी 中文")
    (['don', 't', 'pay', '£', '5', 'zoë', '!'], ['हिन्दी', '中', '文'])
    """
    text = folded(text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    kinds = "".join(map(kind_of, text))
    return [text[found.start() : found.end()] for found in _WORD_OF_KINDS.finditer(kinds)]


def is_unspaced(word: str) -> bool:
    return kind_of(word[0]) == UNSPACED


def pieces_of(word: str) -> list[str]:
    """Return short runs of a word's characters, its ends counting as one each. A star stands for the rest.

    >>> pieces_of("pay")
    ['p*', '*pa*', '*ay*', '*y', 'pa*', '*pay*', '*ay', 'pay*', '*pay']
    """
    if kind_of(word[0]) != LETTER:
        return []
    padded = f" {word} "
    runs = [padded[i : i + n] for n in PIECE_SIZES if n < len(padded) for i in range(len(padded) - n + 1)]
    return [f"*{run}*".replace("* ", "").replace(" *", "") for run in runs]


def terms_of(text: str, shortest: int = 1, longest: int = 2, pieces: bool = False) -> list[str]:
    """Return the runs of `shortest` to `longest` words, with repeats, and the words' pieces if asked.

    >>> terms_of("Not bad")
    ['not', 'bad', 'not bad']
    """
    words = words_of(text)
    terms = [piece for word in words for piece in pieces_of(word)] if pieces else []
    for n in range(shortest, (longest if text.isascii() else max(longest, LONGEST_UNSPACED)) + 1):
        runs = zip(*(words[i:] for i in range(n)), strict=False)
        terms += map(" ".join, runs if n <= longest else (run for run in runs if all(map(is_unspaced, run))))
    return terms


def frequency(count: int, sublinear: bool) -> float:
    return 1 + math.log(count) if sublinear else float(count)


def values_of(
    text: str,
    idf_of: Callable[[str], float | None],
    shortest: int = 1,
    longest: int = 2,
    pieces: bool = False,
    sublinear: bool = True,
) -> dict[str, float]:
    """Return the TF-IDF of each known term, as a vector of length 1. `idf_of` gives None for the others.

    >>> values_of("good, not great", {"good": 3.0, "great": 4.0, "bad": 2.0}.get)
    {'good': 0.6, 'great': 0.8}
    """
    values, squares = {}, 0.0
    for term, count in sorted(Counter(terms_of(text, shortest, longest, pieces)).items()):
        if idf := idf_of(term):
            values[term] = value = frequency(count, sublinear) * idf
            squares += value * value
    length = math.sqrt(squares)
    return {term: value / length for term, value in values.items()}
