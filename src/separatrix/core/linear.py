"""Weights and a bias: what every learner returns, and the one rule that predicts from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.errors import InputError
from separatrix.core.types import Data, Floats, Ints

Ties = Literal["negative", "positive"]

# Input that is not float64 is converted this many numbers at a time, never as a whole.
_BLOCK_NUMBERS = 1 << 18


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A plane per class, or one plane whose positive side is the second of two classes."""

    weights: Floats  # (planes, columns)
    bias: Floats  # (planes,)

    def scores(self, X: Data) -> Floats:
        """Return w·x + b for each row: a vector for one plane, else a column per class."""
        weights = self.weights[0] if len(self.bias) == 1 else self.weights.T
        if isinstance(X, np.ndarray) and X.dtype != np.float64 and X.size > _BLOCK_NUMBERS:
            pieces = np.array_split(X, min(len(X), X.size // _BLOCK_NUMBERS))
            scores: Floats = np.concatenate([piece @ weights for piece in pieces])
        else:
            scores = X @ weights
        scores += self.bias
        return scores

    def checked_scores(self, X: Data) -> Floats:
        """Return `scores`, or name the cell that spoils one. X is searched only if there is such a cell."""
        with np.errstate(invalid="ignore", over="ignore"):
            scores = self.scores(X)
        if not np.isfinite(scores).all():
            refuse_unusable_cell(X)
            raise InputError("The scores overflow. Rescale X as it was scaled for training.")
        return scores


def decide(scores: Floats, ties: Ties = "negative") -> Ints:
    """Return the index of each row's class: the sign of its score, or its largest score."""
    if scores.ndim == 2:
        return np.asarray(scores.argmax(axis=1))
    return (scores >= 0 if ties == "positive" else scores > 0).astype(np.intp)


def log_probabilities(scores: Floats) -> Floats:
    """Read scores as log odds, and return each class's log probability, accurate in both tails."""
    if scores.ndim == 1:
        return np.column_stack([-np.logaddexp(0, scores), -np.logaddexp(0, -scores)])
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def probabilities(scores: Floats) -> Floats:
    """Read scores as log odds, and return a column of probabilities per class."""
    return np.exp(log_probabilities(scores))
