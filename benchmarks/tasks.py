"""The kinds of work that are raced. Each loads its input and scores an answer, lower being better."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import datasets
from benchmarks.objective import objective, squared_objective
from benchmarks.tasks_exact import Exact


@dataclass(frozen=True)
class Minimise:
    """Minimise an objective, with no intercept in the race. The answer is (weights, bias)."""

    dataset: str
    bar = 1e-6  # the largest excess that counts as solved

    def load(self) -> datasets.Dataset:
        return datasets.load(self.dataset)

    def excess(self, score: float, best: float) -> float:
        return score / best - 1


@dataclass(frozen=True)
class Fit(Minimise):
    """C × a classifier's summed loss + ½‖w‖²"""

    loss: str
    C: float

    def __str__(self) -> str:
        return f"{self.loss.replace('_', ' ')}, {self.dataset}, C={self.C:g}"

    @property
    def bar(self) -> float:
        return 1e-4 if self.loss == "hinge" else Minimise.bar

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return objective(self.loss, self.C, *data, *answer)


@dataclass(frozen=True)
class L1Fit(Minimise):
    """C × a classifier's summed loss + ‖w‖₁"""

    loss: str
    C: float

    def __str__(self) -> str:
        return f"L1 {self.loss.replace('_', ' ')}, {self.dataset}, C={self.C:g}"

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return objective(self.loss, self.C, *data, *answer, penalty="l1")


class Regression(Minimise):
    """Squared residuals, with a target of ±1 for the two classes."""

    def load(self) -> datasets.Dataset:
        X, y = super().load()
        return X, 2.0 * y - 1


@dataclass(frozen=True)
class LeastSquares(Regression):
    """‖y − Xw‖² + alpha ‖w‖²"""

    alpha: float = 0

    def __str__(self) -> str:
        return (
            f"ridge, {self.dataset}, alpha={self.alpha:g}" if self.alpha else f"least squares, {self.dataset}"
        )

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return squared_objective(*data, *answer, l2=self.alpha)


@dataclass(frozen=True)
class Lasso(Regression):
    """‖y − Xw‖² / 2n + alpha ‖w‖₁, where alpha is a share of the least that makes every weight zero."""

    share: float

    def __str__(self) -> str:
        return f"lasso, {self.dataset}, alpha={self.share:g} of max"

    def alpha(self, data: datasets.Dataset) -> float:
        X, y = data
        return self.share * float(np.abs(X.T @ y).max()) / len(y)

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return squared_objective(*data, *answer, l1=2 * len(data[1]) * self.alpha(data))


@dataclass(frozen=True)
class Read:
    """Parse a LIBSVM file. The answer is (matrix, labels), and must be exactly what the file says."""

    dataset: str
    bar = 0.0

    def __str__(self) -> str:
        return f"read {self.dataset} as a LIBSVM file"

    def load(self) -> Path:
        return datasets.libsvm_file(self.dataset)

    def score(self, _: Path, answer: tuple) -> float:
        """Count the wrong cells and labels."""
        X, y = datasets.load_as_printed(self.dataset)
        matrix, labels = answer
        if matrix.shape != X.shape:
            return np.inf
        return float((sparse.csr_matrix(matrix) != X).nnz + np.count_nonzero(labels != y))

    def excess(self, score: float, best: float) -> float:
        return score


Task = Minimise | Read | Exact
