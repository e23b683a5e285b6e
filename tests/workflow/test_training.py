import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from workflow.sample_tables import customers, libsvm_text, written

import separatrix as sx

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.DataWarning")


def test_the_model_is_logistic_regression_on_scaled_and_one_hot_columns():
    table = customers()
    numbers = table.select("price", "income", "visits").to_numpy()
    scaled = np.nan_to_num((numbers - np.nanmean(numbers, axis=0)) / np.nanstd(numbers, axis=0))
    X = np.column_stack([scaled, table["visits"].is_null(), table["home"].to_dummies()])
    expected = LogisticRegression(C=0.5, tol=1e-10).fit(X, table["churn"]).predict_proba(X)
    np.testing.assert_allclose(sx.train(table, "churn", C=0.5).predict_proba(table), expected, atol=2e-3)


def test_a_file_saved_abroad_and_a_data_frame_give_the_clean_files_model(tmp_path):
    table = customers()
    abroad = "Kunden 2024\n\n" + table.write_csv(separator=";", decimal_comma=True, null_value="?")
    clean = sx.train(written(tmp_path, table), "churn").linear.weights
    for data in (written(tmp_path, abroad.upper(), "abroad.csv"), table.to_pandas(), table.to_arrow()):
        np.testing.assert_array_equal(sx.train(data, 5).linear.weights, clean)


def test_column_names_are_never_read_as_patterns(tmp_path):
    path = written(tmp_path, customers().rename({"price": "*", "home": "^h.*$", "churn": "^c$"}))
    answers = sx.train(path, "^c$").predict_table(path, keep=["^h.*$"])
    assert answers["prediction"].to_list() == sx.train(customers(), "churn").predict(customers()).tolist()


@pytest.mark.parametrize("learner", ["logistic", "svm"])
@pytest.mark.parametrize("labels", ["aaaaaaaaab", "abbbbbcccc", "aab"])
def test_a_class_with_one_row_is_kept_and_counts_as_a_mistake(labels, learner):
    table = {"x": [ord(label) * 10.5 for label in labels], "label": list(labels)}
    model = sx.train(table, "label", learner=learner, C=100)
    assert model.classes.tolist() == sorted(set(labels))
    assert model.summary["error"] >= 1 / len(labels)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("0.2 0.7", [0.2, 0.7]),
        ("10 9 9.0", [9, 10]),
        ("007 8", ["007", "8"]),
        ("Yes Yes yes. No NA ?", ["No", "Yes"]),
        ("EU NA AS", ["AS", "EU", "NA"]),
        ("None Mild", ["Mild", "None"]),
        ("AA Aa aa", ["AA", "Aa", "aa"]),
    ],
)
def test_labels_keep_their_meaning(tmp_path, cells, classes):
    text = "x,label\n" + "".join(f"{i}.5,{label}\n" for i, label in enumerate(cells.split() * 4))
    assert sx.train(written(tmp_path, text), "label").classes.tolist() == classes


def test_rows_without_a_label_are_left_out_and_counted(tmp_path):
    table = customers().with_columns(customers()["churn"].scatter([4, 9], None))
    with pytest.warns(sx.DataWarning, match="line 6: .* Left out 2 such rows"):
        assert sx.train(written(tmp_path, table), "churn").summary["rows"] == 118


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (customers(), {"target": "chrun"}, 'Did you mean "churn"'),
        (customers(), {"target": None}, "--target"),
        (customers(), {"target": 0}, 'no column "0"'),
        (customers(), {"task": "ranking"}, "classification or regression"),
        (customers(), {"task": "regression"}, 'line 2: column "churn" holds .* and no numbers'),
        (customers(), {"task": "regression", "category": "churn"}, "target of a regression"),
        (customers().with_columns(churn=2.5), {"task": "regression"}, "only one value, 2.5"),
        (customers().with_columns(churn=None), {"task": "regression"}, "no row has a label"),
        (customers().with_columns(churn=pl.col("price") * 1e200), {}, "must lie within"),
        (customers(), {"ignore": "prize"}, 'Did you mean "price"'),
        (customers(), {"ignore": "churn"}, "is the target"),
        (customers(), {"ignore": 1, "number": "price"}, "both --number and --ignore"),
        (customers(), {"number": "home"}, "holds no numbers"),
        (customers(), {"learner": "tree"}, "logistic, svm"),
        (customers(), {"C": float("nan")}, "above 0"),
        (customers(), {"seed": -1}, "seed"),
        (customers(), {"folds": 1}, "from 2 to 100"),
        (customers(), {"group": "churn"}, "is the target, so it cannot go to --group"),
        (customers(), {"time": "churn"}, "is the target, so it cannot go to --time"),
        (customers(), {"group": "hom"}, 'Did you mean "home"'),
        (customers(), {"group": "home", "category": "home"}, "both --group and --category"),
        (customers().with_columns(home=pl.lit("a")), {"group": "home"}, "fewer than two groups"),
        (customers(), {"time": "visits"}, "line 5: .* is empty, so the row has no place in time"),
        (customers(), {"time": "home"}, "line 2: .* cannot put in order"),
        (customers().with_columns(day=pl.lit("03/04/2024")), {"time": "day"}, "Pass --date-order"),
        (customers().with_columns(day=pl.lit("2024-03-04")), {"time": "day"}, "no past to learn from"),
        (customers(), {"cost": 3}, "needs --positive"),
        (customers(), {"target": "price", "positive": "Yes"}, "are for classes"),
        (libsvm_text(), {"target": None, "group": 2}, "LIBSVM file"),
        (customers().head(0), {}, "no rows"),
        (customers().filter(churn="No"), {}, 'only one class, "No"'),
        (customers().with_columns(churn=None), {}, "no row has a label"),
        (customers().select("churn"), {}, "no column to learn from"),
        (pl.DataFrame({"x": 1, "churn": [f"c{i}" for i in range(10_001)]}), {}, "limit is 10,000 classes"),
        (libsvm_text(), {}, "LIBSVM file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, table, options, message):
    with pytest.raises(sx.InputError, match=message):
        sx.train(written(tmp_path, table), **{"target": "churn", **options})
