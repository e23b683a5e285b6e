import json
import sys
from pathlib import Path

import polars as pl
import pytest

from separatrix.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["separatrix", "separable", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return err if stop.value.code else json.loads(out) if "--json" in words else " ".join(out.split())

    return run


def test_boolean_functions(run):
    assert run("--expr", "a xor b") == run("--truth-table", "0110")
    assert "true a=0, b=1 1/2 true a=1, b=0 1/2" in run("--expr", "a xor b")
    assert run("--expr", "p -> q", "--json")["hyperplane"] == {"weights": {"p": -1, "q": 1}, "bias": 0.5}
    assert 'Every row is "false"' in run("--truth-table", "00")


def test_a_witness_names_the_files_own_lines(run):
    Path("t.csv").write_text("size,kind\n1.5,no\n\n7,\n2.5,yes\n4.5,no\n")
    Path("t.svm").write_text("-1 3:1.5\n\n# a comment\n1 3:2.5\n-1 3:4.5\n")
    for words, name, line in [(("t.csv", "--target", "kind"), "size", 5), (("t.svm",), "feature 3", 4)]:
        witness = run(*words, "--json")["witness"]
        assert witness["point"] == {name: 2.5}
        assert [(row["line"], row["weight"]) for row in witness["positive"]] == [(line, "1")]
        assert [row["weight"] for row in witness["negative"]] == ["2/3", "1/3"]


def test_a_plane_is_in_the_files_own_units(run):
    rows = [(1000.5, "a", "no"), (1001.5, "a", "yes"), (1003.5, "b", "no"), (1004.5, "b", "yes")]
    Path("t.csv").write_text("price,plan,kind\n" + "".join("{},{},{}\n".format(*row) for row in rows))
    plane = run("t.csv", "--target", "kind", "--json")["hyperplane"]
    for price, plan, kind in rows:
        score = plane["weights"]["price"] * price + plane["weights"].get(f"plan = {plan}", 0) + plane["bias"]
        assert (score > 0) == (kind == "yes")


def test_several_classes(run):
    Path("t.csv").write_text("x,kind\n0.5,a\n1.5,b\n2.5,c\n")
    assert "own class has the largest score" in run("t.csv", "--target", "kind")
    Path("t.csv").write_text("x,kind\n0.5,a\n1.5,b\n2.5,c\n3.5,b\n")
    assert "b and c not separable a and b separable" in run("t.csv", "--target", "kind")
    Path("t.csv").write_text(
        "x,y,kind\n1,-1,a\n1,-20,a\n30,-1,a\n10,1,b\n29,1,b\n-19,30,b\n-1,10,c\n-20,29,c\n-1,-19,c\n"
    )
    assert "no one set of scores" in run("t.csv", "--target", "kind")


def test_mistakes(run):
    Path("t.csv").write_text("x,kind\n0.5,a\n1.5,b\n")
    assert "Give one of" in run()
    assert "--target" in run("t.csv")
    assert "character 1" in run("--expr", "")


@pytest.mark.parametrize("form", ["{}", "-{}.0", '"{:,}"', "+{}"])
@pytest.mark.parametrize("more", ["", "7,no\n"])
def test_whole_numbers_that_would_be_rounded_are_refused(run, form, more):
    def answer(step):
        Path("t.csv").write_text(f"n,y\n{form.format(2**53)},no\n{form.format(2**53 + step)},yes\n{more}")
        return run("t.csv", "--target", "y")

    assert 't.csv, line 3: column "n"' in answer(1)
    assert "would round" in answer(1)
    assert "exact arithmetic" in answer(10)


def test_rounding_is_refused_in_every_format(run):
    frame = pl.DataFrame({"n": [2**53, 2**53 + 1, 7], "x": [1e30, 3e30, 0.5], "y": ["a", "b", "a"]})
    for name, write in [("t.parquet", frame.write_parquet), ("t.jsonl", frame.write_ndjson)]:
        write(name)
        assert "would round" in run(name, "--target", "y")
        assert run(name, "--target", "y", "--ignore", "n", "--json")["separable"]
    for text in (f"0 1:{2**53}\n1 1:{2**53 + 1}\n", f"{2**53} 1:1\n{2**53 + 1} 1:1\n"):
        Path("t.svm").write_text(text)
        assert 't.svm, line 2: it holds "9007199254740993"' in run("t.svm")
    Path("t.svm").write_text(f"0 qid:{2**53 + 1} 1:{2**53}\n1 1:1e30 # 1:{2**53 + 1}\n")
    assert run("t.svm", "--json")["separable"]
