import html
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import accounts, customers, houses, libsvm_text

import separatrix as sx
from separatrix.plots.report import report
from separatrix.workflow import training


def words_of(path):
    page = re.sub(r"<(style|script|svg)\b.*?</\1>", "", Path(path).read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_a_test_error_and_a_cross_validated_one_are_kept_apart(run, tmp_path):
    houses().with_columns(ref=pl.format("private-{}", pl.int_range(150))).write_csv("a.csv")
    houses(40, seed=1).with_columns(pl.col("price").replace(houses(40, seed=1)["price"][0], None)).write_csv(
        "b.csv"
    )
    trained = json.loads(run("train a.csv --target price -o m.sx --report t.html --json")[1])
    tested = json.loads(run("evaluate m.sx --report e.html --json", str(tmp_path / "b.csv"))[1])
    first, second = words_of("t.html"), words_of("e.html")
    assert f"Cross-validated RMSE {trained['error']:,.0f}" in first
    assert f"Test RMSE {tested['error']:,.0f}" in second
    assert "Test RMSE" not in first
    assert "Cross-validated RMSE" not in second
    assert "ref left out" in first
    assert "private-" not in Path("t.html").read_text("utf-8")
    assert tested["notes"][0].replace(f"{tmp_path}/", "") in second
    assert str(tmp_path) not in second


def test_a_comparison_lists_every_learner(run):
    Path("a.svm").write_text(libsvm_text())
    result = json.loads(run("compare a.svm --report c.html --json")[1])
    for entrant in result["entrants"]:
        assert f"{entrant['name']} {entrant['seconds']:.2f} {entrant['error']:.1%}" in words_of("c.html")


def test_a_rule_is_a_checklist_and_the_same_model_gives_the_same_bytes(tmp_path):
    model = sx.train(accounts(), "churn", learner="rule", max_terms=2)
    for name in ("a.html", "b.html"):
        report(model, tmp_path / name)
    assert all(f"[ ] {term}" in words_of(tmp_path / "a.html") for term in model.summary["rule"]["terms"])
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert not re.search("https?:", (tmp_path / "a.html").read_text("utf-8"))


def test_text_with_many_classes_lists_each_and_has_no_slider(tmp_path):
    labels = np.repeat(np.arange(25), 8)
    texts = [f"please help me with topic{k} on day{n} of the trip" for n, k in enumerate(labels)]
    table = pl.DataFrame({"message": texts, "intent": [f"intent {k}" for k in labels]})
    report(sx.train(table, "intent", text="message", C=10), tmp_path / "a.html")
    words = words_of(tmp_path / "a.html")
    assert all(f'intent {k}: "' in words and f" 8 intent {k} " in words for k in range(25))
    assert "threshold" not in words
    assert texts[0] not in words


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("a.csv", "is an input"),
        ("./m.sx", "cannot share"),
        ("no/r.html", "no folder"),
        ("old.sx", "not a page"),
    ],
)
def test_a_bad_path_is_refused_before_training(run, monkeypatch, path, problem):
    customers().write_csv("a.csv")
    Path("old.sx").write_text("kept")
    monkeypatch.setattr(training, "train", lambda *_, **__: pytest.fail("Training began."))
    code, _, err = run(f"train a.csv --target churn -o m.sx --report {path}")
    assert (code, problem in err) == (1, True)
    assert Path("old.sx").read_text() == "kept"


def test_a_loaded_model_has_no_scores_to_slide_over(tmp_path):
    sx.train(customers(), "churn", C=1).save(tmp_path / "m.sx")
    model = sx.load(tmp_path / "m.sx")
    report(model, tmp_path / "a.html")
    assert "keeps no scores" in words_of(tmp_path / "a.html")
    with pytest.raises(sx.InputError, match="not a page"):
        report(model, tmp_path / "m.sx")
    with pytest.raises(sx.InputError, match="takes a model"):
        report(model.evaluate(customers()), tmp_path / "a.html")


def test_many_rows_make_a_small_page_and_rows_of_one_class_still_get_one(tmp_path):
    model = sx.train(customers(), "churn", C=1, bends=False)
    report(model, tmp_path / "a.html", customers(100_000, seed=1))
    assert (tmp_path / "a.html").stat().st_size < 1_000_000
    report(model, tmp_path / "a.html", only := customers().filter(churn="No"))
    assert f"{model.evaluate(only).mistakes} wrong of {len(only)} rows" in words_of(tmp_path / "a.html")
