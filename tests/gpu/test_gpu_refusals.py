import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import separatrix as sx

X, y = np.array([[0.0, 1], [1, 0], [2, 3], [4, 1]]), np.array([0, 0, 1, 1])


@pytest.mark.parametrize(("value", "words"), [(np.nan, "NaN"), (-np.inf, "-inf"), (1e200, r"1e\+200")])
def test_a_bad_cell_is_named(cupy, value, words):
    bad = X.copy()
    bad[2, 1] = value
    with pytest.raises(sx.InputError, match=rf"X\[2, 1\] is {words}"):
        sx.LinearSVC().fit(cupy.asarray(bad), y)
    if not np.isfinite(value):
        with pytest.raises(sx.InputError, match=rf"X\[2, 1\] is {words}"):
            sx.Ridge().fit(X, y).predict(cupy.asarray(bad))


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (sx.LogisticRegression(l1_ratio=0.5), "An L1 penalty"),
        (sx.LinearSVC(penalty="l1"), "An L1 penalty"),
        (sx.LinearSVC(loss="hinge"), "loss='hinge'"),
        (sx.LinearSVC(multi_class="crammer_singer"), "multi_class='crammer_singer'"),
        (sx.LinearSVC(probability=True), "probability=True"),
        (sx.Perceptron(), "Perceptron"),
        (sx.Lasso(), "Lasso"),
        (sx.MultinomialNB(), "MultinomialNB"),
    ],
)
def test_what_runs_only_on_the_cpu_says_so(cupy, estimator, words):
    with pytest.raises(sx.InputError, match=f"{words} runs only on the CPU"):
        estimator.fit(cupy.asarray(X), y)


def test_unusable_shapes(cupy):
    for bad in X[0], X[:0], X + 1j:
        with pytest.raises(sx.InputError, match="rows and columns of real numbers"):
            sx.Ridge().fit(cupy.asarray(bad), y)
    with pytest.raises(ValueError, match="X has 1 features"):
        sx.Ridge().fit(X, y).predict(cupy.asarray(X[:, :1]))


def test_sparse_input_and_unknown_devices():
    with pytest.raises(sx.InputError, match="only dense"):
        sx.Ridge(device="cuda").fit(sparse.csr_array(X), y)
    with pytest.raises(sx.InputError, match="device must be 'cpu' or 'cuda'"):
        sx.Ridge(device="gpu").fit(X, y)


def test_no_cupy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(sx.InputError, match="needs CuPy"):
        sx.LogisticRegression(device="cuda").fit(X, y)


def test_no_card_or_another_one(cupy, monkeypatch):
    def no_card():
        raise RuntimeError("cudaErrorNoDevice")

    on_gpu = cupy.asarray(X)
    monkeypatch.setattr(cupy.cuda.runtime, "getDevice", lambda: 1)
    with pytest.raises(sx.InputError, match="X is on GPU 0, but the current one is 1"):
        sx.Ridge().fit(on_gpu, y)
    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", no_card)
    with pytest.raises(sx.InputError, match=r"no usable GPU \(cudaErrorNoDevice\)"):
        sx.Ridge(device="cuda").fit(X, y)


def test_a_full_card_leaves_the_last_model_whole(cupy, monkeypatch):
    def full(*_):
        raise cupy.cuda.memory.OutOfMemoryError(8, 0)

    model = sx.LogisticRegression(device="cuda").fit(X, y)
    before, on_gpu = model.predict_proba(X), cupy.asarray(X)
    monkeypatch.setattr(cupy, "empty", full)
    for attempt in lambda: model.fit(X[:, :1], y), lambda: model.predict(on_gpu):
        with pytest.raises(sx.InputError, match="too little free memory"):
            attempt()
    assert (model.predict_proba(X) == before).all()


def test_a_fit_on_the_cpu_never_asks_for_cupy(tmp_path):
    (tmp_path / "cupy.py").write_text("raise SystemExit('CuPy was imported')")
    program = "import separatrix as sx; sx.RidgeClassifier().fit([[0], [1]], [0, 1]).predict([[2]])"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("estimator", [sx.LogisticRegression(), sx.Ridge(), sx.RidgeClassifier()], ids=repr)
def test_targets_and_weights_on_the_card_are_checked(cupy, estimator):
    for targets, weights, words in [
        (np.array([0, 1, np.nan, 1]), None, r"y\[2\] is NaN"),
        (y[:3], None, "4 rows and y has 3"),
        (y, cupy.asarray(np.array([1, -1, 1, 1])), r"sample_weight\[1\] is -1"),
    ]:
        with pytest.raises(sx.InputError, match=words):
            estimator.fit(cupy.asarray(X), cupy.asarray(targets), weights)
