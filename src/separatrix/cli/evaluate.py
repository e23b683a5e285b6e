"""`separatrix evaluate`."""

import json
import math
from pathlib import Path
from typing import Any

from separatrix.cli.options import DataFile, DateOrder, Decimal, Encoding, Json, ModelFile, Sheet
from separatrix.cli.status import working


def evaluate(
    model: ModelFile,
    data: DataFile,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Measure a saved model's test error on labelled rows that it did not learn from."""
    with working() as notes:
        from separatrix.model.model import load

        loaded = load(model)
        reading = {"encoding": encoding, "decimal": decimal, "date_order": date_order, "sheet": sheet}
        result = {
            "task": loaded.task,
            **loaded.evaluate(data, **reading).to_dict(),
            **{
                key: value
                for key, value in loaded.summary.items()
                if key in ("training_error", "training_r2")
            },
        }
        result["looks_like_training_rows"] = _repeats_training(result, loaded.summary)
    if as_json:
        print(json.dumps({**result, "notes": notes}))
    else:
        _show(result, model, data)


def _repeats_training(result: dict[str, Any], summary: dict[str, Any]) -> bool:
    """A small test file can match by chance, so this only ever adds a caution."""
    same_error = math.isclose(result["error"], summary.get("training_error", math.nan))
    return same_error and result["rows"] == summary.get("rows")


def _show(result: dict[str, Any], model: str, data: str) -> None:
    from separatrix.cli.console import say, text
    from separatrix.cli.metrics_report import metrics_lines
    from separatrix.io.notes import counted

    mistakes = f"{result['mistakes']:,} wrong of " if "mistakes" in result else ""
    names = text(Path(model).name, "bold"), " on ", text(Path(data).name, "bold")
    say(*names, f": {mistakes}{counted(result['rows'], 'row')}")
    if result["looks_like_training_rows"]:
        say(text("The row count and the error are those of training. If these are the same rows,", "yellow"))
        say(
            text(
                "this is no test: on new rows, expect the cross-validated error that train printed.", "yellow"
            )
        )
    for line in metrics_lines(result, training=result):
        say(line)
