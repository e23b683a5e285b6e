"""What only a real card can show."""

import numpy as np
import pytest
from sklearn.base import clone

import separatrix as sx
from benchmarks.gpu_problems import synthetic
from benchmarks.objective import objective, squared_objective


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("loss", "estimator"),
    [
        ("logistic", sx.LogisticRegression()),
        ("softmax", sx.LogisticRegression()),
        ("squared_hinge", sx.LinearSVC()),
        ("ridge", sx.Ridge()),
    ],
)
def test_the_optimum_and_the_same_bytes(card, loss, estimator, order, dtype):
    X, targets = synthetic(100_000, 150, dtype)
    X, y = card.asarray(X, order=order), targets[loss]
    first, second = (clone(estimator).fit(X, y) for _ in range(2))
    assert first.coef_.tobytes() == second.coef_.tobytes()
    X, y = X.get().astype(np.float64), y.get()
    found, best = (
        squared_objective(X, y, model.coef_, model.intercept_, l2=1)
        if loss == "ridge"
        else objective(loss, 1, X, y, model.coef_, model.intercept_)
        for model in (first, clone(estimator).set_params(tol=1e-8).fit(X, y))
    )
    assert found == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("estimator", [sx.LogisticRegression(), sx.Ridge()], ids=repr)
def test_a_fit_needs_little_room_beside_x_and_says_when_it_has_none(card, estimator):
    X, targets = synthetic(2_000_000, 500, "float32")
    pool = card.cuda.MemoryPool()
    with card.cuda.using_allocator(pool.malloc):
        pool.set_limit(1 << 20)
        with pytest.raises(sx.InputError, match="too little free memory"):
            clone(estimator).fit(X, targets["logistic"])
        pool.set_limit(X.nbytes // 4)
        assert clone(estimator).fit(X, targets["logistic"]).converged_
