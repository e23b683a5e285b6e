"""Reading a column's cells in SQL as the model reads them, and knowing when that cannot be done."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from separatrix.features.spelling import EMPTY, EMPTY_WORDS, NO_NUMBER_WORDS
from separatrix.model.export.sql_dialects import Dialect, SQLite

DIGITS = "'0123456789'"
# Characters that Unicode normalisation leaves alone in any company, so that SQL can do without it:
# ASCII, the Latin, Greek and Cyrillic letters, a few signs, kana, Chinese characters and Hangul.
PLAIN = (
    " -~\xa3\xb0\xbf-\u012f\u0131\u0134-\u013e\u0141-\u0148\u014a-\u017e\u0388-\u03ce\u0400-\u0481"
    "\u2013\u2014\u2018-\u201e\u20ac\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uac00-\ud7a3"
)
_SECONDS = ":[0-9][0-9]:[0-9][0-9]"
_NUMBER_LIKE = re.compile(r"-?[0-9]+([.][0-9]+)?(e[-+]?[0-9]+)?")
_GROUPED_BY_A_POINT = [
    f"[1-9]{'[0-9]' * more}[.][0-9][0-9][0-9]{exponent}" for more in range(3) for exponent in ("", "e*")
]
# Loaders turn columns of these words into booleans.
_TRUTH_WORDS = (("yes", "no"), ("t", "f"), ("y", "n"), ("1", "0"))
_MOST_NESTED = 10  # SQLite's parser overflows at about 25 calls.


class Reading(NamedTuple):
    """Steps from a cell to its value. Each gives names to SQL that uses the names of the step before."""

    steps: list[dict[str, str]]
    unreadable: str  # A condition on the names that the last step takes.


def is_not_empty(sql: Dialect, name: str, more_words: Collection[str] = ()) -> str:
    """Whether a tidied cell of a column of numbers or dates holds anything."""
    return f"{name} NOT IN {sql.strings({*EMPTY_WORDS, *NO_NUMBER_WORDS, *more_words})}"


def tidied_cell(sql: Dialect, cell: str, points_may_group: bool, text: str | None = None) -> str:
    """If points may group thousands, the text 1.234 is respelled 1,234, which is unreadable."""
    tidied = f"lower({text or f'trim({sql.text(cell)})'})"
    if points_may_group:
        in_doubt = sql.matches(f"ltrim({tidied}, '+-')", *_GROUPED_BY_A_POINT)
        tidied = (
            f"CASE WHEN {in_doubt} AND NOT {sql.is_fractional(cell)} "
            f"THEN replace({tidied}, '.', ',') ELSE {tidied} END"
        )
    return sql.exact_cell(cell, tidied)


def read_number(
    sql: Dialect,
    cell: str,
    name: str,
    unit: str,
    empty_words: Collection[str],
    most: float,
    points_may_group: bool,
) -> Reading:
    """Give a double, or NULL for an empty cell. A number whose size passes `most` is unreadable."""
    without_unit = None
    if unit:
        text, written, length = f"trim({sql.text(cell)})", sql.string(unit), len(unit)
        without_unit = (
            f"CASE WHEN substr({text}, length({text}) - {length - 1}) = {written} "
            f"THEN rtrim(substr({text}, 1, length({text}) - {length})) ELSE {text} END"
        )
    steps = [{name: tidied_cell(sql, cell, points_may_group, without_unit)}]
    is_number, value = sql.is_number(name), sql.double(name)
    steps.append({name: f"CASE WHEN {is_number} THEN {value} END"})
    too_far, is_word = f"abs({value}) > {sql.number(most)}", is_not_empty(sql, name, empty_words)
    return Reading(steps, f"CASE WHEN {is_number} THEN {too_far} ELSE {is_word} END")


def read_category(sql: Dialect, cell: str, name: str, keys: Collection[str], match_case: bool) -> Reading:
    """Give the cell's `key_of` if that is among `keys`, and otherwise some text that is not."""
    has_numbers = any(map(_NUMBER_LIKE.fullmatch, keys))
    steps = [_category_text(sql, cell, keys, match_case, has_numbers)]
    if not match_case:
        steps += _case_folding(sql, name, keys)
    steps.append(
        f"CASE WHEN {sql.matches(name, '*[.]')} THEN substr({name}, 1, length({name}) - 1) ELSE {name} END"
    )
    if has_numbers:
        steps.append(_plain_decimal(sql, name))
    is_empty = f"{f'lower({name})' if match_case else name} IN {sql.strings(EMPTY_WORDS)}"
    steps.append(f"CASE WHEN {is_empty} THEN '' ELSE {name} END" if EMPTY in keys else name)

    doubts = [f"[^{PLAIN}]"]
    if has_numbers:  # Each engine turns to exponents at a size of its own.
        doubts.append("[0-9]e[-+][0-9]")
    if any(re.search(_SECONDS, key) for key in keys):  # And has its own way with fractions and zones.
        doubts.append(_SECONDS)
    if any(key.lower() in ("inf", "-inf") for key in keys):
        doubts.append("[Ii]nfinity")
    if isinstance(sql, SQLite):
        doubts.append("  ")
    unreadable = sql.matches(name, *(f"*{doubt}*" for doubt in doubts))
    if known := list(filter(re.compile("|".join(doubts)).search, keys)):
        unreadable += f" AND {name} NOT IN {sql.strings(known)}"
    return Reading([{name: step} for step in steps], f"{name} IS NULL OR {unreadable}")


