from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx
from separatrix.core import progress
from separatrix.discrete import rule_search
from separatrix.estimators.rule import RuleClassifier


def brute_force(X, y, weights, kind, max_terms, negations):
    """Return the least errors, and the fewest terms that reach them."""
    found = [(weights[y].sum(), 0), (weights[~y].sum(), 0)]
    for n in range(1, max_terms + 1):
        for columns in combinations(range(X.shape[1]), n):
            for signs in product([True, False] if negations else [True], repeat=n):
                counts = (X[:, columns] == signs).sum(axis=1)
                needs = {"conjunction": [n], "disjunction": [1], "m-of-n": range(1, n + 1)}[kind]
                found += [(weights[(counts >= m) != y].sum(), n) for m in needs]
    return min((round(errors, 9), n) for errors, n in found)


@parametrize_with_checks([RuleClassifier(max_terms=2)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", rule_search.KINDS)
@pytest.mark.parametrize("negations", [True, False])
def test_it_matches_brute_force_on_tied_rows(kind, negations, monkeypatch):
    monkeypatch.setattr(rule_search, "_WORDS_BETWEEN_PAUSES", 50)  # So that the walk is often resumed.
    for seed in range(45):
        random = np.random.default_rng(seed)
        n, d, max_terms = random.choice([6, 20, 64, 150]), random.integers(1, 8), random.integers(1, 6)
        X = (random.random((n, d)) < random.random(d))[
            :, random.integers(0, d, d) if seed % 4 else slice(None)
        ]
        y = (X.sum(axis=1) > d / 2) ^ (random.random(n) < random.choice([0.1, 0.5]))
        weights = [np.ones(n), random.integers(0, 4, n), random.random(n)][seed % 3]
        y[:2], weights[:2] = [False, True], 1
        model = RuleClassifier(kind, max_terms, negations=negations).fit(X, y, weights)
        expected = brute_force(X, y, weights, kind, max_terms, negations)
        assert (round(model.n_errors_, 9), len(model.rule_.terms)) == expected
        assert model.optimal_
        assert model.lower_bound_ == model.n_errors_ == pytest.approx(weights[model.predict(X) != y].sum())
        assert_array_equal(model.decision_function(X), X @ model.coef_[0] + model.intercept_)


def test_the_walk_finds_what_the_beam_misses(monkeypatch):
    random, missed = np.random.default_rng(0), 0
    for _ in range(8):
        X, y = random.random((90, 10)) < 0.5, random.random(90) < 0.5
        least = brute_force(X, y, np.ones(90), "m-of-n", 4, True)[0]
        assert RuleClassifier(max_terms=4).fit(X, y).n_errors_ == least
        with monkeypatch.context() as patch:
            patch.setattr(rule_search._Search, "exhaust", lambda *_: None)
            missed += RuleClassifier(max_terms=4).fit(X, y).n_errors_ > least
    assert missed


def test_out_of_time_it_claims_only_the_contradictions():
    X = np.array(list(product([0, 1], repeat=6)))
    y = X.sum(axis=1) >= 3
    model = RuleClassifier(max_terms=6, time_limit=0).fit(np.vstack([X, X[:5]]), np.append(y, ~y[:5]))
    assert (model.lower_bound_, model.optimal_) == (5, False)
    assert (
        model.n_errors_
        > 5
        == RuleClassifier(max_terms=6).fit(np.vstack([X, X[:5]]), np.append(y, ~y[:5])).n_errors_
    )


def test_an_interrupted_search_leaves_no_model():
    def interrupt(message):
        if "of 3 terms" in message:
            raise KeyboardInterrupt

    random, model = np.random.default_rng(0), RuleClassifier(max_terms=9, time_limit=None)
    with pytest.raises(KeyboardInterrupt), progress.listening(interrupt):
        model.fit(random.random((300, 80)) < 0.5, random.random(300) < 0.5)
    assert not hasattr(model, "classes_")


def test_it_recovers_the_three_of_seven_rule(data_folder):
    table = pd.read_csv(data_folder / "small" / "mofn-3-7-10.tsv", sep="\t")
    model = RuleClassifier(max_terms=10).fit(table.drop(columns="target"), table["target"])
    assert (model.n_errors_, model.optimal_, model.rule_.needed) == (0, True, 3)
    assert model.rule_.terms == tuple(f"Bit-{j}" for j in range(2, 9))


@pytest.mark.parametrize("container", [np.asarray, np.float32, sparse.csr_matrix, sparse.coo_array])
def test_numbers_are_cut_at_round_thresholds(container):
    X = np.random.default_rng(0).integers(0, 100, (2000, 3)).astype(float)
    y = np.where((X[:, 0] > 50) & (X[:, 2] <= 37), "a", "b")
    model = RuleClassifier("conjunction", pos_label="a").fit(container(X), y)
    assert str(model).splitlines()[1:] == ["  [ ] x0 > 50", "  [ ] x2 <= 37"]
    assert_array_equal(model.predict(container(X)), y)
    assert_array_equal(model.decision_function(X), model.conditions(X) @ model.coef_[0] + model.intercept_)
    assert not hasattr(model, "hyperplane_")


def test_constant_columns_give_the_commoner_class():
    model = RuleClassifier().fit(np.full((3, 2), 7.0), ["a", "b", "b"])
    assert (model.predict([[1, 2]]).tolist(), model.n_errors_, model.optimal_) == (["b"], 1, True)
    assert str(model).startswith('Always answer "b"')


@pytest.mark.parametrize("bad", [{"kind": "xor"}, {"max_terms": 0}, {"time_limit": -1}, {"pos_label": 5}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(sx.InputError, match=next(iter(bad))):
        RuleClassifier(**bad).fit([[0], [1]], [0, 1])
