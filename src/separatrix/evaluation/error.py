"""The error of one classifier on given rows."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from separatrix.core.errors import InputError


def error(classifier: Any, X: Any, y: Any) -> float:
    """Return the fraction of rows where `classifier.predict(X)` differs from `y`."""
    if isinstance(classifier, RegressorMixin) or getattr(classifier, "task", None) == "regression":
        raise InputError(
            "sx.error counts wrong labels, but this model predicts a quantity. Use score or evaluate."
        )
    predicted, truth = np.asarray(classifier.predict(X)), np.asarray(y)
    if truth.shape == (len(predicted), 1):
        truth = truth[:, 0]
    if truth.shape != predicted.shape:
        raise InputError(
            f"X has {len(predicted):,} rows, but y has shape {truth.shape}. Give a label per row."
        )
    if len(truth) == 0:
        raise InputError("There are no rows to count mistakes on.")
    if (truth != truth).any():
        raise InputError("y holds NaN. Leave out the rows that have no label.")
    if isinstance(predicted[0], str) != isinstance(truth[0], str):
        raise InputError(
            f"The classifier answers with labels like {predicted.tolist()[0]!r}, but y holds "
            f"{truth.tolist()[0]!r}, so none could match. Convert y."
        )
    return float(np.mean(predicted != truth))
