"""Why a test error differs from run to run: the training rows, the test rows, or the learner's own luck."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Floats, Labels
from separatrix.estimators.inputs import checked_number
from separatrix.evaluation.intervals import Kind
from separatrix.evaluation.refitting import told_once
from separatrix.evaluation.sample import Sample, kind_of, take
from separatrix.evaluation.text import figure, table
from separatrix.evaluation.trials import at_least_two, drawn, trained

# Test rows only measure here, and their own luck is subtracted, so more of them just sharpen the result.
_MEASURING_ROWS = 5000


@dataclass(frozen=True, repr=False)
class Variation:
    """Variances of one run's test error, which add up to `total`. For a quantity, of its mean squared error.

    Each is unbiased, so one that is truly near zero can come out just below it.
    """

    mean: float
    training_sample: float
    test_sample: float
    learner: float
    n_train: int
    n_test: int
    kind: Kind

    @property
    def total(self) -> float:
        return self.training_sample + self.test_sample + self.learner

    @property
    def shares(self) -> dict[str, float]:
        parts = {
            name: max(getattr(self, name), 0.0) for name in ("training_sample", "test_sample", "learner")
        }
        return {name: part / (sum(parts.values()) or 1) for name, part in parts.items()}

    def to_dict(self) -> dict[str, object]:
        return asdict(self) | {"total": self.total, "shares": self.shares}

    def __repr__(self) -> str:
        measure = "error" if self.kind == "error" else "mean squared error"
        rows = [
            [name.replace("_", " "), figure(max(getattr(self, name), 0) ** 0.5, self.kind), f"{share:.0%}"]
            for name, share in (self.shares | {"total": 1}).items()
        ]
        return (
            f"Trained on {self.n_train:,} rows and tested on {self.n_test:,}, the "
            f"{measure} averages {figure(self.mean, self.kind)}\n"
        ) + table([["source", "standard deviation", "share of variance"], *rows])


def variation(
    estimator: Any,
    source: Any,
    y: Any = None,
    *,
    n_train: int | None = None,
    n_test: int | None = None,
    samples: int | None = None,
    seeds: int = 3,
    seed: int = 0,
) -> Variation:
    """Split the variance of training on `n_train` rows, and testing on `n_test`, among its three sources.

    `source` is a `generator(n_rows, rng) -> (X, y)`, or X with its `y`. The estimator is fitted `seeds`
    times on each of `samples` training samples. Samples of a fixed X share no rows, as overlap would hide
    their differences, so the result describes a training size well below that of X.
    """
    kind, seeds = kind_of(estimator), at_least_two("seeds", seeds)
    rng = np.random.default_rng(checked_number("seed", seed, zero=True, whole=True))
    samples = at_least_two("samples", (30 if y is None else 8) if samples is None else samples)
    n_train = None if n_train is None else at_least_two("n_train", n_train)
    n_test = None if n_test is None else checked_number("n_test", n_test, whole=True)
    shown: Iterable[tuple[Any, Labels]]
    if y is None:
        n_train, n_test = n_train or 100, n_test or 1000
        fresh = drawn(source, _MEASURING_ROWS, rng, kind)
        shown = (drawn(source, n_train, rng, kind) for _ in range(samples))
    else:
        sample = Sample.of(kind, source, y)
        order = rng.permutation(len(sample.y))
        n_train = n_train or max(2, len(order) * 2 // 3 // samples)
        if (needed := samples * n_train + 2) > len(order):
            raise InputError(
                f"{samples} separate samples of {n_train:,} rows, and some to test on, need {needed:,} rows, "
                f"but X has {len(order):,}. Lower n_train or samples."
            )
        hands, rest = order[: samples * n_train].reshape(samples, -1), order[samples * n_train :]
        fresh, n_test = (take(sample.X, rest), sample.y[rest]), n_test or len(rest)
        shown = ((take(sample.X, rows), sample.y[rows]) for rows in hands)
    averages, within, by_row = [], [], []
    with told_once():
        for number, rows in enumerate(shown, 1):
            report(f"Training sample {number} of {samples}")
            losses = np.array([trained(estimator, *rows, rng, kind)(*fresh) for _ in range(seeds)])
            averages.append(losses.mean(axis=0))
            within.append(_variance_of_true_means(losses))
            by_row.append(losses.var(axis=1, ddof=1).mean())
    learner = float(np.mean(within))
    training = _variance_of_true_means(np.array(averages)) - learner / seeds
    return Variation(
        float(np.mean(averages)), training, float(np.mean(by_row)) / n_test, learner, n_train, n_test, kind
    )


def _variance_of_true_means(losses: Floats) -> float:
    """Return how much models' true errors vary, from a row of losses for each on the same test rows."""
    gaps = losses - losses[0]  # So that equal models give exactly zero.
    gaps -= gaps.mean(axis=0)
    test_luck = gaps.var(axis=1, ddof=1) / gaps.shape[1]
    return float((gaps.mean(axis=1) ** 2 - test_luck).sum() / (len(gaps) - 1))
