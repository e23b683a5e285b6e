"""Judging an algorithm where data can be had for the asking: train and test afresh, many times."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Floats, Labels
from separatrix.estimators.inputs import checked_amounts, checked_number
from separatrix.evaluation.intervals import Kind, as_error, independent_interval
from separatrix.evaluation.refitting import reseeded, told_once
from separatrix.evaluation.sample import count_rows, indexable, kind_of, losses
from separatrix.evaluation.text import error_name, figure, span

Generator: TypeAlias = Callable[[int, np.random.Generator], tuple[Any, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Trials:
    """`interval` covers the algorithm's expected error, over training samples of `n_train` rows."""

    error: float
    interval: tuple[float, float]
    errors: Floats  # Each trial's test error.
    training_errors: Floats
    n_train: int
    n_test: int
    kind: Kind

    def to_dict(self) -> dict[str, object]:
        return {
            "measure": error_name(self.kind).lower(),
            "error": self.error,
            "interval": list(self.interval),
            "errors": self.errors.tolist(),
            "training_errors": self.training_errors.tolist(),
            "n_train": self.n_train,
            "n_test": self.n_test,
        }

    def __repr__(self) -> str:
        return (
            f"Expected {error_name(self.kind)} of the algorithm: {figure(self.error, self.kind)} "
            f"(95% interval {span(self.interval, self.kind)})\n"
            f"{len(self.errors):,} trials, each trained on {self.n_train:,} fresh rows and tested on "
            f"{self.n_test:,}, gave {span((self.errors.min(), self.errors.max()), self.kind)}"
        )


def trials(
    estimator: Any,
    generator: Generator,
    *,
    n_train: int = 100,
    n_test: int = 1000,
    repeats: int = 30,
    seed: int = 0,
) -> Trials:
    """Train and test on fresh rows from `generator(n_rows, rng) -> (X, y)`, with a new `random_state` too.

    The rows depend on `seed` alone, so two algorithms given the same seed meet the same data.
    """
    kind, repeats = kind_of(estimator), at_least_two("repeats", repeats)
    n_train, n_test = at_least_two("n_train", n_train), checked_number("n_test", n_test, whole=True)
    rng = np.random.default_rng(checked_number("seed", seed, zero=True, whole=True))
    training, test = np.empty(repeats), np.empty(repeats)
    with told_once():
        for trial in range(repeats):
            report(f"Trial {trial + 1} of {repeats}")
            shown, fresh = drawn(generator, n_train, rng, kind), drawn(generator, n_test, rng, kind)
            judge = trained(estimator, *shown, rng, kind)
            training[trial], test[trial] = judge(*shown).mean(), judge(*fresh).mean()
    error, interval = float(as_error(test.mean(), kind)), independent_interval(test, n_test, kind)
    return Trials(error, interval, as_error(test, kind), as_error(training, kind), n_train, n_test, kind)


def at_least_two(name: str, value: Any) -> int:
    if checked_number(name, value, whole=True) < 2:
        raise InputError(f"{name} must be at least 2, not {value}.")
    return int(value)


def drawn(generator: Generator, n_rows: int, rng: np.random.Generator, kind: Kind) -> tuple[Any, Labels]:
    pair: Any = generator(n_rows, rng) if callable(generator) else None
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise InputError("The generator must be a function of (n_rows, rng) that returns (X, y).")
    X, y = indexable(pair[0]), np.asarray(pair[1])
    if count_rows(X) != n_rows or y.shape[:1] != (n_rows,):
        raise InputError(
            f"Asked for {n_rows:,} rows, the generator gave {count_rows(X):,} in X, and y of shape {y.shape}."
        )
    return X, y if kind == "error" else checked_amounts(y, n_rows, None, several=True)[0]


def trained(
    estimator: Any, X: Any, y: Labels, rng: np.random.Generator, kind: Kind
) -> Callable[[Any, Labels], Floats]:
    """Fit with a fresh `random_state`, and return a function that gives the model's loss on each row."""
    model = reseeded(estimator, int(rng.integers(2**31)))
    if kind == "error" and (y == y[0]).all():  # A small sample may hold one class, and so one answer.
        return lambda _, truth: losses(truth.ravel(), np.repeat(y[:1], len(truth)), kind)
    model.fit(X, y)
    return lambda rows, truth: losses(truth, np.asarray(model.predict(rows)), kind).ravel()
