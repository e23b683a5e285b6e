"""Work with one right answer and no tolerance: perceptron passes, naive Bayes, and the fewest errors."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from benchmarks import datasets


@dataclass(frozen=True)
class Exact:
    """The answer is (weights,). Its score is its largest distance from weights computed here, relatively."""

    dataset: str
    bar = 1e-9

    def load(self) -> datasets.Dataset:
        return datasets.load(self.dataset)

    def expected(self, X: datasets.Matrix, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        expected = self.expected(*data)
        return float(np.abs(answer[0] - expected).max() / np.abs(expected).max())

    def excess(self, score: float, best: float) -> float:
        return score


@dataclass(frozen=True)
class PerceptronPasses(Exact):
    """Passes through the origin, in one fixed order, so that every entrant makes the very same updates."""

    passes: int

    def __str__(self) -> str:
        return f"perceptron, {self.dataset}, {self.passes} passes"

    def load(self) -> datasets.Dataset:
        X, y = super().load()
        order = np.random.default_rng(0).permutation(len(y))  # some files are sorted by label
        return X[order], y[order]

    def expected(self, X: datasets.Matrix, y: np.ndarray) -> np.ndarray:
        if sparse.issparse(X):
            rows = list(
                zip(np.split(X.indices, X.indptr[1:-1]), np.split(X.data, X.indptr[1:-1]), strict=True)
            )
        else:
            rows = [(slice(None), row) for row in X]
        weights = np.zeros(X.shape[1])
        for _ in range(self.passes):
            for (columns, values), sign in zip(rows, (2.0 * y - 1).tolist(), strict=True):
                if sign * (weights[columns] @ values) <= 0:
                    weights[columns] += sign * values
        return weights


class NaiveBayes(Exact):
    """Multinomial naive Bayes with add-one smoothing. The weights are log probabilities."""

    def __str__(self) -> str:
        return f"multinomial naive Bayes, {self.dataset}"

    def expected(self, X: datasets.Matrix, y: np.ndarray) -> np.ndarray:
        counts = 1 + np.vstack([np.asarray(X[y == label].sum(axis=0)) for label in np.unique(y)])
        return np.log(counts / counts.sum(axis=1, keepdims=True))


class FewestErrors(Exact):
    """The answer is (weights, bias). Its score is the errors that it really makes, beyond the fewest."""

    def __str__(self) -> str:
        return f"exact minimum error, {self.dataset}"

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return float(count_errors(*data, *answer) - self.fewest(*data))

    @staticmethod
    def fewest(X: np.ndarray, y: np.ndarray) -> int:
        """Try the plane through each three rows. With no ties, a slight tilt gets those three right."""
        fewest = len(y)
        for first in range(len(y) - 2):
            pairs = np.array(list(combinations(range(first + 1, len(y)), 2)))
            moved = X - X[first]
            margins = np.cross(moved[pairs[:, 0]], moved[pairs[:, 1]]) @ moved.T * (2 * y - 1)
            np.put_along_axis(margins, pairs, 0, axis=1)
            fewest = min(fewest, (margins < 0).sum(axis=1).min(), (margins > 0).sum(axis=1).min())
        return int(fewest)


def count_errors(X: np.ndarray, y: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> int:
    return int(np.count_nonzero((X @ np.ravel(weights) + np.ravel(bias) > 0) != y))
