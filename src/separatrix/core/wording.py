"""Users' words and the model's figures, fit for a screen."""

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


def amount(value: float) -> str:
    """Show four digits, or all those before the point.

    >>> amount(31204.7), amount(2.71828), amount(0.00001234), amount(1)
    ('31,205', '2.718', '1.234e-05', '1')
    """
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def share(value: float) -> str:
    """Show R² with enough digits that a near fit never looks exact.

    >>> share(0.85321), share(0.999987), share(1), share(-12345.6)
    ('0.853', '0.99999', '1.000', '-12,346')
    """
    decimals = next((n for n in range(3, 9) if (1 - value) * 10**n > 0.5), 3)
    return f"{value:.{decimals}f}" if value > -10 else amount(value)
