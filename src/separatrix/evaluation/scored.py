"""Each row's true class beside its scores, whichever kind of model or result they come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Ints
from separatrix.estimators.inputs import checked_targets
from separatrix.evaluation import error
from separatrix.evaluation.cross_validation import CrossValidation
from separatrix.io.notes import listed, quoted
from separatrix.model.classes import Classes
from separatrix.model.model import Model
from separatrix.model.scored_rows import ScoredRows

_NO_CLASSES = "This picture is for classes, but the model predicts a quantity."


@dataclass(frozen=True, eq=False)
class Scored:
    truth: Ints  # Places among `labels`. Negative for a label that is none of them.
    labels: Sequence[Any]
    scores: Floats | None = None  # Those of the second of two classes, or a column for each of more.
    probabilities: Floats | None = None  # A column for each class.
    decided: Ints | None = None  # The answers, as places among `labels`.
    weights: Floats | None = None
    positive: int | None = None  # The place of the class that matters most, if one was named.

    @property
    def subject(self) -> int | None:
        """The class to speak of, or None for all of several."""
        return 1 if self.positive is None and len(self.labels) == 2 else self.positive

    def ranking(self, place: int) -> Floats:
        """Return what ranks the rows for one class, just as for the AUC of `evaluate`."""
        if self.probabilities is not None and (self.scores is None or len(self.labels) > 2):
            return np.ascontiguousarray(self.probabilities[:, place])
        if self.scores is None:
            raise InputError("This model gives neither scores nor probabilities, so it ranks no rows.")
        if self.scores.ndim == 2:
            return np.ascontiguousarray(self.scores[:, place])
        return self.scores if place else -self.scores

    def known(self) -> "Scored":
        """Keep the rows that weigh something and whose class has scores."""
        kept = (self.truth >= 0) & (True if self.weights is None else self.weights > 0)
        if kept.all():
            return self
        arrays = {name: getattr(self, name) for name in ("scores", "probabilities", "decided", "weights")}
        fewer: dict[str, Any] = {name: None if a is None else a[kept] for name, a in arrays.items()}
        return replace(self, truth=self.truth[kept], **fewer)


def scored(
    source: Any, *data: Any, positive: Any = None, classes: Any = None, probable: bool = False, **options: Any
) -> Scored:
    """Take (model, data), (fitted, X, y), a cross-validation, or (truth, scores).

    A model's data may be rows that it has scored. With none, one fresh from `train` gives its held-out rows.
    Plain scores have a column for each of `classes`, which are by default the sorted labels, or are a vector
    for `positive`. If `probable`, they are probabilities. `options` say how to read a model's data.
    """
    if isinstance(source, Model) and len(data) <= 1:
        return _of_model(source, data[0] if data else source.held_out, positive, options)
    if options:
        raise InputError(f"{listed(list(options))}: no such option, unless a Model is to read a file.")
    if isinstance(source, CrossValidation) and not data:
        found = _of_folds(source)
    elif hasattr(source, "predict") and not isinstance(source, Model) and len(data) == 2:
        found = _of_estimator(source, *data)
    elif np.ndim(source) in (1, 2) and len(data) == 1:
        return _of_arrays(source, data[0], classes, positive, probable)
    else:
        raise InputError(
            "Pass a Model and labelled data; a fitted classifier, X and y; the result of cross_validate; "
            "or the true labels and an array with a value for each."
        )
    return found if positive is None else replace(found, positive=place_of(positive, found.labels))


def place_of(label: Any, labels: Sequence[Any]) -> int:
    if label not in labels:
        raise InputError(f"There is no class {label!r}. The classes are {listed([*map(repr, labels)])}.")
    return list(labels).index(label)


def _of_model(model: Model, data: Any, positive: Any, options: dict[str, Any]) -> Scored:
    if not isinstance(output := model.output, Classes):
        raise InputError(_NO_CLASSES)
    positive = output.positive if positive is None else positive
    place = None if positive is None else output.index_of(positive, "positive")
    if data is None:
        raise InputError("This model holds no cross-validated answers. Pass labelled data too.")
    rows = data if isinstance(data, ScoredRows) else model.scored_rows(data, **options)
    chances = rows.link(rows.scores) if rows.link and rows.scores is not None else None
    return Scored(rows.truth, output.labels, rows.scores, chances, rows.answers, positive=place)


def _of_folds(result: CrossValidation) -> Scored:
    if result.classes is None:
        raise InputError(_NO_CLASSES)
    sample, scores, labels = result._sample, result._answers.scores, result.classes.tolist()
    return Scored(
        sample.truth[result.tested],
        labels,
        None if scores is None else scores[result._order],
        result.probabilities,
        result._answers.answers[result._order],
        sample.weights_of(result.tested),
        None if result._positive is None else place_of(result._positive, labels),
    )


def _of_estimator(fitted: Any, X: Any, y: Any) -> Scored:
    if error.predicts_a_quantity(fitted):
        raise InputError(_NO_CLASSES)
    predicted, truth = error.answers_and_truth(fitted, X, y)
    error.check_labels(predicted, truth)
    labels = np.asarray(getattr(fitted, "classes_", np.unique(predicted))).tolist()
    places = error.positions(truth, labels)
    error.tell_of_unknown(truth, places < 0, labels)
    scores, chances = error.scores_and_probabilities(fitted, X, len(labels))
    if len(labels) == 2 and scores is not None and scores.ndim == 2:
        scores = scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores[:, 0]
    return Scored(places, labels, scores, chances, error.positions(predicted, labels))


def _of_arrays(y: Any, values: Any, classes: Any, positive: Any, probable: bool) -> Scored:
    present, truth, _ = checked_targets(y, len(y), None, None)
    labels = np.asarray(present if classes is None else classes).tolist()
    truth = np.array([place_of(label, labels) for label in present.tolist()])[truth]
    place, values = None if positive is None else place_of(positive, labels), np.asarray(values)
    shapes = [(len(truth), len(labels)), *[(len(truth),)] * (len(labels) == 2)]
    if values.shape not in shapes or values.dtype.kind not in "fiub" or np.isnan(values).any():
        raise InputError(
            f"The classes {listed([*map(quoted, labels)])} need numbers, none NaN, in an array of shape "
            f"{' or '.join(map(str, shapes))}. This one holds {values.dtype} and has shape {values.shape}."
        )
    values = values.astype(np.float64, copy=False)
    if not probable:
        if len(labels) == 2:
            values = values[:, 1] - values[:, 0] if values.ndim == 2 else -values if place == 0 else values
        return Scored(truth, labels, values, positive=place)
    if values.min() < 0 or values.max() > 1:
        raise InputError("Probabilities lie from 0 to 1, and these do not. Pass those of predict_proba.")
    if values.ndim == 1:
        values = np.column_stack([values, 1 - values] if place == 0 else [1 - values, values])
    return Scored(truth, labels, probabilities=values, positive=place)
