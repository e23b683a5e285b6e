"""Fitting a fresh copy of any scikit-learn estimator, many times over."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Labels
from separatrix.estimators.base import LinearEstimator


def repeatable(estimator: Any, seed: int) -> Any:
    """Return a copy in which no `random_state` is left to chance. In our estimators none ever is."""
    if isinstance(estimator, LinearEstimator):
        return clone(estimator)
    parameters = estimator.get_params()
    unset = [
        name
        for name in _random_states(estimator)
        if parameters[name] is None
        and not isinstance(parameters.get(name.rpartition("__")[0]), LinearEstimator)
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32))


def reseeded(estimator: Any, seed: int) -> Any:
    """Return a copy with every `random_state` replaced."""
    return clone(estimator).set_params(**{name: seed + i for i, name in enumerate(_random_states(estimator))})


def fitted(estimator: Any, X: Any, y: Labels, weights: Floats | None) -> Any:
    model, names = clone(estimator), [] if weights is None else _weight_arguments(estimator, needed=True)
    model.fit(X, y, **dict.fromkeys(names, weights))
    return model


def taken_apart(estimator: Any) -> tuple[Any, Any]:
    """Return a pipeline's transformers, or None, and its learner. A subclass may fit in its own way."""
    if type(estimator) is Pipeline and len(estimator) > 1:
        return estimator[:-1], estimator[-1]
    return None, estimator


def transformed(transformers: Any, X: Any, y: Labels, weights: Floats | None, X_test: Any) -> tuple[Any, Any]:
    """Fit a copy of the transformers on X alone, and return what they make of X and of X_test."""
    steps = clone(transformers)
    names = [] if weights is None else _weight_arguments(steps, needed=False)
    X = steps.fit_transform(X, y, **dict.fromkeys(names, weights))
    for _, step in steps.steps:  # Pipeline.transform takes a last step with no state to be unfitted.
        X_test = step.transform(X_test) if hasattr(step, "transform") else X_test
    return X, X_test


@contextmanager
def told_once() -> Iterator[None]:
    """Pass on each distinct warning once, and only the first of the ConvergenceWarnings."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    distinct: dict[object, warnings.WarningMessage] = {}
    for each in caught or ():
        distinct.setdefault(issubclass(each.category, ConvergenceWarning) or str(each.message), each)
    for each in distinct.values():
        warnings.warn(each.message, stacklevel=4)


def _random_states(estimator: Any) -> list[str]:
    return [name for name in estimator.get_params() if name.rpartition("__")[2] == "random_state"]


def _weight_arguments(estimator: Any, *, needed: bool) -> list[str]:
    """A pipeline's learner must take the weights. Its transformers get them if they can."""
    if isinstance(estimator, Pipeline):
        return [
            f"{name}__{argument}"
            for name, step in estimator.steps
            if hasattr(step, "fit")
            for argument in _weight_arguments(step, needed=needed and step is estimator[-1])
        ]
    parameters = inspect.signature(estimator.fit).parameters
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())  # As a search does.
    if "sample_weight" in parameters or (needed and passes_on):
        return ["sample_weight"]
    if needed:
        raise InputError(f"{type(estimator).__name__} takes no sample_weight. Repeat the rows, in groups.")
    return []
