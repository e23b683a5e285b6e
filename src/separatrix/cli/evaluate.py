"""`separatrix evaluate`."""

import json
from typing import Any

from separatrix.cli.options import DataFile, DateOrder, Decimal, Encoding, Json, ModelFile, Report, Sheet
from separatrix.cli.status import working


def evaluate(
    model: ModelFile,
    data: DataFile,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Measure a saved model's test error on labelled rows that it did not learn from."""
    with working() as notes:
        from separatrix.model.account.metrics import beside_training
        from separatrix.model.model import load

        if report is not None:
            from separatrix.plots.report import pages

            pages.check_destination(report, data, model)
        loaded = load(model)
        rows = loaded.scored_rows(
            data, encoding=encoding, decimal=decimal, date_order=date_order, sheet=sheet
        )
        judged = loaded.output.judge(rows.truth, rows.answers, rows.scores, link=rows.link)
        result = {"task": loaded.task, **beside_training(judged.to_dict(), loaded.summary)}
    if report is not None:
        with working():
            pages.of_evaluation(loaded, rows, model, data, notes).write(report)
    if as_json:
        print(json.dumps({**result, "notes": notes}))
    else:
        _show(result, model, data, report)


def _show(result: dict[str, Any], model: str, data: str, report: str | None) -> None:
    from separatrix.cli.console import say, show, tell_of_report
    from separatrix.cli.metrics_report import metrics_lines
    from separatrix.model.account.data import name_of
    from separatrix.model.account.metrics import doubts, what_was_tested

    show(what_was_tested(result, name_of(model), name_of(data)), *doubts(result))
    for line in metrics_lines(result, training=result):
        say(line)
    tell_of_report(report)
