"""Judging one fitted model on given rows."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin, is_regressor

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Ints, Labels
from separatrix.estimators.inputs import checked_amounts
from separatrix.io.notes import counted, listed, note
from separatrix.model.evaluation import Evaluation
from separatrix.model.squared_error import SquaredError


def error(classifier: Any, X: Any, y: Any) -> float:
    """Return the fraction of rows where `classifier.predict(X)` differs from `y`."""
    if predicts_a_quantity(classifier):
        raise InputError("sx.error counts wrong labels, but this model predicts a quantity. Use sx.evaluate.")
    predicted, truth = answers_and_truth(classifier, X, y)
    check_labels(predicted, truth)
    return float(np.mean(predicted != truth))


def evaluate(
    fitted: Any, X: Any, y: Any, *, sample_weight: Any = None, positive: Any = None
) -> Evaluation | SquaredError:
    """Judge one fitted classifier or regressor, ours or scikit-learn's, on the rows of X.

    On the rows that it learned from, `error` is its training error; on others, its test error. `positive`
    is the class whose precision, recall and AUC come first: of two, the second unless it is named.

    >>> import separatrix as sx
    >>> fitted = sx.LogisticRegression().fit([[0], [1], [4], [5]], ["low", "low", "high", "high"])
    >>> result = sx.evaluate(fitted, [[0], [2], [6]], ["low", "high", "high"], positive="high")
    >>> result.mistakes, result.recall, result.auc
    (1, 0.5, 1.0)
    """
    if hasattr(fitted, "predict_table"):
        raise InputError("This model reads its labels from the table. Call model.evaluate(data).")
    predicted, truth = answers_and_truth(fitted, X, y)
    if predicts_a_quantity(fitted):
        if positive is not None:
            raise InputError("positive names a class, but this model predicts a quantity. Leave it out.")
        amounts, weights = checked_amounts(truth, len(truth), sample_weight, several=False)
        for row in np.flatnonzero(~np.isfinite(predicted))[:1]:
            raise InputError(
                f"The model answers {predicted[row]} for row {row}. Check that row, and the fit."
            )
        return SquaredError.of(amounts, predicted.astype(np.float64), weights)

    check_labels(predicted, truth)
    has_classes = hasattr(fitted, "classes_")
    labels = np.asarray(fitted.classes_ if has_classes else np.union1d(predicted, truth)).tolist()
    if positive not in (None, *labels):
        raise InputError(f"positive is {positive!r}, but the classes are {listed([*map(repr, labels)])}.")
    true_classes = positions(truth, labels)
    tell_of_unknown(truth, true_classes < 0, labels)
    return Evaluation.of(
        true_classes,
        positions(predicted, labels),
        labels,
        *(scores_and_probabilities(fitted, X, len(labels)) if has_classes else ()),
        weights=_weights(sample_weight, len(truth)),
        positive=None if positive is None else labels[labels.index(positive)],
    )


def predicts_a_quantity(fitted: Any) -> bool:
    if hasattr(fitted, "__sklearn_tags__"):  # A pipeline or a search is whatever it wraps.
        return isinstance(fitted, RegressorMixin) or bool(is_regressor(fitted))
    return getattr(fitted, "task", None) == "regression"


def answers_and_truth(fitted: Any, X: Any, y: Any) -> tuple[Labels, Labels]:
    predicted, truth = (
        values[:, 0] if values.shape[1:] == (1,) else values
        for values in (np.asarray(fitted.predict(X)), np.asarray(y))
    )
    if predicted.ndim != 1:
        raise InputError(f"The model's answers have shape {predicted.shape}. Judge one target at a time.")
    if truth.shape != predicted.shape:
        raise InputError(
            f"X has {len(predicted):,} rows, but y has shape {truth.shape}. Give a label per row."
        )
    if len(truth) == 0:
        raise InputError("There are no rows to count mistakes on.")
    return predicted, truth


def check_labels(predicted: Labels, truth: Labels) -> None:
    if truth.dtype == object:  # Text from a data frame marks a gap with None, NaN or pandas' NA.
        has_gaps = any(label is None or (label == label) is not True for label in _distinct(truth))
    else:
        has_gaps = bool((truth != truth).any())
    if has_gaps:
        raise InputError("y holds NaN or None. Leave out the rows that have no label.")
    if isinstance(predicted[0], str) != isinstance(truth[0], str):
        raise InputError(
            f"The classifier answers with labels like {predicted.tolist()[0]!r}, but y holds "
            f"{truth.tolist()[0]!r}, so none could match. Convert y."
        )


def _distinct(values: Labels) -> list[Any]:
    return [
        label.item() if isinstance(label, np.generic) else label for label in dict.fromkeys(values.tolist())
    ]


def positions(values: Labels, labels: list[Any]) -> Ints:
    position = {label: i for i, label in enumerate(labels)}
    return np.array([position.get(value, -1) for value in values.tolist()])


def tell_of_unknown(truth: Labels, unknown: Any, labels: list[Any]) -> None:
    if unknown.any():
        known, others = (listed([*map(repr, names)]) for names in (labels, _distinct(truth[unknown])))
        problem = f"The model knows the labels {known}, but not {others}."
        if unknown.all():
            raise InputError(f"{problem} Give y the labels that the model learned.")
        note(f"{problem} Counted {counted(int(unknown.sum()), 'such row')} as wrong.")


def _weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    return checked_amounts(np.zeros(rows), rows, sample_weight, several=False)[1]


def scores_and_probabilities(fitted: Any, X: Any, classes: int) -> tuple[Floats | None, Floats | None]:
    probabilities = np.asarray(fitted.predict_proba(X)) if hasattr(fitted, "predict_proba") else None
    if not hasattr(fitted, "decision_function") or (classes > 2 and probabilities is not None):
        return None, probabilities
    last_step = fitted[-1] if hasattr(fitted, "steps") else fitted
    # An SVC can give a column for each pair of classes, and three classes have three pairs.
    if classes > 2 and getattr(last_step, "decision_function_shape", None) == "ovo":
        return None, None
    scores = np.asarray(fitted.decision_function(X))
    return scores if classes == 2 or scores.shape[1:] == (classes,) else None, probabilities
