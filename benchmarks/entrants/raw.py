"""How separatrix and scikit-learn take raw input."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.entrants.base import Run, Solver
from benchmarks.tasks_raw import PREDICTIONS, WORDS, OnRawInput, PredictArray, Train, Vectorise

SCRIPT = Path(__file__).parents[1] / "script_to_beat.py"


def prepare_ours(task: OnRawInput, data: Any) -> Run:
    import separatrix as sx

    if isinstance(task, Vectorise):
        return _vectoriser(sx.TextVectorizer(**task.settings), data)
    if isinstance(task, Train):
        command = [Path(sys.executable).with_name("separatrix"), "train", data[0], "--target", task.target]
        return lambda tol, **_: _process([*command, "--json", "-o", "model.sx"])
    rows, y = data
    if isinstance(task, PredictArray):
        return _one_by_one(lambda: sx.LogisticRegression().fit(rows, y).predict, rows[:, None], y)
    table = [row | {"y": label} for row, label in zip(rows, y, strict=True)]
    return _one_by_one(lambda: sx.train(table, "y").predict_one, rows, y)


def scikit_learn_solvers(task: OnRawInput) -> Iterator[Solver]:
    if not isinstance(task, Train):
        yield Solver("default")
        return
    for solver in ("liblinear",) if task.dataset == "imdb" else ("newton-cholesky", "lbfgs"):
        yield Solver(f"script, {solver}", options={"solver": solver})


def prepare_scikit_learn(task: OnRawInput, data: Any) -> Run:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    if isinstance(task, Vectorise):
        return _vectoriser(TfidfVectorizer(token_pattern=WORDS, **task.settings), data)
    if isinstance(task, Train):
        return lambda tol, solver: _process([sys.executable, SCRIPT, *data, solver])
    rows, y = data
    model = LogisticRegression(solver="newton-cholesky")
    if isinstance(task, PredictArray):
        return _one_by_one(lambda: model.fit(rows, y).predict, rows[:, None], y)
    # The leanest pipeline that takes a raw row: it has no data frame, and no scaler.
    pipeline = make_pipeline(DictVectorizer(sparse=False), model)
    return _one_by_one(lambda: pipeline.fit(rows, y).predict, [[row] for row in rows], y)


def _vectoriser(vectoriser: Any, texts: list[str]) -> Run:
    def run(tol: None, **_: Any) -> Any:
        matrix = vectoriser.fit_transform(texts)
        return lambda: (matrix,)

    return run


def _process(command: list[Any]) -> Callable[[], tuple]:
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    return lambda: (json.loads(output)["error"],)


def _one_by_one(train: Callable[[], Callable[[Any], Any]], rows: Sequence[Any], y: Sequence[Any]) -> Run:
    """The first call trains, and the clock keeps a later one. Polars' threads would not survive a fork."""
    trained, rows = [], list(rows[:PREDICTIONS])

    def run(tol: None, **_: Any) -> Any:
        trained[:] = trained or [train()]
        answers = list(map(trained[0], rows))
        return lambda: (np.mean(np.ravel(answers) != y[:PREDICTIONS]),)

    return run
