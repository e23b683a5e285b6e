import ast
import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from model.export.plain_samples import OUTPUTS, USUAL, every_feature, model_of, outcome, rows, text_feature
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.features.categories import CategoryFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.spelling import key_of
from separatrix.model.classes import Classes
from separatrix.model.links import Logit

SAVED = Path(__file__).parents[1] / "saved"
AWKWARD = ['a"""b', "c'''\nimport os", "<b>\\", "=1+1", "d\re", "\x1b[2Jf\u202e", "{g}\u2028h"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def imported(model):
    names = {"__name__": "exported"}
    exec(compile(model.export("python"), "exported.py", "exec"), names)
    return SimpleNamespace(**names)


def run_bare(folder, model, *arguments, **options):
    """Run the exported file where no package can be imported."""
    (folder / "exported.py").write_text(model.export("python"), "utf-8")
    command = [sys.executable, "-I", "-S", *(arguments if "-c" in arguments else ["exported.py", *arguments])]
    return subprocess.run(command, cwd=folder, capture_output=True, check=False, **options)


def scores_of(model, row, **options):
    return model._all_scores([row], options)[0]


def assert_same_table(found, expected):
    found, expected = (list(csv.reader(io.StringIO(text, newline=""))) for text in (found, expected))
    assert (found[0], len(found)) == (expected[0], len(expected))
    for ours, theirs in zip(np.ravel(found), np.ravel(expected), strict=True):
        assert ours == theirs or float(ours) == pytest.approx(float(theirs), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("output", OUTPUTS)
def test_raw_cells_get_the_scores_or_the_refusal_of_the_model(output):
    model = model_of(every_feature(), *OUTPUTS[output])
    exported, answered = imported(model), 0
    assert hasattr(exported, "probabilities") == (model.link is not None)
    for row in list(rows(seed=1))[:: 1 if output == "two classes" else 5]:
        (found, notes), (expected, its_notes) = outcome(exported.scores, row), outcome(scores_of, model, row)
        assert isinstance(found, ValueError) == isinstance(expected, ValueError), (row, found, expected)
        if not isinstance(found, ValueError):
            answered += 1
            assert bool(notes) >= bool(its_notes), row
            found = list(found.values()) if isinstance(found, dict) else found
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-9), row
            assert exported.predict(row) == pytest.approx(model.output.answers(np.array([expected]))[0]), row
            if model.link:
                chances = dict(zip(model.classes, model.link(np.array([expected]))[0], strict=True))
                assert exported.probabilities(row) == pytest.approx(chances, abs=1e-9), row
    assert answered > 25


@pytest.mark.parametrize(
    ("cells", "option", "message"),
    [
        ({"price": "$1,200"}, {"decimal": "point"}, "could be 1200 or 1.2"),
        ({"price": "1,200"}, {"decimal": "comma"}, "could be 1200 or 1.2"),
        ({"born": "01/02/2024"}, {"date_order": "month-first"}, "day or the month first"),
    ],
)
def test_an_ambiguous_cell_is_refused_until_the_caller_says(cells, option, message):
    model = model_of(every_feature())
    exported, row = imported(model), USUAL | cells
    with pytest.raises(ValueError, match=message):
        exported.predict(row)
    assert exported.scores(row, **option) == pytest.approx(scores_of(model, row, **option), abs=1e-9)


@pytest.mark.parametrize("path", sorted(SAVED.glob("v1-*.sx")), ids=lambda path: path.stem)
def test_the_script_gives_the_saved_predictions_with_no_package(path, tmp_path):
    model = sx.load(path)
    if path.stem in ("v1-function", "v1-image", "v1-sound"):
        with pytest.raises(sx.InputError, match="cannot be exported"):
            model.export("python")
        return
    done = run_bare(tmp_path, model, path.with_suffix(".input.txt"))
    assert done.returncode == 0, done.stderr
    assert_same_table(done.stdout.decode(), path.with_suffix(".expected.csv").read_text("utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        'price,Weight (kg),home,seen,born,says\n"$1,200",3 kg,Owner,01/02/2024,01/02/2020,"not\nbad"\n\n'
        "12%,TBD,castle,,13/02/2020,中文\n",
        "\ufeffPRICE;weight_kg;home;seen;born;says\r\n1.234;2,5;owner;31.03.2024;45000;good\r\n",
    ],
    ids=["commas", "semicolons"],
)
def test_the_script_reads_cells_in_the_light_of_the_whole_file(text, tmp_path):
    model = model_of(every_feature(), *OUTPUTS["calibrated"])
    done = run_bare(tmp_path, model, "--keep", "home", "-o", "out.csv", input=text.encode())
    assert done.returncode == 0, done.stderr
    expected = model.predict_table(written(tmp_path, text), keep=["home"]).write_csv()
    assert_same_table((tmp_path / "out.csv").read_text("utf-8"), expected)


def test_the_script_finds_the_separator_of_a_file_with_no_header(tmp_path):
    model = model_of([text_feature("column 1", ["good", "bad"])], columns=["column 1"], has_header=False)
    data = written(tmp_path, 'good, very good\tYes\n"bad\tNo\nnot bad\tYes\n')
    assert_same_table(run_bare(tmp_path, model, data).stdout.decode(), model.predict_table(data).write_csv())


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("x,z\n1,a\nlots,a\n", ["-o", "old.csv"], 'Line 3: Column "x" holds "lots"'),
        ("x,z\n1,a,b\n", [], "Line 2 has 3 cells"),
        ("w,z\n1,a\n", [], 'no column "x"'),
        ("x,x\n1,2\n", [], "Two columns"),
        ("x,z\n", [], "no rows"),
        ("x,z\n1,é\n", ["--encoding", "ascii"], "not ascii text"),
        ("x,z\n1,a\n", ["--keep", "id"], 'no column "id"'),
        ("x,z\n1,a\n", ["-o", "data.csv"], "would be overwritten"),
        ("x,z\n1,a\n", ["-o", "exported.py"], "would be overwritten"),
    ],
)
def test_the_script_names_a_fault_and_writes_nothing(text, arguments, message, tmp_path):
    model = model_of([NumberFeature("x", 0.0, 1.0, False)], columns=("x", "z"))
    data, old = written(tmp_path, text), written(tmp_path, "kept", "old.csv")
    done = run_bare(tmp_path, model, "data.csv", *arguments)
    assert (done.returncode, done.stdout, old.read_text(), data.read_text("utf-8")) == (1, b"", "kept", text)
    assert done.stderr.startswith(b"Error: ")
    assert message in done.stderr.decode()


