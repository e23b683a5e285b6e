"""Telling users what was done with their data, and the wording that such messages share."""

import difflib
import warnings
from collections.abc import Iterable, Sequence

from separatrix.features.spelling import name_key

_LONGEST_QUOTE = 60


class DataWarning(UserWarning):
    """Something that was skipped, merged or assumed. The command line prints it as a note."""


def note(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)


def shortened(text: str, length: int = _LONGEST_QUOTE) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def quoted(text: object) -> str:
    return f'"{shortened(str(text))}"'


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """
    >>> listed(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    if len(items) <= most + 1:  # The last item is no longer than "and 1 more".
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest choice, or nothing if none is near."""
    by_key = {name_key(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(name_key(name), by_key, n=1)
    return f"Did you mean {quoted(by_key[nearest[0]])}?" if nearest else ""
