"""LIBLINEAR 2.50 itself is the oracle. Objectives are computed here, from the weights as it reads them."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import separatrix as sx

real = pytest.importorskip("liblinear.liblinearutil")

LOGISTIC, MAY_FREE_BIAS = (0, 6, 7), (0, 2, 5, 6, 11)
COST, TUBE, NU = 0.7, 0.2, 0.33
CLASS_WEIGHTS = {"two": {0: 3}, "several": {-2: 4, 9: 0.3}}


def cases():
    for solver in (*range(8), 11, 12, 13):
        for kind in ("two", "several") if solver < 8 else ("amounts",):
            for bias in ("", "-B 2.5", "-B 0", "-B 1 -R")[: 3 + (solver in MAY_FREE_BIAS)]:
                for is_weighted in (False, True)[: 1 + (solver < 8)]:
                    yield solver, kind, bias, is_weighted
    yield 1, "signs", "", False
    yield 21, "signs", "", False


def objective(model, data, class_weights, has_free_bias):
    solver, labels, X, y = model.param.solver_type, model.get_labels(), data.X, data.y
    X = np.column_stack([X, np.full(len(X), model.bias)]) if model.bias >= 0 else X
    planes = np.ctypeslib.as_array(
        model.w, (X.shape[1], len(labels) if solver == 4 or len(labels) > 2 else 1)
    )
    scores, penalised = X @ planes, planes[:-1] if has_free_bias else planes
    penalty = np.abs(penalised).sum() if solver in (5, 6) else (penalised**2).sum() / 2
    if solver == 21:
        return penalty - NU * len(X) * model.rho + np.maximum(model.rho - scores, 0).sum()
    if solver > 8:
        return penalty + COST * (np.maximum(abs(scores[:, 0] - y) - TUBE, 0) ** (1 + (solver != 13))).sum()
    is_own, weights = y[:, None] == labels, np.array([[class_weights.get(label, 1)] for label in y])
    if solver == 4:
        return penalty + COST * weights[:, 0] @ ((scores + ~is_own).max(axis=1) - scores[is_own])
    margins = np.where(is_own[:, : scores.shape[1]], scores, -scores)
    losses = (
        np.logaddexp(0, -margins) if solver in LOGISTIC else np.maximum(1 - margins, 0) ** (1 + (solver != 3))
    )
    return penalty + COST * (losses * (weights if len(labels) == 2 else np.where(is_own, weights, 1))).sum()


def assert_predicts_alike(command, file, data):
    model = real.load_model(file)
    options = "-q -b 1" if model.is_probability_model() else "-q"
    answers, _, figures = real.predict([], csr_matrix(data.new_X), model, options)
    command(f"predict {options} test {file} out")
    written, loaded = np.loadtxt("out", comments="labels", ndmin=2), sx.load(file)
    np.testing.assert_allclose(written[:, 0], answers, atol=1e-12)
    np.testing.assert_allclose(loaded.predict("test"), answers, atol=1e-12)
    if model.is_probability_model():
        np.testing.assert_allclose(written[:, 1:], figures, rtol=1e-5, atol=1e-15)
        order = [model.get_labels().index(label) for label in loaded.classes]
        np.testing.assert_allclose(loaded.predict_proba("test"), np.array(figures)[:, order], atol=1e-12)


def check(command, data, flags, class_weights, tol):
    flags += f" -c {COST} -p {TUBE} -n {NU}" + "".join(f" -w{k} {w}" for k, w in class_weights.items())
    printed = command(f"train {flags} train ours")
    real.save_model("theirs", real.train(data.y, csr_matrix(data.X), f"{flags} -q"))
    headers = [re.split(r"\n(?:rho|w)\s", Path(name).read_text())[0] for name in ("ours", "theirs")]
    assert (headers[0], printed.err) == (headers[1], "")
    ours, theirs = (
        objective(real.load_model(n), data, class_weights, "-R" in flags) for n in ("ours", "theirs")
    )
    assert ours <= theirs + tol * abs(theirs)
    shown = sum(map(float, re.findall(r"Objective value = (.+)", printed.out)))
    assert abs(shown) == pytest.approx(abs(ours), rel=2e-6)
    for file in ("ours", "theirs"):
        assert_predicts_alike(command, file, data)
    return ours, theirs


@pytest.mark.parametrize(("solver", "kind", "bias", "is_weighted"), list(cases()))
def test_each_reads_the_others_model_and_ours_is_no_worse(command, sample, solver, kind, bias, is_weighted):
    data, weights = sample(kind), CLASS_WEIGHTS[kind] if is_weighted else {}
    check(command, data, f"-s {solver} {bias}", weights, 1e-4 if solver in (3, 4, 13) else 1e-6)
    ours, theirs = check(command, data, f"-s {solver} {bias} -e 1e-5", weights, 1e-9)
    assert ours == pytest.approx(theirs, rel=1e-2)  # Or this file's objective is not LIBLINEAR's.


@pytest.mark.parametrize("solver", [*range(8), 11, 12, 13, 21])
@pytest.mark.parametrize("epsilon", ["", "-e 0.001"])
def test_wide_sparse_rows(command, sample, solver, epsilon):
    data = sample("several" if solver < 8 else "amounts", n_rows=80, n_columns=400, density=0.05)
    flags = f"-s {solver} {epsilon} {'-B 1' * (solver != 21)}"
    check(command, data, flags, {}, 1e-8 if epsilon else 1e-4 if solver in (3, 4, 13) else 1e-6)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("two", {}),
        ("signs", {"learner": "svm"}),
        ("several", {}),
        ("several", {"learner": "naive-bayes"}),
        ("two", {"positive": "0", "cost": 5}),
        ("two", {"positive": "7", "cost": 5}),
        ("amounts", {"learner": "least-squares"}),
    ],
)
def test_an_exported_model_predicts_as_ours_does(sample, recwarn, kind, options):
    data = sample(kind)
    model = sx.train("train", **options)
    recwarn.clear()
    Path("exported").write_text(model.export("liblinear"))
    theirs, X = real.load_model("exported"), csr_matrix(data.new_X)
    loses_probabilities = model.link is not None and not theirs.is_probability_model()
    assert len(recwarn) == loses_probabilities
    np.testing.assert_allclose(real.predict([], X, theirs, "-q")[0], model.predict("test"), atol=1e-12)
    assert theirs.is_probability_model() == ((kind, options) == ("two", {}))
    if theirs.is_probability_model():
        chances = np.array(real.predict([], X, theirs, "-q -b 1")[2])
        np.testing.assert_allclose(chances[:, ::-1], model.predict_proba("test"), atol=1e-12)
