"""Whole processes that load a model and predict a small CSV file: ours, and a scikit-learn script."""

import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.entrants import OURS
from benchmarks.entrants.scikit_learn import SCIKIT_LEARN
from benchmarks.machine import Machine, child_environment

TRAIN_PIPELINE = """
import pickle, pandas
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
rows = pandas.read_csv("rows.csv")
features = make_column_transformer((StandardScaler(), ["age", "spend"]), (OneHotEncoder(), ["plan"]))
pipeline = make_pipeline(features, LogisticRegression()).fit(rows, rows["left"])
with open("pipeline.pickle", "wb") as file:
    pickle.dump(pipeline, file)
"""
PREDICT_WITH_PIPELINE = """
import pickle, pandas
with open("pipeline.pickle", "rb") as file:
    print(*pickle.load(file).predict(pandas.read_csv("rows.csv")), sep="\\n")
"""


def predict_seconds(machine: Machine) -> tuple[float, float]:
    """Return our time and scikit-learn's: the fastest of six, as the first may be writing bytecode."""
    separatrix, python = Path(machine.python(OURS)).with_name("separatrix"), machine.python(SCIKIT_LEARN)
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, env=child_environment(), check=True, capture_output=True)
        Path(folder, "rows.csv").write_text(_customers())
        run([separatrix, "train", "rows.csv", "--target", "left", "-o", "model.sx"])
        run([python, "-c", TRAIN_PIPELINE])
        commands = [separatrix, "predict", "model.sx", "rows.csv"], [python, "-c", PREDICT_WITH_PIPELINE]
        ours, theirs = (min(timeit.repeat(partial(run, each), number=1, repeat=6)) for each in commands)
    return ours, theirs


def _customers(count: int = 300) -> str:
    random = np.random.default_rng(0)
    ages, spends = random.integers(18, 80, count), random.gamma(2, 30, count).round(2)
    plans = random.choice(["basic", "plus", "family"], count)
    left = np.where(ages / 20 - spends / 30 + random.logistic(size=count) > 0, "yes", "no")
    rows = [("age", "spend", "plan", "left"), *zip(ages, spends, plans, left, strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
