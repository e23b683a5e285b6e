"""The options of learners. A learner asks for those it has, so whatever is left does not apply to it."""

import math
import re
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

from separatrix.core.errors import InputError
from separatrix.io.notes import did_you_mean, quoted

_RANGES: dict[str, tuple[str, Callable[[float], bool]]] = {
    "C": ("a finite number above 0", lambda value: 0 < value < math.inf),
    "alpha": ("a finite number above 0", lambda value: 0 < value < math.inf),
    "l1_ratio": ("a number from 0 to 1", lambda value: 0 <= value <= 1),
    "epsilon": ("a finite number, 0 or more", lambda value: 0 <= value < math.inf),
    "time_limit": ("a finite number of seconds above 0", lambda value: 0 < value < math.inf),
    "max_terms": ("a whole number from 1 to 100", lambda value: 1 <= value <= 100 and value % 1 == 0),
    "k": ("a whole number, 1 or more", lambda value: value >= 1 and value % 1 == 0),
}
_NAMES = (*_RANGES, "penalty", "loss", "multi_class", "variant", "probabilities", "kind", "negations")
_SWITCHES = {"negations": True}  # Any other is off unless it is given.


class Settings:
    def __init__(self, given: Mapping[str, Any]) -> None:
        for name, value in given.items():
            if name not in _NAMES:
                raise InputError(f"train has no option {quoted(name)}. {did_you_mean(name, _NAMES)}".strip())
            if name in _RANGES and not (isinstance(value, Real) and _RANGES[name][1](float(value))):
                raise InputError(f"{_flag(name)} must be {_RANGES[name][0]}, not {value!r}.")
        if given.get("negations", True) not in (True, False):
            raise InputError(f"negations takes True or False, not {given['negations']!r}.")
        self._given = {
            name: value for name, value in given.items() if value is not _SWITCHES.get(name, False)
        }
        self._offered: list[str] = []
        # What describes the fit: every number, and each choice that is not the default.
        self.in_effect: dict[str, float | str | bool] = {}
        # The name and usual value of a penalty that was not given, and so can be tuned.
        self.left_open: tuple[str, float] | None = None

    def penalty(self, name: str, usual: float) -> float:
        if name not in self._given:
            self.left_open = name, usual
        return self.number(name, usual)

    def number(self, name: str, default: float) -> float:
        self.in_effect[name] = value = float(self._take(name, default))
        return value

    def count(self, name: str, default: int) -> int:
        self.in_effect[name] = value = int(self._take(name, default))
        return value

    def choice(self, name: str, default: str, *others: str) -> str:
        """Also take scikit-learn's spellings, such as "squared_hinge", "elasticnet" and None."""
        given = self._take(name, default)
        chosen = next((choice for choice in (default, *others) if _letters(choice) == _letters(given)), None)
        if chosen is None:
            choices = " or ".join((default, *others))
            raise InputError(f"{_flag(name)} must be {choices}{self._context()}, not {quoted(given)}.")
        if chosen != default:
            self.in_effect[name] = chosen
        return chosen

    def switch(self, name: str) -> bool:
        usual = _SWITCHES.get(name, False)
        if (is_on := bool(self._take(name, usual))) != usual:
            self.in_effect[name] = is_on
        return is_on

    def refuse_the_rest(self, learner: str) -> None:
        for name in self._given:
            if name not in self._offered:
                offered = ", ".join(map(_flag, self._offered)) or "no options"
                raise InputError(
                    f"{_flag(name)} does not apply to {learner}{self._context()}, which takes {offered}."
                )

    def _take(self, name: str, default: Any) -> Any:
        self._offered.append(name)
        return self._given.get(name, default)

    def _context(self) -> str:
        chosen = [
            f"{_flag(name)} {value}" for name, value in self.in_effect.items() if isinstance(value, str)
        ]
        return f" with {' '.join(chosen)}" if chosen else ""


def _flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{'no-' * (name in _SWITCHES)}{name.replace('_', '-')}"


def _letters(choice: object) -> str:
    return re.sub("[-_]", "", str(choice).lower())
