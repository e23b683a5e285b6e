"""One page, in one file, that tells of a model or a comparison."""

import warnings
from typing import Any

from separatrix.core.errors import InputError
from separatrix.io.files import PathLike
from separatrix.io.tables import Source, is_path
from separatrix.model.model import Model
from separatrix.plots.report import pages


def report(result: Any, path: PathLike, data: Source | None = None, **options: Any) -> None:
    """Write the page that `--report` writes, whole or not at all.

    `result` is a model, or what `compare` returns for a file or a table. With `data`, the page judges the
    model on those labelled rows; `options` say how to read them. Without, it tells of the model's training.
    """
    if not isinstance(result, Model):
        if not hasattr(result, "entrants") or not hasattr(result, "summary") or data is not None or options:
            raise InputError(
                "report takes a model from train or load, with any labelled rows as data, "
                "or only what compare returns for a file or a table."
            )
        pages.check_destination(path)
        pages.of_comparison(result.to_dict(), None).write(path)
        return
    source = data if data is not None and is_path(data) else None
    pages.check_destination(path, result.trained_on, source)
    if data is None:
        if options:
            raise InputError(f"{', '.join(options)} would say how to read data, but there is none.")
        pages.of_training(result, result.trained_on).write(path)
        return
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        rows = result.scored_rows(data, **options)
    for warning in caught:
        warnings.warn(warning.message, stacklevel=2)
    pages.of_evaluation(result, rows, None, source, [str(each.message) for each in caught]).write(path)
