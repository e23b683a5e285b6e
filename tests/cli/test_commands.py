import json
import sys

import polars as pl
import pytest
from workflow.sample_tables import customers, houses, libsvm_text, written

import separatrix as sx
from separatrix.cli import main
from separatrix.workflow import training
from separatrix.workflow.learners import LEARNERS


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds data.csv and model.sx; return its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    sx.train(written(tmp_path, customers()), "churn").save("model.sx")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["separatrix", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_train_shows_roles_and_the_three_errors(run):
    code, out, err = run("train data.csv --target churn --ignore visits")
    summary = sx.train("data.csv", "churn", ignore="visits").summary
    lines = " ".join(out.split())
    assert (code, err) == (0, "")
    assert all(role in lines for role in ("price number", "home category", "visits left out"))
    for title, key in {
        "Cross-validated": "error",
        "Training": "training_error",
        "Baseline": "baseline_error",
    }.items():
        assert f"{title} error {summary[key]:.1%}" in lines


def test_options_reach_the_model_and_json_is_one_object(run):
    _, out, _ = run(
        "train data.csv --target 5 --learner svm -C 0.1 --seed 3 --category visits --json -o svm.sx"
    )
    expected = sx.train("data.csv", "churn", learner="svm", C=0.1, seed=3, category="visits").summary
    assert json.loads(out) == {**expected, "notes": []}
    result = json.loads(run("evaluate svm.sx data.csv --json")[1])
    assert (result["rows"], result["error"]) == (120, expected["training_error"])
    assert result["interval"][0] < result["error"] < result["interval"][1]


def test_predict_writes_a_row_per_row_to_stdout_or_a_file(run, tmp_path):
    _, out, _ = run("predict model.sx data.csv --keep income")
    answers = pl.read_csv(out.encode())
    assert answers.columns == ["income", "prediction", "probability_No", "probability_Yes"]
    assert answers["income"].equals(customers()["income"])
    assert answers["prediction"].to_list() == sx.load("model.sx").predict("data.csv").tolist()
    assert run("predict model.sx data.csv --keep income -o out.csv") == (0, "", "")
    assert (tmp_path / "out.csv").read_text() == out


def test_a_quantity_is_trained_predicted_and_evaluated(run, tmp_path):
    written(tmp_path, houses())
    report = " ".join(run("train data.csv --target price -o price.sx")[1].split())
    model = sx.load("price.sx")
    assert "Predicting price by regression" in report
    assert f"Cross-validated RMSE {model.summary['error']:,.0f} 95% interval" in report
    assert f"Cross-validated R² {model.summary['r2']:.3f} 95% interval" in report
    assert f"Baseline RMSE {houses()['price'].std(ddof=0):,.0f} always answering" in report

    answers = pl.read_csv(run("predict price.sx data.csv")[1].encode())
    assert answers.to_dict(as_series=False) == {"prediction": model.predict(houses()).tolist()}
    result = json.loads(run("evaluate price.sx data.csv --json")[1])
    assert (result["rows"], result["error"]) == (150, pytest.approx(model.summary["training_error"]))
    assert f"R² {result['r2']:.3f}" in " ".join(run("evaluate price.sx data.csv")[1].split())

    written(tmp_path, houses().head(1))
    assert "R²" not in run("evaluate price.sx data.csv")[1]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("churn --penalty elastic-net --l1-ratio 0.2", {"penalty": "elastic-net", "l1_ratio": 0.2}),
        (
            "churn --learner svm --loss hinge --probabilities",
            {"loss": "hinge", "probabilities": True},
        ),
        ("home --learner svm --multi-class crammer-singer", {"multi_class": "crammer-singer"}),
        ("churn --learner perceptron --variant plain", {"variant": "plain"}),
        ("visits --task regression --learner svm --epsilon 2 -C 3", {"epsilon": 2, "C": 3}),
        ("price --alpha 3", {"alpha": 3}),
    ],
)
def test_each_learner_option_is_passed_on(run, options, settings):
    result = json.loads(run(f"train data.csv --json --folds 2 --target {options}")[1])
    tuned = {} if result["tuning"] is None else {"C": result["tuning"]["chosen"]}
    assert result["settings"] == settings | tuned


