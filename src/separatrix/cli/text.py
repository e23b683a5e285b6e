"""Plain text for the terminal."""

import re

# Control characters and direction overrides, with which a cell could redraw the screen.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def percent(fraction: float) -> str:
    """Show enough digits that a few mistakes never look like none.

    >>> percent(0.1234), percent(0.00012), percent(0.9999), percent(0)
    ('12.3%', '0.01%', '99.99%', '0.0%')
    """
    nearness = min(fraction, 1 - fraction)
    decimals = next((n for n in range(1, 7) if nearness * 10 ** (n + 2) > 0.5), 1)
    return f"{fraction:.{decimals}%}"
