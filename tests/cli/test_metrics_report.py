import json
from pathlib import Path

import numpy as np
from rich.cells import cell_len
from workflow.sample_tables import customers, written

import separatrix as sx
from separatrix.cli.evaluate import evaluate
from separatrix.cli.metrics_report import metrics_lines
from separatrix.cli.predict import predict
from separatrix.model.evaluation import Evaluation

WITH_THRESHOLD = str(Path(__file__).parents[1] / "model" / "saved" / "v1-threshold.sx")


def lines_of(truth, decided, labels):
    result = Evaluation.of(np.array(truth), np.array(decided), labels).to_dict()
    return [line.plain for line in metrics_lines(result)]


def test_a_small_matrix_stays_straight_and_inert_in_any_script():
    matrix = lines_of([0, 0, 1, 2], [0, 1, 1, 2], ["猫の写真", "[red]", "\x1b[2J"])[-4:]
    assert [line.split() for line in matrix[1:]] == [
        ["猫の写真", *"110"],
        ["[red]", *"010"],
        ["\\x1b[2J", *"001"],
    ]
    assert len({cell_len(line) for line in matrix}) == 1


def test_many_classes_show_the_worst_and_the_commonest_mistakes():
    truth = np.repeat(np.arange(77), 10)
    decided = np.where(truth == 60, 3, truth)
    lines = [" ".join(line.split()) for line in lines_of(truth, decided, [f"intent {k}" for k in range(77)])]
    assert lines[lines.index("Recall Precision Rows Class, worst first") + 1] == "0.0% - 10 intent 60"
    assert lines[-1] == '10 "intent 60" taken for "intent 3"'
    assert len(lines) < 40


def test_evaluate_and_predict_name_the_positive_class_and_the_threshold(tmp_path, capsys):
    data, model = str(written(tmp_path, customers().head(50))), sx.load(WITH_THRESHOLD)
    rule = model.decision_rule
    for command in (evaluate, predict):
        command(WITH_THRESHOLD, data, as_json=True)
        assert json.loads(capsys.readouterr().out).items() >= rule.items()
        command(WITH_THRESHOLD, data)
        assert f'"No" above a score of {rule["threshold"]:.4g}' in "".join(capsys.readouterr())


def test_the_test_error_stands_beside_the_training_error_and_is_not_passed_off_for_it(tmp_path, capsys):
    model, path = sx.train(customers().head(80), "churn"), str(tmp_path / "model.sx")
    model.save(path)
    evaluate(path, str(written(tmp_path, customers().tail(40))))
    report = " ".join(capsys.readouterr().out.split())
    assert f"Test error {model.evaluate(customers().tail(40)).error:.1%} 95% interval" in report
    assert f"Training error {model.summary['training_error']:.1%}" in report
    assert "no test" not in report
    evaluate(path, str(written(tmp_path, customers().head(80))))
    assert "no test" in capsys.readouterr().out
