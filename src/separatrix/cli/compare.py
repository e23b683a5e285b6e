"""`separatrix compare`."""

import json

from separatrix.cli import data_options as reading
from separatrix.cli.options import DataFile, DateOrder, Decimal, Encoding, Json, Report, Sheet
from separatrix.cli.status import working


def compare(
    data: DataFile,
    target: reading.Target = None,
    task: reading.Task = None,
    group: reading.Group = None,
    time: reading.Time = None,
    folds: reading.Folds = None,
    seed: reading.Seed = 0,
    number: reading.Number = None,
    category: reading.Category = None,
    date: reading.Date = None,
    text: reading.Text = None,
    ignore: reading.Ignore = None,
    bends: reading.Bends = None,
    degree: reading.Degree = 1,
    interact: reading.Interact = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Cross-validate every suitable learner on the same folds, and say which are really better."""
    with working() as notes:
        from separatrix.workflow import compare as comparing

        if report is not None:
            from separatrix.plots.report import pages

            pages.check_destination(report, data)
        result = comparing.compare(
            data,
            target,
            task=task,
            group=group,
            time=time,
            folds=folds,
            seed=seed,
            number=number or (),
            category=category or (),
            date=date or (),
            text=text or (),
            ignore=ignore or (),
            bends=bends,
            degree=degree,
            interact=interact or (),
            encoding=encoding,
            decimal=decimal,
            date_order=date_order,
            sheet=sheet,
        ).to_dict()
    if report is not None:
        with working():
            pages.of_comparison(result, data, notes).write(report)
    if as_json:
        print(json.dumps({**result, "notes": notes}))
    else:
        from separatrix.cli.comparison_report import show_comparison
        from separatrix.cli.console import tell_of_report

        show_comparison(result, data)
        tell_of_report(report)
