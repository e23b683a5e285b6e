import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx


@parametrize_with_checks([sx.RandomLinearClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_plain_draw_matches_a_plain_loop(container, n_classes):
    X, y = gaussian(0, 80, 3, n_classes)
    weights, rng, errors = np.arange(80.0), np.random.default_rng(0), []
    for _ in range(150):
        scores = np.c_[X, np.ones(80)] @ rng.standard_normal((1 if n_classes == 2 else 3, 4)).T
        answers = scores[:, 0] > 0 if n_classes == 2 else scores.argmax(axis=1)
        errors.append(np.average(answers != y, weights=weights))
    model = sx.RandomLinearClassifier(150, draw="plain").fit(container(X), y, weights)
    assert_allclose(model.best_errors_, np.minimum.accumulate(errors))
    assert 1 - model.score(X, y, weights) == pytest.approx(min(errors))


def test_a_larger_k_extends_a_smaller_one_in_any_units():
    X, y = gaussian(1, 200, 3)
    short = sx.RandomLinearClassifier(70, random_state=5).fit(X, y)
    long = sx.RandomLinearClassifier(500, random_state=5).fit(X * [1e-6, 1, 1e4] + [0, 1e9, 5], y)
    assert_array_equal(long.best_errors_[:70], short.best_errors_)


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2.5}, {"k": 10**12}, {"draw": "wide"}], ids=str)
def test_a_bad_option_is_named(options):
    with pytest.raises(sx.InputError, match=f"^{next(iter(options))} "):
        sx.RandomLinearClassifier(**options).fit(*gaussian(0))
