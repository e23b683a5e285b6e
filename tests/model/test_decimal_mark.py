"""A model reads 1.234 and 1,234 as its training table did, by every route."""

from dataclasses import replace
from decimal import Decimal

import polars as pl
import pytest
from sql_engines import DIALECTS, assert_matches, model_of, run
from workflow.sample_tables import written

import separatrix as sx
from separatrix.features.numbers import NumberFeature

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WHOLE = [310, 20, 950, 475, 5, 120, 660, 88]


@pytest.fixture
def trained(tmp_path):
    """Train on y = x, so that a prediction shows how a cell was read, and open the saved model."""

    def train(separator, x_ending="", y_ending="", **options):
        rows = "".join(f"{n}{x_ending}{separator}{n}{y_ending}\n" for n in WHOLE)
        path = written(tmp_path, f"x{separator}y\n{rows}")
        sx.train(path, "y", task="regression", learner="least-squares", folds=2, **options).save(
            tmp_path / "model.sx"
        )
        return sx.load(tmp_path / "model.sx")

    return train


def routes(model):
    exported = {"__name__": "exported"}
    exec(model.export("python"), exported)
    return (
        lambda row: model.predict([row])[0],
        lambda row: model.explain(row).score,
        model.predict_one,
        exported["predict"],
    )


@pytest.mark.parametrize(
    ("separator", "endings", "options", "has_commas"),
    [
        (",", ("", ""), {}, False),
        (";", (".0", ".0"), {}, False),
        (";", (",0", ",0"), {}, True),
        ("\t", ("", ",0"), {}, True),
        (",", ("", ""), {"decimal": "comma"}, True),
    ],
)
def test_the_mark_of_training_settles_a_lone_cell(trained, separator, endings, options, has_commas):
    expected = [1.2, 1234, 1.234, 2.5, 2.5] if has_commas else [1200, 1.234, 1.234, 2.5, 2.5]
    for predict in routes(trained(separator, *endings, **options)):
        found = [predict({"x": cell}) for cell in ("$1,200", "1.234", 1.234, "2.5", "2,5")]
        assert found == pytest.approx(expected)


def test_later_cells_and_the_users_word_come_before_it(trained, tmp_path):
    model = trained(";", ",0", ",0")
    assert model.predict(written(tmp_path, "x,y\n1.234,1\n7,1\n")) == pytest.approx([1234, 7])
    assert model.evaluate(written(tmp_path, "x;y\n1.234;1.234\n7;7\n")).error < 1e-6
    assert model.predict({"x": ["1.234", "2.5"]}) == pytest.approx([1.234, 2.5])
    assert model.predict({"x": ["1.234"]}, decimal="point") == pytest.approx([1.234])
    assert model.predict({"x": [1.234, "7"]}) == pytest.approx([1.234, 7])
    for predict in routes(model):
        assert predict({"x": "1.234", "other": "2.5"}) == pytest.approx(1.234)


@pytest.mark.parametrize(("endings", "cell"), [(("", ""), "1,234"), ((",0", ".0"), "1.234")])
def test_a_training_table_with_no_mark_or_with_both_settles_nothing(trained, endings, cell):
    for predict in routes(trained(";", *endings)):
        with pytest.raises(ValueError, match=r"could be"):
            predict({"x": cell})


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("unit", ["", "kg"])
def test_sql_does_not_read_a_point_that_may_group_thousands(dialect, unit):
    model = model_of(NumberFeature("x", 1.0, 2.0, True, unit=unit))
    model = replace(model, inputs=replace(model.inputs, decimal="comma"))
    doubtful = [f"{cell} {unit}" for cell in ("1.234", " -12.345", "+123.456", "1.234E2")]
    assert run(dialect, model, pl.DataFrame({"x": doubtful}))["unreadable"] == ["x"] * 4
    for cells in (
        pl.Series(["0.234", "1.2345", "1234.567", "12", None]),
        pl.Series([1.234, None]),
        pl.Series([1.125], dtype=pl.Float32),
        pl.Series([Decimal("1.23")], dtype=pl.Decimal(12, 2)),
    ):
        frame = cells.to_frame("x")
        assert_matches(run(dialect, model, frame), model, frame)
