"""Choosing, fitting and scoring on shards, with the rows of one fold left out or of none."""

import operator
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.progress import report
from separatrix.core.shards import Shards
from separatrix.core.types import Data, Floats, Ints, Labels
from separatrix.estimators.sharded import Part, ShardedPath, fit_on_shards
from separatrix.estimators.tuning.fold_fits import for_all_classes, log_losses
from separatrix.features.numbers import NumberFeature
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.table_inputs import TableInputs
from separatrix.roles.columns import NumberColumn
from separatrix.workflow.examples import BENT
from separatrix.workflow.fitting import Candidate, Fit, Method
from separatrix.workflow.large.features import Summary, encode, summarise_rows
from separatrix.workflow.large.limits import refuse_large_model
from separatrix.workflow.large.pieces import draws_of
from separatrix.workflow.large.rows import Reader, Rows
from separatrix.workflow.learners import Problem
from separatrix.workflow.plan import ENOUGH_TO_CHOOSE, FOLDS, Plan, Split
from separatrix.workflow.settings import Settings
from separatrix.workflow.target import Scaled
from separatrix.workflow.trials import step_of, value_at
from separatrix.workflow.tuning import Choice, Tuner

# Of held-out rows, all that come back to this process are this many scores.
MOST_SCORES = 500_000
# A fall in the loss by less than this share is not worth more rounds.
_FLAT = 0.002
_MOST_STEPS = 12
_RANKING_TOL = 1e-4


class Scored(NamedTuple):
    truth: Labels
    scores: Floats
    keys: Ints


class _Encoded(NamedTuple):
    X: Data | None  # None if the piece has no rows for this fit.
    y: Labels
    is_tested: np.ndarray  # While the penalty is chosen.
    draws: Floats


@dataclass(frozen=True, eq=False)
class Fitter:
    shards: Shards[Rows]
    reader: Reader
    whole: Summary
    method: Method  # On the sample.
    sample: Rows
    options: Mapping[str, Any]
    memory: int

    def choose_on_sample(self, fold: int | None) -> Choice:
        """Choose features, a penalty and a threshold as in memory, from the sample's rows outside a fold."""
        rows, y, splits = self.sample.outside(fold), self.sample.y, list[Split]()
        for k in range(FOLDS):
            is_tested = self.sample.inner_folds == k
            shown, tested = rows & ~is_tested, np.flatnonzero(rows & is_tested)
            is_wanted = sum(len(split.tested) for split in splits) < ENOUGH_TO_CHOOSE
            if is_wanted and len(tested) and shown.any() and np.ptp(y[shown]):
                splits.append(Split(shown, tested))
        plan = Plan(Folds(len(y), np.zeros(0, np.intp), np.zeros(1, np.intp)), FOLDS, [], [], splits)
        return Tuner(self.method, plan).choose(splits, rows, "Tuning on a sample")

    def fit(self, fold: int | None, choice: Choice, *, tunes: bool) -> tuple[Choice, Fit, LinearModel]:
        """Fit on the rows outside a fold. With `tunes`, those rows first improve on the sample's choice."""
        reader, output = self.reader, self.reader.output
        summary = self.whole if fold is None else summarise_rows(self.shards, reader, fold, self.memory)
        inputs = summary.inputs(
            reader, self._knots_from(fold) if choice.candidate.recipe.name == BENT else {}
        )
        refuse_large_model(inputs.width, output.planes, self.memory)
        seen, scale = summary.class_rows > 0, None
        if not isinstance(output, Classes):
            scale = summary.spreads[output.column].feature(output.column)
        draft = partial(
            self._draft, inputs, encode(inputs, self.sample, self.sample.outside(None)), summary, scale
        )
        if isinstance(output, Classes) and seen.sum() == 1:  # A rare class may be wholly held out.
            return choice, draft(choice.candidate), for_all_classes(None, seen, inputs.width)

        labels = np.flatnonzero(seen) if scale is None else None
        report("Making the features")
        with self.shards.mapped(partial(_encoded, inputs, fold, seen, scale)).kept() as encoded:
            is_sampled = len(self.sample.y) < self.whole.fold_rows.sum()
            if tunes and is_sampled and choice.candidate.value is not None:
                choice = self._tune(encoded, draft(choice.candidate), choice, labels)
            fit = draft(choice.candidate)
            report("Fitting on all rows" if fold is None else f"Fitting without fold {fold + 1}")
            fit_on_shards(fit.estimator, encoded.mapped(partial(_part, inputs.width, False)), labels)
        return choice, fit, fit.linear() if scale else for_all_classes(fit.linear(), seen, inputs.width)

    def held_out(self, fold: int, fit: Fit, linear: LinearModel, share: float) -> Scored:
        """Score a share of a fold's rows."""
        report(f"Testing on fold {fold + 1}")
        assert isinstance(fit.inputs, TableInputs | LibsvmInputs)
        parts = self.shards.each(partial(_held_out, fit.inputs, linear, fold, share))
        return Scored(*map(np.concatenate, zip(*filter(None, parts), strict=True)))

    def _knots_from(self, fold: int | None) -> dict[str, Floats]:
        numbers = [column.name for column in self.reader.columns if isinstance(column, NumberColumn)]
        shown = {name: np.asarray(self.sample.values[name])[self.sample.outside(fold)] for name in numbers}
        return {name: values[~np.isnan(values)] for name, values in shown.items()}

    def _draft(
        self,
        inputs: TableInputs | LibsvmInputs,
        X: Data,
        summary: Summary,
        scale: NumberFeature | None,
        candidate: Candidate,
    ) -> Fit:
        method, y = self.method, self.sample.y
        tuned = {method.tuned: candidate.value} if method.tuned and candidate.value is not None else {}
        settings, scaled = (
            Settings({**self.options, **tuned}),
            Scaled(y, scale.mean, scale.deviation) if scale else Scaled(y),
        )
        problem = Problem(inputs, X, int(summary.fold_rows.sum()), scaled.deviation, 1, float)
        return Fit(method.learner, settings, inputs, X, scaled, method.learner.build(settings, problem))

    def _tune(self, encoded: Shards[_Encoded], draft: Fit, choice: Choice, labels: Ints | None) -> Choice:
        """The best penalty hardly moves with the number of rows, so step from the sample's choice."""
        method, (recipe, start) = self.method, choice.candidate
        counts = encoded.total(partial(_count_sides, 0 if labels is None else len(labels)), operator.add)
        if not (counts[0].all() and counts[1].any()):  # Few groups, or a class of a row or two.
            return choice
        if hasattr(draft.estimator, "tol"):
            draft.estimator.tol = _RANKING_TOL
        shown = encoded.mapped(partial(_part, draft.inputs.width, True))
        share = MOST_SCORES / self.reader.output.planes / counts[1].sum()
        path, losses, outputs = ShardedPath(draft.estimator, shown, labels), dict[float, float](), {}

        def loss_at(value: float) -> float:
            report(f"Trying {method.tuned} = {value:.3g} on all rows")
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                parts = encoded.each(partial(_tested, path.fit(value), share))
            truth, scores = map(np.concatenate, zip(*filter(None, parts), strict=True))
            outputs[value] = output = choice.output
            if isinstance(output, Classes) and method.needs_threshold:
                outputs[value] = output.with_threshold(truth, scores, log_odds=method.name == "logistic")
            losses[value] = _mean_loss(truth, scores, method)
            return losses[value]

        assert method.tuned is not None
        assert start is not None
        best = start
        loss_at(start)
        for direction in (1, -1):  # Weaker, and only if that did not help, stronger.
            for _ in range(_MOST_STEPS):
                value = float(f"{value_at(method.tuned, step_of(method.tuned, best) + direction):.3g}")
                if loss_at(value) >= (1 - _FLAT) * losses[best]:
                    break
                best = value
            if best != start or losses[value] <= losses[start]:
                break
        tried = [
            Candidate(recipe, value) for value in sorted({*losses, *(c.value or start for c in choice.tried)})
        ]
        return replace(choice, candidate=Candidate(recipe, best), output=outputs[best], tried=tried)


