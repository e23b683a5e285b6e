"""Cross-validation: a grid of logistic fits, and the held-out errors of naive Bayes and ridge."""

from dataclasses import dataclass

import numpy as np

from benchmarks import datasets
from benchmarks.objective import MARGIN_LOSSES
from benchmarks.tasks import Minimise
from benchmarks.tasks_exact import Exact, NaiveBayes

Splits = list[tuple[np.ndarray, np.ndarray]]


def splits(n_rows: int, count: int) -> Splits:
    """Every entrant gets the same shuffled folds."""
    fold = np.random.default_rng(0).permutation(n_rows) % count
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]


@dataclass(frozen=True)
class Tuning(Minimise):
    """Logistic fits on scikit-learn's default grid. The answer's axes are fold, C and column, then any bias.

    The score is the geometric mean of the objectives, so the bar applies to the fits' mean excess.
    """

    folds = 5
    Cs = np.logspace(-4, 4, 10)

    def __str__(self) -> str:
        return f"5 folds × 10 values of C, logistic, {self.dataset}"

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        (X, y), logs = data, []
        for (train, _), planes in zip(splits(len(y), self.folds), answer[0], strict=True):
            weights, bias = planes[:, : X.shape[1]], planes[:, X.shape[1] :].sum(axis=1)
            margins = (X @ weights.T + bias)[train] * (2 * y[train, None] - 1)
            losses = MARGIN_LOSSES["logistic"](margins).sum(axis=0)
            logs.append(np.log(self.Cs * losses + (weights**2).sum(axis=1) / 2))
        return float(np.nan_to_num(np.exp(np.mean(logs)), nan=np.inf))


@dataclass(frozen=True)
class BayesFolds(Exact):
    """The answer is each fold's share of mistakes."""

    folds = 10

    def __str__(self) -> str:
        return f"10-fold multinomial naive Bayes, {self.dataset}"

    def expected(self, X: datasets.Matrix, y: np.ndarray) -> np.ndarray:
        def error(train: np.ndarray, test: np.ndarray) -> float:
            weights = NaiveBayes(self.dataset).expected(X[train], y[train])
            return np.mean((X[test] @ weights.T + np.log(np.bincount(y[train]))).argmax(axis=1) != y[test])

        return np.array([error(*split) for split in splits(len(y), self.folds)])


@dataclass(frozen=True)
class RidgeFolds(Exact):
    """Ridge with alpha=1 and an intercept, on a target of ±1. The answer is each fold's RMSE."""

    folds = 10
    bar = 1e-6

    def __str__(self) -> str:
        return f"10-fold ridge, {self.dataset}"

    def load(self) -> datasets.Dataset:
        X, y = super().load()
        return X, 2.0 * y - 1

    def expected(self, X: datasets.Matrix, y: np.ndarray) -> np.ndarray:
        def rmse(train: np.ndarray, test: np.ndarray) -> float:
            centred, centre, mean = X[train], X[train].mean(axis=0), y[train].mean()
            centred -= centre
            weights = np.linalg.solve(centred.T @ centred + np.eye(X.shape[1]), centred.T @ (y[train] - mean))
            return np.sqrt(np.mean(((X[test] - centre) @ weights + mean - y[test]) ** 2))

        return np.array([rmse(*split) for split in splits(len(y), self.folds)])


OverFolds = Tuning | BayesFolds | RidgeFolds
