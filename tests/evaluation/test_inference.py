import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from exact import nist
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian
from scipy import sparse

import separatrix as sx

pytestmark = pytest.mark.filterwarnings("ignore:.*no finite optimum")


def amounts(seed):
    X, _ = gaussian(seed, 60, 3)
    return X, X @ [1, 0, -0.3] + np.random.default_rng(seed + 1).normal(size=60)


def infer(kind, X, y, weights=None, fit_intercept=True, **options):
    model = sx.LogisticRegression(penalty=None) if kind == "logistic" else sx.LinearRegression()
    return sx.inference(
        model.set_params(fit_intercept=fit_intercept).fit(X, y, weights), X, y, weights, **options
    )


def reference(kind, X, y, fit_intercept=True):
    X = sm.add_constant(X) if fit_intercept else X
    if kind != "logistic":
        return sm.OLS(y, X).fit()
    return (sm.Logit if y.max() == 1 else sm.MNLogit)(y, X).fit(disp=False, tol=1e-12)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("kind", "n_classes"), [("least squares", 0), ("logistic", 2), ("logistic", 4)])
def test_every_figure_matches_statsmodels(container, fit_intercept, kind, n_classes):
    X, y = gaussian(0, 300, 3, n_classes) if n_classes else amounts(0)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    ours = infer(kind, container(X), y, counts, fit_intercept, level=0.9)
    theirs = reference(kind, X.repeat(counts, axis=0), y.repeat(counts), fit_intercept)
    assert_allclose(ours.coef, theirs.params.T, rtol=1e-8)
    assert_allclose(ours.standard_errors, theirs.bse.T, rtol=1e-8)
    assert_allclose(ours.statistics, theirs.tvalues.T, rtol=1e-8)
    assert_allclose(ours.p_values, theirs.pvalues.T, rtol=1e-6)
    assert_allclose(ours.intervals, theirs.conf_int(0.1), rtol=1e-7)
    assert (ours.degrees_of_freedom, ours.aliased, ours.separation) == (theirs.df_resid, [], None)
    if n_classes:
        assert_allclose(ours.odds_ratios, np.exp(theirs.params.T), rtol=1e-7)
        assert_allclose(ours.odds_ratio_intervals, np.exp(theirs.conf_int(0.1)), rtol=1e-7)


def test_each_target_has_its_own_errors():
    X, y = amounts(1)
    both = infer("least squares", X, np.column_stack([y, y**2]))
    assert_allclose(both.standard_errors, [reference("", X, each).bse for each in (y, y**2)])


@pytest.mark.parametrize("name", ["Norris", "Pontius", "NoInt1", "Longley", "Filip", "Wampler3", "Wampler5"])
def test_nists_certified_standard_errors(data_folder, name):
    X, y, has_intercept, _, certified = nist(data_folder, name)
    assert_allclose(infer("least squares", X, y, None, has_intercept).standard_errors, certified, rtol=1e-7)


@pytest.mark.parametrize("kind", ["least squares", "logistic"])
def test_units_change_no_statistic(kind):
    X, y = gaussian(2, 300, 3)
    raw = infer(kind, X * [1e6, 1e-9, 1] + [1.7e9, 0, 2000], y)
    assert_allclose(raw.statistics[1:], reference(kind, X, y).tvalues[1:], rtol=1e-7)


@pytest.mark.parametrize("kind", ["least squares", "logistic"])
def test_the_later_of_aliased_columns_are_named_and_left_out(kind):
    X, y = gaussian(3, 300, 2)
    table = pd.DataFrame({"metres": X[:, 0], "feet": X[:, 0] / 0.3048, "same": 7.0, "age": X[:, 1]})
    table[["red", "green", "blue"]] = np.eye(3)[np.arange(300) % 3]
    ours = infer(kind, table, y)
    assert ours.aliased == ["feet", "same", "blue"]
    assert '"feet", "same", "blue"' in str(ours)
    theirs = reference(kind, table.drop(columns=ours.aliased), y)
    assert_allclose(ours.coef, theirs.params.reindex(["const", *table]), rtol=1e-8)
    assert_allclose(ours.p_values, theirs.pvalues.reindex(["const", *table]), rtol=1e-6)


