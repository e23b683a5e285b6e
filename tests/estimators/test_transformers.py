import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from workflow.sample_tables import customers

import separatrix as sx

TABLE = customers(200)
X, Y = TABLE.drop("churn"), TABLE["churn"].to_numpy()
NUMBERS = np.random.default_rng(0).normal(5, 3, size=(40, 3))


@pytest.mark.parametrize("frame", [X, pd.DataFrame(X.to_dict(as_series=False))], ids=["polars", "pandas"])
def test_a_pipeline_is_the_model_that_train_makes(frame):
    pipeline = make_pipeline(sx.TableVectorizer(bends=True, interact=["price:home"]), sx.LogisticRegression())
    model = sx.train(TABLE, "churn", C=1, bends=True, interact=["price:home"])
    fitted = pickle.loads(pickle.dumps(clone(pipeline).fit(frame, Y)))
    np.testing.assert_allclose(fitted.predict_proba(frame), model.predict_proba(X), atol=1e-9)
    assert len(fitted[:-1].get_feature_names_out()) == fitted[-1].coef_.shape[1]
    assert cross_val_score(pipeline, frame, Y, cv=3).mean() > 0.7


def test_the_encoders_agree_with_scikit_learn():
    scaled = StandardScaler().fit_transform(NUMBERS)
    np.testing.assert_allclose(sx.NumberEncoder().fit(NUMBERS).transform(NUMBERS), scaled)
    terms = PolynomialFeatures(3, include_bias=False).fit_transform(scaled)
    np.testing.assert_allclose(
        sx.PolynomialTerms(3).fit_transform(NUMBERS), terms / np.sqrt((terms**2).mean(0))
    )
    homes = X.select("home").to_numpy()
    np.testing.assert_array_equal(
        sx.CategoryEncoder().fit_transform(homes), OneHotEncoder().fit_transform(homes).toarray()
    )


def test_they_share_a_table_and_return_frames():
    table = X.with_columns(day=pl.Series([f"2024-03-{1 + i % 30:02}" for i in range(200)]))
    encoders = (sx.NumberEncoder(), ["visits"]), (sx.CategoryEncoder(), ["home"]), (sx.DateEncoder(), ["day"])
    joined = make_column_transformer(*encoders, verbose_feature_names_out=False).set_output(
        transform="polars"
    )
    out = joined.fit(table).transform(table[:1])
    assert out.columns[:3] == ["visits", "visits is empty", "home = owner"]
    assert out["day: Friday"].to_list() == [1]


def test_the_form_of_the_output_is_settled_by_fit():
    encoder = sx.CategoryEncoder().fit({"x": list("abcdefgh")})
    assert encoder.transform({"x": ["b", "new"]}).toarray().tolist() == [[0, 1, *[0] * 6], [0] * 8]


def test_roles_are_guessed_unless_given():
    with pytest.warns(sx.DataWarning, match='Left out "id"'):
        vectorizer = sx.TableVectorizer(category="visits").fit(X.with_row_index("id"))
    assert list(vectorizer.roles_.values()) == ["left out", "number", "number", "category", "category"]


def test_bad_input_is_refused():
    with pytest.raises(NotFittedError):
        sx.NumberEncoder().transform(NUMBERS)
    with pytest.raises(sx.InputError, match="2 columns, but fit had 3"):
        sx.NumberEncoder().fit(NUMBERS).transform(NUMBERS[:, :2])
    with pytest.raises(sx.InputError, match='column "home" holds'):
        sx.NumberEncoder().fit(X)
    with pytest.raises(sx.InputError, match="2-D array"):
        sx.CategoryEncoder().fit(["a", "b"])
