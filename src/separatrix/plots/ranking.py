"""The ROC curve and the precision-recall curve."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Floats
from separatrix.evaluation.scored import Scored, scored
from separatrix.evaluation.tradeoffs import Tradeoff
from separatrix.io.notes import quoted
from separatrix.plots import style
from separatrix.plots.marks import legend_below, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED, _WORST_NAMED = 6, 3
_POINTS_OF_A_LINE, _POINTS_IN_ALL = 1000, 12_000


class _Line(NamedTuple):
    place: int
    x: Floats
    y: Floats
    area: float
    prevalence: float


def roc(
    source: Any,
    *data: Any,
    positive: Any = None,
    classes: Any = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes":
    """Draw recall against false alarms, at every threshold. Of several classes each is set against the rest.

    Pass a Model and labelled data; a fitted classifier, X and y; the result of `cross_validate`; or the true
    labels and their scores. Those are a vector for the `positive` class, or a column for each of `classes`.
    """
    rows = scored(source, *data, positive=positive, classes=classes, **options).known()
    lines = _lines(rows, lambda tradeoff: (*tradeoff.roc(), tradeoff.auc))
    ax = _drawn(ax, rows, lines, "ROC curve", "AUC", "default")
    ax.plot([0, 1], [0, 1], ":", color=style.GREY, label="Guessing", zorder=1)
    if answers := _answers(rows):
        _mark(ax, answers[1] / answers[3], answers[0] / answers[2])
    unit_square(ax, "False alarms, as a share of the other rows", "Recall: share of the class found")
    return style.finished(legend_below(ax))


def precision_recall(
    source: Any,
    *data: Any,
    positive: Any = None,
    classes: Any = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes":
    """Draw precision against recall, at every threshold. It takes what `roc` does."""
    rows = scored(source, *data, positive=positive, classes=classes, **options).known()
    lines = _lines(rows, lambda tradeoff: (*tradeoff.precision_recall(), tradeoff.average_precision))
    ax = _drawn(ax, rows, lines, "Precision and recall", "average precision", "steps-pre")
    if len(lines) == 1:
        ax.axhline(lines[0].prevalence, linestyle=":", color=style.GREY, label="Guessing", zorder=1)
    if (answers := _answers(rows)) and answers[0] + answers[1]:
        _mark(ax, answers[0] / answers[2], answers[0] / (answers[0] + answers[1]))
    unit_square(ax, "Recall: share of the class found", "Precision: share of its answers right")
    return style.finished(legend_below(ax))


def _lines(rows: Scored, trace: Callable[[Tradeoff], tuple[Floats, Floats, float]]) -> list[_Line]:
    places = np.flatnonzero(np.bincount(rows.truth)).tolist()
    if len(places) < 2 or rows.subject not in (None, *places):
        named = "a class" if rows.subject is None else quoted(rows.labels[rows.subject])
        raise InputError(f"This curve needs rows of {named} and rows of another class. Add some.")
    places = places if rows.subject is None else [rows.subject]
    points, lines = min(max(_POINTS_IN_ALL // len(places), 10), _POINTS_OF_A_LINE), []
    for place in places:
        report(f"Ranking the rows for class {place + 1:,} of {len(rows.labels):,}")
        tradeoff = Tradeoff.of(rows.truth == place, rows.ranking(place), rows.weights)
        x, y, area = trace(tradeoff)
        lines.append(_Line(place, *_thinned(x, y, points), area, tradeoff.prevalence))
    return lines


def _thinned(x: Floats, y: Floats, points: int) -> tuple[Floats, Floats]:
    """Keep points evenly along the line, with both ends of every long stride."""
    if len(x) <= points:
        return x, y
    travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    after = np.searchsorted(travelled, np.linspace(0, travelled[-1], points // 2)[1:])
    kept = np.unique(np.r_[0, after - 1, after, len(x) - 1].clip(0, len(x) - 1))
    return x[kept], y[kept]


def _drawn(ax: "Axes | None", rows: Scored, lines: list[_Line], title: str, area: str, steps: str) -> "Axes":
    ax = style.axes(ax, (5.6, 5.2 if len(lines) == 1 else 6.0))
    named = lines if len(lines) <= _MOST_NAMED else sorted(lines, key=lambda line: line.area)[:_WORST_NAMED]
    for n, line in enumerate(named):
        label = f"{style.plain(rows.labels[line.place], 28 if lines[1:] else 20)}: {area} {line.area:.3f}"
        cue: dict[str, Any] = {"marker": style.marker(n), "markevery": (n / 40, 0.2)} if lines[1:] else {}
        ax.plot(line.x, line.y, color=style.colour(n), drawstyle=steps, label=label, zorder=3, **cue)
    others = [line for line in lines if line.place not in {each.place for each in named}]
    for n, line in enumerate(others):
        label = "" if n else f"The {len(others):,} better classes"
        ax.plot(line.x, line.y, color="#BBBBBB", linewidth=0.6, drawstyle=steps, label=label, zorder=2)
    mean = np.mean([line.area for line in lines])
    ax.set_title(
        title if len(lines) == 1 else f"{title} of each class against the rest\nMean {area} {mean:.3f}"
    )
    return ax


def _answers(rows: Scored) -> tuple[float, ...]:
    """Weigh the rows that the model found, its false alarms, all the positives and all the others."""
    if rows.decided is None or rows.subject is None:
        return ()
    said, true = rows.decided == rows.subject, rows.truth == rows.subject
    return tuple(float(np.average(k, weights=rows.weights)) for k in (said & true, said & ~true, true, ~true))


def _mark(ax: "Axes", x: float, y: float) -> None:
    ax.plot([x], [y], "D", color=style.INK, markeredgecolor="white", label="The model's answers", zorder=4)
