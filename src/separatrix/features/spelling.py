"""When two cells say the same thing. Saved models hold these keys, so the rules must not change."""

import re
import unicodedata

EMPTY = ""
EMPTY_WORDS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?"})
# Among words these can be real answers, but among numbers they cannot.
NO_NUMBER_WORDS = frozenset({EMPTY, "-", "--", "\N{EN DASH}", "\N{EM DASH}", "none", "missing", "unknown"})

# Colour codes, NUL padding, soft hyphens, zero-width spaces, direction marks and byte-order marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\xad\u200b\u200e\u200f\ufeff]")
# A comma before exactly three digits may group thousands, so it is left alone.
_DECIMAL = re.compile(r"\+?(-?[0-9]+)(?:(?:\.|,(?![0-9]{3}$))([0-9]*?)0*)?")


def tidy(cell: str) -> str:
    """Drop the differences that cannot be seen: spacing, Unicode forms and invisible characters."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", cell)).split())


def key_of(cell: str, *, match_case: bool = False) -> str:
    """Return the form that all spellings of a value share.

    >>> key_of("Owner "), key_of(">50K."), key_of("+1.0"), key_of("0,20"), key_of("N/A")
    ('owner', '>50k', '1', '0.2', '')
    """
    text = tidy(cell).removesuffix(".")
    if number := _DECIMAL.fullmatch(text):
        return f"{number[1]}.{number[2]}" if number[2] else number[1]
    folded = text.casefold()
    return EMPTY if folded in EMPTY_WORDS else text if match_case else folded


def means_no_number(cell: str) -> bool:
    return key_of(cell) in NO_NUMBER_WORDS


def name_key(name: str) -> str:
    """Return the form that all spellings of a column name share.

    >>> name_key("Body Mass (g)") == name_key("body_mass_g")
    True
    """
    return re.sub(r"[ _.()]|\b-\b", "", tidy(name).casefold())
