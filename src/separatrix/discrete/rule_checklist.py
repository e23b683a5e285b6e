"""A rule in words."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from separatrix.core.types import Floats
from separatrix.core.wording import printable


@dataclass(frozen=True)
class Checklist:
    """
    >>> print(Checklist("Yes", "No", 2, ("age > 50", "plan = basic", "calls <= 3")))
    Answer "Yes" if at least 2 of these 3 hold, and otherwise "No":
      [ ] age > 50
      [ ] plan = basic
      [ ] calls <= 3
    """

    answer: str
    otherwise: str
    needed: int
    terms: Sequence[str]
    met: Sequence[bool] | None = None  # By one row, if it is a row that is explained.

    @classmethod
    def of_plane(
        cls, weights: Floats, bias: float, labels: Sequence[str], phrase: Callable[[int, bool], str]
    ) -> Self:
        """Read weights of ±1 that favour the first label. `phrase` words a condition, negated or not."""
        used = np.flatnonzero(weights).tolist()
        needed = round(int(np.count_nonzero(weights < 0)) + 0.5 - bias)
        return cls(labels[0], labels[1], needed, tuple(phrase(j, bool(weights[j] < 0)) for j in used))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"terms": list(self.terms), "met": None if self.met is None else list(self.met)}

    def lines(self) -> list[str]:
        size = len(self.terms)
        if not size:
            only = self.otherwise if self.needed > 0 else self.answer
            return [f'Always answer "{only}". No rule was found that does better.']
        if size == 1:
            test = "this holds"
        else:
            plain = {1: "any of these holds", size: "all of these hold"}
            test = plain.get(self.needed, f"at least {self.needed} of these {size} hold")
        ticks = ["x" if is_met else " " for is_met in self.met or [False] * size]
        boxes = [f"  [{tick}] {term}" for tick, term in zip(ticks, self.terms, strict=True)]
        return [f'Answer "{self.answer}" if {test}, and otherwise "{self.otherwise}":', *boxes]

    def __str__(self) -> str:
        return "\n".join(map(printable, self.lines()))


def written_number(number: float) -> str:
    """Give every digit, so that a reader who follows the checklist answers as the model does."""
    return repr(float(number)).removesuffix(".0")
