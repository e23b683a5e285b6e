"""Debian's liblinear-tools are the oracle for file names, printed lines and output files."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("liblinear-train"), reason="liblinear-tools is not installed"
)

NUMBER = re.compile(r"-?\d[.\d]*(?:e[-+]\d+)?")


def real(line):
    return subprocess.run(f"liblinear-{line}".split(), check=True, capture_output=True, text=True).stdout


def assert_alike(ours, theirs, rel):
    assert NUMBER.sub("#", ours) == NUMBER.sub("#", theirs)
    numbers = [list(map(float, NUMBER.findall(text))) for text in (ours, theirs)]
    assert numbers[0] == pytest.approx(numbers[1], rel=rel)


@pytest.mark.parametrize("flags", ["", "-B 2 -w3 2 -w7 2"])
@pytest.mark.parametrize(
    ("solver", "kind"),
    [(s, kind) for s in range(8) for kind in ("two", "several")] + [(s, "amounts") for s in (11, 12, 13)],
)
def test_both_programs_give_the_same_output_from_either_model(command, sample, solver, kind, flags):
    sample(kind)
    for train in (real, command):
        train(f"train -s {solver} {flags} {Path('train').resolve()}")
        for option in ("-b 0", "-b 1")[: 1 + (solver in (0, 6, 7))]:
            printed = command(f"predict {option} test train.model ours").out
            assert printed == real(f"predict {option} test train.model theirs")
            if solver < 8:
                assert Path("ours").read_bytes() == Path("theirs").read_bytes()
            else:
                assert_alike(Path("ours").read_text(), Path("theirs").read_text(), 1e-11)
        Path("train.model").unlink()


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        *(("several", f"-v 4 -s {solver} -B 1") for solver in range(8)),
        ("several", "-v 3 -s 2 -w9 5"),
        ("two", "-v 7 -s 0 -w0 3"),
        *(("amounts", f"-v 5 -s {solver}") for solver in (11, 12, 13)),
        ("two", "-C"),
        ("several", "-C -s 0 -v 3 -c 0.01 -B 1"),
        ("amounts", "-C -s 11 -p 1 -v 3"),
    ],
)
def test_cross_validation_and_search_print_the_same(command, sample, kind, flags):
    sample(kind)
    line = f"train -q -e 1e-7 {flags} train"
    assert_alike(command(line).out, real(line), 1e-2 if "-s 13" in flags else 1e-4)
    assert not Path("train.model").exists()


@pytest.mark.parametrize("labels", ["1 1 1 1 1 2", "1 2 1 2 1 3"])
def test_a_fold_may_lack_a_class(command, labels):
    Path("rare").write_text("".join(f"{y} {y}:1 4:0.{i}\n" for i, y in enumerate(labels.split(), 1)))
    assert command("train -q -v 6 rare").out == real("train -q -v 6 rare")


def test_ties_a_lone_class_and_unseen_features(command):
    Path("new").write_text("1\n2 9:1\n3 1:1 5:2\n")
    for labels in ("1 2", "2 1", "3 1 2", "2"):
        Path("few").write_text("".join(f"{y} {y}:1\n" for y in labels.split()))
        real("train few")
        assert command("predict new few.model ours").out == real("predict new few.model theirs")
        assert Path("ours").read_bytes() == Path("theirs").read_bytes()
