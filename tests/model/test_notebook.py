from dataclasses import replace
from xml.etree.ElementTree import fromstring

import polars as pl
from workflow.sample_tables import customers, houses

import separatrix as sx

MARKUP = "<img src=x>&"


def text_of(result):
    tree = fromstring(result._repr_html_())
    assert not tree.findall(".//img")
    return " ".join(tree.itertext())


def test_a_model_and_its_results_show_their_figures_and_markup_as_text():
    table = customers().rename({"price": MARKUP}).with_columns(pl.col("churn").replace("Yes", MARKUP))
    model = sx.train(table, "churn", C=1, bends=False)
    tested, explained = model.evaluate(table), model.explain(table.row(0, named=True))
    assert all(MARKUP in text_of(each) for each in (model, tested, explained, model.explain()))
    assert f"Cross-validated error {model.summary['error']:.1%}" in text_of(model)
    assert f"Model error {tested.error:.1%}" in text_of(tested)
    assert f"{explained.score:.4g} in all" in text_of(explained)
    assert text_of(replace(model, summary={})) == f"A model of churn: {MARKUP}, No"


def test_regression_and_results_on_arrays():
    tested = sx.train(houses(), "price", alpha=1, bends=False).evaluate(houses(seed=1))
    assert f"Model RMSE {tested.error:,.0f}" in text_of(tested)
    X, y = [[n] for n in range(12)], [MARKUP] * 6 + ["b"] * 6
    assert MARKUP in text_of(sx.cross_validate(sx.RidgeClassifier(), X, y, cv=3))
    compared = text_of(sx.compare({MARKUP: sx.RidgeClassifier(), "broken": sx.LinearSVC(C=-1)}, X, y, cv=3))
    assert MARKUP in compared
    assert "broken failed" in compared


def test_standard_errors_are_a_table():
    model = sx.train(houses().rename({"area": MARKUP}), "price", learner="least-squares", inference=True)
    [term] = [term for term in model.summary["inference"]["terms"] if term["name"] == MARKUP]
    assert f"{MARKUP} {term['coef']:.4g} {term['standard_error']:.4g}" in text_of(model.inference)