@pytest.mark.parametrize(("rule", "columns"), [([0, 1, 0], ["x1"]), ([1, 1, -1], ["x0", "x1", "x2"])])
def test_perfect_separation_is_named(rule, columns):
    X, _ = gaussian(4, 100, 3)
    found = infer("logistic", X, X @ rule > 0.2)
    assert (found.separation.kind, found.separation.columns) == ("perfect", columns)
    assert np.isnan(found.coef).all()
    assert np.isnan(found.standard_errors).all()


@pytest.mark.parametrize("seed", range(5))
def test_partial_separation_leaves_the_other_weights_their_errors(seed):
    X, y = gaussian(seed, 300, 2)
    rare = np.zeros((300, 2))
    rare[np.flatnonzero(y == 1)[:3], 0] = rare[np.flatnonzero(y == 0)[:4], 1] = 1
    found = infer("logistic", np.hstack([X, rare]), y, names=["a", "b", "always", "never"])
    assert (found.separation.kind, found.separation.columns) == ("partial", ["always", "never"])
    assert found.separation.rows == 7
    others = reference("logistic", X[~rare.any(axis=1)], y[~rare.any(axis=1)])
    assert_allclose(found.coef, [*others.params, np.nan, np.nan], rtol=1e-7)
    assert_allclose(found.standard_errors, [*others.bse, np.nan, np.nan], rtol=1e-7)


def test_separation_of_one_class_among_three():
    X, y = gaussian(5, 300, 2, n_classes=3)
    never_last = (y < 2) & (np.arange(300) < 60)
    found = infer("logistic", np.column_stack([X, never_last]), y)
    assert (found.separation.columns, found.separation.rows) == (["x2"], never_last.sum())
    assert np.argwhere(np.isnan(found.standard_errors)).tolist() == [[1, 3]]


def test_rows_that_are_merely_far_out_are_not_separation():
    X, y = gaussian(6, 500, 2, noise=0.1)
    found = infer("logistic", X, y)
    assert np.abs(X @ found.coef[1:]).max() > 30
    assert found.separation is None
    assert_allclose(found.standard_errors, reference("logistic", X, y).bse, rtol=1e-7)


def test_it_goes_into_json_and_prints_a_row_for_each_term():
    X, y = gaussian(7, 300, 2, n_classes=3)
    found = infer("logistic", X[:, [0, 1, 1]], np.array(["low", "mid", "top"])[y], names=["a", "b", "copy"])
    saved = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    terms = {(term["outcome"], term["name"]): term for term in saved["terms"]}
    assert (saved["reference"], saved["aliased"], len(terms)) == ("low", ["copy"], 8)
    assert terms["top", "copy"]["coef"] is None
    assert_array_equal(terms["top", "b"]["odds_ratio_interval"], found.odds_ratio_intervals[1, 2])
    title, _, _, _, line, *_ = str(found).split("\n\n")[1].splitlines()
    assert title == "Log odds of top against low, on 300 rows"
    assert line.split()[:3] == ["b", f"{found.coef[1, 2]:.4g}", f"{found.standard_errors[1, 2]:.4g}"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (sx.LogisticRegression(), "penalised, so it has no standard errors"),
        (sx.Ridge(), "penalised, so it has no standard errors"),
        (sx.LinearSVC(), "LinearSVC has no standard errors"),
        (sx.LinearRegression(positive=True), "held at zero"),
        (sx.LogisticRegression(C=np.inf, class_weight="balanced"), "never seen"),
    ],
)
def test_other_fits_are_told_why_there_are_none(model, message):
    X, y = gaussian(8)
    with pytest.raises(sx.InputError, match=message):
        sx.inference(model.fit(X, y), X, y)


@pytest.mark.parametrize("model", [sx.Ridge(alpha=0), sx.LogisticRegression(C=np.inf)])
def test_bad_input_is_named(model):
    X, y = gaussian(9)
    model.fit(X, y)
    for arguments, message in [
        ({"y": y[::-1]}, "not the best one for these rows"),
        ({"y": y, "level": 95}, "level must lie between 0 and 1"),
        ({"y": y, "names": ["a"]}, "names has 1 entries"),
    ]:
        with pytest.raises(sx.InputError, match=message):
            sx.inference(model, X, **arguments)


def test_as_many_weights_as_rows_leave_no_errors():
    X, y = amounts(10)
    with pytest.raises(sx.InputError, match="nothing to measure the noise"):
        infer("least squares", X[:4], y[:4])
