"""Users' words and the model's figures, fit for a screen."""

import re

# Control characters and direction overrides, with which a cell could redraw the screen.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def amount(value: float) -> str:
    """Show four digits, or all those before the point.

    >>> amount(31204.7), amount(2.71828), amount(0.00001234), amount(1)
    ('31,205', '2.718', '1.234e-05', '1')
    """
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
