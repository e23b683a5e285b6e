"""The discrete searches against their targets, and against a mixed-integer program in HiGHS.

SEPARATRIX_DATA=... python -m benchmarks.discrete
"""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import separatrix as sx
from benchmarks import datasets
from benchmarks.markdown import duration, table
from benchmarks.tasks_exact import count_errors

RACE_SECONDS = 5
RACES = {"Haberman": "haberman", "Pima": "pima-indians-diabetes", "banknote": "banknote_authentication"}
# The program's weights, on standardised columns, are at most 1, and a right row has at least this score.
LEAST_SCORE = 1e-4


def small(name: str) -> datasets.Dataset:
    cells = np.loadtxt(datasets.source(f"small/{name}.csv"), delimiter=",")
    return cells[:, :-1], cells[:, -1] == cells[:, -1].max()


def conditions() -> datasets.Dataset:
    """Return 66 conditions on 250 rows, labelled by five of them with a tenth of the labels flipped."""
    random = np.random.default_rng(0)
    X = random.random((250, 66)) < random.uniform(0.5, 0.95, 66)
    return X.astype(float), X[:, :5].all(axis=1) ^ (random.random(250) < 0.1)


def three_of_seven() -> datasets.Dataset:
    cells = np.loadtxt(datasets.source("small/mofn-3-7-10.tsv"), skiprows=1)
    return cells[:, :-1], cells[:, -1] == 1


def ours(model: Any, X: np.ndarray, y: np.ndarray) -> list[str]:
    start = time.perf_counter()
    model.fit(X, y)
    seconds = time.perf_counter() - start
    return _cells(np.count_nonzero(model.predict(X) != y), model.lower_bound_, seconds)


def highs(X: np.ndarray, y: np.ndarray) -> list[str]:
    """A row's binary variable excuses it. The bound holds only for planes that reach LEAST_SCORE."""
    start = time.perf_counter()
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    Z = np.column_stack([standard, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]
    is_excuse = np.arange(sum(Z.shape)) >= Z.shape[1]
    rows = sparse.hstack([sparse.csr_array(Z), sparse.diags_array(np.abs(Z).sum(axis=1) + LEAST_SCORE)])
    result = milp(
        is_excuse.astype(float),
        integrality=is_excuse,
        bounds=Bounds(np.where(is_excuse, 0, -1), 1),
        constraints=LinearConstraint(rows, LEAST_SCORE),
        options={"time_limit": RACE_SECONDS},
    )
    seconds = time.perf_counter() - start
    if result.x is None:
        return ["no plane", "", "no", duration(seconds)]
    *weights, bias = result.x[~is_excuse]
    return _cells(count_errors(standard, y, weights, bias), math.ceil(result.mip_dual_bound - 1e-6), seconds)


def _cells(errors: int, bound: float, seconds: float) -> list[str]:
    return [str(errors), f"{bound:g}", "yes" if bound >= errors else "no", duration(seconds)]


def targets() -> Iterator[list[str]]:
    works = [
        ("Haberman, 306 × 3", sx.MinErrorClassifier(), small("haberman"), "1 s"),
        ("noisy, 5,000 × 2", sx.MinErrorClassifier(), datasets.noisy(5000, 2), "10 s"),
        ("noisy, 1,000 × 3", sx.MinErrorClassifier(), datasets.noisy(1000, 3), "10 s"),
        (
            "5 of 66 conditions, 250 rows",
            sx.RuleClassifier(kind="conjunction", max_terms=5),
            conditions(),
            "5 s",
        ),
        ("mofn-3-7-10", sx.RuleClassifier(kind="m-of-n", max_terms=7), three_of_seven(), "no errors"),
    ]
    for name, model, data, target in works:
        model.fit(*data)  # compiles off the clock
        yield [name, *ours(model, *data), target]


def races() -> Iterator[list[str]]:
    sx.MinErrorClassifier(RACE_SECONDS).fit(*datasets.noisy(200, 7))  # compiles off the clock
    for name, file in RACES.items():
        data = small(file)
        yield [name, "separatrix", *ours(sx.MinErrorClassifier(RACE_SECONDS), *data)]
        yield [name, "HiGHS", *highs(*data)]


def main() -> None:
    outcome = ["Errors", "Lower bound", "Proved", "Time"]
    try:
        print(table(["Work", *outcome, "Target"], targets()), flush=True)
        print(f"\nWith a limit of {RACE_SECONDS} s each:\n")
        print(table(["Data", "Entrant", *outcome], races()))
    except datasets.MissingDataError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
