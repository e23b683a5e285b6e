"""Public data sets, with no option but the target."""

import pytest

import separatrix as sx

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


@pytest.mark.parametrize(
    ("name", "target", "rows", "most_error", "left_out"),
    [
        ("tables/bank-additional-full.csv.gz", "y", 41_188, 0.095, 0),
        ("tables/house_votes.csv", "Class", 435, 0.05, 0),
        ("tables/penguins-raw.csv", "Species", 344, 0.02, 4),
        ("tables/telco-churn.csv", "Churn", 7_043, 0.21, 1),
        ("tables/titanic.csv", "Survived", 891, 0.22, 4),
        ("text/SMSSpamCollection", 1, 5_574, 0.02, 0),
        ("small/banknote_authentication.csv", 5, 1_372, 0.03, 0),
        ("small/haberman.csv", 4, 306, 0.28, 0),
        ("small/haberman_283_3D.csv", 4, 283, 0.29, 0),
        ("small/mofn-3-7-10.tsv", "target", 1_324, 0.0, 0),
        ("small/pima-indians-diabetes.csv", 9, 768, 0.24, 0),
        ("libsvm/heart_scale", None, 270, 0.19, 0),
    ],
)
def test_every_row_is_read_and_the_error_is_the_usual_one(
    data_folder, name, target, rows, most_error, left_out
):
    summary = sx.train(data_folder / name, target).summary
    assert summary["rows"] == rows
    assert summary["error"] <= most_error
    assert sum(column["role"] == "left out" for column in summary["columns"]) == left_out


@pytest.mark.parametrize(
    ("training", "test", "target", "error"),
    [
        ("tables/adult.data.gz", "tables/adult.test.gz", 15, 0.129),
        ("libsvm/a9a.gz", "libsvm/a9a.t.gz", None, 0.15),
    ],
)
def test_a_published_test_file_is_scored_as_it_is(data_folder, training, test, target, error):
    result = sx.train(data_folder / training, target).evaluate(data_folder / test)
    assert (result.rows, result.error) == (16_281, pytest.approx(error, abs=0.002))
