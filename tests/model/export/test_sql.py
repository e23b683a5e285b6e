"""The exported SELECT, run by real engines, against the model."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from sql_engines import DIALECTS, ERRORS, assert_matches, connect, fetch, load, model_of, run

import separatrix as sx
from separatrix.core.calibration import Calibration
from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.dates import CalendarFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.io.tables import ReadOptions, read_table
from separatrix.model.classes import Classes
from separatrix.model.export.sql import MOST_WEIGHTS, to_sql
from separatrix.model.links import Logit

every_engine = pytest.mark.parametrize("dialect", DIALECTS)
pytestmark = pytest.mark.filterwarnings("ignore::separatrix.io.notes.DataWarning")

SAVED = Path(__file__).parent.parent / "saved"
X = NumberFeature("x", 2.0, 3.0, False)
COLOUR = CategoryFeature("colour", ("blue", "red"))
SIZE = CategoryFeature("size", ("", "l", "s"), rare=("xl", "xs"))
FEATURES = (
    replace(X, flags_empty=True),
    BendFeature("x", (-3, 0, 1, 4.5), 2.0),
    COLOUR,
    SIZE,
    ProductFeature((X, X), 1.7),
    ProductFeature((COLOUR, X, SIZE), 0.4),
)
ROWS = pl.DataFrame({"x": [None, -1e12, -3, -1, 0, 0.5, 2, 4.5, 9, 3e4, 1e12]})
ROWS = ROWS.join(pl.DataFrame({"colour": ["red", "Blue", "green"]}), how="cross")
ROWS = ROWS.join(pl.DataFrame({"size": ["S", "L", "XL", "new", None]}), how="cross")
TWO, THREE = Classes("y", ("no", "yes"), "text"), Classes("y", ("1", "2", "10"), "integer")
OUTPUTS = {
    "regression": (None, None),
    "no probabilities": (TWO, None),
    "logistic": (TWO, Logit()),
    "booleans": (Classes("y", ("false", "true"), "boolean"), Logit()),
    "floats": (Classes("y", ("-0.5", "0.7"), "float"), None),
    "threshold": (replace(TWO, positive="yes", cost=5.0, threshold=-1.2), Logit()),
    "threshold of the first class": (replace(TWO, positive="no", cost=5.0, threshold=-1.2), Logit()),
    "calibrated": (TWO, Calibration(2.5, np.array([-0.3]))),
    "several": (THREE, None),
    "softmax": (THREE, Logit()),
    "several calibrated": (THREE, Calibration(0.5, np.array([2, -1, 0.1]))),
}


@every_engine
@pytest.mark.parametrize("kind", OUTPUTS)
def test_every_kind_of_feature_and_answer(dialect, kind):
    output, link = OUTPUTS[kind]
    model = model_of(*FEATURES, output=output, link=link)
    assert_matches(run(dialect, model, ROWS), model, ROWS)


@every_engine
def test_ties_fall_as_in_the_model(dialect):
    rows = pl.DataFrame({"x": [-1, 2, 5]})
    for output, slopes, expected in [
        (TWO, [1.0], ["no", "no", "yes"]),
        (replace(TWO, positive="no", threshold=0.0), [1.0], ["no", "yes", "yes"]),
        (THREE, [-1.0, 1.0, 1.0], [1, 1, 2]),
    ]:
        linear = LinearModel(np.array(slopes)[:, None], np.zeros(len(slopes)))
        model = replace(model_of(X, output=output), linear=linear)
        assert run(dialect, model, rows)["prediction"] == model.predict(rows).tolist() == expected


@every_engine
@pytest.mark.parametrize("output", [TWO, THREE])
def test_an_unreadable_row_has_no_answers_and_spoils_no_other(dialect, output):
    model = model_of(X, output=output, link=Logit())
    result = run(dialect, model, pl.DataFrame({"x": ["1", "oops"], "id": [7, 8]}), keep=["id"])
    assert result.pop("id") == [7, 8]
    assert result.pop("unreadable") == [None, "x"]
    assert all(good is not None and bad is None for good, bad in result.values())


@every_engine
def test_a_missing_column_is_an_error(dialect):
    with pytest.raises(ERRORS, match="colour"):
        run(dialect, model_of(X, COLOUR), ROWS.drop("colour"))
    with pytest.raises(ERRORS, match="badge"):
        run(dialect, model_of(X), ROWS, keep=["badge"])


@every_engine
def test_users_text_stays_text(dialect):
    texts = [
        "a'b",
        'c"d',
        "e\\",
        "f\\'; DROP TABLE data; --",
        "%s ?",
        "<b>",
        "=1+1",
        "*/ g\n-- h\r",
        "{0} $1",
    ]
    features = [CategoryFeature(text, tuple(sorted(t.lower() for t in texts[:7]))) for text in texts]
    output = Classes("y\nSELECT 1; --\0", tuple(texts), "text")
    model = model_of(*features, output=output, link=Logit())
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({text: rng.choice(texts, 200) for text in texts})
    result = run(dialect, model, rows, table=texts[3] + '"', keep=texts)
    assert_matches(result, model, rows)
    assert set(result["prediction"]) == set(texts)
    assert all(result[text] == rows[text].to_list() and f"probability_{text}" in result for text in texts)


def test_nul():
    model = model_of(X, output=Classes("y", ("a\0b", "c"), "text"), link=Logit())
    for dialect in ("sqlite", "duckdb"):
        assert set(run(dialect, model, ROWS)["prediction"]) == {"a\0b", "c"}
    with pytest.raises(InputError, match=r"cannot hold the NUL in 'a\\x00b'"):
        to_sql(model, dialect="postgres")
    with pytest.raises(InputError, match=r"no way to write the name 'a\\x00'"):
        to_sql(model_of(replace(X, column="a\0")))


@every_engine
def test_names_that_collide(dialect):
    long = "é" * 40
    names = ["prediction", "input_prediction", "unreadable", "score1", "t", "select", "kept1", long]
    output = Classes("y", ("AA", "Aa", f"{long}1", f"{long}2"), "text", match_case=True)
    model = model_of(*(replace(X, column=name) for name in names), output=output, link=Logit())
    rows = pl.DataFrame(np.random.default_rng(0).normal(size=(20, len(names))), schema=names)
    result = run(dialect, model, rows, table="scores", keep=[*names[:3], "prediction", 5])
    assert list(result)[:5] == [
        "input_prediction",
        "input_input_prediction",
        "input_unreadable",
        "t",
        "prediction",
    ]
    assert result["input_prediction"] == rows["prediction"].to_list()
    assert ("probability_Aa" if dialect == "postgres" else "probability_Aa_2") in result
    assert_matches(result, model, rows)


@pytest.mark.parametrize(
    ("dialect", "names", "cause"),
    [
        ("sqlite", "xX", "ignores case"),
        ("duckdb", "xX", "ignores case"),
        ("postgres", ["x" * 63, "x" * 64], "63"),
    ],
)
def test_columns_that_an_engine_cannot_tell_apart_are_refused(dialect, names, cause):
    with pytest.raises(InputError, match=cause):
        to_sql(model_of(*(replace(X, column=name) for name in names)), dialect=dialect)


@pytest.mark.parametrize(
    ("dialect", "schema"), [("sqlite", "temp"), ("duckdb", "temp"), ("postgres", "pg_temp")]
)
def test_a_table_in_a_schema_and_the_select_as_a_view(dialect, schema):
    model = model_of(X, output=TWO, link=Logit())
    with connect(dialect) as connection:
        load(connection, ROWS)
        connection.execute(
            f"CREATE TEMP VIEW scored AS\n{to_sql(model, dialect=dialect, table=f'{schema}.data')}"
        )
        assert_matches(fetch(connection, "SELECT * FROM scored"), model, ROWS)


@every_engine
def test_many_columns_values_and_classes(dialect):
    rng = np.random.default_rng(0)
    wide = pl.DataFrame(rng.normal(size=(3, 1100 if dialect == "sqlite" else 300)))
    keys = tuple(f"v{k}" for k in range(3000))
    classes = Classes("y", keys[:201], "text")
    for model, rows in [
        (model_of(*(replace(X, column=name) for name in wide.columns)), wide),
        (model_of(CategoryFeature("x", keys)), pl.DataFrame({"x": keys[::100]})),
        (model_of(X, output=classes, link=Logit()), ROWS[::20]),
    ]:
        assert_matches(run(dialect, model, rows), model, rows)


def test_what_cannot_be_exported_is_refused_by_name():
    rng = np.random.default_rng(0)
    notes = [" ".join(rng.choice(["good", "bad", "late", "parcel", "the", "very"], 12)) for _ in range(60)]
    with_text = sx.train(pl.DataFrame({"note": notes, "y": ["a", "b"] * 30}), target="y", text=["note"])
    for model, message in [
        (with_text, 'Column "note" is text'),
        (model_of(FunctionFeature(replace(X, column="ratio"))), 'function "ratio"'),
        (sx.load(SAVED / "v1-libsvm.sx"), "LIBSVM"),
        (model_of(CategoryFeature("x", tuple(map(str, range(MOST_WEIGHTS + 1))))), "50,001 weights"),
        (model_of(*(replace(X, column=f"x{k}") for k in range(2000))), "2,001 columns"),
    ]:
        with pytest.raises(InputError, match=message):
            to_sql(model)
    with pytest.raises(InputError, match="sqlite, duckdb or postgres"):
        to_sql(model_of(X), dialect="oracle")


def test_images_are_refused(tmp_path):
    rng = np.random.default_rng(0)
    for k in range(20):
        (folder := tmp_path / "ab"[k % 2]).mkdir(exist_ok=True)
        Image.fromarray(rng.integers(0, 256, (8, 8), np.uint8)).save(folder / f"{k}.png")
    with pytest.raises(InputError, match="images or sound"):
        to_sql(sx.train(tmp_path))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A saved model with whatever features training gives to dates, curves and interactions."""
    rng = np.random.default_rng(0)
    seconds, x = rng.integers(15 * 10**8, 16 * 10**8, 600), rng.normal(size=600)
    is_yes = np.abs(x) + (seconds % 86_400 > 40_000) + rng.normal(0, 0.3, 600) > 1.3
    rows = pl.DataFrame(
        {
            "at": seconds.astype("datetime64[s]").astype(str),
            "x": x,
            "plan": rng.choice(["basic", "plus"], 600),
            "y": np.where(is_yes, "yes", "no"),
        }
    )
    options = {"learner": "svm", "probabilities": True, "positive": "no", "cost": 3, "bends": True}
    path = tmp_path_factory.mktemp("sql") / "model.sx"
    sx.train(rows, target="y", interact=[("x", "plan")], **options).save(path)
    return sx.load(path), rows


