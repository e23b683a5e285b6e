"""What the estimators that choose their own alpha share."""

from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Floats


class OwnAlpha:
    """Stands before a plain estimator, whose fit then reads the chosen `alpha_` as its parameter."""

    alpha_: Any

    @property
    def alpha(self) -> Any:
        return self.alpha_


def mean_scores(by_fold: Floats) -> Floats:
    """Average each row over the folds that every row has a score for. A fold may lack a class, or weight."""
    is_scored = ~np.isnan(by_fold).any(axis=0)
    if not is_scored.any():
        raise InputError("No fold could be scored. Use larger folds, or another scoring.")
    return np.asarray(by_fold[:, is_scored].mean(axis=1))
