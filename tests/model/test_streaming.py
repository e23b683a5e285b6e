import json
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from model.sample_models import SAVED, counts, opened, tickets, towns
from polars.testing import assert_frame_equal
from workflow.sample_tables import written

import separatrix as sx

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("separatrix.io.text_blocks.BLOCK_BYTES", 2000)
    monkeypatch.setattr("separatrix.io.libsvm_chunks.CHUNK_BYTES", 50)


def notes_of(call, *arguments):
    with pytest.warns(sx.DataWarning) as caught:
        call(*arguments)
    return [str(each.message).partition(": ")[2] for each in caught]


def test_batches_give_the_answers_and_the_counts_of_the_whole(tmp_path, small_batches):
    model, table = opened("v1-rare")[0], towns().with_columns((pl.col("price") + 0.001).round(3))
    table = table.with_columns(
        table["home"].scatter([7, 150, 399], ["Igloo", "igloo ", "cave"]),
        table["price"].scatter([9, 200, 390], [None, 900.5, -500.5]),
        table["churn"].scatter([*range(100, 300), 20, 380], [*[None] * 200, "Maybe", "Maybe"]),
    )
    path = written(tmp_path, table)
    assert len(list(model.predict_batches(path))) > 2
    options = {"keep": "home", "reasons": 2, "top": 1}
    assert_frame_equal(model.predict_table(path, **options), model.predict_table(table, **options))
    assert model.evaluate(path) == model.evaluate(table)
    assert model.explain(390, data=path) == model.explain(390, data=table)
    notes = notes_of(model.evaluate, path)
    assert len(notes) == 5
    for words in (
        "1 empty cell",
        '"-500.5") in 2 rows',
        '("Igloo", "cave") in 3 rows',
        "200 such",
        'not "Maybe"',
    ):
        assert sum(words in note for note in notes) == 1


@pytest.mark.parametrize("name", ["v1-text", "v1-sparse"])
def test_more_classes_make_smaller_batches(name, monkeypatch):
    model, data = opened(name)
    whole, judged = model.predict_table(data, keep=1, reasons=2), model.evaluate(data)
    monkeypatch.setattr("separatrix.model.batch.MOST_SCORES", 3 * len(model.classes))
    parts = list(model.predict_batches(data, keep=1, reasons=2))
    assert list(map(len, parts)) == [3, 3, 2]
    assert_frame_equal(pl.concat(parts), whole)
    assert model.evaluate(data).mistakes == judged.mistakes


def test_a_libsvm_file_streams_too(tmp_path, small_batches):
    model, path = opened("v1-sparse")[0], written(tmp_path, counts() + "1 9:1\n")
    assert len(list(model.predict_batches(path))) > 1
    X, _ = sx.read_libsvm(path)
    for rows in (X[:, :6], X[:, :6].toarray()):
        assert_frame_equal(model.predict_table(path, reasons=2), model.predict_table(rows, reasons=2))
    assert len(notes_of(model.predict, path)) == 1
    with pytest.raises(sx.InputError, match="line 81"):
        model.predict(written(tmp_path, counts() + "1 oops\n"))


def test_the_date_order_is_that_of_training_unless_the_user_says_otherwise():
    model = opened("v1-dates")[0]
    april, march = model.predict({"when": ["2022-04-03", "2022-03-04"]})
    assert model.predict({"when": ["03/04/2022"]}) == april
    assert model.predict({"when": ["03/04/2022"]}, date_order="month-first") == march
    with pytest.raises(sx.InputError, match=r"row 2.*needs a day-first date"):
        model.predict({"when": ["03/04/2022", "12/25/2022"]})
    assert "Training met 2021-01" in notes_of(model.predict, {"when": ["2031-01-01"]})[0]


def test_texts_with_no_known_word_are_counted():
    rows = {"message": ["refund", "zzz", None], "days": [1, 1, 1]}
    assert "no known word in 2 rows" in notes_of(opened("v1-text")[0].predict, rows)[0]


def test_top_ranks_the_classes_by_probability_or_else_by_score():
    model, data = opened("v1-sparse")
    top, chances = model.predict_table(data, top=9), model.predict_proba(data)
    np.testing.assert_array_equal(top.select(r"^top_\d_probability$"), -np.sort(-chances))
    np.testing.assert_array_equal(top.select(r"^top_\d$").cast(int), np.argsort(-chances))
    scored = opened("v1-text")[0].predict_table(tickets(), top=2)
    assert scored["top_1"].equals(scored["prediction"])
    assert (scored["top_1_score"] > scored["top_2_score"]).all()
    with pytest.raises(sx.InputError, match="no classes"):
        opened("v1-bends")[0].predict_table({"dose": [1]}, top=2)


def test_a_model_that_has_been_used_can_still_be_pickled():
    model, row = sx.load(SAVED / "v1-rare.sx"), towns().row(9, named=True)
    answer, explanation = model.predict_one(row), model.explain(row)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict_one(row), copy.explain(row)) == (answer, explanation)


def run(command, rows, *options):
    script = (
        "import separatrix.io.text_blocks as t; t.BLOCK_BYTES = 2000; from separatrix.cli import main; main()"
    )
    arguments = [sys.executable, "-c", script, command, SAVED / "v1-rare.sx", "-", *options]
    return subprocess.run(arguments, input=rows, capture_output=True, text=True, check=False)


def test_the_command_reads_standard_input_and_writes_all_rows_or_none():
    rows = towns().with_columns(id=pl.lit("=1+1")).write_csv()
    answers = pl.read_csv(run("predict", rows, "--keep", "id", "--reasons", "1").stdout.encode())
    assert answers["id"].to_list() == ["'=1+1"] * 400
    result = json.loads(run("predict", rows, "--top", "1", "--json", "-o", "-").stdout)
    assert [row["prediction"] for row in result["predictions"]] == answers["prediction"].to_list()
    failed = run("predict", rows + "lots,1,owner,1,No,x\n")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "line 402" in failed.stderr
