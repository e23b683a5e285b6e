"""One classifier's answers on given rows, set against the truth."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.io.notes import listed, quoted
from separatrix.model.confusion import Confusion, Counts, confusion_in_words, evidence_in
from separatrix.model.costs import Costs
from separatrix.model.error_rate import ErrorRate
from separatrix.model.ranking import class_aucs, log_loss

# JSON must stay small however many classes there are.
_WIDEST_MATRIX = 100
_MOST_CONFUSIONS = 1000


class ClassFigures(NamedTuple):
    label: Any
    support: float  # The rows of this class.
    precision: float | None  # None if the class was never the answer.
    recall: float | None  # None if it has no rows.
    auc: float | None


@dataclass(frozen=True, repr=False)
class Evaluation(ErrorRate):
    """A classifier's mistakes on given rows, beside those of always answering their commonest class.

    `precision`, `recall` and `auc` are those of the class `positive`, or where that is None, the means
    over the classes. A figure that these rows do not define is None.

    >>> result = Evaluation.of(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), ["ham", "spam"])
    >>> result.error, result.positive, result.recall, result.per_class["ham"].recall
    (0.25, 'spam', 1.0, 0.5)
    """

    commonest_class: Any
    baseline: ErrorRate
    positive: Any
    per_class: dict[Any, ClassFigures]
    log_loss: float | None
    confusion: Confusion = field(compare=False)
    evidence: float  # How many rows the interval rests on.
    costs: Costs | None = None

    @classmethod
    def of(
        cls,
        truth: Ints,
        decided: Ints,
        labels: Sequence[Any],
        scores: Floats | None = None,
        probabilities: Floats | None = None,
        *,
        weights: Floats | None = None,
        positive: Any = None,
    ) -> Self:
        """Judge `decided` by `truth`. Both hold positions in `labels`; a negative truth is none of them.

        `scores` has a column per class, or is a vector for the second of two. `probabilities` has a column
        per class. Of two classes the second is `positive`, unless that names the first.
        """
        if weights is not None and not (kept := weights > 0).all():
            truth, decided, weights = truth[kept], decided[kept], weights[kept]
            scores, probabilities = _only(kept, scores), _only(kept, probabilities)
        confusion = Confusion.of(truth, decided, len(labels), weights)
        support, answered, right = (totals.tolist() for totals in confusion.by_class())
        mistakes = confusion.rows[confusion.truth != confusion.answer].sum().item()
        rows, commonest = mistakes + sum(right), int(np.argmax(support))
        aucs, loss = _judge_scores(truth, len(labels), scores, probabilities, weights)
        figures = map(
            ClassFigures, labels, support, map(_ratio, right, answered), map(_ratio, right, support), aucs
        )
        return cls(
            mistakes,
            rows,
            commonest_class=labels[commonest],
            baseline=ErrorRate(max(rows - support[commonest], 0), rows),
            positive=labels[1] if positive is None and len(labels) == 2 else positive,
            per_class=dict(zip(labels, figures, strict=True)),
            log_loss=loss,
            confusion=confusion,
            evidence=rows if weights is None else evidence_in(weights),
        )

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the error on all rows like these."""
        worth = self.evidence / self.rows
        return ErrorRate(self.mistakes * worth, self.rows * worth).interval

    @property
    def confusion_matrix(self) -> Counts:
        """A row for each true class and a column for each answer, in the order of `per_class`."""
        return self.confusion.matrix()

    @property
    def precision(self) -> float | None:
        return self._headline("precision")

    @property
    def recall(self) -> float | None:
        return self._headline("recall")

    @property
    def auc(self) -> float | None:
        return self._headline("auc")

    def to_dict(self) -> dict[str, Any]:
        is_small = len(self.per_class) <= _WIDEST_MATRIX
        return {
            "rows": self.rows,
            "mistakes": self.mistakes,
            "error": self.error,
            "interval": list(self.interval),
            "baseline_error": self.baseline.error,
            "commonest_class": self.commonest_class,
            "positive": self.positive,
            "precision": self.precision,
            "recall": self.recall,
            "auc": self.auc,
            "log_loss": self.log_loss,
            **(asdict(self.costs) if self.costs else {}),
            "per_class": [figures._asdict() for figures in self.per_class.values()],
            "confusion_matrix": self.confusion_matrix.tolist() if is_small else None,
            "confusions": self._commonest_confusions(_MOST_CONFUSIONS),
            "unknown_rows": self.confusion.rows[self.confusion.truth < 0].sum().item(),
        }

    def _repr_html_(self) -> str:
        from separatrix.model.account.notebook import evaluation_html

        return evaluation_html(self.to_dict())

    def __repr__(self) -> str:
        low, high = self.interval
        subject = "Mean of the classes" if self.positive is None else f"Class {quoted(self.positive)}"
        lines = [
            f"Error {self.error:.2%} (95% interval {low:.2%} to {high:.2%}): "
            f"{self.mistakes:,.15g} wrong of {self.rows:,.15g}",
            f"Baseline error {self.baseline.error:.2%}, always answering {quoted(self.commonest_class)}",
            *([self.costs.describe(self.positive)] if self.costs else []),
            f"{subject}: {_defined(precision=self.precision, recall=self.recall, AUC=self.auc)}",
        ]
        if self.log_loss is not None:
            lines.append(f"Log loss {self.log_loss:.4g}")
        if worst := self._commonest_confusions(3):
            named = [f"{confusion_in_words(c['truth'], c['answer'])} ({c['rows']:,.15g})" for c in worst]
            lines.append(f"Commonest mistakes: {listed(named)}")
        return "\n".join(lines)

    def _headline(self, name: str) -> float | None:
        if self.positive is not None:
            return _mean([getattr(self.per_class[self.positive], name)])
        present = [figures for figures in self.per_class.values() if figures.support]
        if name == "precision":  # Or never answering a hard class would raise the mean.
            return _mean(figures.precision or 0.0 for figures in present)
        return _mean(getattr(figures, name) for figures in present)

    def _commonest_confusions(self, most: int) -> list[dict[str, Any]]:
        labels, cells = [*self.per_class, None], self.confusion
        return [
            {"truth": labels[cells.truth[i]], "answer": labels[cells.answer[i]], "rows": cells.rows[i].item()}
            for i in np.flatnonzero(cells.truth != cells.answer)[:most]
        ]


def _judge_scores(
    truth: Ints, classes: int, scores: Floats | None, probabilities: Floats | None, weights: Floats | None
) -> tuple[list[float | None], float | None]:
    """Return each class's AUC, and the log loss, over the rows whose labels the model has scores for."""
    if not (known := truth >= 0).all():
        truth = truth[known]
        scores, probabilities, weights = (_only(known, values) for values in (scores, probabilities, weights))
    if classes == 2 and scores is not None and scores.ndim == 2:
        scores = scores[:, -1] - scores[:, 0] if scores.shape[1] == 2 else scores[:, 0]
    # One plane's scores keep an order that rounds away in probabilities. But a row's scores for several
    # classes can all shift together, so only its probabilities can be set against another row's.
    if probabilities is not None and (scores is None or classes > 2):
        scores = probabilities[:, 1] if classes == 2 else probabilities
    return (
        [None] * classes if scores is None else class_aucs(truth, scores, weights),
        None if probabilities is None else log_loss(truth, probabilities, weights),
    )


def _only(rows: Any, values: Floats | None) -> Floats | None:
    return None if values is None else values[rows]


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))


def _defined(**figures: float | None) -> str:
    named = [f"{name} {value:.3f}" for name, value in figures.items() if value is not None]
    return ", ".join(named) or "no rows and no answers"
