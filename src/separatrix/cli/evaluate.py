"""`separatrix evaluate`."""

import json

from separatrix.cli.options import DataFile, Decimal, Encoding, Json, ModelFile
from separatrix.cli.status import working


def evaluate(
    model: ModelFile,
    data: DataFile,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Measure a saved model's error on labelled rows."""
    with working() as notes:
        from separatrix.model.model import load

        loaded = load(model)
        result = {"task": loaded.task, **loaded.evaluate(data, encoding=encoding, decimal=decimal).to_dict()}
    if as_json:
        print(json.dumps({**result, "notes": notes}))
    else:
        from separatrix.cli.reports import show_evaluation

        show_evaluation(result, data)
