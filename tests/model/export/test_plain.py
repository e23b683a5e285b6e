import pickle
import random

import numpy as np
import polars as pl
import pytest
from model.export.plain_samples import OUTPUTS, USUAL, every_feature, model_of, outcome, rows, text_feature
from workflow.sample_tables import libsvm_text, written

import separatrix as sx
from separatrix.features.categories import CategoryFeature
from separatrix.features.numbers import NumberFeature
from separatrix.io.written_numbers import Readings
from separatrix.model.export.plain import one_row_predictor
from separatrix.model.export.plain_cells import _number_readings
from separatrix.model.export.plain_features import _MOST_SPELLINGS, Category
from separatrix.model.model import Model


def assert_same_as_a_table(model, some_rows):
    predict_one = one_row_predictor(model)
    for row in some_rows:
        found, notes = outcome(predict_one, row)
        expected, expected_notes = outcome(lambda row: model.predict([row]).tolist()[0], row)
        assert (type(found), notes) == (type(expected), expected_notes), row
        if isinstance(found, float):
            assert found == pytest.approx(expected, rel=1e-12, abs=1e-12), row
        else:
            assert str(found) == str(expected), row


@pytest.mark.parametrize("output", OUTPUTS)
def test_answers_notes_and_errors_are_those_of_a_table_of_one_row(output):
    chosen = list(rows(seed=0))[:: 1 if output == "a quantity" else 5]
    assert_same_as_a_table(model_of(every_feature(), *OUTPUTS[output]), chosen)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_usual_row_builds_no_table(output, monkeypatch):
    model = model_of(every_feature(), *OUTPUTS[output])
    row = USUAL | {"price": "$1,200.50", "home": " Owner", "says": "Not bad, not good"}
    expected = model.predict([row])[0]
    monkeypatch.delattr(Model, "predict")
    assert model.predict_one(row) == pytest.approx(expected)


def test_rows_by_position_and_by_index(tmp_path):
    features = [NumberFeature("column 1", 1.0, 2.0, False), CategoryFeature("column 2", ("a", "b"))]
    model = model_of(features, *OUTPUTS["a quantity"], columns=("column 1", "column 2"), has_header=False)
    assert_same_as_a_table(model, [{"column 2": "a", "column 1": 3}, {"x": 3, "z": "b"}, {"x": 3}])
    libsvm = sx.train(written(tmp_path, libsvm_text(), "data.svm"))
    indexed = [{1: 0.5, "2": "0.25"}, {2: 1}, {}, {0: 1, 9: 2}, {1: float("nan")}, {"a": 1}, {1: None}]
    assert_same_as_a_table(libsvm, indexed)


def test_a_large_vocabulary_answers_the_same_before_and_after_it_is_put_in_a_dict():
    model = model_of([text_feature("says", [f"w{n}" for n in range(5000)])], *OUTPUTS["a quantity"])
    assert_same_as_a_table(model, [{"says": f"W{n} and w{n * n}, w{n}"} for n in range(20)])


def test_numbers_read_as_they_do_in_a_column():
    chance = random.Random(0)
    pieces = [*"0123.,,.'-+ %$€()e\u2212\u2019\xa0\u200b\0\uff15", "000", "234", "12", "1"]
    cells = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(20_000)]
    expected = np.column_stack(Readings.of(pl.Series(cells)))
    assert np.isfinite(expected).sum() > 3000
    found = np.array([_number_readings(cell) for cell in cells])
    differ = ~np.isclose(found, expected, rtol=0, atol=0, equal_nan=True).all(axis=1)
    assert [cells[i] for i in np.flatnonzero(differ)] == []


def test_remembered_spellings_are_bounded():
    feature = Category(0, "c", ("a",))
    for n in range(2 * _MOST_SPELLINGS):
        assert feature.terms({"c": " " * (n % 100) + "A" + " " * (n // 100)}, None) == ((0, 1.0),)
    assert len(feature._by_spelling) <= _MOST_SPELLINGS


def test_a_model_that_has_predicted_can_go_to_another_process():
    model = model_of(every_feature())
    answer = model.predict_one(USUAL)
    assert pickle.loads(pickle.dumps(model)).predict_one(USUAL) == answer
