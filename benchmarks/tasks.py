"""The kinds of work that are raced. Each loads its input and scores an answer, lower being better."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import datasets
from benchmarks.objective import objective


@dataclass(frozen=True)
class Fit:
    """Minimise an L2-penalised loss. The answer is (weights, bias)."""

    dataset: str
    loss: str
    C: float

    def __str__(self) -> str:
        return f"{self.loss.replace('_', ' ')}, {self.dataset}, C={self.C:g}"

    @property
    def bar(self) -> float:
        """The largest excess that counts as solved."""
        return 1e-4 if self.loss == "hinge" else 1e-6

    def load(self) -> datasets.Dataset:
        return datasets.load(self.dataset)

    def score(self, data: datasets.Dataset, answer: tuple) -> float:
        return objective(self.loss, self.C, *data, *answer)

    def excess(self, score: float, best: float) -> float:
        return score / best - 1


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
        X, y = datasets.load(self.dataset)

        def write_printed_values(path: Path) -> None:
            np.save(path, np.fromiter((float(f"{value:g}") for value in X.data), dtype=np.float64))

        X.data = np.load(datasets.cached_file(f"{self.dataset}-printed.npy", write_printed_values))
        matrix, labels = answer
        if matrix.shape != X.shape:
            return np.inf
        return float((sparse.csr_matrix(matrix) != X).nnz + np.count_nonzero(labels != y))

    def excess(self, score: float, best: float) -> float:
        return score


Task = Fit | Read
