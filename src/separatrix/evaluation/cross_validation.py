"""Judging an algorithm by the models that it makes from parts of the data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from separatrix.core.blocks import Line, Words
from separatrix.core.errors import InputError
from separatrix.core.folds import Folds
from separatrix.core.linear import probabilities
from separatrix.core.markup import as_html
from separatrix.core.types import Floats, Ints, Labels
from separatrix.evaluation.answers import Answers, held_out
from separatrix.evaluation.intervals import as_error
from separatrix.evaluation.refitting import repeatable, told_once
from separatrix.evaluation.sample import Sample, kind_of
from separatrix.evaluation.text import error_name, figure, span
from separatrix.model.account import metrics
from separatrix.model.evaluation import Evaluation
from separatrix.model.squared_error import SquaredError

# Not their intervals, which are for one model, and would narrow with every repeat.
_FIGURES = {
    "error": ("positive", "precision", "recall", "auc", "log_loss", "per_class", "confusion_matrix"),
    "squared": ("mae", "r2"),
}


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """An algorithm's error on held-out rows: the share of wrong labels, or the RMSE of a quantity.

    A classifier also has `precision`, `recall`, `auc`, `log_loss`, `per_class` and `confusion_matrix`, and a
    regressor `mae` and `r2`. They mean what they do in `evaluate`, over all the held-out answers together.
    """

    error: float
    fold_errors: Floats
    folds: Folds
    _sample: Sample
    _answers: Answers
    _losses: Floats
    _has_probabilities: bool
    _positive: Any

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the average error that the folds' models would make on new rows."""
        return self._sample.interval(self._losses, self.folds)

    @cached_property
    def baseline_error(self) -> float:
        """The error of always answering the commonest class, or the mean."""
        sample, folds = self._sample, self.folds
        losses = sample.losses(sample.baseline(folds), folds.tested)
        return sample.error(losses, folds)

    @property
    def classes(self) -> Labels | None:
        return self._sample.labels

    @cached_property
    def tested(self) -> Ints:
        """The row of X that each prediction is for: 0, 1, 2 and so on, if every row is held out once."""
        return self.folds.tested[self._order]

    @cached_property
    def predictions(self) -> Labels:
        answers = self._answers.answers[self._order]
        return answers if self.classes is None else self.classes[answers]

    @cached_property
    def probabilities(self) -> Floats | None:
        """A column for each of `classes`, if the estimator gives probabilities."""
        scores = self._answers.scores
        return probabilities(scores[self._order]) if self._has_probabilities and scores is not None else None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in _FIGURES[self._sample.kind]:
            raise AttributeError(f"This cross-validation has no attribute {name!r}.")
        return getattr(self._figures, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_FIGURES[self._sample.kind]]

    def to_dict(self) -> dict[str, object]:
        figures = self._figures.to_dict()
        return {
            "measure": error_name(self._sample.kind).lower(),
            "rows": len(np.unique(self.tested)),
            "error": self.error,
            "interval": list(self.interval),
            "baseline_error": self.baseline_error,
            "fold_errors": [None if np.isnan(error) else error for error in self.fold_errors.tolist()],
        } | {name: figures[name] for name in _FIGURES[self._sample.kind]}

    def __repr__(self) -> str:
        kind, constant = self._sample.kind, "mean" if self.classes is None else "commonest class"
        return (
            f"Cross-validated {error_name(kind)} of the algorithm: {figure(self.error, kind)} "
            f"(95% interval {span(self.interval, kind)})\n"
            f"{len(np.unique(self.tested)):,} rows held out in {len(self.folds):,} folds. "
            f"Always answering the {constant} gives {figure(self.baseline_error, kind)}"
        )

    def _repr_html_(self) -> str:
        (error, baseline), figures = repr(self).splitlines(), self._figures.to_dict()
        by_class = [] if self.classes is None else metrics.per_class(figures)
        others = metrics.figures(figures, with_error=False)
        return as_html([Line(Words(error, "strong")), Line(baseline), *others, *by_class])

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.folds.tested, kind="stable")

    @cached_property
    def _figures(self) -> Evaluation | SquaredError:
        truth, weights = self._sample.truth[self.tested], self._sample.weights_of(self.tested)
        answers, scores = self._answers.answers[self._order], self._answers.scores
        if self.classes is None:
            if truth.ndim == 2:  # Centre each target, or R² would credit knowing which is which.
                means = np.average(truth, axis=0, weights=weights)
                weights = None if weights is None else np.repeat(weights, truth.shape[1])
                truth, answers = truth - means, answers - means
            return SquaredError.of(truth.ravel(), answers.ravel().astype(np.float64), weights)
        scores = None if scores is None else scores[self._order]
        labels = self.classes.tolist()
        return Evaluation.of(
            truth, answers, labels, scores, self.probabilities, weights=weights, positive=self._positive
        )


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    *,
    repeats: int = 1,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    shuffle: bool = True,
    seed: int = 0,
    positive: Any = None,
) -> CrossValidation:
    """Fit a copy of any scikit-learn estimator or pipeline for each fold, and test it on the rows left out.

    `cv` is a count of folds, which are shuffled and stratified, or "loo", a splitter, or a list of splits.
    No group is both learned from and tested on. With `time`, each fold learns only from earlier rows.

    >>> import separatrix as sx
    >>> result = sx.cross_validate(sx.LinearSVC(), [[0], [1], [2], [7], [8], [9]], list("aaabbb"), cv=3)
    >>> result.error, result.predictions.tolist(), result.baseline_error
    (0.0, ['a', 'a', 'a', 'b', 'b', 'b'], 0.5)
    """
    sample = Sample.of(kind_of(estimator), X, y, sample_weight, groups)
    if positive not in (None, *(() if sample.labels is None else sample.labels.tolist())):
        raise InputError(f"positive is {positive!r}, which is not one of the classes of y.")
    folds = sample.folds(cv, repeats, time, shuffle, seed)
    with told_once():
        answers = held_out(repeatable(estimator, seed), sample, folds, scores=True)
    losses = sample.losses(answers.answers, folds.tested)
    return CrossValidation(
        sample.error(losses, folds),
        as_error(folds.means(losses, sample.weights_of(folds.tested)), sample.kind),
        folds,
        sample,
        answers,
        losses,
        hasattr(estimator, "predict_proba"),
        positive,
    )
