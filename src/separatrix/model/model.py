"""A trained model: from a user's rows to features, to scores, to answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES, MAX_COLUMNS
from separatrix.core.linear import LinearModel
from separatrix.core.progress import report
from separatrix.core.types import Data, Floats, Labels
from separatrix.features.functions import Function
from separatrix.io.atomic import check_output
from separatrix.io.files import PathLike
from separatrix.io.folders import FILE_COLUMN
from separatrix.io.liblinear import is_liblinear_model
from separatrix.io.memory import bytes_allowed, refuse_whole_reads
from separatrix.io.several import Heading, files_of
from separatrix.io.tables import ReadOptions, Source
from separatrix.model import parts
from separatrix.model.answers import check_count, probability_columns, top_columns, with_kept
from separatrix.model.archive import damaged, read_archive, too_new, write_archive
from separatrix.model.batch import Batch
from separatrix.model.classes import Classes
from separatrix.model.consistency import is_consistent
from separatrix.model.evaluation import Evaluation
from separatrix.model.explain.effects import explain_weights
from separatrix.model.explain.ledger import Ledger
from separatrix.model.explain.prediction import Explanation, explain_row, find_row
from separatrix.model.explain.reasons import MOST_REASONS, reason_columns
from separatrix.model.explain.sources import sources_of
from separatrix.model.explain.typical import Typical
from separatrix.model.explain.weights import Weights
from separatrix.model.inputs import Inputs
from separatrix.model.judging import Judge
from separatrix.model.labels import LabelReader
from separatrix.model.links import Link
from separatrix.model.media_inputs import MediaInputs
from separatrix.model.oddities import Tally
from separatrix.model.quantity import Quantity
from separatrix.model.scored_rows import ScoredRows
from separatrix.model.squared_error import SquaredError
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.evaluation.inference import Inference

_NOT_A_PART = {"saved": False}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` returns and `load` opens.

    Methods that take `data` accept a table, a path, a pattern or a list of files. Their `options` are
    `encoding`, `decimal`, `date_order`, `sheet`, and except in `explain` `memory`.
    """

    inputs: Inputs
    linear: LinearModel
    output: Classes | Quantity
    link: Link | None = None
    # The record of training, as `separatrix train --json` prints it. No prediction depends on it.
    summary: dict[str, Any] = field(default_factory=dict, metadata=_NOT_A_PART)
    trained_on: Path | None = field(default=None, metadata=_NOT_A_PART)
    # Standard errors, if training was asked for them. A saved model keeps their figures in `summary`.
    inference: "Inference | None" = field(default=None, metadata=_NOT_A_PART)
    typical: Typical | None = None
    # A classifier's cross-validated answers, for the report. They tell of single rows, so no file gets them.
    held_out: ScoredRows | None = field(default=None, metadata=_NOT_A_PART)
    also_trained_on: tuple[Path, ...] = field(default=(), metadata=_NOT_A_PART)

    def __repr__(self) -> str:
        return f"<separatrix.Model of {self.output.column}: {self.output.describe()}>"

    def _repr_html_(self) -> str:
        from separatrix.model.account.notebook import model_html

        return model_html(self)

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
        return np.concatenate([self.output.answers(scores) for _, scores in self._scored(data, options)])

    def predict_one(self, row: Mapping[Any, Any]) -> Any:
        """Return the answer for one row, given as {column: value}."""
        return self._one_row_predictor(row)

    def predict_proba(self, data: Source, **options: Any) -> Floats:
        """Return a row of probabilities for each row, with a column per class."""
        self._as_classifier()
        if self.link is None:
            raise InputError(
                "This model has no probabilities. Train with the logistic learner, "
                "or with --probabilities for svm and perceptron."
            )
        return self.link(self._all_scores(data, options))

    def predict_table(
        self,
        data: Source,
        keep: Sequence[str | int] = (),
        *,
        reasons: int | None = None,
        top: int | None = None,
        **options: Any,
    ) -> pl.DataFrame:
        """Return what `separatrix predict` writes: kept columns, `prediction`, then any probabilities.

        `top` puts the likeliest few classes in the place of all, and `reasons` adds what drove each answer.
        """
        return pl.concat(
            self.predict_batches(data, keep, reasons=reasons, top=top, **options), how="vertical_relaxed"
        )

    def predict_batches(
        self,
        data: Source,
        keep: Sequence[str | int] = (),
        *,
        reasons: int | None = None,
        top: int | None = None,
        **options: Any,
    ) -> Iterator[pl.DataFrame]:
        """Yield `predict_table` a part at a time, so that a file of any size needs little memory."""
        keep = [keep] if isinstance(keep, str | int) else keep
        keep = [FILE_COLUMN, *keep] if isinstance(self.inputs, MediaInputs) else keep
        if reasons is not None:
            check_count("--reasons", reasons, MOST_REASONS)
        if top is not None:
            check_count("--top", top, MAX_CLASSES)
            self._as_classifier()
        for batch, scores in self._scored(data, options):
            answers = {"prediction": self.output.written_answers(scores)}
            if top:
                answers |= top_columns(self._as_classifier(), self.link, scores, top)
            elif self.link:
                answers |= probability_columns(self._as_classifier(), self.link, scores)
            if reasons:
                answers |= reason_columns(self._ledger, batch, scores, reasons)
            yield with_kept(batch.table, keep, answers)

    def evaluate(self, data: Source, **options: Any) -> Evaluation | SquaredError:
        """Judge the model on labelled rows. Its `error` is the share of mistakes, or else the RMSE."""
        return self.judge(data, **options).result()

    def judge(self, data: Source, **options: Any) -> Judge:
        """Return what `evaluate` and its report need of labelled rows, in bounded memory."""
        judge = Judge(self.output, self.link)
        for truth, scores in self._labelled(data, options):
            judge.add(truth, scores)
        return judge

    def scored_rows(self, data: Source, **options: Any) -> ScoredRows:
        """Return the truth, the answer and the scores of each row that has a label."""
        truth, scores = map(np.concatenate, zip(*self._labelled(data, options), strict=True))
        return ScoredRows(truth, self.output.decide(scores), scores, self.link)

    def explain(
        self,
        row: Any = None,
        *,
        data: Source | None = None,
        label: Any = None,
        top: int | None = None,
        **options: Any,
    ) -> Weights | Explanation:
        """Return the weights in the user's own terms, or how the score of one row comes about.

        `row` is {column: value}, or any data of one row, or with `data` the number of a row there, from 1.
        `label` chooses the class whose score is explained. `top` says how many terms to list.
        """
        if top is not None:
            check_count("--top", top, MAX_COLUMNS)
        self._ledger.side(label)  # A wrong label is refused before any data is read.
        reading = ReadOptions(**options)
        if row is None and data is None:
            return explain_weights(self._ledger, label, top)
        return explain_row(self._ledger, *find_row(self._ledger, row, data, reading), label, top)

    def with_typical_row(self, X: Data) -> "Model":
        """Return the model with what explanations need to know of X, the features of its training rows."""
        return replace(self, typical=Typical.of(sources_of(self.inputs), self.linear, X))

    def export(self, to: str, **options: Any) -> str:
        """Return the model as "python", "sql" or "liblinear". SQL takes `dialect`, `table` and `keep`."""
        from separatrix.model.export import export

        return export(self, to, **options)

    def save(self, path: PathLike) -> None:
        """Write the model to a file, whole or not at all."""
        check_output(path, *filter(None, [self.trained_on]), *self.also_trained_on)
        arrays: dict[str, Any] = {}
        described = parts.describe_fields(self, arrays)
        write_archive(path, {"model": described, "summary": self.summary}, arrays)

    def _as_classifier(self) -> Classes:
        if isinstance(self.output, Quantity):
            raise InputError("This model predicts a quantity, so it has no classes and no probabilities.")
        return self.output

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self)

    @cached_property
    def _one_row_predictor(self) -> Callable[[Mapping[Any, Any]], Any]:
        from separatrix.model.export.plain import one_row_predictor

        return one_row_predictor(self)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is cached, which may be neither picklable nor right for a copy, and `held_out`."""
        return {name: value for name, value in vars(self).items() if name[0] != "_" and name != "held_out"}

    def _all_scores(self, data: Source, options: dict[str, Any]) -> Floats:
        return np.concatenate([scores for _, scores in self._scored(data, options)])

    def _labelled(self, data: Source, options: dict[str, Any]) -> Iterator[tuple[Labels, Floats]]:
        labels = LabelReader(self.output)
        for (table, *_), scores in self._scored(data, options):
            labelled, truth = labels.read(table, self.inputs.locate(table, self.output.column))
            if len(truth):
                yield truth, scores[labelled]
        labels.tell()

    def _batches(self, data: Source, memory: str | int | None = None, **options: Any) -> Iterator[Batch]:
        reading, files, heading = ReadOptions(**options), files_of(data), None
        if allowed := bytes_allowed(memory):
            refuse_whole_reads(files, allowed)
        for source in files or [data]:
            for batch in self.inputs.batches(source, self.output.column, reading):
                if len(files) > 1:
                    heading = heading or Heading.of(batch.table)
                    batch = batch._replace(table=heading.aligned(batch.table))
                yield batch

    def _scored(self, data: Source, options: dict[str, Any]) -> Iterator[tuple[Batch, Floats]]:
        """Yield each batch with its scores. After the last, tell of the odd cells in all of them."""
        report("Reading the rows")
        tally, rows = Tally(), 0
        for batch in self._batches(data, **options):
            tally.add(batch.oddities)
            for part in batch.parts(self.output.planes):
                yield part, part.scores(self.linear)
                rows += len(part.table)
                report(f"Predicted {rows:,} rows")
        tally.tell()


def load(path: PathLike, *, functions: Mapping[str, Function] | None = None) -> Model:
    """Open a saved model, ours or LIBLINEAR's. The file holds only data, so opening it runs no code.

    A model that was trained with your own `functions` needs them again, by the same names, to predict.
    """
    if not isinstance(functions, Mapping | None):
        raise InputError('functions takes a dict of names and functions, such as {"bmi": bmi}.')
    if is_liblinear_model(path):
        from separatrix.model.liblinear import load_liblinear

        return load_liblinear(path)
    content, arrays = read_archive(path)
    try:
        model: Model = replace(parts.build(Model, content["model"], arrays), summary=content["summary"])
        if not is_consistent(model):
            raise ValueError("The parts disagree.")
    except parts.UnknownPartError as novelty:
        raise too_new(path, str(novelty)) from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise damaged(path) from None
    if functions and isinstance(model.inputs, TableInputs):
        return replace(model, inputs=replace(model.inputs, functions=dict(functions)))
    return model
