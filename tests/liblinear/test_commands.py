import re
import subprocess
import sys
from pathlib import Path

import pytest

import separatrix as sx

FREE = "-B 1 -R"


@pytest.mark.parametrize(
    ("flags", "optimum"),
    [
        ("-s 0", 98.226800),
        ("-s 7", -98.226800),
        ("-s 2", 121.134724),
        ("", -121.134724),
        ("-s 3 -e 0.001", -96.498278),
        ("-s 6", 102.667828),
        ("-s 5", 123.365632),
        (f"-s 0 {FREE}", 94.655224),
        (f"-s 2 {FREE}", 114.914455),
        (f"-s 6 {FREE}", 99.545722),
        (f"-s 5 {FREE}", 117.833462),
    ],
)
def test_the_optima_of_heart_scale(command, data_folder, flags, optimum):
    printed = command(f"train {flags} {data_folder / 'libsvm/heart_scale'}").out
    assert float(re.search("Objective value = (.+)", printed)[1]) == pytest.approx(optimum, rel=1e-6)
    assert "\nlabel 1 -1\n" in Path("heart_scale.model").read_text()


def test_a_whole_process_is_quiet_repeatable_and_free_of_scikit_learn(command, sample):
    sample("two")
    command("train train expected")
    script = (
        "import sys; from separatrix.cli import main\n"
        "for line in ('train -q train', 'predict -q test train.model out'):\n"
        "    sys.argv[1:] = ['liblinear', *line.split()]; main()\n"
        "assert not {'sklearn', 'typer'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert Path("train.model").read_bytes() == Path("expected").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit train", "train or predict"),
        ("train", "a training file"),
        ("train -x 1 train", '"-x" is not a flag'),
        ("train -s 8 train", "-s takes a solver"),
        ("train -c 0 train", "-c takes"),
        ("train -c nan train", "-c takes"),
        ("train -c train", "-c takes"),
        ("train -w1 -2 train", "-w1 takes"),
        ("train -v 1 train", "at least 2"),
        ("train -s 21 -n 1.5 train", "-n takes"),
        ("train -s 21 -B 1 train", "Leave out -B"),
        ("train -s 0 -R train", "needs -B 1"),
        ("train -B 1 -R train", "-R works with"),
        ("train -C -s 1 train", "-C works with"),
        ("train missing", "no such file"),
        ("train train train", "is an input"),
        ("predict test train.model", "an output file"),
        ("predict test train.model train.model", "is an input"),
        ("predict -b 1 test train.model out", "give probabilities"),
        ("predict train.model test out", "order of the files"),
    ],
)
def test_wrong_use_is_explained(command, sample, line, message):
    sample("two")
    command("train train")
    with pytest.raises(sx.SeparatrixError, match=message):
        command(line)


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        ("train bad kept", "0.2 1:1\n0.7 1:2\n", "row 1: the label 0.2 is not"),
        ("train bad kept", "1 1:1\n1 1:2\n", "every label is 1"),
        ("train bad kept", "1 1:1\n2 1:nan\n", "line 2"),
        ("train bad kept", "1\n2\n", "no row has a feature"),
        ("train bad kept", "1 0:1\n2 1:2\n", "index 0"),
        ("predict bad train.model kept", "1 1:1\n2 0:2\n", "index 0"),
        ("predict bad train.model kept", "1 1:1\n2 1:x\n", "line 2"),
    ],
)
def test_bad_data_leaves_the_old_output(command, sample, line, text, message):
    sample("two")
    command("train train")
    Path("bad").write_text(text)
    Path("kept").write_text("old")
    with pytest.raises(sx.InputError, match=message):
        command(line)
    assert Path("kept").read_text() == "old"


def test_notes(command, sample):
    sample("two")
    assert "no label 5" in command("train -w5 2 train").err
    Path("centred").write_text("1 1:1\n1 1:-1\n1 1:2\n1 1:-3\n")
    assert "surround the origin" in command("train -s 21 centred").err


def test_one_class_cross_validation_keeps_about_the_share_asked_for(command, sample):
    sample("signs")
    Path("inliers").write_text(re.sub("(?m)^-1", "1", Path("train").read_text()))
    printed = command("train -s 21 -n 0.3 -v 5 inliers").out
    assert float(re.search("= (.+)%", printed)[1]) == pytest.approx(70, abs=5)
