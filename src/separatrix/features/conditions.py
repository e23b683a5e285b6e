"""A yes-or-no question about one cell, for a rule to count."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from separatrix.core.types import Bools
from separatrix.discrete.rule_checklist import written_number
from separatrix.features.categories import CategoryFeature
from separatrix.features.dates import DateFeature
from separatrix.features.design import Block
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import EMPTY


@dataclass(frozen=True)
class ConditionFeature:
    """1 if a number or date is `above` a threshold, or a category is `key`; with neither, if it is empty.

    An empty cell is above nothing. `subject` says how cells are read and what training met, and has no
    weights of its own.
    """

    subject: NumberFeature | DateFeature | CategoryFeature
    above: float | None = None
    key: str = EMPTY
    spelling: str = ""  # Of the key, as training mostly had it.

    @property
    def column(self) -> str:
        return self.subject.column

    @property
    def width(self) -> int:
        return 1

    def names(self) -> list[str]:
        return [self.phrase(negated=False)]

    def phrase(self, negated: bool) -> str:
        """
        >>> ConditionFeature(NumberFeature("dose", 9, 2, True, unit="mg"), 12.5).phrase(negated=True)
        'dose <= 12.5 mg, or empty'
        """
        subject = self.subject
        if self.key:
            return f"{self.column} {'is not' if negated else '='} {self.spelling or self.key}"
        if self.above is None or isinstance(subject, CategoryFeature):
            return f"{self.column} is {'not ' * negated}empty"
        if isinstance(subject, DateFeature):
            limit = str(np.datetime64(int(np.clip(self.above, -1e15, 1e15)), "s")).removesuffix("T00:00:00")
        else:
            limit = f"{written_number(self.above)} {subject.unit}".rstrip()
        if negated:
            return f"{self.column} <= {limit}{', or empty' * subject.flags_empty}"
        return f"{self.column} > {limit}"

    def holds(self, values: Any) -> Bools:
        """Take what the subject's `encode` takes."""
        if isinstance(self.subject, CategoryFeature):
            return np.asarray(values.positions_in([self.key]) == 0)
        return np.asarray(np.isnan(values) if self.above is None else values > self.above)

    def encode(self, values: Any) -> Block:
        holds = self.holds(values)
        return Block(1, np.zeros(len(holds), np.int32), holds.astype(np.float64))
