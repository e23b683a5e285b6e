"""A trained model: from a user's rows to features, to scores, to answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel, decide
from separatrix.core.progress import report
from separatrix.core.types import Floats, Labels
from separatrix.features.categories import UNSEEN
from separatrix.io.atomic import check_output
from separatrix.io.files import PathLike
from separatrix.io.notes import listed
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source
from separatrix.model import parts
from separatrix.model.archive import damaged, read_archive, too_new, write_archive
from separatrix.model.classes import Classes
from separatrix.model.error_rate import ErrorRate, Evaluation
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import Logit
from separatrix.model.table_inputs import TableInputs

_SAVED_PARTS = ("inputs", "linear", "output", "link")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` returns and `load` opens.

    Methods that take `data` accept a path or a table. Their `options` are `encoding` and `decimal`.
    """

    inputs: TableInputs | LibsvmInputs
    linear: LinearModel
    output: Classes
    link: Logit | None = None
    # The record of training, as `separatrix train --json` prints it. No prediction depends on it.
    summary: dict[str, Any] = field(default_factory=dict)
    trained_on: Path | None = None

    def __repr__(self) -> str:
        return f"<separatrix.Model of {self.output.column}: {listed(self.output.labels)}>"

    @property
    def classes(self) -> Labels:
        """The possible predictions, in the order of the columns of `predict_proba`."""
        return self.output.values()

    def predict(self, data: Source, **options: Any) -> Labels:
        """Return a label for each row."""
        return self.classes[decide(self._score(data, options)[1])]

    def predict_one(self, row: Mapping[Any, Any]) -> Any:
        """Return the label of one row, given as {column: value}."""
        return self.predict([dict(row)]).tolist()[0]

    def predict_proba(self, data: Source, **options: Any) -> Floats:
        """Return a row of probabilities for each row, with a column per class."""
        if self.link is None:
            raise InputError("This model's learner gives no probabilities. Train with the logistic learner.")
        return self.link(self._score(data, options)[1])

    def predict_table(self, data: Source, keep: Sequence[str | int] = (), **options: Any) -> pl.DataFrame:
        """Return what `separatrix predict` writes: kept columns, `prediction`, then any probabilities."""
        table, scores = self._score(data, options)
        answers = {"prediction": pl.Series(self.output.labels).gather(decide(scores))}
        if self.link:
            for label, column in zip(self.output.labels, self.link(scores).T, strict=True):
                answers[f"probability_{label}"] = pl.Series(column)
        kept = {f"input_{name}" if name in answers else name: table[name] for name in map(table.find, keep)}
        return pl.DataFrame(kept | answers)

    def evaluate(self, data: Source, **options: Any) -> Evaluation:
        """Count the mistakes on labelled rows. A label that the model does not know is a mistake."""
        table, scores = self._score(data, options)
        labelled, truth = self.output.read(table, self.inputs.locate(table, self.output.column))
        mistakes = int((decide(scores)[labelled] != truth).sum())
        counts = np.bincount(truth[truth != UNSEEN])
        baseline = ErrorRate(len(truth) - int(counts.max()), len(truth))
        return Evaluation(mistakes, len(truth), self.output.labels[counts.argmax()], baseline)

    def save(self, path: PathLike) -> None:
        """Write the model to a file, whole or not at all."""
        check_output(path, *filter(None, [self.trained_on]))
        arrays: dict[str, Any] = {}
        described = {name: parts.to_json(getattr(self, name), arrays) for name in _SAVED_PARTS}
        write_archive(path, {"model": described, "summary": self.summary}, arrays)

    def _score(self, data: Source, options: dict[str, Any]) -> tuple[Table, Floats]:
        report("Reading the rows")
        table, X = self.inputs.read(data, self.output.column, ReadOptions(**options))
        report("Predicting")
        return table, self.linear.scores(X)


def load(path: PathLike) -> Model:
    """Open a saved model. The file holds only data, so opening it runs no code."""
    content, arrays = read_archive(path)
    try:
        model: Model = parts.build(Model, content["model"], arrays)
        if _is_consistent(model):
            return replace(model, summary=content["summary"])
    except parts.UnknownPartError as novelty:
        raise too_new(path, str(novelty)) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise damaged(path)


def _is_consistent(model: Model) -> bool:
    weights, bias = model.linear.weights, model.linear.bias
    planes = 1 if len(model.classes) == 2 else len(model.classes)
    shapes_agree = (weights.shape, bias.shape) == ((planes, model.inputs.width), (planes,))
    return shapes_agree and bool(np.isfinite(weights).all() and np.isfinite(bias).all())
