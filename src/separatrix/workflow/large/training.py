"""The steps of `train` on shards: parse once, take a sample, read all rows, hold out folds, and fit."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.progress import report
from separatrix.core.shards import Shards
from separatrix.core.types import Floats
from separatrix.io.files import PathLike
from separatrix.io.memory import refuse_whole_reads
from separatrix.io.several import name_of_all
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LABEL_COLUMN, LibsvmInputs, is_libsvm_file
from separatrix.model.model import Model
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs
from separatrix.workflow.dependence import Dependence, note_ungrouped
from separatrix.workflow.examples import Named
from separatrix.workflow.fitting import Method
from separatrix.workflow.held_out import HeldOut, note_shortfall
from separatrix.workflow.large.examples import examples_of, reader_of
from separatrix.workflow.large.features import encode, summarise_rows
from separatrix.workflow.large.fits import MOST_SCORES, Fitter
from separatrix.workflow.large.limits import refuse_examples
from separatrix.workflow.large.pieces import Parser, Piece, pieces_of
from separatrix.workflow.large.rows import Rows
from separatrix.workflow.large.sample import take_sample
from separatrix.workflow.learners import DEFAULT_LEARNERS
from separatrix.workflow.plan import ENOUGH_ROWS, Plan
from separatrix.workflow.request import Request, tell_of_columns, with_costs
from separatrix.workflow.summary import rewording_shortfalls, summarise

# More memory than this buys no larger sample, so that the model does not depend on the machine.
_MEMORY_FOR_SAMPLE = 1_000_000_000


@dataclass(frozen=True)
class Job:
    files: Sequence[PathLike]
    target: str | int | None
    request: Request
    learner: str | None
    options: Mapping[str, Any]
    positive: Any
    cost: float | None
    memory: int


def train_on_files(job: Job, scheduler: str | None) -> Model:
    refuse_whole_reads(job.files, job.memory)
    request, named = job.request, Named(job.target, job.request.group)
    if is_libsvm := is_libsvm_file(job.files[0]):
        request.refuse_columns(job.files[0], named, is_media=False)
    parser = Parser(is_libsvm, request.mentioned(named), request.read_options())
    if not is_libsvm and job.target is None:  # The first rows show which columns there are to choose from.
        request.examples(next(parser.pieces(0, job.files[0])).table, named)
    with pieces_of(job.files, parser, scheduler) as pieces:
        return train_on_shards(pieces, job)


def train_on_shards(pieces: Shards[Piece], job: Job) -> Model:
    """The pieces are asked for once. All that comes back from them is a sample, summaries and sums."""
    request, target = job.request, LABEL_COLUMN if job.target is None else job.target
    with ExitStack() as stack:
        with pieces.kept() as parsed:
            room = min(job.memory, _MEMORY_FOR_SAMPLE)
            are_classes = request.task == Classes.task or bool(request.category)
            census, sample = take_sample(
                parsed, target, name_of_all(job.files), room, are_classes=are_classes
            )
            examples = examples_of(sample, census, request, target, job.files[0], job.memory)
            tell_of_columns(examples)
            examples = with_costs(examples, job.positive, job.cost)
            name = job.learner or DEFAULT_LEARNERS[examples.target.output.task]
            refuse_examples(examples, name)
            method = Method(examples, name, job.options, request.seed)
            reader = reader_of(examples, sample, request)
            report("Reading the cells")
            rows = stack.enter_context(parsed.mapped(reader.read).kept())
        whole = summarise_rows(rows, reader, None, job.memory)
        whole.remarks.unlabelled.tell_as_unlabelled(reader.output.column)
        if reader.group is not None and (ungrouped := whole.remarks.ungrouped).rows:
            note_ungrouped(ungrouped.first, reader.group, ungrouped.rows)
        fitter = Fitter(rows, reader, whole, method, reader.read(sample), job.options, job.memory)
        return _fit_all_rows(fitter, _hold_out(fitter, job), job)


def _hold_out(fitter: Fitter, job: Job) -> HeldOut:
    """As in memory, folds are run until enough rows are tested, unless the user gave their number."""
    sizes, examples = fitter.whole.fold_rows, fitter.method.examples
    folds = np.flatnonzero(sizes)
    if len(folds) < 2:
        raise InputError(
            f"{name_of_all(job.files)}: the rows or groups are so few that all fell in one fold, so none "
            f"can be held out. Try another --seed, or --memory all."
        )
    if not job.request.folds:
        folds = folds[: int(np.searchsorted(np.cumsum(sizes[folds]), ENOUGH_ROWS)) + 1]
    share = MOST_SCORES / examples.target.output.planes / sizes[folds].sum()
    choices, parts, converged = [], [], True
    for fold in folds.tolist():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            choice, fit, linear = fitter.fit(fold, fitter.choose_on_sample(fold), tunes=True)
        converged &= fit.converged
        choices.append(choice)
        parts.append(fitter.held_out(fold, fit, linear, share))
    if not converged:
        note_shortfall(fitter.method)

    truth, scores, keys = map(np.concatenate, zip(*parts, strict=True))
    answers = [choice.output.decide(part.scores) for choice, part in zip(choices, parts, strict=True)]
    distinct, groups = np.unique(keys, return_inverse=True)
    # From here on, the method's examples are the rows that were tested.
    method, dependence = copy(fitter.method), Dependence(groups if len(distinct) < len(keys) else None)
    target: Any = examples.target
    method.examples = replace(examples, target=replace(target, y=truth), dependence=dependence)
    tested = Folds(len(truth), np.arange(len(truth)), np.cumsum([0, *(len(part.truth) for part in parts)]))
    return HeldOut(method, Plan(tested, len(sizes), [], [], []), scores, np.concatenate(answers), choices)


def _fit_all_rows(fitter: Fitter, held_out: HeldOut, job: Job) -> Model:
    # Where one fold was enough to test on, the other four were enough to choose from.
    tunes = len(held_out.choices) > 1
    choice = fitter.choose_on_sample(None) if tunes else held_out.choices[0]
    with rewording_shortfalls():
        choice, final, linear = fitter.fit(None, choice, tunes=tunes)
    output, whole, n_rows = choice.output, fitter.whole, int(fitter.whole.fold_rows.sum())
    assert isinstance(final.inputs, TableInputs | LibsvmInputs)
    report("Testing on the training rows")
    sums = (
        fitter.shards.total(
            partial(_training_sums, final.inputs, linear, output, _unit(fitter)), operator.add
        )
        / n_rows
    )

    summary = held_out.figures() | job.request.summary(fitter.method.examples, held_out.plan)
    details = {column.name: whole.describe(column) for column in fitter.reader.columns}
    summary |= {
        "rows": n_rows,
        "copied_rows": None,
        "columns": [
            each | {"detail": details.get(each["name"], each["detail"])} for each in summary["columns"]
        ],
        "streamed": {"files": len(job.files), "sample_rows": len(fitter.sample.y)},
    }
    trained: dict[str, Any] = {"error": float(sums[0])}
    if isinstance(output, Quantity):
        spread = whole.spreads[output.column]
        output = replace(output, empty_words=whole.empty_words(output.column))
        trained = {"error": float(np.sqrt(sums[0])) * spread.deviation, "r2": 1 - float(sums[0])}
        summary["range"] = [spread.low, spread.high]
    else:
        summary["classes"] = dict(zip(output.labels, whole.class_rows.tolist(), strict=True))
        if output.cost is not None:
            trained["threshold"] = output.threshold or 0.0
            trained["threshold_probability"] = output.threshold_probability(final.link())
    summary |= summarise(held_out, choice, final, trained)
    model = Model(final.inputs, linear, output, final.link(), summary, held_out=held_out.scored_rows())
    return _with_typical_row(model.with_typical_row(final.X), sums[1:])


def _unit(fitter: Fitter) -> float:
    output = fitter.reader.output
    return 1.0 if isinstance(output, Classes) else fitter.whole.spreads[output.column].deviation


def _training_sums(
    inputs: TableInputs | LibsvmInputs,
    linear: LinearModel,
    output: Classes | Quantity,
    unit: float,
    rows: Rows,
) -> Floats:
    """Return the sum of the losses, and then of each feature."""
    if not len(rows.y):
        return np.zeros(1 + inputs.width)
    X = encode(inputs, rows, rows.outside(None))
    answers = output.decide(linear.scores(X))
    losses = answers != rows.y if isinstance(output, Classes) else ((answers - rows.y) / unit) ** 2
    return np.append(float(losses.sum()), np.asarray(X.sum(axis=0)))


def _with_typical_row(model: Model, means: Floats) -> Model:
    """The sample says which features the typical row has, and all rows say how much of each."""
    assert model.typical is not None
    positions = np.flatnonzero(means) if isinstance(model.inputs, TableInputs) else model.typical.positions
    return replace(model, typical=replace(model.typical, positions=positions, means=means[positions]))
