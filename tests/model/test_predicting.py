import numpy as np
import polars as pl
import pytest
from workflow.sample_tables import customers, libsvm_text, written

import separatrix as sx
from separatrix.io.folders import file_table
from separatrix.model.classes import Classes

TABLE = customers()


@pytest.fixture(scope="module")
def model():
    return sx.train(TABLE, "churn")


SAME_ROWS = {
    "reordered": TABLE.select(reversed(TABLE.columns)),
    "no target, and one more column": TABLE.drop("churn").with_columns(extra=1),
    "other spellings": TABLE.with_columns(pl.col("home").str.to_titlecase() + " ").rename(str.upper),
    "no header": TABLE.write_csv(include_header=False),
    "no header or target": TABLE.drop("churn").write_csv(include_header=False),
}


@pytest.mark.filterwarnings("ignore::separatrix.DataWarning")
@pytest.mark.parametrize("content", SAME_ROWS.values(), ids=SAME_ROWS)
def test_the_same_rows_get_the_same_probabilities(model, tmp_path, content):
    np.testing.assert_array_equal(model.predict_proba(written(tmp_path, content)), model.predict_proba(TABLE))


def test_one_row_is_answered_as_it_is_among_others(model):
    answers = [model.predict_one(row) for row in TABLE.head(20).to_dicts()]
    assert answers == model.predict(TABLE)[:20].tolist()
    assert set(answers) == {"Yes", "No"}


@pytest.mark.parametrize("labels", [[True, False], [3, -1], [0.2, 0.7], ["b", "A"]])
def test_labels_come_back_in_their_type(labels):
    model = sx.train({"x": [0.5, 9.5] * 5, "y": labels * 5}, "y")
    answers = [model.predict_one({"x": x}) for x in (0.5, 9.5)]
    assert (answers, type(answers[0])) == (labels, type(labels[0]))


def test_what_training_never_met_is_scored_and_reported(model):
    with pytest.warns(sx.DataWarning) as caught:
        probabilities = model.predict_proba([{"price": None, "income": 5000, "home": "boat", "visits": 1}])
    assert probabilities.sum() == pytest.approx(1)
    assert "1 empty cell" in str(caught[0].message)
    assert '"boat"' in str(caught[1].message)


@pytest.mark.filterwarnings("ignore::separatrix.DataWarning")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.rename({"income": "incme"}), 'no column "income". Did you mean "incme"'),
        ("price,income,home,visits\n1,2,owner,3\nlots,2,owner,3\n", 'line 3: column "price" holds "lots"'),
        ("price,income,home,visits\n1e200,2,owner,3\n", "line 2: .* must lie within"),
        ("1,2,3\n4,5,6\n", "found 3 columns, but the model needs 5"),
        (TABLE.head(0), "no rows"),
        (libsvm_text(), "LIBSVM"),
    ],
)
def test_unusable_rows_are_refused_with_the_cause(model, tmp_path, content, message):
    with pytest.raises(sx.InputError, match=message):
        model.predict(written(tmp_path, content))


def test_a_model_of_a_headerless_file_takes_no_row_of_words_for_a_header(tmp_path):
    model = sx.train(written(tmp_path, "y,red,a\nn,blue,b\nn,red,b\n" * 5), 3)
    assert model.predict(written(tmp_path, "y,red\nn,blue\n")).tolist() == ["a", "b"]


def test_names_that_differ_only_in_case_are_not_confused():
    table = TABLE.rename({"price": "x", "income": "X"})
    with pytest.raises(sx.InputError, match='no column "X"'):
        sx.train(table, "churn").predict(table.drop("X"))


def test_evaluation_counts_mistakes_and_unknown_labels(model):
    assert (
        model.evaluate(TABLE).error
        == sx.error(model, TABLE, TABLE["churn"])
        == model.summary["training_error"]
    )
    right = pl.Series("churn", model.predict(TABLE).tolist())
    with pytest.warns(sx.DataWarning, match='but not "Maybe"'):
        assert model.evaluate(TABLE.with_columns(right.scatter([0, 1], "Maybe"))).mistakes == 2
    with pytest.raises(sx.InputError, match='but not "1"'):
        model.evaluate(TABLE.with_columns(churn=1))


def test_an_svm_offers_no_probabilities():
    model = sx.train(TABLE, "churn", learner="svm")
    assert model.predict_table(TABLE, keep="home").columns == ["home", "prediction"]
    with pytest.raises(sx.InputError, match="no probabilities"):
        model.predict_proba(TABLE)


@pytest.mark.parametrize("base", [0, 1])
def test_a_libsvm_model_keeps_its_index_base_and_width(tmp_path, base):
    sx.train(written(tmp_path, libsvm_text(base=base), "train")).save(tmp_path / "model.sx")
    model = sx.load(tmp_path / "model.sx")
    expected = model.predict_proba([[0, 2, 0, 0]])
    narrower, wider = f"-1 {base + 1}:2\n", f"-1 {base + 1}:2 90:7\n"
    np.testing.assert_allclose(model.predict_proba(written(tmp_path, narrower, "test")), expected)
    with pytest.warns(sx.DataWarning, match="ignored 1 value"):
        np.testing.assert_allclose(model.predict_proba(written(tmp_path, wider, "test")), expected)
    assert [model.predict_one({base: 2}), model.predict_one({base + 1: 2})] == [1, -1]
    assert set(model.predict_table(tmp_path / "train")["prediction"]) == {"+1", "-1"}


def test_among_the_names_of_folders_no_word_means_empty():
    table = file_table("photos", list("abcdef"), ["null", "NA", "cat", "nan", None, "null"])
    classes = Classes.fit("class", table["class"].head(3), table.labels_are_names)
    assert classes.labels == ("cat", "NA", "null")
    with pytest.warns(sx.DataWarning) as caught:
        labelled, truth = classes.read(table, "class")
    assert (labelled.tolist(), truth.tolist()) == ([True] * 4 + [False, True], [2, 1, 0, -1, 2])
    assert 'but not "nan"' in str(caught[-1].message)


@pytest.mark.parametrize(
    ("known", "respelled"),
    [(["02134", "10001"], "2134"), (["7", "8"], "007"), (["TRUE", "FALSE"], "1"), (["0", "1"], "False")],
)
def test_the_note_names_a_spreadsheets_respelling(known, respelled):
    model = sx.train({"code": known * 10, "y": ["a", "b"] * 10}, "y", category=["code"], C=1)
    with pytest.warns(sx.DataWarning) as notes:
        model.predict({"code": [respelled, "99", known[0], respelled]})
    new, changed = (str(each.message) for each in notes)
    assert '("99") in 1 row' in new
    assert "Spreadsheets" not in new
    assert f'("{respelled}") in 2 rows' in changed
    assert "Spreadsheets" in changed
    with pytest.warns(sx.DataWarning, match="Spreadsheets"):
        model.predict_one({"code": respelled})
