"""`separatrix evaluate`."""

import json
from typing import Any

from separatrix.cli.options import (
    DataFiles,
    DateOrder,
    Decimal,
    Encoding,
    Json,
    Memory,
    ModelFile,
    Report,
    Sheet,
)
from separatrix.cli.status import working


def evaluate(
    model: ModelFile,
    data: DataFiles,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    memory: Memory = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Measure a saved model's test error on labelled rows that it did not learn from."""
    with working() as notes:
        from separatrix.io.several import files_of, name_of_all, without_folders
        from separatrix.model.account.metrics import beside_training
        from separatrix.model.model import load

        files = files_of(data)
        name = name_of_all(files)
        if report is not None:
            from separatrix.plots.report import pages

            pages.check_destination(report, *files, model)
        loaded = load(model)
        judge = loaded.judge(
            files, encoding=encoding, decimal=decimal, date_order=date_order, sheet=sheet, memory=memory
        )
        result = {"task": loaded.task, **beside_training(judge.result().to_dict(), loaded.summary)}
    if report is not None:
        told = [without_folders(note, files) for note in notes]
        with working():
            pages.of_evaluation(loaded, judge.rows(), model, name, told).write(report)
    if as_json:
        print(json.dumps({**result, "notes": notes}))
    else:
        _show(result, model, name, report)


def _show(result: dict[str, Any], model: str, data: str, report: str | None) -> None:
    from separatrix.cli.console import say, show, tell_of_report
    from separatrix.cli.metrics_report import metrics_lines
    from separatrix.model.account.data import name_of
    from separatrix.model.account.metrics import doubts, what_was_tested

    show(what_was_tested(result, name_of(model), name_of(data)), *doubts(result))
    for line in metrics_lines(result, training=result):
        say(line)
    tell_of_report(report)
