"""Whether probabilities come true as often as they say."""

from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.evaluation.scored import scored
from separatrix.evaluation.tradeoffs import reliability
from separatrix.model.answers import check_count
from separatrix.plots import style
from separatrix.plots.marks import legend_below, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def calibration(
    source: Any,
    *data: Any,
    positive: Any = None,
    classes: Any = None,
    bins: int = 10,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes":
    """Draw how often a class comes true against its probability, in `bins` ranges of equal width.

    It takes what `roc` does, with probabilities in the place of scores. Of several classes it follows each
    row's likeliest, unless `positive` names one.
    """
    check_count("bins", bins, 100)
    rows = scored(source, *data, positive=positive, classes=classes, probable=True, **options).known()
    if rows.probabilities is None:
        raise InputError(
            "This model has no probabilities to check. Use logistic regression, or train with them."
        )
    if rows.subject is None:
        subject, chosen = "the likeliest class", rows.probabilities.argmax(axis=1)
    else:
        subject, chosen = (
            f'"{style.plain(rows.labels[rows.subject], 24)}"',
            np.full(len(rows.truth), rows.subject),
        )
    given = rows.probabilities[np.arange(len(chosen)), chosen]
    said, happened, low, high = np.transpose(reliability(rows.truth == chosen, given, rows.weights, bins))
    ax = style.axes(ax, (5.6, 5.2))
    ax.plot(said, happened, "o-", color=style.BLUE, markersize=5, label="Rows of like probability", zorder=3)
    ax.vlines(said, low, high, color=style.SKY, label="95% interval")
    ax.plot([0, 1], [0, 1], ":", color=style.GREY, label="Perfect calibration", zorder=1)
    ax.set_title("Calibration")
    unit_square(ax, f"Probability of {subject}", "Share of rows where it came true")
    return style.finished(legend_below(ax))
