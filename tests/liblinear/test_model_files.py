import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import separatrix as sx
from separatrix.io import liblinear

GOOD = "solver_type L2R_LR\nnr_class 2\nlabel 0 1\nnr_feature 2\nbias 2\nw\n1 \n-0.25 \n0.5 \n"


@pytest.mark.parametrize(
    "text", [GOOD, GOOD.replace("\n", "\r\n"), GOOD.replace("\n", "\r"), f"\ufeff{GOOD}\n"]
)
def test_a_positive_score_means_the_first_label_and_a_tie_the_second(text):
    Path("model").write_bytes(text.encode())
    model = sx.load("model")
    assert model.predict([{1: 1}, {1: -1}, {2: 8}]).tolist() == [0, 1, 1]
    assert [model.predict_one({1: x}) for x in (1, -1)] == [0, 1]


def test_weights_survive_any_cut_into_blocks(monkeypatch):
    monkeypatch.setattr(liblinear, "_BLOCK_BYTES", 41)
    monkeypatch.setattr(liblinear, "_BLOCK_WEIGHTS", 9)
    random = np.random.default_rng(0)
    weights = random.normal(size=(100, 3)) * 10.0 ** random.integers(-300, 300, (100, 3))
    Path("model").write_bytes(b"".join(liblinear.model_text(liblinear.LiblinearModel(0, (1, 2, 3), weights))))
    assert np.array_equal(liblinear.read_model("model").weights, weights)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("L2R_LR", "OTHER", "solver_type"),
        ("L2R_LR", "ONECLASS_SVM", "`rho`"),
        ("nr_class 2", "nr_class 2000000000", "limit"),
        ("nr_feature 2", "nr_feature 99999999999", "limit"),
        ("nr_feature 2", "nr_feature -2", "nr_feature"),
        ("nr_feature 2", "nr_feature 99999999", "cut short"),
        (
            "2\nlabel 0 1\nnr_feature 2",
            "11\nlabel 0 1 2 3 4 5 6 7 8 9 10\nnr_feature 99999999",
            "over the limit",
        ),
        ("nr_feature 2", "nr_feature 1", "more than"),
        ("label 0 1", "label 0", "`label`"),
        ("label 0 1", "label 1 1", "repeats"),
        ("bias 2", "slant 2", "line 5"),
        ("-0.25", "nan", "finite"),
        ("-0.25", "-0,25", "not a number"),
        ("0.5 \n", "0.", "cut short"),
        ("w\n1 \n-0.25 \n0.5 \n", "", "before its weights"),
        ("nr_class 2\nlabel 0 1", "nr_class 1\nlabel 0", "one class"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message):
    Path("model").write_text(GOOD.replace(old, new))
    with pytest.raises(sx.ModelFileError, match=message):
        sx.load("model")


@pytest.mark.parametrize(("kind", "solver"), [("two", 0), ("several", 0), ("signs", 21), ("amounts", 11)])
def test_a_loaded_model_evaluates_explains_saves_and_exports(command, sample, kind, solver):
    data = sample(kind)
    command(f"train -s {solver} {'-B 3' * (solver != 21)} train model")
    model = sx.load("model")
    answers = model.predict("test")
    error = np.mean(answers != data.new_y) if solver != 11 else np.mean((answers - data.new_y) ** 2) ** 0.5
    assert model.evaluate("test").error == pytest.approx(error)
    assert str(model.explain())
    assert str(model.explain(1, data="test"))
    model.save("model.sx")
    Path("again").write_text(model.export("liblinear"))
    for copy in map(sx.load, ("model.sx", "again")):
        assert copy.predict_table("test").equals(model.predict_table("test"))


def test_exported_python_keeps_normalised_sigmoids(command, sample):
    sample("several")
    command("train -s 0 train model")
    model = sx.load("model")
    Path("plain.py").write_text(model.export("python"))
    printed = subprocess.run([sys.executable, "plain.py", "test"], check=True, capture_output=True).stdout
    np.testing.assert_allclose(pl.read_csv(printed).to_numpy()[:, 1:], model.predict_proba("test"))


def test_export_refuses_what_the_file_cannot_hold(sample):
    data = sample("two", base=0)
    with pytest.raises(sx.InputError, match="index 0"):
        sx.train("train").export("liblinear")
    with pytest.raises(sx.InputError, match="makes features"):
        sx.train(pl.DataFrame({"x": data.X[:, 0], "y": data.y}), "y").export("liblinear")
    Path("halves").write_text("".join(f"{i % 2 / 2} 1:{i % 2 + i / 50}\n" for i in range(40)))
    with pytest.raises(sx.InputError, match="whole numbers"):
        sx.train("halves", learner="svm").export("liblinear")


def test_a_spread_that_was_not_measured_is_called_a_guess():
    Path("model").write_text(GOOD)
    loaded = sx.load("model").explain()
    assert "a guess from the weights" in str(loaded)
    assert loaded.to_dict()["spreads_are_guessed"]
    trained = sx.train({"x": [0.5, 1.5] * 5, "y": ["a", "b"] * 5}, "y", C=1).explain()
    assert "standard deviation" in str(trained)
    assert not trained.spreads_are_guessed