@every_engine
def test_a_trained_and_saved_model(dialect, trained):
    model, rows = trained
    assert {BendFeature, CalendarFeature, ProductFeature} <= set(map(type, model.inputs.features))
    assert_matches(run(dialect, model, rows), model, rows)


@pytest.fixture(
    scope="module",
    params=[
        ("telco-churn.csv", "Churn", []),
        ("titanic.csv", "Survived", ["Name"]),
        ("adult.test.gz", 15, []),
        ("penguins-raw.csv", "Species", ["Comments"]),
    ],
    ids=lambda param: param[0],
)
def real(request, data_folder):
    """A model, and the file's cells as text, as a loaded CSV has them."""
    name, target, texts = request.param
    with warnings.catch_warnings(action="ignore"):
        rows = read_table(data_folder / "tables" / name, None, ReadOptions()).frame
        rows = rows.drop(texts, strict=False).head(2500)
        return sx.train(rows, target=target), rows


@every_engine
def test_real_files(dialect, real):
    model, rows = real
    assert_matches(run(dialect, model, rows), model, rows)


def test_duckdb_reading_a_csv_with_its_own_guesses(data_folder, monkeypatch):
    monkeypatch.chdir(data_folder / "tables")
    path = "telco-churn.csv"
    model = sx.train(pl.read_csv(path, infer_schema=False, n_rows=500), target="Churn")
    with connect("duckdb") as connection:
        result = fetch(connection, model.export("sql", dialect="duckdb", table=path))
    assert_matches(result, model, path)