def _mean_loss(truth: Labels, scores: Floats, method: Method) -> float:
    if not isinstance(method.examples.target.output, Classes):
        return float(np.mean((scores - truth) ** 2))
    if method.has_log_odds:
        return float(log_losses(scores, truth).mean())
    signs = 2 * (truth == 1 if scores.ndim == 1 else np.equal.outer(truth, np.arange(scores.shape[1]))) - 1
    gaps = 1 - signs * scores  # The learner's own loss, which is far steadier than a count of mistakes.
    return float(np.mean((np.maximum(gaps, 0) if method.name == "svm" else gaps) ** 2))


def _encoded(
    inputs: TableInputs | LibsvmInputs,
    fold: int | None,
    seen: np.ndarray,
    scale: NumberFeature | None,
    rows: Rows,
) -> _Encoded:
    shown = rows.outside(fold)
    y = scale.encode(rows.y[shown]).value if scale else (np.cumsum(seen) - 1)[rows.y[shown]]
    X = encode(inputs, rows, shown) if shown.any() else None
    return _Encoded(X, y, rows.inner_folds[shown] == 0, draws_of(rows.ids[shown], 1).astype(np.float32))


def _part(width: int, is_tuning: bool, piece: _Encoded) -> Part:
    weights = (~piece.is_tested).astype(np.float64) if is_tuning else np.ones(len(piece.y))
    return Part(np.zeros((0, width)) if piece.X is None else piece.X, piece.y, weights)


def _count_sides(classes: int, piece: _Encoded) -> Ints:
    y = piece.y if classes else np.zeros(len(piece.y), np.intp)
    return np.array(
        [np.bincount(y[side], minlength=classes or 1) for side in (~piece.is_tested, piece.is_tested)]
    )


def _tested(linear: LinearModel, share: float, piece: _Encoded) -> tuple[Labels, Floats] | None:
    chosen = piece.is_tested & (piece.draws < share)
    return (piece.y[chosen], linear.scores(piece.X[chosen])) if piece.X is not None and chosen.any() else None


def _held_out(
    inputs: TableInputs | LibsvmInputs, linear: LinearModel, fold: int, share: float, rows: Rows
) -> Scored | None:
    chosen = (rows.folds == fold) & (draws_of(rows.ids, 1) < share)
    if not chosen.any():
        return None
    return Scored(rows.y[chosen], linear.scores(encode(inputs, rows, chosen)), rows.keys[chosen])
