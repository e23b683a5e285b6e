import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import gaussian
from sklearn import linear_model, svm
from sklearn.utils.estimator_checks import parametrize_with_checks

import separatrix as sx

PAIRS = [(sx.LogisticRegression, linear_model.LogisticRegression), (sx.LinearSVC, svm.LinearSVC)]


@parametrize_with_checks([sx.LogisticRegression(), sx.LinearSVC(), sx.LinearSVC(loss="hinge")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_every_parameter_is_accepted(ours, theirs):
    assert set(inspect.signature(theirs).parameters) <= set(inspect.signature(ours).parameters)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_same_model_and_attributes(ours, theirs, n_classes):
    X, classes = gaussian(0, n_classes=n_classes)
    y = np.array(["w", "x", "y", "z"])[classes]
    options = {"C": 0.3, "tol": 1e-10, "intercept_scaling": 1} if ours is sx.LinearSVC else {"tol": 1e-10}
    mine, reference = ours(**options).fit(X, y), theirs(**options).fit(X, y)
    assert_allclose(mine.coef_, reference.coef_, atol=1e-4)
    assert_allclose(mine.intercept_, reference.intercept_, atol=1e-4)
    assert_array_equal(mine.predict(X), reference.predict(X))
    assert np.shape(mine.n_iter_) == np.shape(reference.n_iter_)
    if ours is sx.LogisticRegression:
        assert_allclose(mine.predict_proba(X), reference.predict_proba(X), atol=1e-4)


def test_only_a_binary_model_has_a_hyperplane():
    X, y = gaussian(1)
    model = sx.LinearSVC().fit(X, y)
    assert_array_equal(model.hyperplane_.predict(X) > 0, model.predict(X))
    assert not hasattr(sx.LinearSVC(), "hyperplane_")
    assert not hasattr(model.fit(*gaussian(1, n_classes=3)), "hyperplane_")
