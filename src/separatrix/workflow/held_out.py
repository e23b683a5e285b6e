"""A method's answers for rows that had no say in its features, its penalty, its threshold or its weights."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.progress import report
from separatrix.core.threads import run_each
from separatrix.core.types import Floats, Labels
from separatrix.evaluation.intervals import held_out_interval
from separatrix.io.notes import note
from separatrix.model.classes import Classes
from separatrix.model.evaluation import Evaluation
from separatrix.model.links import Logit
from separatrix.model.scored_rows import ScoredRows
from separatrix.workflow.fitting import Method
from separatrix.workflow.plan import Plan
from separatrix.workflow.target import ClassTarget
from separatrix.workflow.tuning import Choice, Tuner


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores and answers are in the order of `plan.folds.tested`."""

    method: Method
    plan: Plan
    scores: Floats
    answers: Labels
    choices: list[Choice]  # Of each fold.

    def losses(self) -> Floats:
        return self.method.examples.target.losses(self.plan.folds.tested, self.answers)

    def figures(self) -> dict[str, Any]:
        target, folds = self.method.examples.target, self.plan.folds
        result = self._judge(slice(None))
        if isinstance(result, Evaluation):
            result = self._with_aucs_of_folds(result)
        groups = self.method.examples.dependence.groups
        interval = held_out_interval(
            self.losses(), folds, groups=groups, kind=target.loss_kind, columns=self.method.width
        )
        ends = list(in_units(interval, target.loss_unit))
        figures = {**result.to_dict(), "interval": ends}
        # The interval of R² takes rows to be independent, so it is widened to agree with that of the RMSE.
        if groups is not None and figures.get("r2_interval"):
            baseline, (low, high) = figures["baseline_error"], figures["r2_interval"]
            best, worst = (1 - min(end / baseline, 1e100) ** 2 for end in ends)
            figures["r2_interval"] = [min(low, worst), max(high, best)]
        if self.method.has_costs:
            figures["cost_interval"] = self._cost_interval(figures["cost"], figures["positive"])
        return figures

    def scored_rows(self) -> ScoredRows | None:
        """What the report draws. Scores for many classes could outweigh the data, and are left out."""
        target, folds = self.method.examples.target, self.plan.folds
        if not isinstance(target, ClassTarget):
            return None
        truth, thresholds = target.y[folds.tested], None
        if target.output.planes > 1:
            return ScoredRows(truth, self.answers, None, None)
        if self.method.needs_threshold:
            thresholds = np.zeros(len(truth))
            for k, choice in enumerate(self.choices):
                assert isinstance(choice.output, Classes)
                thresholds[folds.span(k)] = choice.output.threshold or 0.0
        link = Logit() if self.method.has_log_odds else None
        return ScoredRows(truth, self.answers, self.scores, link, thresholds)

    def _cost_interval(self, cost: float, positive: str) -> list[float]:
        """As shares of the dearer mistake, costs lie between 0 and 1, like mistakes themselves."""
        target, folds, dearer = self.method.examples.target, self.plan.folds, max(cost, 1.0)
        assert isinstance(target, ClassTarget)
        at_stake = np.where(target.y[folds.tested] == target.output.labels.index(positive), cost, 1.0)
        groups = self.method.examples.dependence.groups
        return [
            dearer * end for end in held_out_interval(self.losses() * at_stake / dearer, folds, groups=groups)
        ]

    def _judge(self, span: slice) -> Any:
        target, link = self.method.examples.target, Logit() if self.method.has_log_odds else None
        truth = target.y[self.plan.folds.tested[span]]
        return target.output.judge(truth, self.answers[span], self.scores[span], link=link)

    def _with_aucs_of_folds(self, pooled: Evaluation) -> Evaluation:
        """Folds' scores differ in scale and offset, so a row is ranked only against those of its own fold."""
        by_fold = [self._judge(self.plan.folds.span(k)).per_class for k in range(len(self.plan.folds))]
        per_class = {}
        for label, figures in pooled.per_class.items():
            aucs = [fold[label].auc for fold in by_fold if fold[label].auc is not None]
            per_class[label] = figures._replace(auc=sum(aucs) / len(aucs) if aucs else None)
        return replace(pooled, per_class=per_class)


def hold_out(method: Method, plan: Plan, tuner: Tuner) -> HeldOut:
    """Cross-validate the whole method, its tuning included."""

    def test(k: int) -> Floats:
        report(f"{stages[k]}: testing on held-out rows")
        return method.scores(choices[k].candidate, plan.outer[k].shown, plan.outer[k].tested)

    stages = [f"Fold {k + 1} of {len(plan.outer)}" for k in range(len(plan.outer))]
    with _noting_shortfalls(method):
        choices = list(map(tuner.choose, plan.inner, (split.shown for split in plan.outer), stages))
        scores = run_each(test, range(len(plan.outer)))
    answers = [choice.output.decide(each) for choice, each in zip(choices, scores, strict=True)]
    return HeldOut(method, plan, np.concatenate(scores), np.concatenate(answers), choices)


def in_units(interval: tuple[float, float], unit: float) -> tuple[float, float]:
    return interval[0] * unit, interval[1] * unit


@contextmanager
def _noting_shortfalls(method: Method) -> Iterator[None]:
    """A fold's own warning would be taken for one about the saved model."""
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        yield
    if any(warning.category is ConvergenceWarning for warning in caught):
        note_shortfall(method)


def note_shortfall(method: Method) -> None:
    note(f"In some folds the {method.name} fit reached no optimum, so its error is approximate.")
