"""The scoreboard. A case's name is its row, with a letter where the row has several.

X, y = CASES["8b"].load()
"""

from collections.abc import Sequence
from string import ascii_lowercase

from benchmarks.stopwatch import LONGEST_FIT
from benchmarks.tasks import Fit, L1Fit, Lasso, LeastSquares, Read, Task
from benchmarks.tasks_exact import FewestErrors, NaiveBayes, PerceptronPasses
from benchmarks.tasks_folds import BayesFolds, RidgeFolds, Tuning
from benchmarks.tasks_raw import PredictArray, PredictRow, Train, TrainOnLibsvm, Vectorise

CASES: dict[str, Task] = {
    "1": Fit("fashion-binary", "logistic", C=1),
    "2": Fit("kddcup99", "logistic", C=1),
    "3": Fit("fashion", "softmax", C=1),
    "4": Fit("fashion-binary", "squared_hinge", C=1),
    "5a": Fit("fashion-binary", "hinge", C=1),
    "5b": Fit("kddcup99", "hinge", C=1),
    "6a": Fit("ijcnn1", "logistic", C=1),
    "6b": Fit("a9a", "logistic", C=1),
    "7": Fit("imdb", "logistic", C=10),
    "8a": Fit("imdb", "squared_hinge", C=1),
    "8b": Fit("imdb", "hinge", C=1),
    "9a": Fit("20news", "squared_hinge", C=1),
    "9b": Fit("20news", "softmax", C=10),
    "9c": Fit("banking77", "squared_hinge", C=1),
    "9d": Fit("banking77", "softmax", C=10),
    "10a": L1Fit("imdb", "logistic", C=1),
    "10b": L1Fit("imdb", "squared_hinge", C=1),
    "10c": L1Fit("leukemia", "logistic", C=1),
    "10d": L1Fit("leukemia", "squared_hinge", C=1),
    "10e": Lasso("fashion-binary", share=0.01),
    "10f": Lasso("imdb", share=0.01),
    "11a": PerceptronPasses("fashion-binary", passes=10),
    "11b": PerceptronPasses("imdb", passes=10),
    "12a": NaiveBayes("imdb"),
    "12b": NaiveBayes("20news"),
    "13a": LeastSquares("kddcup99"),
    "13b": LeastSquares("fashion-binary"),
    "13c": LeastSquares("kddcup99", alpha=1),
    "13d": LeastSquares("fashion-binary", alpha=1),
    "14a": Tuning("ijcnn1"),
    "14b": Tuning("fashion-binary"),
    "14c": Tuning("imdb"),
    "15a": BayesFolds("imdb"),
    "15b": BayesFolds("20news"),
    "15c": RidgeFolds("kddcup99"),
    "15d": RidgeFolds("fashion-binary"),
    "16": Read("imdb"),
    "17": TrainOnLibsvm("imdb"),
    "18a": Vectorise("imdb", longest=1),
    "18b": Vectorise("imdb", longest=2),
    "19a": Train("adult", "tables/adult.data.gz", target="15"),
    "19b": Train("imdb", "text/imdb-train.tsv.xz", target="label"),
    "20a": PredictArray("ijcnn1"),
    "20b": PredictRow("telco"),
    "21": Fit("tiny", "logistic", C=1),
    "22": FewestErrors("noisy-100x3"),
}

# A row whose only peer is weak would flatter the geometric mean.
OUTSIDE_THE_MEAN = {"22"}

# Where a row names its rival, the other peers stay out.
ONLY_PEERS = {case: {"scikit-learn"} for case in ("11a", "11b", "12a", "12b", "21")}
ONLY_PEERS |= {"17": {"liblinear-train"}, "22": {"e01loss"}}

# Rows whose fits are stopped before the usual limit, in seconds.
SHORTER_LIMITS = {"5": 25.0, "10": 10.0, "22": 5.0}


def row_of(case: str) -> str:
    return case.rstrip(ascii_lowercase)


def longest_fit(case: str) -> float:
    return SHORTER_LIMITS.get(row_of(case), LONGEST_FIT)


def select(names: Sequence[str]) -> list[str]:
    """Return the cases that these rows or cases name, in the order given. No name means all."""
    chosen = []
    for name in names or CASES:
        matches = [case for case in CASES if name in (case, row_of(case))]
        if not matches:
            raise ValueError(f"there is no row or case {name}. Choose from {', '.join(CASES)}.")
        chosen += matches
    return list(dict.fromkeys(chosen))
