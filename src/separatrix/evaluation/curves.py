"""Training and held-out error, as the rows grow more or the model grows more flexible."""

import difflib
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.progress import report
from separatrix.core.types import Floats, Ints
from separatrix.evaluation.answers import Answers, along, held_out
from separatrix.evaluation.intervals import Kind, as_error
from separatrix.evaluation.polynomial import with_polynomial_terms
from separatrix.evaluation.refitting import repeatable, told_once
from separatrix.evaluation.sample import Sample, kind_of
from separatrix.evaluation.splits import moments_of
from separatrix.evaluation.text import error_name, figure, span, table

_Point = tuple[float, float, tuple[float, float]]


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """The arrays have an entry for each of `values`. Every point is tested on the same rows."""

    parameter: str
    values: list[Any]
    training_errors: Floats
    errors: Floats  # On held-out rows.
    intervals: Floats  # Of `errors`: a low and a high end in each row.
    baseline_error: float
    kind: Kind

    @classmethod
    def of(
        cls, parameter: str, values: list[Any], points: list[_Point], sample: Sample, folds: Folds
    ) -> Self:
        training, errors, intervals = (np.array(column) for column in zip(*points, strict=True))
        baseline = _point(Answers(sample.baseline(folds)), sample, folds)[1]
        return cls(parameter, values, training, errors, intervals, baseline, sample.kind)

    @property
    def best(self) -> Any:
        """The value with the lowest held-out error. Having been picked for it, that error is optimistic."""
        return self.values[int(self.errors.argmin())]

    def to_dict(self) -> dict[str, object]:
        return {
            "measure": error_name(self.kind).lower(),
            "parameter": self.parameter,
            "values": self.values,
            "training_errors": self.training_errors.tolist(),
            "errors": self.errors.tolist(),
            "intervals": self.intervals.tolist(),
            "baseline_error": self.baseline_error,
        }

    def __repr__(self) -> str:
        name, kind = error_name(self.kind), self.kind
        rows = [
            [
                f"{value:.4g}" if isinstance(value, float) else str(value),
                figure(training, kind),
                figure(error, kind),
                span(interval, kind),
            ]
            for value, training, error, interval in zip(
                self.values, self.training_errors, self.errors, self.intervals.tolist(), strict=True
            )
        ]
        return table([[self.parameter, f"training {name}", f"held-out {name}", "95% interval"], *rows])


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    sizes: Any = 6,
    *,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    shuffle: bool = True,
    seed: int = 0,
) -> Curve:
    """Cross-validate on more and more of each fold's training rows.

    `sizes` lists row counts, or fractions of the most that every fold has. A count makes that many, each
    twice the last. Smaller samples lie within larger ones, and keep the classes' proportions. With `groups`
    they take one group after another, and with `time` the latest rows.
    """
    sample = Sample.of(kind_of(estimator), X, y, sample_weight, groups)
    folds = sample.folds(cv, repeats, time, shuffle, seed)
    estimator, rng = repeatable(estimator, seed), np.random.default_rng(seed)
    moments = None if time is None else moments_of(time, folds.n_rows)
    queues = [_queued(train, sample, moments, rng) for train, _ in folds]
    counts, points = _counts(sizes, min(map(len, queues))), []
    with told_once():
        for count in counts:
            report(f"Learning from {count:,} rows")
            fewer = Folds(folds.n_rows, folds.tested, folds.edges, tuple(np.sort(q[:count]) for q in queues))
            points.append(_point(held_out(estimator, sample, fewer, training=True), sample, folds))
    return Curve.of("rows", counts, points, sample, folds)


def flexibility_curve(
    estimator: Any,
    X: Any,
    y: Any,
    parameter: str,
    values: Any,
    *,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    shuffle: bool = True,
    seed: int = 0,
) -> Curve:
    """Cross-validate at each value of a parameter, such as "C", "alpha" or "tfidfvectorizer__min_df".

    If the estimator has no parameter called "degree", that name means the degree of polynomial terms
    of the standardised columns.
    """
    sample = Sample.of(kind_of(estimator), X, y, sample_weight, groups)
    folds = sample.folds(cv, repeats, time, shuffle, seed)
    if isinstance(values, str) or not np.iterable(values) or not (values := list(values)):
        raise InputError(f"values must list the values of {parameter} to try.")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    estimator = repeatable(estimator, seed)
    if parameter == "degree" and not _paths_to(estimator, parameter):
        estimator = with_polynomial_terms(estimator)
    with told_once():
        path = along(estimator, sample, folds, _path_to(estimator, parameter), values)
        points = {position: _point(answers, sample, folds) for position, answers in path}
    return Curve.of(parameter, values, [points[i] for i in range(len(values))], sample, folds)


def _point(answers: Answers, sample: Sample, folds: Folds) -> _Point:
    losses = sample.losses(answers.answers, folds.tested)
    return (
        as_error(answers.training_loss, sample.kind),
        sample.error(losses, folds),
        sample.interval(losses, folds),
    )


def _queued(train: Ints, sample: Sample, moments: Ints | None, rng: np.random.Generator) -> Ints:
    """Order a fold's training rows so that any first few make a fair smaller sample."""
    train = rng.permutation(train if sample.weights is None else train[sample.weights[train] > 0])
    if moments is not None:
        return train[np.argsort(-moments[train], kind="stable")]
    if sample.groups is not None:
        return train[
            np.argsort(rng.permutation(sample.groups.max() + 1)[sample.groups[train]], kind="stable")
        ]
    if sample.labels is None:
        return train
    train = train[np.argsort(sample.truth[train], kind="stable")]
    totals = np.bincount(sample.truth[train])
    ranks = np.arange(len(train)) - np.repeat(np.cumsum(totals) - totals, totals)
    return train[np.argsort(ranks / np.repeat(totals, totals), kind="stable")]


def _counts(sizes: Any, most: int) -> list[int]:
    if isinstance(sizes, Integral) and 0 < int(sizes) < 64:
        return sorted({max(most >> halvings, min(most, 10)) for halvings in range(int(sizes))})
    if np.ndim(sizes) != 1 or not len(sizes) or not all(isinstance(size, Real) for size in sizes):
        raise InputError(f"sizes must be a number of points, or list row counts or fractions, not {sizes!r}.")
    for size in sizes:
        if not 0 < size <= most:
            raise InputError(f"sizes holds {size}, but a fold can learn from 1 to {most:,} rows.")
    is_fraction = [size <= 1 and not isinstance(size, Integral) for size in sizes]
    return sorted(
        {max(1, round(s * most if part else s)) for s, part in zip(sizes, is_fraction, strict=True)}
    )


def _paths_to(estimator: Any, parameter: str) -> list[str]:
    names = estimator.get_params()
    return [parameter] if parameter in names else [name for name in names if name.endswith(f"__{parameter}")]


def _path_to(estimator: Any, parameter: str) -> str:
    """A parameter of one step of a pipeline needs no prefix."""
    paths = _paths_to(estimator, parameter)
    if len(paths) == 1:
        return paths[0]
    nearest = paths or difflib.get_close_matches(str(parameter), estimator.get_params(), n=1)
    owner = "The pipeline" if isinstance(estimator, Pipeline) else type(estimator).__name__
    remedy = f"Did you mean {' or '.join(map(repr, nearest))}?" if nearest else "See its get_params()."
    raise InputError(f"{owner} has {'more than one' if paths else 'no'} parameter {parameter!r}. {remedy}")
