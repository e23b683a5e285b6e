"""The rows that an algorithm is judged on, checked once for all its folds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import _safe_indexing

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.types import Floats, Ints, Labels
from separatrix.estimators.inputs import checked_amounts, checked_targets
from separatrix.evaluation.intervals import Kind, held_out_error, held_out_interval
from separatrix.evaluation.splits import make_folds, numbered
from separatrix.evaluation.yardsticks import baseline
from separatrix.matrix.intake import well_formed


@dataclass(frozen=True, eq=False)
class Sample:
    X: Any  # An array, a sparse matrix, a data frame or a list.
    y: Labels
    labels: Labels | None  # None for a quantity.
    truth: Labels  # Each row's place among the labels, or its quantity.
    weights: Floats | None
    groups: Ints | None

    @classmethod
    def of(cls, kind: Kind, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        X = indexable(X)
        n_rows = count_rows(X)
        if n_rows == 0:
            raise InputError("X has no rows.")
        labels = None
        if kind == "error":
            labels, truth, weights = checked_targets(y, n_rows, sample_weight, None)
            y = labels[truth]
        else:
            y, weights = checked_amounts(y, n_rows, sample_weight, several=True)
            truth = y = y[:, 0] if y.shape[1:] == (1,) else y
        groups = None if groups is None else numbered(groups, n_rows, "groups")
        return cls(X, y, labels, truth, None if sample_weight is None else weights, groups)

    @property
    def kind(self) -> Kind:
        return "squared" if self.labels is None else "error"

    @property
    def columns(self) -> int:
        """Zero for input that has none yet, such as text."""
        if hasattr(self.X, "shape"):
            return int(self.X.shape[1]) if len(self.X.shape) > 1 else 0
        return len(self.X[0]) if isinstance(self.X[0], list | tuple | np.ndarray) else 0

    def folds(self, cv: Any, repeats: int, time: Any, shuffle: bool, seed: int) -> Folds:
        # Numbers are quicker to stratify by, but a user's splitter should see the user's labels.
        y, stratify = self.y if hasattr(cv, "split") else self.truth, self.labels is not None
        folds = make_folds(
            y,
            cv=cv,
            repeats=repeats,
            stratify=stratify,
            groups=self.groups,
            time=time,
            shuffle=shuffle,
            seed=seed,
        )
        if self.weights is not None and not self.weights.all():
            weighs = self.weights > 0
            if not (weighs[folds.tested].any() and all(weighs[train].any() for train, _ in folds)):
                raise InputError(
                    "A fold has only rows of weight zero to learn from or test on. Drop those rows."
                )
        return folds

    def error(self, losses: Floats, folds: Folds) -> float:
        return held_out_error(losses, folds, kind=self.kind, weights=self.weights)

    def interval(self, losses: Floats, folds: Folds) -> tuple[float, float]:
        return held_out_interval(
            losses, folds, groups=self.groups, kind=self.kind, weights=self.weights, columns=self.columns
        )

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def losses(self, answers: Labels, rows: Ints) -> Floats:
        return losses(self.truth[rows], answers, self.kind)

    def baseline(self, folds: Folds) -> Labels:
        return baseline(self.truth, folds, self.kind, self.weights)


def kind_of(estimator: Any) -> Kind:
    if hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type):
        if is_classifier(estimator):
            return "error"
        if is_regressor(estimator):
            return "squared"
    raise InputError(
        f"{estimator!r} is not a scikit-learn classifier or regressor. Pass one, such as sx.LinearSVC()."
    )


def losses(truth: Labels, answers: Labels, kind: Kind) -> Floats:
    """Return each row's loss: 1 for a wrong label, or the squared miss, averaged over several targets."""
    if kind == "error":
        return np.asarray(answers.reshape(truth.shape) != truth, np.float64)
    with np.errstate(over="ignore"):
        squares: Floats = (answers.reshape(truth.shape) - truth) ** 2
    if not np.isfinite(largest := squares.max()):
        raise InputError("The estimator predicted NaN or a huge value. Its fit diverged: try scaling X.")
    if largest < 1e-300 and (answers.reshape(truth.shape) != truth).any():
        raise InputError("The misses are too small to square. Multiply y by a large number.")
    return squares if squares.ndim == 1 else squares.mean(axis=1)


def indexable(X: Any) -> Any:
    if sparse.issparse(X):
        return well_formed(X).tocsr()
    if isinstance(X, str | dict) or not (hasattr(X, "__len__") or hasattr(X, "shape")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not a {type(X).__name__}.")
    return X


def count_rows(X: Any) -> int:
    return int(X.shape[0] if hasattr(X, "shape") else len(X))


def take(X: Any, rows: Ints) -> Any:
    return X[rows] if type(X) is np.ndarray else _safe_indexing(X, rows)
