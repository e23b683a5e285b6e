"""The checklist of fewest training errors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from separatrix.core.cells import refuse_unusable_cell
from separatrix.core.errors import InputError
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.progress import report
from separatrix.core.threads import blocks
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.discrete.rule_checklist import Checklist, written_number
from separatrix.discrete.rule_search import KINDS, best_rule
from separatrix.discrete.rule_thresholds import USUAL_THRESHOLDS, round_thresholds
from separatrix.estimators.base import LinearClassifier
from separatrix.estimators.inputs import checked_choice, checked_number, checked_rows, checked_targets
from separatrix.matrix.intake import well_formed

MOST_CELLS = 1_000_000_000  # Rows × conditions.
_CELLS_A_BLOCK = 1 << 21


class RuleClassifier(LinearClassifier):
    """The best rule of at most `max_terms` terms, for two classes. Of equal rules, the shorter wins.

    `kind` is "conjunction" (all terms hold), "disjunction" (any does) or "m-of-n" (at least m do, which
    includes both). A term is a condition, or with `negations` its opposite. A column of 0s and 1s is one
    condition, and any other gives `x > t` for about `n_thresholds` round values t. Where the rule holds, the
    answer is `pos_label`, by default `classes_[1]`. The search ends after `time_limit` seconds.

    `rule_` is the checklist, and `n_errors_` the weight of the rows that it gets wrong. No such rule on these
    conditions goes below `lower_bound_`, and `optimal_` says whether the two meet. `coef_` and `intercept_`
    are the same rule as a plane over `conditions(X)`, which for 0s and 1s is X itself.

    >>> X = [[0, 30], [0, 70], [1, 35], [1, 48], [1, 53], [1, 80]]
    >>> print(RuleClassifier().fit(X, ["no", "no", "no", "no", "yes", "yes"]).rule_)
    Answer "yes" if all of these hold, and otherwise "no":
      [ ] x0
      [ ] x1 > 50
    """

    def __init__(
        self,
        kind: str = "m-of-n",
        max_terms: int = 3,
        *,
        negations: bool = True,
        time_limit: float | None = 10.0,
        n_thresholds: int = USUAL_THRESHOLDS,
        pos_label: Any = None,
        class_weight: Any = None,
    ) -> None:
        self.kind = kind
        self.max_terms = max_terms
        self.negations = negations
        self.time_limit = time_limit
        self.n_thresholds = n_thresholds
        self.pos_label = pos_label
        self.class_weight = class_weight

    def _fit(self, X: Data, y: Any, sample_weight: Any) -> None:
        limit = np.inf if self.time_limit is None else self.time_limit
        search = {
            "kind": checked_choice("kind", self.kind, tuple(KINDS)),
            "max_terms": checked_number("max_terms", self.max_terms, whole=True),
            "negations": bool(checked_choice("negations", self.negations, (True, False))),
            "seconds": checked_number("time_limit", limit, zero=True, infinite=True),
        }
        n_thresholds = checked_number("n_thresholds", self.n_thresholds, whole=True)
        X = _by_column(checked_rows(self, X, fitting=True))
        self.classes_, classes, weights = checked_targets(y, X.shape[0], sample_weight, self.class_weight)
        names = self.classes_.tolist()
        if len(names) > 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(names)} classes, and a rule tells two "
                f"apart. Ask about one, as in y == {names[0]!r}."
            )
        positive = 1
        if self.pos_label is not None:
            positive = names.index(checked_choice("pos_label", self.pos_label, tuple(names)))
        rows = np.flatnonzero(weights)
        labels, weights = classes[rows] == positive, weights[rows]
        marks = self._make_conditions(X, rows, labels, weights, n_thresholds)
        rule, bound = best_rule(marks, labels, weights, **search)

        plane, bias = rule.plane(len(self.columns_))
        sign, words = 2 * positive - 1, [str(names[positive]), str(names[1 - positive])]
        self.coef_, self.intercept_ = sign * plane[None] + 0.0, np.array([sign * bias])
        self.rule_ = Checklist.of_plane(plane, bias, words, self._phrase)
        errors = float(weights[(self._tally(X)[rows] > 0) != classes[rows]].sum())
        self.n_errors_, self.optimal_ = _whole(errors), bound >= rule.errors
        self.lower_bound_ = self.n_errors_ if self.optimal_ else _whole(bound)

    def conditions(self, X: Data) -> Bools:
        """Return whether each row meets each condition: `X[:, columns_] > thresholds_`."""
        check_is_fitted(self)
        return self._meets(_by_column(checked_rows(self, X, fitting=False)), slice(None))

    @property
    def hyperplane_(self) -> Hyperplane:
        """The rule as a plane in the space of X, if X held only 0s and 1s."""
        check_is_fitted(self)
        if not self._is_flag.all():
            raise AttributeError("hyperplane_ needs columns of 0s and 1s. coef_ applies to conditions(X).")
        return super().hyperplane_

    def __str__(self) -> str:
        return str(self.rule_) if hasattr(self, "rule_") else repr(self)

    def _make_conditions(
        self, X: Data, rows: Ints, labels: Bools, weights: Floats, n_thresholds: int
    ) -> Iterator[Bools]:
        """Yield the conditions a block at a time, and at the end record what they are."""
        cuts: list[list[float]] = []
        are_flags, n_conditions = [], X.shape[1]
        _check_size(len(rows), n_conditions)
        for part in blocks(slice(0, X.shape[1]), 1 + _CELLS_A_BLOCK // X.shape[0]):
            report(f"Making conditions of column {part.start + 1:,} of {X.shape[1]:,}")
            values = np.ascontiguousarray(_dense(X[:, part])[rows].T)
            are_flags.append(((values == 0) | (values == 1)).all(axis=1))
            found = [
                [0.5] if is_flag else round_thresholds(column.astype(float), labels, weights, n_thresholds)
                for column, is_flag in zip(values, are_flags[-1], strict=True)
            ]
            cuts += found
            _check_size(len(rows), n_conditions := n_conditions + sum(map(len, found)) - len(found))
            yield np.vstack([np.less.outer(each, column) for each, column in zip(found, values, strict=True)])
        self.columns_ = np.repeat(np.arange(len(cuts)), list(map(len, cuts)))
        self.thresholds_, self._is_flag = np.concatenate(cuts), np.concatenate(are_flags)

    def _phrase(self, condition: int, negated: bool) -> str:
        column = self.columns_[condition]
        name = self.feature_names_in_[column] if hasattr(self, "feature_names_in_") else f"x{column}"
        if self._is_flag[column]:
            return f"{'not ' * negated}{name}"
        return f"{name} {'<=' if negated else '>'} {written_number(self.thresholds_[condition])}"

    def _scores(self, X: Data) -> Floats:
        check_is_fitted(self)
        return self._tally(_by_column(checked_rows(self, X, fitting=False)))

    def _tally(self, X: Data) -> Floats:
        model = self._linear_model()
        used = np.flatnonzero(model.weights)
        return np.asarray(self._meets(X, used) @ model.weights[0, used] + model.bias)

    def _meets(self, X: Data, chosen: Ints | slice) -> Bools:
        return np.asarray(_dense(X[:, self.columns_[chosen]]) > self.thresholds_[chosen])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # A few conditions only approximate a slanted boundary.
        return tags


def _by_column(X: Data) -> Data:
    X = sparse.csc_array(well_formed(X)) if sparse.issparse(X) else X
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        refuse_unusable_cell(X)
    return X


def _dense(X: Data) -> Data:
    return X.toarray() if sparse.issparse(X) else X


def _check_size(n_rows: int, n_conditions: int) -> None:
    if n_rows * n_conditions > MOST_CELLS:
        raise InputError(
            f"{n_rows:,} rows and {n_conditions:,} conditions pass the limit for a rule, "
            f"{MOST_CELLS:,} cells. Use fewer columns or rows."
        )


def _whole(weight: float) -> float:
    return int(weight) if weight.is_integer() else weight