def _category_text(
    sql: Dialect, cell: str, keys: Collection[str], match_case: bool, has_numbers: bool
) -> str:
    """The cell as tidy text, or NULL if the engine cannot say what it holds."""
    text, branches = sql.text(cell), [f"WHEN {cell} IS NULL THEN ''"]
    if isinstance(sql, SQLite):
        branches.append(f"WHEN instr({cell}, {sql.string(chr(0))}) THEN NULL")  # GLOB stops at a NUL.
        if has_numbers:  # A real prints with only 15 digits.
            branches.append(f"WHEN typeof({cell}) = 'real' AND {sql.double(text)} <> {cell} THEN NULL")
        elif "true" in keys or "false" in keys:
            branches.append(
                f"WHEN {sql.is_boolean(cell)} THEN CASE {cell} WHEN 1 THEN 'true' ELSE 'false' END"
            )
    elif "true" not in keys and "false" not in keys:
        pairs = [pair for pair in _TRUTH_WORDS if all(word in keys for word in pair)]
        word = (
            f"CASE {text} WHEN 'true' THEN '{pairs[0][0]}' ELSE '{pairs[0][1]}' END"
            if len(pairs) == 1
            else "NULL"
        )
        branches.append(f"WHEN {sql.is_boolean(cell)} THEN {word}")
    tidy = sql.single_spaced(text)
    return f"CASE {' '.join(branches)} ELSE {tidy if match_case else sql.lower(tidy)} END"


def _case_folding(sql: Dialect, name: str, keys: Collection[str]) -> list[str]:
    """Fold the letters that `lower` leaves, where they could be part of a key."""
    all_keys = "\n".join(keys)
    letters = [
        letter
        for letter in _foldable_letters()
        if letter.casefold() in all_keys and not (sql.lowers_all_letters and letter != letter.lower())
    ]
    steps = []
    for start in range(0, len(letters), _MOST_NESTED):
        step = name
        for letter in letters[start : start + _MOST_NESTED]:
            step = f"replace({step}, {sql.string(letter)}, {sql.string(letter.casefold())})"
        steps.append(step)
    return steps


@cache
def _foldable_letters() -> list[str]:
    letters = map(chr, range(128, 0x20000))  # Later planes have no case.
    return [c for c in letters if c.casefold() != c and unicodedata.is_normalized("NFKC", c)]


def _plain_decimal(sql: Dialect, name: str) -> str:
    """Make 1 of +1.0, and 0.2 of 0,20. A comma before exactly three digits may group thousands."""
    begins_as_number = sql.matches(name, "[0-9]*", "[-+][0-9]*", "[+]-[0-9]*")
    mark = f"rtrim(ltrim(ltrim({name}, '+-'), {DIGITS}), {DIGITS})"
    return (
        f"CASE WHEN NOT {begins_as_number} OR {sql.matches(name, '*,[0-9][0-9][0-9]')} THEN {name} "
        f"WHEN {mark} = '' THEN ltrim({name}, '+') "
        f"WHEN {mark} IN ('.', ',') THEN rtrim(rtrim(replace(ltrim({name}, '+'), ',', '.'), '0'), '.') "
        f"ELSE {name} END"
    )
