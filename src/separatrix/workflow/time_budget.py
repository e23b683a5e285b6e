"""Sharing one time limit among the searches of a command."""

import time
from dataclasses import dataclass, field

USUAL_SECONDS = 10.0
_FOR_FOLDS, _LEAST_FOR_LAST = 0.5, 0.25


@dataclass(frozen=True)
class TimeBudget:
    folds: int
    started: float = field(default_factory=time.monotonic)

    def seconds(self, limit: float, is_last: bool) -> float:
        """The folds share half of the limit equally, and the fit on all rows gets whatever they leave."""
        if is_last:
            return max(limit - (time.monotonic() - self.started), _LEAST_FOR_LAST * limit)
        return _FOR_FOLDS * limit / self.folds
