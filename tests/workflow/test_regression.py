import numpy as np
import polars as pl
import pytest
from sklearn import linear_model
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workflow.sample_tables import as_libsvm, houses, written

import separatrix as sx
from separatrix.evaluation.splits import make_folds

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")

HOUSES = houses()
REGRESSORS = ["least-squares", "ridge", "lasso", "elastic-net", "svm"]
RANDOM = np.random.default_rng(0)
TARGETS = {
    "fractions": (RANDOM.normal(size=200), "regression"),
    "whole dollars": (RANDOM.integers(10**6, size=200), "regression"),
    "ages": (RANDOM.integers(18, 70, size=200), "regression"),
    "a short table": ([12, 31, 18, 44, 27, 31], "regression"),
    "with a unit": ([f"{i * 1.5} kg" for i in range(200)], "regression"),
    "two fractions": ([0.2, 0.7] * 100, "classification"),
    "class numbers": (np.arange(200) % 40, "classification"),
    "postcodes": ([f"0{2100 + i % 40}" for i in range(200)], "classification"),
    "declared categories": (
        pl.Series([f"{i % 20}.5" for i in range(200)], dtype=pl.Categorical),
        "classification",
    ),
}


@pytest.mark.parametrize(("cells", "task"), TARGETS.values(), ids=TARGETS)
def test_the_task_follows_from_the_target(cells, task):
    assert sx.train({"x": np.sin(np.arange(len(cells))), "y": cells}, "y", learner="ridge").task == task


def test_numbers_that_could_be_either_get_a_note_and_the_task_can_be_set():
    table = HOUSES.with_columns(price=(pl.col("price") / 30_000).round())
    with pytest.warns(sx.DataWarning, match="as classes. If they are amounts, pass --task regression"):
        sx.train(table, "price", C=1)
    assert sx.train(table, "price", task="regression").summary["r2"] > 0.9
    assert len(sx.train(HOUSES, "age", task="classification", C=1).classes) == HOUSES["age"].n_unique()


def test_the_held_out_figures_are_those_of_a_plain_pipeline():
    X, y = HOUSES.select("area", "age").to_numpy(), HOUSES["price"].to_numpy()
    pipeline = make_pipeline(StandardScaler(), linear_model.Ridge(alpha=30))
    misses = cross_val_predict(pipeline, X, y, cv=list(make_folds(y, stratify=False, seed=3))) - y
    model = sx.train(HOUSES.drop("district"), "price", alpha=30, seed=3, bends=False)
    assert model.summary["error"] == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert model.summary["r2"] == pytest.approx(1 - np.mean(misses**2) / y.var())
    assert model.summary["training_r2"] == pytest.approx(pipeline.fit(X, y).score(X, y))
    np.testing.assert_allclose(model.predict(HOUSES), pipeline.predict(X))


@pytest.mark.parametrize("learner", REGRESSORS)
def test_defaults_reach_the_noise_whatever_the_targets_unit(learner):
    dollars = sx.train(HOUSES, "price", learner=learner)
    millions = sx.train(HOUSES.with_columns(pl.col("price") / 1e6 + 7), "price", learner=learner)
    assert dollars.evaluate(houses(2000, seed=1)).error < 21_500
    np.testing.assert_allclose((millions.predict(HOUSES) - 7) * 1e6, dollars.predict(HOUSES), atol=300)


def test_epsilon_is_in_the_targets_units():
    misses = sx.train(HOUSES, "price", learner="svm", epsilon=100_000).predict(HOUSES) - HOUSES["price"]
    assert np.abs(misses).max() == pytest.approx(100_000, rel=0.25)


@pytest.mark.parametrize("learner", REGRESSORS)
def test_a_libsvm_file_of_raw_amounts_is_learnt_saved_and_scored(tmp_path, learner):
    X = HOUSES.select("area", "age", pl.col("district") == "centre").to_numpy()
    path = written(tmp_path, as_libsvm(X, HOUSES["price"]), "houses.txt")
    sx.train(path, learner=learner).save(tmp_path / "model.sx")
    model = sx.load(tmp_path / "model.sx")
    assert model.evaluate(path).error == pytest.approx(model.summary["training_error"])
    assert model.summary["error"] < 23_000
    assert model.predict_one({1: 100, 2: 10, 3: 1}) == pytest.approx(341_000, rel=0.04)


@pytest.mark.parametrize(
    ("written_as", "separator"),
    [
        (lambda price: f"${price:,.0f}", ","),
        (lambda price: f"{price:_.2f} €".replace(".", ",").replace("_", "."), ";"),
        (lambda price: f"{price} USD", "\t"),
    ],
)
def test_a_target_is_read_as_people_write_numbers(tmp_path, written_as, separator):
    prices = pl.Series("price", [*map(written_as, HOUSES["price"])]).scatter([3, 8], [None, "-"])
    text = HOUSES.with_columns(prices).write_csv(separator=separator, decimal_comma=separator == ";")
    with pytest.warns(sx.DataWarning, match="line 5: .* Left out 2 such rows"):
        model = sx.train(written(tmp_path, text), "price")
    clean = sx.train(HOUSES.filter(~np.isin(np.arange(150), [3, 8])), "price")
    assert model.summary["error"] == clean.summary["error"]
    assert model.evaluate(tmp_path / "data.csv").error == pytest.approx(clean.summary["training_error"])


def test_words_in_a_quantity_are_named_and_can_be_left_out(tmp_path):
    prices = HOUSES["price"].cast(pl.String).scatter(range(10, 40), "on request")
    path = written(tmp_path, HOUSES.with_columns(prices))
    with pytest.raises(sx.InputError, match=r'line 12: column "price" holds "on request".* --number price'):
        sx.train(path, "price")
    assert sx.train(path, "price", number="price").evaluate(path).rows == 120


@pytest.mark.parametrize("order", [["price"], ["district", "price"]])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("ids", [np.arange(150), np.cumsum(RANDOM.integers(1, 10**6, 150))])
def test_a_running_id_does_not_give_away_a_sorted_quantity(ids, descending, order):
    table = HOUSES.sort(order, descending=descending).drop("area")
    with pytest.warns(sx.DataWarning, match='Left out "ref"'):
        assert sx.train(table.with_columns(ref=ids), "price").summary["r2"] < 0.2


def test_a_row_for_each_year_is_a_trend_and_not_an_id():
    table = {"Year": range(1990, 2020), "sales": np.arange(30) * 2.5}
    assert sx.train(table, "sales", learner="least-squares").predict_one({"Year": 2030}) == pytest.approx(100)


def test_a_regression_has_no_classes_to_count_or_give_probabilities_for():
    model = sx.train(HOUSES, "price")
    for ask in (model.predict_proba, lambda table: sx.error(model, table, table["price"])):
        with pytest.raises(sx.InputError, match="predicts a quantity"):
            ask(HOUSES)
