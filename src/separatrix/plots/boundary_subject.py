"""A classifier and its rows in one form, whether it is a plane, an estimator, a pipeline or a `Model`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from separatrix.core.errors import InputError
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.linear import LinearModel
from separatrix.core.types import Data, Floats, Ints
from separatrix.features.bends import BendFeature
from separatrix.features.categories import UNSEEN
from separatrix.features.design import Design
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.io.tables import ReadOptions
from separatrix.model.model import Model
from separatrix.model.table_encoding import readers_of
from separatrix.model.table_inputs import TableInputs


@dataclass(frozen=True, eq=False)
class Subject:
    labels: Sequence[str]
    truth: Ints  # Positions in `labels`, or UNSEEN.
    answers: Ints
    # The user's own columns if `score` is set, and otherwise the features that `linear` weighs.
    X: Data
    names: Sequence[str] = ()
    score: Callable[[Floats], Floats] | None = None  # Of any points in one or two columns. 0 is the boundary.
    linear: LinearModel | None = None
    space: str = "columns"
    is_svm: bool = False
    has_labels: bool = True  # Without them, `truth` repeats the answers.


def subject_of(classifier: Any, X: Any, y: Any, options: dict[str, Any]) -> Subject:
    if isinstance(classifier, Model):
        if X is None or y is not None:
            raise InputError("With a Model, pass a file or a table that holds the labels too, and no y.")
        return _of_model(classifier, X, options)
    if options:
        raise InputError(f"{', '.join(options)}: only a Model with a file takes options for reading.")
    if isinstance(classifier, Hyperplane):
        return _of_plane(classifier, X, y)
    if not (hasattr(classifier, "classes_") and hasattr(classifier, "decision_function")):
        raise InputError("A boundary needs a Hyperplane, a Model, or a fitted classifier that gives scores.")
    if X is None or y is None:
        raise InputError("Pass the rows X and their labels y, which say where to look.")
    return _of_estimator(classifier, X, y)


def _of_plane(plane: Hyperplane, X: Any, y: Any) -> Subject:
    X = np.empty((0, len(plane.weights))) if X is None else X
    rows = X.tocsr() if sparse.issparse(X) else np.atleast_2d(np.asarray(X, np.float64))
    truth = answers = (plane.predict(rows) > 0).astype(np.intp)
    if y is not None:
        plane.margins(rows, y)  # It refuses labels that name no side.
        truth = (np.asarray(y) == 1).astype(np.intp)
    subject = Subject(("negative", "positive"), truth, answers, rows, has_labels=y is not None)
    if points := _few_columns(X if np.ndim(X) == 2 else rows):
        return replace(subject, X=points[0], names=points[1], score=plane.score)
    return replace(subject, linear=LinearModel(plane.weights[None], np.array([plane.bias])))


def _of_estimator(estimator: Any, X: Any, y: Any) -> Subject:
    labels = estimator.classes_.tolist()
    answers, truth = _positions(estimator.predict(X), labels), _positions(np.ravel(y), labels)
    if len(truth) != len(answers):
        raise InputError(f"X has {len(answers):,} rows, but y has {len(truth):,} labels.")
    if (truth == UNSEEN).all():
        raise InputError("None of the labels in y is among the classifier's classes_.")
    is_pipeline = hasattr(estimator, "steps")
    last = estimator[-1] if is_pipeline else estimator
    subject = Subject(list(map(str, labels)), truth, answers, X, is_svm="SVC" in type(last).__name__)
    if found := _few_columns(X):
        points, names = found

        def score(grid: Floats) -> Floats:
            is_named = hasattr(estimator, "feature_names_in_")
            rows = pl.DataFrame(grid, list(names), orient="row") if is_named else grid
            return np.asarray(
                estimator.decision_function(sparse.csr_matrix(grid) if sparse.issparse(X) else rows)
            )

        return replace(subject, X=points, names=names, score=score)
    if not hasattr(last, "coef_"):
        raise InputError(f"{type(last).__name__} has no plane to project on. Fit it on one or two columns.")
    features = estimator[:-1].transform(X) if is_pipeline and len(estimator) > 1 else X
    if hasattr(last, "_linear_model"):
        features, linear = last._features(features), last._linear_model()
    else:
        linear = LinearModel(dense(last.coef_), np.full(last.coef_.shape[0], last.intercept_, np.float64))
    features = features.tocsr() if sparse.issparse(features) else np.asarray(features)
    return replace(subject, X=features, linear=linear, space="features" if is_pipeline else "columns")


def _of_model(model: Model, data: Any, options: dict[str, Any]) -> Subject:
    output, inputs = model._as_classifier(), model.inputs
    numbers = _few_numbers(model)
    parts, answers, cells, places = [], [], [], []
    for (table, X, *_), scores in model._scored(data, options):
        if numbers:
            read = [
                table.only_numbers(inputs.locate(table, f.column), f.unit, f.empty_words) for f in numbers
            ]
            X = np.column_stack(read)
        parts.append(X.to_matrix() if isinstance(X, Design) else X)
        answers.append(output.decide(scores))
        cells.append(output.cells(table, inputs.locate(table, output.column)).to_frame(output.column))
        places.append(table.places)
    # Labels are judged together, as one batch may hold none that the model knows.
    targets = replace(table, frame=pl.concat(cells, how="vertical_relaxed"), places=np.concatenate(places))
    labelled, truth = output.read(targets, output.column)
    is_sparse = any(map(sparse.issparse, parts))
    X = sparse.vstack(list(map(sparse.csr_matrix, parts)), "csr") if is_sparse else np.vstack(parts)
    # Unequal costs move the boundary away from a score of 0.
    linear = replace(model.linear, bias=model.linear.bias - output._sign * (output.threshold or 0.0))
    is_svm = model.summary.get("learner") == "svm" and not output.threshold
    subject = Subject(output.labels, truth, np.concatenate(answers)[labelled], X[labelled], is_svm=is_svm)
    if not numbers:
        return replace(subject, linear=linear, space="features")
    names = [number.column for number in numbers]

    def score(grid: Floats) -> Floats:
        batches = inputs.batches(pl.DataFrame(grid, names, orient="row"), output.column, ReadOptions())
        return np.concatenate([batch.scores(linear) for batch in batches])

    return replace(subject, names=names, score=score)


def _few_numbers(model: Model) -> list[NumberFeature | BendFeature]:
    """Return how the model reads its columns, if they are one or two and hold numbers."""
    found: dict[str, NumberFeature | BendFeature] = {}
    for feature in model.inputs.features if isinstance(model.inputs, TableInputs) else ():
        is_numeric_function = isinstance(feature, FunctionFeature) and not feature.texts
        for reader in getattr(feature, "numbers", ()) if is_numeric_function else readers_of(feature):
            if not isinstance(reader, NumberFeature | BendFeature):
                return []
            found.setdefault(reader.column, reader)
    return list(found.values()) if len(found) <= 2 else []


def _few_columns(X: Any) -> tuple[Floats, list[str]] | None:
    """Return X and its columns' names, if they are one or two and hold numbers."""
    try:
        if len(shape := np.shape(X)) != 2 or shape[1] > 2:
            return None
        points = dense(X)
    except (TypeError, ValueError):
        return None
    return points, [str(name) for name in getattr(X, "columns", ["x₁", "x₂"][: shape[1]])]


def _positions(values: Any, labels: list[Any]) -> Ints:
    position = {label: k for k, label in enumerate(labels)}
    return np.array([position.get(value, UNSEEN) for value in np.asarray(values).tolist()], np.intp)


def dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X, np.float64)
