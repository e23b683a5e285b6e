"""A fitted estimator's weights, in the form in which a Model explains its own."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from separatrix.core.errors import InputError
from separatrix.core.types import Floats
from separatrix.evaluation.refitting import taken_apart
from separatrix.evaluation.scored import place_of
from separatrix.model.explain.weights import Effect, Point, Score, Term, Weights


class Coefficients:
    """`weights` has a row for each of `favours`, and a column for each feature that the learner saw."""

    def __init__(self, fitted: Any, X: Any, label: Any, names: Any) -> None:
        before, learner = taken_apart(fitted)
        if not hasattr(learner, "coef_"):
            raise InputError(
                f"{type(learner).__name__} has no weights. Pass a Model, or a fitted estimator with coef_."
            )
        coef = learner.coef_
        self.weights: Floats = np.atleast_2d(coef.toarray() if sparse.issparse(coef) else coef)
        labels = np.asarray(getattr(learner, "classes_", [])).tolist()
        self.moved = "score" if labels else "prediction"
        self.favours: list[Any] = labels[-len(self.weights) :] or [None]
        if not labels and len(self.weights) > 1:
            self.favours = labels = [f"target {n + 1}" for n in range(len(self.weights))]
        if label is not None:
            place, self.favours = place_of(label, labels), [label]
            self.weights = self.weights[[place]] if self.weights[1:].size else self.weights * (2 * place - 1)
        self._names = _names(before, learner) if names is None else list(names)
        self.X = X if X is None or before is None else before.transform(X)
        if self.X is not None:
            self.X = sparse.csr_matrix(self.X, dtype=float) if sparse.issparse(self.X) else np.asarray(self.X)
        width = self.weights.shape[1]
        if self._names is not None and len(self._names) != width:
            raise InputError(f"There are {len(self._names):,} names for {width:,} weights. Give one each.")
        if self.X is not None and (self.X.shape[1:] != (width,) or self.X.dtype.kind not in "fiub"):
            raise InputError(f"X must hold numbers in {width:,} columns, but has shape {self.X.shape}.")

    def name(self, column: int) -> str:
        return f"column {column + 1}" if self._names is None else str(self._names[column])

    def moments(self) -> tuple[Floats, Floats]:
        """Return the mean and the deviation of each column of X."""
        if sparse.issparse(self.X):
            means, variances = mean_variance_axis(self.X, 0)
            return means, np.sqrt(variances)
        return self.X.mean(axis=0, dtype=float), self.X.std(axis=0, dtype=float)

    def explained(self, top: int, column: Any) -> Weights:
        """Describe the straight effects of the `top` columns, or of one, over their range in X."""
        if self.X is None:
            raise InputError("An estimator does not know the range of its columns. Pass X too.")
        means, deviations = self.moments()
        ends = min_max_axis(self.X, 0) if sparse.issparse(self.X) else (self.X.min(0), self.X.max(0))
        spreads = np.hypot.reduce(self.weights * deviations, axis=0, initial=0)
        shown = np.argsort(-spreads, kind="stable").tolist()
        shown = [j for j in shown if column is None or self.name(j) == column][:top] or shown

        def effect(j: int, weight: float) -> Effect:
            curve = tuple(Point(float(end[j]), weight * (end[j] - means[j])) for end in ends)
            terms = (Term("per unit", weight),)
            return Effect(self.name(j), "number", abs(weight) * deviations[j], terms, curve=curve)

        scores = tuple(
            Score(None if name is None else str(name), 0.0, tuple(effect(j, row[j]) for j in shown), ())
            for name, row in zip(self.favours, self.weights, strict=True)
        )
        unit = "score" if self.moved == "score" else "units of y"
        return Weights("", unit, None, "", {self.name(j): spreads[j] for j in shown}, scores)


def _names(before: Any, learner: Any) -> Any:
    if before is not None and all(hasattr(step, "get_feature_names_out") for _, step in before.steps):
        return before.get_feature_names_out()
    return getattr(learner, "feature_names_in_", None)
