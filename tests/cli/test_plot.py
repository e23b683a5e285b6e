import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.cli import main
from separatrix.workflow.plot_data import Lesson
from separatrix.workflow.toys import toy_table


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sx.train(written(tmp_path, customers()), "churn", C=1, bends=False).save("model.sx")
    Path("rows.svm").write_text("".join(f"{n % 3} 1:{n % 3 + n / 20} 2:{n % 7}\n" for n in range(30)))

    def run(command):
        monkeypatch.setattr(sys, "argv", ["separatrix", "plot", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command",
    [
        *(
            "boundary",
            "perceptron",
            "best-of-k",
            "learning-curve",
            "overfitting",
            "overfitting --task regression",
        ),
        *(
            f"{name} data.csv --target churn"
            for name in ("boundary", "perceptron", "learning-curve", "overfitting")
        ),
        "boundary data.csv --target churn --column price --column visits",
        "boundary data.csv --model model.sx",
        "boundary rows.svm",
        "perceptron rows.svm --positive 2",
        *(f"{name} model.sx" for name in ("weights", "effects")),
        *(f"{name} model.sx data.csv" for name in ("confusion", "roc", "precision-recall", "calibration")),
    ],
)
def test_each_picture_is_written(run, command):
    code, out, err = run(f"{command} -o out.png")
    assert (code, out) == (0, "Wrote out.png\n"), err
    assert min(Image.open("out.png").size) > 300


def test_the_perceptron_moves(run):
    assert run("perceptron --frames 3 -o p.gif") == (0, "Wrote p.gif\n", "")
    assert Image.open("p.gif").n_frames == 3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("boundary -o out.gif", "must end in .png or .svg"),
        ("boundary data.csv -o data.csv", "would be overwritten"),
        ("boundary data.csv -o out.png", "--target"),
        ("boundary --target churn -o out.png", "Name the file"),
        ("boundary --model model.sx -o out.png", "needs DATA"),
        ("boundary data.csv --target churn --column prise -o out.png", "price"),
        ("best-of-k data.csv --target price -o out.png", "needs classes"),
        ("perceptron rows.svm -o out.png", "--positive"),
        ("learning-curve --learner tree -o out.png", "no learner"),
        ("perceptron --seed -1 -o out.png", "seed"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(run, command, cause):
    code, out, err = run(command)
    assert (code, out) == (1, "")
    assert cause in err
    assert not list(Path().glob("out.*"))


def test_a_files_learning_curve_is_that_of_a_pipeline_that_scales_inside_each_sample():
    rows = toy_table("wave", 100, 0)
    found = Lesson(None, None, ("wave", 100), (), (), 0, {}).learning_curve("ridge")
    expected = sx.learning_curve(make_pipeline(StandardScaler(), sx.Ridge()), rows[["x"]], rows["y"], 10)
    np.testing.assert_allclose(found.errors, expected.errors, rtol=1e-6)
