"""Comparing estimators on arrays."""

from collections.abc import Mapping
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.progress import report
from separatrix.core.types import Floats
from separatrix.evaluation.answers import held_out
from separatrix.evaluation.comparison import Comparison
from separatrix.evaluation.entrants import guessed_kind, our_learners
from separatrix.evaluation.intervals import Kind
from separatrix.evaluation.refitting import repeatable, told_once
from separatrix.evaluation.sample import Sample, kind_of
from separatrix.evaluation.yardsticks import decision_tree

_KINDS: dict[str, Kind] = {"classification": "error", "regression": "squared"}


def compare_on_arrays(
    estimators: Any,
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    shuffle: bool = True,
    seed: int = 0,
) -> Comparison:
    """Cross-validate a dict or list of estimators on the same folds, beside a baseline and a decision tree.

    None stands for all of our learners that suit X and y. Then `task` may say whether whole numbers in y
    are for "classification" or "regression".
    """
    named = None if estimators is None else _named(estimators)
    sample = Sample.of(_kind(named, y, task), X, y, sample_weight, groups)
    folds = sample.folds(cv, repeats, time, shuffle, seed)
    is_numeric = _is_numeric(sample.X)
    if named is None and not is_numeric:
        raise InputError(
            "X is not a matrix of numbers. Give pipelines that encode it, or compare on a table."
        )
    entrants = named or our_learners(sample)
    asked_for = list(entrants)
    if is_numeric:  # Other input, such as text, means nothing without a user's own pipeline.
        entrants.setdefault("decision tree", decision_tree(sample.kind))
    results: dict[str, tuple[Floats, float] | str] = {}
    for name, estimator in entrants.items():
        report(f"Cross-validating {name}")
        with told_once():
            results[name] = _run(repeatable(estimator, seed), sample, folds)
    if all(isinstance(results[name], str) for name in asked_for):
        raise InputError(f"Every estimator failed. {asked_for[0]}: {results[asked_for[0]]}")
    start, baseline = perf_counter(), sample.losses(sample.baseline(folds), folds.tested)
    results.setdefault("baseline", (baseline, perf_counter() - start))
    return Comparison.of(
        results, folds, groups=sample.groups, kind=sample.kind, weights=sample.weights, columns=sample.columns
    )


def _run(estimator: Any, sample: Sample, folds: Folds) -> tuple[Floats, float] | str:
    start = perf_counter()
    try:
        losses = sample.losses(held_out(estimator, sample, folds).answers, folds.tested)
    except Exception as error:  # Whatever one entrant raises must not cost the others' results.
        return str(error) or type(error).__name__
    return losses, perf_counter() - start


def _named(estimators: Any) -> dict[str, Any]:
    if not isinstance(estimators, Mapping | list | tuple) or not estimators:
        raise InputError(
            'Give the estimators to compare as a list, or as a dict such as {"svm": sx.LinearSVC()}.'
        )
    if isinstance(estimators, Mapping):
        return {str(name): estimator for name, estimator in estimators.items()}
    names = [type(each[-1] if isinstance(each, Pipeline) else each).__name__ for each in estimators]
    return {
        name if names.count(name) == 1 else f"{name} {names[: i + 1].count(name)}": estimators[i]
        for i, name in enumerate(names)
    }


def _kind(named: dict[str, Any] | None, y: Any, task: str | None) -> Kind:
    if task is not None and task not in _KINDS:
        raise InputError(f'task must be "classification" or "regression", not {task!r}.')
    kinds = {kind_of(estimator) for estimator in (named or {}).values()} | ({_KINDS[task]} if task else set())
    if len(kinds) > 1:
        raise InputError("Classifiers and regressors cannot be compared. Give only one kind.")
    return kinds.pop() if kinds else guessed_kind(y)


def _is_numeric(X: Any) -> bool:
    if sparse.issparse(X) or (isinstance(X, np.ndarray) and X.dtype.kind in "fiub"):
        return bool(X.ndim == 2)
    if isinstance(X, list | tuple) and isinstance(X[0], str):
        return False
    try:
        check_array(X, ensure_all_finite=False)
    except (ValueError, TypeError):
        return False
    return True