@pytest.mark.parametrize("padding", [0, 6000], ids=["written out", "packed"])
def test_awkward_text_stays_text(padding, tmp_path):
    keys = (*sorted(map(key_of, AWKWARD)), *(f"k{n}" for n in range(padding)))
    output = Classes(AWKWARD[1], tuple(AWKWARD), "text")
    columns = [f"{name}!" for name in AWKWARD]
    model = model_of([CategoryFeature(name, keys) for name in columns], output, Logit(), columns)
    code = model.export("python")
    assert all(line.isprintable() for line in code.split("\n"))
    row = dict(zip(columns, AWKWARD, strict=True))
    expected = dict(zip(AWKWARD, model.predict_proba([row])[0], strict=True))
    assert imported(model).probabilities(row) == pytest.approx(expected, abs=1e-9)


def test_the_script_writes_no_formula(tmp_path):
    model = model_of([CategoryFeature("=c", ("a",))], Classes("y", ("=a\r1", '@b,"'), "text"), None, ["=c"])
    done = run_bare(tmp_path, model, "--keep", "=c", input=b"=c\na\n-1.5\n+cmd\n")
    header, *lines = csv.reader(io.StringIO(done.stdout.decode(), newline=""))
    assert (header, [line[0] for line in lines]) == (["'=c", "prediction"], ["a", "-1.5", "'+cmd"])
    assert {line[1] for line in lines} <= {"'=a\r1", "'@b,\""}


def test_a_large_vocabulary_is_packed_and_exact(tmp_path):
    model = model_of([text_feature("says", [f"w{n}" for n in range(20_000)])], *OUTPUTS["calibrated"])
    row = {"says": "W17 w19999 w17"}
    program = f"import runpy; print([*runpy.run_path('exported.py')['scores']({row}).values()])"
    done = run_bare(tmp_path, model, "-c", program)
    assert json.loads(done.stdout) == pytest.approx(scores_of(model, row), abs=1e-12)
    assert len(list(ast.walk(ast.parse(model.export("python"))))) < 20_000


def test_the_file_holds_only_what_its_model_uses_and_defines_each_name_once():
    small = model_of([CategoryFeature("home", ("a", "b"))]).export("python")
    assert "# 'home = a'" in small
    assert not any(name in small for name in ("date_readings", "values_of", "read_number", "unpacked"))
    body = ast.parse(model_of(every_feature(), link=Logit()).export("python")).body
    names = [node.name for node in body if hasattr(node, "name")]
    names += [ast.unparse(node.targets[0]) for node in body if isinstance(node, ast.Assign)]
    assert len(names) == len(set(names))


def test_what_cannot_be_exported_is_refused():
    model = model_of([FunctionFeature(NumberFeature("ratio", 0.0, 1.0, False))])
    with pytest.raises(sx.InputError, match='"ratio" is your own function'):
        model.export("python")
    with pytest.raises(sx.InputError, match="images or sound"):
        replace(model, inputs=object()).export("python")
    with pytest.raises(sx.InputError, match="takes python, sql or liblinear"):
        model.export("java")
    with pytest.raises(sx.InputError, match="shape a SELECT"):
        model.export("python", keep=["id"])


def test_the_command_writes_a_trained_model_but_never_over_it(tmp_path):
    model, path = sx.train(customers(), "churn"), tmp_path / "model.sx"
    model.save(path)
    saved = path.read_bytes()

    def command(*arguments):
        start = [sys.executable, "-c", "from separatrix.cli import main; main()"]
        return subprocess.run([*start, "export", path, "--to", "python", *arguments], capture_output=True)

    assert command().stdout.decode() == model.export("python")
    assert (command("-o", path).returncode, path.read_bytes()) == (1, saved)
    assert command("-o", tmp_path / "churn.py").returncode == 0
    data = written(tmp_path, customers(seed=5))
    answers = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "churn.py", data])
    assert pl.read_csv(answers)["prediction"].to_list() == model.predict(data).tolist()


@pytest.mark.parametrize("empty", [pd.NaT, pd.NA])
def test_the_empty_cells_of_pandas_are_empty(empty):
    model = model_of(every_feature())
    row, expected = dict.fromkeys(USUAL, empty), scores_of(model, dict.fromkeys(USUAL))
    assert model._all_scores([USUAL, row], {})[1] == pytest.approx(expected)
    assert [scores_of(model, row), imported(model).scores(row)] == pytest.approx([expected] * 2)
