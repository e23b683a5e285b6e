"""Any estimator's answers for the rows that each fold holds out: quickly for ours, by a loop for others."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from separatrix.core.folds import Folds
from separatrix.core.linear import decide
from separatrix.core.progress import report
from separatrix.core.types import Floats, Ints, Labels
from separatrix.estimators.tuning.choose import fold_fits, has_fold_fits
from separatrix.estimators.tuning.fold_fits import FoldFits
from separatrix.estimators.tuning.search import walk
from separatrix.evaluation.refitting import fitted, taken_apart, transformed
from separatrix.evaluation.sample import Sample, take


@dataclass(frozen=True, eq=False)
class Answers:
    """Row by row, in the order of `folds.tested`."""

    answers: Labels  # Places among the labels, or quantities.
    scores: Floats | None = None  # One for two classes, else a column each. Log odds if there are any.
    training_loss: float = np.nan  # The mean over the folds, on their own training rows.


def held_out(
    estimator: Any, sample: Sample, folds: Folds, *, scores: bool = False, training: bool = False
) -> Answers:
    """The `scores` of classes and the `training` loss can take time, so they come only if asked for."""
    # As weights, a fold costs as much as all rows. Where it learns from few of them, a copy is quicker.
    is_sparing = folds.trained is not None and max(map(len, folds.trained)) < folds.n_rows / 2
    if not _is_quick(estimator) or is_sparing:
        before, learner = taken_apart(estimator)
        return _by_loop(before, [learner], sample, folds, scores, training)[0]
    fits = fold_fits(estimator, sample.X, sample.y, sample.weights, folds)
    fits.fit()
    return _from_fits(fits, sample, training)


def along(
    estimator: Any, sample: Sample, folds: Folds, parameter: str, values: Sequence[Any]
) -> Iterator[tuple[int, Answers]]:
    """Yield each value's position and answers, with the training loss, in whatever order is quickest."""
    if _is_quick(estimator) and all(
        isinstance(value, Real) and 0 < float(value) < np.inf for value in values
    ):
        fits = fold_fits(estimator, sample.X, sample.y, sample.weights, folds)
        if fits.parameter == parameter:
            for position in walk(fits, np.array(values, np.float64)):
                yield position, _from_fits(fits, sample, training=True)
            return
    before, _ = taken_apart(estimator)
    if before is not None and parameter.startswith(f"{estimator.steps[-1][0]}__"):
        learners = [
            clone(estimator[-1]).set_params(**{parameter.partition("__")[2]: value}) for value in values
        ]
        yield from enumerate(_by_loop(before, learners, sample, folds, scores=False, training=True))
        return
    for position, value in enumerate(values):
        report(f"Trying {parameter} = {value}, {position + 1} of {len(values)}")
        yield (
            position,
            held_out(clone(estimator).set_params(**{parameter: value}), sample, folds, training=True),
        )


def _is_quick(estimator: Any) -> bool:
    """Calibrated probabilities come from folds within each fold, which only `fit` makes."""
    return has_fold_fits(estimator) and not getattr(estimator, "probability", False)


def _from_fits(fits: FoldFits, sample: Sample, training: bool) -> Answers:
    def answers(scores: Floats) -> Labels:
        return scores if sample.labels is None else decide(scores)

    scores, training_loss = fits.scores(), np.nan
    if not fits.converged:
        name = type(fits.estimator).__name__
        message = f"{name} fell short of its optimum on some fold. Raise max_iter or the penalty."
        warnings.warn(message, ConvergenceWarning, stacklevel=1)
    if training:
        features, folds = fits.estimator._features(fits.X), fits.folds
        each = [
            _mean_loss(sample, answers(model.scores(features))[train], train)
            for model, (train, _) in zip(fits.models(), folds, strict=True)
        ]
        training_loss = float(np.mean(each))
    return Answers(answers(scores), None if sample.labels is None else scores, training_loss)


def _by_loop(
    before: Any, learners: list[Any], sample: Sample, folds: Folds, scores: bool, training: bool
) -> list[Answers]:
    """The transformers `before`, if any, are fitted once in each fold, and serve all the learners."""
    results = []
    for number, (train, test) in enumerate(folds, 1):
        report(f"Testing on held-out rows, fold {number} of {len(folds)}")
        if sample.weights is not None:
            train = train[sample.weights[train] > 0]
        labels, shown = sample.labels, sample.truth[train]
        if labels is not None and shown.min() == shown.max():
            # The other classes are wholly held out, so one answer remains, and most estimators refuse to fit.
            certain = _for_all_labels(np.zeros((len(test), 1)), shown[:1], len(labels))
            results.append([Answers(np.full(len(test), shown[0]), certain, 0.0)] * len(learners))
            continue
        X_train, X_test = take(sample.X, train), take(sample.X, test)
        if get_tags(
            before or learners[0]
        ).input_tags.pairwise:  # X holds kernels, with a column for each row.
            X_train, X_test = np.asarray(X_train)[:, train], np.asarray(X_test)[:, train]
        if before is not None:
            X_train, X_test = transformed(before, X_train, sample.y[train], sample.weights_of(train), X_test)
        results.append([_fold(each, sample, train, X_train, X_test, scores, training) for each in learners])
    return [_joined(parts) for parts in zip(*results, strict=True)]


def _fold(
    learner: Any, sample: Sample, train: Ints, X_train: Any, X_test: Any, scores: bool, training: bool
) -> Answers:
    model, labels = fitted(learner, X_train, sample.y[train], sample.weights_of(train)), sample.labels
    return Answers(
        _predicted(model, X_test, labels),
        _class_scores(model, X_test, labels) if scores and labels is not None else None,
        _mean_loss(sample, _predicted(model, X_train, labels), train) if training else np.nan,
    )


def _joined(parts: Sequence[Answers]) -> Answers:
    scores = [part.scores for part in parts if part.scores is not None]
    return Answers(
        np.concatenate([part.answers for part in parts]),
        np.concatenate(scores) if len(scores) == len(parts) else None,
        float(np.mean([part.training_loss for part in parts])),
    )


def _predicted(model: Any, X: Any, labels: Labels | None) -> Labels:
    predicted = np.asarray(model.predict(X))
    return predicted if labels is None else np.searchsorted(labels, predicted.ravel())


def _class_scores(model: Any, X: Any, labels: Labels) -> Floats | None:
    if hasattr(model, "predict_proba"):
        with np.errstate(divide="ignore"):
            scores = np.log(model.predict_proba(X), dtype=np.float64)
    elif hasattr(model, "decision_function") and getattr(model, "decision_function_shape", "") != "ovo":
        scores = np.asarray(model.decision_function(X))
        if scores.shape[1:] not in ((), (len(model.classes_),)):
            return None
        scores = np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores
    else:
        return None
    return _for_all_labels(scores, np.searchsorted(labels, model.classes_), len(labels))


def _for_all_labels(scores: Floats, seen: Ints, n_labels: int) -> Floats:
    widened = np.full((len(scores), n_labels), -np.inf)
    widened[:, seen] = scores
    return widened[:, 1] - widened[:, 0] if n_labels == 2 else widened


def _mean_loss(sample: Sample, answers: Labels, rows: Ints) -> float:
    return float(np.average(sample.losses(answers, rows), weights=sample.weights_of(rows)))
