"""A trained model: from a user's rows to features, to scores, to answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.linear import LinearModel
from separatrix.core.progress import report
from separatrix.core.types import Floats, Labels
from separatrix.io.atomic import check_output
from separatrix.io.files import PathLike
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source
from separatrix.model import parts
from separatrix.model.archive import damaged, read_archive, too_new, write_archive
from separatrix.model.classes import Classes
from separatrix.model.evaluation import Evaluation
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.links import Link
from separatrix.model.quantity import Quantity
from separatrix.model.squared_error import SquaredError
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.evaluation.inference import Inference

_SAVED_PARTS = ("inputs", "linear", "output", "link")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` returns and `load` opens.

    Methods that take `data` accept a path or a table. Their `options` are `encoding` and `decimal`.
    """

    inputs: TableInputs | LibsvmInputs
    linear: LinearModel
    output: Classes | Quantity
    link: Link | None = None
    # The record of training, as `separatrix train --json` prints it. No prediction depends on it.
    summary: dict[str, Any] = field(default_factory=dict)
    trained_on: Path | None = None
    # Standard errors, if training was asked for them. A saved model keeps their figures in `summary`.
    inference: "Inference | None" = None

    def __repr__(self) -> str:
        return f"<separatrix.Model of {self.output.column}: {self.output.describe()}>"

    @property
    def task(self) -> str:
        """Either "classification" or "regression"."""
        return self.output.task

    @property
    def classes(self) -> Labels:
        """The possible predictions, in the order of the columns of `predict_proba`."""
        return self._as_classifier().values()

    @property
    def decision_rule(self) -> dict[str, Any] | None:
        """The `positive` class, `cost`, `threshold` and `threshold_probability`, if the model has costs."""
        output = self.output
        if isinstance(output, Quantity) or output.cost is None:
            return None
        return {
            "positive": output.positive,
            "cost": output.cost,
            "threshold": output.threshold or 0.0,
            "threshold_probability": output.threshold_probability(self.link),
        }

    def predict(self, data: Source, **options: Any) -> Labels:
        """Return a label for each row, or for regression a number."""
        return self.output.answers(self._score(data, options)[1])

    def predict_one(self, row: Mapping[Any, Any]) -> Any:
        """Return the answer for one row, given as {column: value}."""
        return self.predict([dict(row)]).tolist()[0]

    def predict_proba(self, data: Source, **options: Any) -> Floats:
        """Return a row of probabilities for each row, with a column per class."""
        self._as_classifier()
        if self.link is None:
            raise InputError(
                "This model has no probabilities. Train with the logistic learner, "
                "or with --probabilities for svm and perceptron."
            )
        return self.link(self._score(data, options)[1])

    def predict_table(self, data: Source, keep: Sequence[str | int] = (), **options: Any) -> pl.DataFrame:
        """Return what `separatrix predict` writes: kept columns, `prediction`, then any probabilities."""
        keep = [keep] if isinstance(keep, str) else keep
        table, scores = self._score(data, options)
        answers = {"prediction": self.output.written_answers(scores)}
        if self.link:
            for label, column in zip(self._as_classifier().labels, self.link(scores).T, strict=True):
                answers[f"probability_{label}"] = pl.Series(column)
        kept = {f"input_{name}" if name in answers else name: table[name] for name in map(table.find, keep)}
        return pl.DataFrame(kept | answers)

    def evaluate(self, data: Source, **options: Any) -> Evaluation | SquaredError:
        """Judge the model on labelled rows. Its `error` is the share of mistakes, or else the RMSE."""
        table, scores = self._score(data, options)
        labelled, truth = self.output.read(table, self.inputs.locate(table, self.output.column))
        scores = scores[labelled]
        return self.output.judge(truth, self.output.decide(scores), scores, link=self.link)

    def save(self, path: PathLike) -> None:
        """Write the model to a file, whole or not at all."""
        check_output(path, *filter(None, [self.trained_on]))
        arrays: dict[str, Any] = {}
        described = {name: parts.to_json(getattr(self, name), arrays) for name in _SAVED_PARTS}
        write_archive(path, {"model": described, "summary": self.summary}, arrays)

    def _as_classifier(self) -> Classes:
        if isinstance(self.output, Quantity):
            raise InputError("This model predicts a quantity, so it has no classes and no probabilities.")
        return self.output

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
    planes = model.output.planes
    shapes_agree = (weights.shape, bias.shape) == ((planes, model.inputs.width), (planes,))
    # A link must turn the scores of a row of zeros into a probability for each class.
    link_agrees = not model.link or model.link(bias if planes == 1 else bias[None]).size == len(model.classes)
    return shapes_agree and link_agrees and bool(np.isfinite(weights).all() and np.isfinite(bias).all())
