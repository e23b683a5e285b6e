"""Work on raw input: text to TF-IDF, whole processes that train, and single predictions."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import datasets, training_plan
from benchmarks.objective import objective

# On ASCII text, these are separatrix's words.
WORDS = r"[a-z0-9]+|[!?$%]"
PREDICTIONS = 1000


@dataclass(frozen=True)
class Vectorise:
    """Sublinear TF-IDF of terms seen twice. Columns may come in any order, so the rows' sums are compared."""

    dataset: str
    longest: int
    bar = 1e-9

    def __str__(self) -> str:
        return f"TF-IDF of {'words' if self.longest == 1 else 'words and pairs'}, {self.dataset}"

    @property
    def settings(self) -> dict:
        return {"ngram_range": (1, self.longest), "min_df": 2, "sublinear_tf": True}

    def load(self) -> list[str]:
        return [text.encode("ascii", "ignore").decode() for _, text in datasets.imdb_reviews()]

    def score(self, texts: list[str], answer: tuple) -> float:
        sums = np.asarray(answer[0].sum(axis=1)).ravel()
        # Each entrant is checked against whichever came first, which is a peer.
        first = datasets.cached_file(
            f"{self.dataset}-sums-{self.longest}.npy", lambda path: np.save(path, sums)
        )
        return float(np.abs(sums - np.load(first)).max())

    def excess(self, score: float, best: float) -> float:
        return score


@dataclass(frozen=True)
class Accurate:
    """The answer is an error rate, which must be within a point of the best."""

    dataset: str
    bar = 0.01

    def score(self, _: object, answer: tuple) -> float:
        return float(answer[0])

    def excess(self, score: float, best: float) -> float:
        return score - best


@dataclass(frozen=True)
class Train(Accurate):
    """A whole process that reads a file, tunes by nested folds, prints the error and saves a model."""

    file: str
    target: str

    def __str__(self) -> str:
        return f"whole process: train on {self.dataset}"

    def load(self) -> tuple[Path, Path]:
        """Return the file, and the folds and grid that `train` uses on it."""
        path = datasets.source(self.file)
        return path, training_plan.saved(path, self.target)


@dataclass(frozen=True)
class TrainOnLibsvm:
    """A whole process that reads a LIBSVM file, fits LIBLINEAR's default SVM and writes its model file."""

    dataset: str
    bar = 1e-6

    def __str__(self) -> str:
        return f"whole process: liblinear train on {self.dataset}"

    def load(self) -> Path:
        return datasets.libsvm_file(self.dataset)

    def score(self, _: Path, answer: tuple) -> float:
        return objective("squared_hinge", 1, *datasets.load_as_printed(self.dataset), *answer)

    def excess(self, score: float, best: float) -> float:
        return score / best - 1


class PredictArray(Accurate):
    def __str__(self) -> str:
        return f"{PREDICTIONS:,} single predictions from an array, {self.dataset}"

    def load(self) -> datasets.Dataset:
        X, y = datasets.load(self.dataset)
        return X[:PREDICTIONS], y[:PREDICTIONS]


class PredictRow(Accurate):
    bar = 0.03  # each entrant has its own features

    def __str__(self) -> str:
        return f"{PREDICTIONS:,} single predictions from a raw row, {self.dataset}"

    def load(self) -> tuple[list[dict], list[str]]:
        with datasets.source("tables/telco-churn.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            del row["customerID"]
            row |= {
                name: float(row[name].strip() or 0) for name in ("tenure", "MonthlyCharges", "TotalCharges")
            }
        return rows, [row.pop("Churn") for row in rows]


OnRawInput = Vectorise | Train | PredictArray | PredictRow
