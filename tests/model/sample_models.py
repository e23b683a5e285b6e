"""Small models of every kind, from generated data. Run this module to save those that `saved/` lacks."""

import shutil
import subprocess
import sys
import tempfile
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from media_samples import image_folder, sound_folder
from workflow.sample_tables import accounts, as_libsvm, customers, houses, written

import separatrix as sx
from separatrix.features.design import Design
from separatrix.io.tables import ReadOptions

SAVED = Path(__file__).with_name("saved")
FUNCTIONS = {"owner's burden": lambda row: row["price"] / row["income"] if row["home"] == "owner" else None}


def names():
    return sorted(path.stem for path in SAVED.glob("*.sx"))


def opened(name):
    """Return a saved model, and the file or folder that it was tried on."""
    return sx.load(SAVED / f"{name}.sx", functions=FUNCTIONS), next(SAVED.glob(f"{name}.input*"))


def trained(data, target=None, **options):
    model = sx.train(data, target, folds=2, **options)
    (batch,) = model.inputs.batches(data, model.output.column, ReadOptions())
    return model.with_typical_row(batch.X.to_matrix() if isinstance(batch.X, Design) else batch.X)


def doses(rows=400):
    """The response rises by 2 for each mg up to 40 mg, and then falls by 1."""
    dose = np.random.default_rng(0).integers(0, 101, rows)
    response = np.minimum(2.0 * dose, 120.5 - dose) + np.random.default_rng(1).normal(0, 0.1, rows)
    return pl.DataFrame({"dose": [f"{each} mg" for each in dose], "response": response.round(2)})


def towns(rows=400):
    table = customers(rows)
    return table.with_columns(table["home"].scatter(range(4), ["boat", "tent", "hut", "van"]))


def sales(rows=300):
    """Sales grow by 36.525 a year, and are 50 higher on Saturdays."""
    random = np.random.default_rng(0)
    hours = random.integers(0, 24 * 900, rows)
    times = [datetime(2021, 1, 1) + timedelta(hours=int(each)) for each in hours]
    sold = hours / 240 + [50 * (time.weekday() == 5) for time in times] + random.normal(0, 0.1, rows)
    when = pl.Series([f"{time:%d/%m/%Y %H:%M}" for time in times]).scatter(5, None)
    return pl.DataFrame({"when": when, "sold": sold.round(2)})


def tickets(rows=90):
    random = np.random.default_rng(0)
    topics = {
        "billing": ["invoice", "refund"],
        "delivery": ["parcel", "courier"],
        "login": ["password", "密码"],
    }
    filler = ["please", "help", "my", "the", "is", "again", "today", "wrong", "still", "thanks"]
    teams = random.choice(list(topics), rows)
    texts = [
        " ".join(random.permutation([*random.choice(filler, 5), random.choice(topics[t])])) for t in teams
    ]
    return pl.DataFrame({"message": texts, "days": random.integers(0, 30, rows), "team": teams})


def counts(rows=80):
    """LIBSVM text in which feature 1 is always there, and the others seldom are."""
    random = np.random.default_rng(0)
    X = random.integers(1, 9, (rows, 6)) * (random.random((rows, 6)) < [1, 0.3, 0.3, 0.3, 0.3, 0.3])
    return as_libsvm(X, (X[:, 0] > 4) + (X[:, 1] > 0).astype(int))


def _recipes(scratch):
    """Yield a name, the data, the target and the options, which are None for LIBLINEAR's logistic."""
    yield "v1-bends", doses(), "response", {"bends": True, "alpha": 0.001}
    commas = doses().with_columns(pl.col("dose").str.replace(" mg", ",5"))
    yield "v1-decimal", commas, "response", {"bends": False, "alpha": 0.001}
    yield "v1-rare", towns(), "churn", {"C": 1, "bends": False, "positive": "No", "cost": 3}
    yield "v1-rule", accounts(), "churn", {"learner": "rule", "max_terms": 4}
    yield "v1-dates", sales(), "sold", {"alpha": 0.001}
    yield "v1-text", tickets(), "team", {"text": ["message"], "learner": "svm", "C": 1, "bends": False}
    products = {"degree": 2, "interact": [("area", "district")], "alpha": 0.1, "bends": False}
    yield "v1-products", houses(), "price", products
    yield "v1-function", customers(), "churn", {"features": FUNCTIONS, "C": 1, "bends": False}
    yield "v1-sparse", written(scratch, counts(), "counts"), None, {"learner": "naive-bayes", "alpha": 1}
    yield "v1-liblinear", written(scratch, counts(), "counts"), None, None
    yield "v1-image", image_folder(scratch / "images", count=4), None, {"C": 1}
    yield "v1-sound", sound_folder(scratch / "sounds", count=4), None, {"C": 1}


def _from_liblinear(data):
    path = data.with_name("liblinear.model")
    subprocess.run(
        [sys.executable, "-m", "separatrix", "liblinear", "train", "-q", "-s", "0", data, path], check=True
    )
    return sx.load(path)


def _save(name, data, target, options):
    model = _from_liblinear(data) if options is None else trained(data, target, **options)
    model.save(SAVED / f"{name}.sx")
    if isinstance(data, pl.DataFrame):
        data.head(8).write_csv(SAVED / f"{name}.input.txt")
    elif data.is_file():
        (SAVED / f"{name}.input.txt").write_text("".join(data.read_text().splitlines(keepends=True)[:8]))
    else:
        (SAVED / f"{name}.input").mkdir()
        for folder in data.iterdir():
            first = min(file for file in folder.iterdir() if file.suffix in (".png", ".flac"))
            shutil.copy(first, SAVED / f"{name}.input" / f"{folder.name}{first.suffix}")
    model, tried_on = opened(name)
    model.predict_table(tried_on).write_csv(SAVED / f"{name}.expected.csv")


if __name__ == "__main__":
    warnings.simplefilter("ignore", sx.DataWarning)
    with tempfile.TemporaryDirectory() as folder:
        for recipe in _recipes(Path(folder)):
            if recipe[0] not in names():
                _save(*recipe)