def test_inference_is_printed_as_a_table_or_as_json(run):
    command = "train data.csv --target churn --penalty none --inference"
    terms = json.loads(run(f"{command} --json")[1])["inference"]["terms"]
    assert f"price {terms[1]['coef']:.4g} {terms[1]['standard_error']:.4g}" in " ".join(
        run(command)[1].split()
    )


def test_train_says_what_it_tuned_and_how_it_folded(run, tmp_path):
    table = customers().with_columns(shop=pl.int_range(120) % 12, day=pl.int_range(120) // 3)
    written(tmp_path, pl.concat([table, table.head(4)]))
    command = "train data.csv --target churn --group shop --time day --folds 3 --ignore day"
    report, summary = " ".join(run(command)[1].split()), json.loads(run(f"{command} --json")[1])
    assert f"C = {summary['tuning']['chosen']:g} Tuned C from" in report
    assert "from 3 folds grouped by shop in order of day" in report
    assert "Tuned" not in run(f"{command} -C 2")[1]


def test_a_cost_is_kept_in_the_model_and_the_class_is_named(run):
    report = run("train data.csv --target churn --positive no --cost 5 -o cost.sx")[1]
    assert 'Answers "No" above a score of' in report
    low, high = sx.load("cost.sx").summary["cost_interval"]
    assert low < sx.load("cost.sx").summary["mean_cost"] < high
    careful, plain = (sx.load(name).predict("data.csv") for name in ("cost.sx", "model.sx"))
    assert (careful == "No").sum() > (plain == "No").sum()


@pytest.mark.filterwarnings("default::sklearn.exceptions.ConvergenceWarning")
def test_separable_classes_are_explained_in_the_commands_own_terms(run, tmp_path):
    written(tmp_path, libsvm_text(), "rows.txt")
    err = run("train rows.txt --penalty none")[2]
    assert "no finite optimum" in err
    assert "coef_" not in err


def test_compare_prints_a_line_for_each_learner_or_one_object(run):
    report = " ".join(run("compare data.csv --target churn --folds 3")[1].split())
    result = json.loads(run("compare data.csv --target churn --folds 3 --json")[1])
    assert (result["rows"], result["folds"], len(result["entrants"])) == (120, 3, 8)
    for entrant in result["entrants"]:
        low, high = entrant["interval"]
        assert f"{entrant['error']:.1%} {low:.1%} to {high:.1%} {entrant['verdict']}" in report


def test_help_names_every_learner(run):
    words = "".join(run("train --help")[1].split())
    assert [name for name in LEARNERS if name not in words] == []


def test_a_libsvm_file_needs_no_target(run, tmp_path):
    written(tmp_path, libsvm_text(), "rows.txt")
    assert "60 rows, 4 features" in run("train rows.txt -o rows.sx")[1]
    assert "of 60 rows" in run("evaluate rows.sx rows.txt")[1]


def test_notes_go_to_stderr_and_into_the_json(run, tmp_path):
    written(tmp_path, "Export\n" + customers().write_csv())
    _, out, err = run("evaluate model.sx data.csv --json")
    assert err == f"Note: {json.loads(out)['notes'][0]}\n"


def test_users_text_is_shown_as_text(run, tmp_path):
    labels = pl.col("churn").replace({"Yes": "[/bold]:smile:", "No": "\x1b[2Jno"})
    written(tmp_path, customers().with_columns(labels).rename({"home": "[red]home"}))
    _, out, _ = run("train data.csv --target churn")
    assert all(text in out for text in ("[/bold]:smile:", "[red]home", "\\x1b[2Jno"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train absent.csv --target churn", "no such file"),
        ("train . --target churn", "folder"),
        ("train data.csv --target churn -o data.csv", "is an input"),
        ("train data.csv --target churn -o absent/model.sx", "no folder"),
        ("train data.csv --target churn --encoding klingon", "no text encoding"),
        ("compare data.csv", "--target"),
        ("predict model.sx data.csv -o ./model.sx", "is an input"),
        ("predict model.sx data.csv -o data.csv", "is an input"),
        ("predict model.sx data.csv --keep incom", 'Did you mean "income"'),
        ("predict data.csv model.sx", "not a separatrix model"),
        ("evaluate absent.sx data.csv", "no such file"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, tmp_path, command, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = run(command)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "hold_out", interrupt)
    assert run("train data.csv --target churn") == (130, "", "")
