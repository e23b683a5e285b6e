import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from workflow.sample_tables import as_libsvm, customers, houses, written

import separatrix as sx

HOUSES = houses()


def test_least_squares_is_reported_in_the_users_units_against_the_commonest_level():
    table = HOUSES.with_columns(pl.col("area").cast(pl.String) + " m²")
    found = sx.train(table, "price", learner="least-squares", inference=True).inference
    levels = [HOUSES["district"] == level for level in ("centre", "port")]
    X = np.column_stack([np.ones(150), HOUSES["area"], HOUSES["age"], *levels])
    coef, (squares,), *_ = np.linalg.lstsq(X, HOUSES["price"].to_numpy())
    assert found.names[1:] == ["area (per m²)", "age", "district: centre vs hills", "district: port vs hills"]
    np.testing.assert_allclose(found.coef, coef)
    np.testing.assert_allclose(
        found.standard_errors, np.sqrt(np.diag(np.linalg.inv(X.T @ X)) * squares / 145)
    )


def test_the_odds_ratios_are_those_of_the_saved_model(tmp_path):
    sx.train(customers(300), "churn", penalty="none", inference=True).save(tmp_path / "model.sx")
    model = sx.load(tmp_path / "model.sx")
    terms = {term["name"]: term for term in model.summary["inference"]["terms"]}
    usual = {
        "price": 40,
        "income": 0,
        "home": customers(300)["home"].mode()[0],
        "visits": customers(300)["visits"].mean(),
    }
    other = min({"owner", "renter"} - {usual["home"]})
    changes = {
        "price": {"price": 41},
        "visits: empty vs the mean": {"visits": None},
        f"home: {other} vs {usual['home']}": {"home": other},
    }
    for name, change in changes.items():
        before, after = (yes / no for no, yes in model.predict_proba([usual, usual | change]))
        assert (terms[name]["outcome"], terms[name]["odds_ratio"]) == (
            "Yes",
            pytest.approx(after / before, rel=0.01),
        )


def test_features_of_a_libsvm_file_are_named_by_index(tmp_path):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    path = written(
        tmp_path, as_libsvm(X, np.where(random.random(200) < expit(X[:, 0]), "+1", "-1")), "rows.txt"
    )
    shown = str(sx.train(path, penalty="none", inference=True).inference)
    assert all(words in shown for words in ("+1 against -1", "feature 1", "feature 2"))


@pytest.mark.parametrize(
    ("target", "learner", "remedy"),
    [
        ("price", None, "--learner least-squares"),
        ("district", None, "--penalty none"),
        ("district", "least-squares", "--penalty none"),
    ],
)
def test_other_fits_say_why_they_have_none(target, learner, remedy):
    with pytest.warns(sx.DataWarning, match=f"no standard errors.*{remedy}"):
        model = sx.train(HOUSES, target, learner=learner, inference=True)
    assert model.inference is model.summary["inference"] is None
