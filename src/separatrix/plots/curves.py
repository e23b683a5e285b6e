"""Training and held-out error, as the rows grow more or the model more flexible."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.wording import amount
from separatrix.evaluation import curves
from separatrix.evaluation.curves import Curve
from separatrix.plots import style
from separatrix.plots.marks import legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS = 10


def learning_curve(source: Any, *data: Any, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw error against the number of training rows. Pass what `sx.learning_curve` takes, or its result."""
    curve = _curve(curves.learning_curve, source, data, options, "X and y", 2)
    ax, _ = _drawn(ax, curve)
    ax.set(title="Learning curve", xlabel="Training rows")
    return style.finished(legend_below(ax, 2))


def flexibility_curve(source: Any, *data: Any, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw error against a parameter. Pass what `sx.flexibility_curve` takes, or its result."""
    curve = _curve(curves.flexibility_curve, source, data, options, "X, y, a parameter and its values", 4)
    ax, places = _drawn(ax, curve)
    best, label = int(curve.errors.argmin()), f"Lowest, at {_spelled(curve.best)}"
    ax.plot(places[best], curve.errors[best], "o", color=style.INK, fillstyle="none", ms=13, label=label)
    ax.set(title="Underfitting and overfitting", xlabel=style.plain(curve.parameter, 60))
    return style.finished(legend_below(ax, 2))


def _curve(make: Any, source: Any, data: Any, options: dict[str, Any], needs: str, count: int) -> Curve:
    if isinstance(source, Curve) and not data and not options:
        return source
    if isinstance(source, Curve) or len(data) + len({"X", "y", "parameter", "values"} & {*options}) < count:
        raise InputError(f"Pass an estimator with {needs}, or only the result of sx.{make.__name__}.")
    curve: Curve = make(source, *data, **options)
    return curve


def _drawn(ax: "Axes | None", curve: Curve) -> tuple["Axes", Any]:
    """Also return where each value lies along the axis."""
    ax = style.axes(ax)
    are_numbers = all(
        isinstance(v, Real) and not isinstance(v, bool) and math.isfinite(v) for v in curve.values
    )
    places = np.array(curve.values, float) if are_numbers else np.arange(len(curve.values))
    order = np.argsort(places, kind="stable")
    x = places[order]
    ax.plot(x, curve.training_errors[order], "^--", color=style.ORANGE, label="On training rows")
    ax.plot(x, curve.errors[order], "o-", color=style.BLUE, label="On held-out rows")
    ax.fill_between(x, *curve.intervals[order].T, color=style.BLUE, alpha=0.15, lw=0, label="95% interval")
    # One wild fit would flatten all the others.
    ceiling = 3 * max(curve.baseline_error, curve.errors.min())
    constant = "the mean" if curve.kind == "squared" else "the commonest class"
    ax.axhline(curve.baseline_error, linestyle=":", color=style.GREY, label=f"Always answering {constant}")
    ceiling = min(ax.get_ylim()[1], ceiling or 1)
    ax.set_ylim(-0.02 * ceiling, ceiling)
    if are_numbers and x[0] > 0 and x[-1] > 8 * x[0] and np.median(x) < 0.3 * x[-1]:
        ax.set_xscale("log")
        ax.minorticks_off()
        x = np.log(x)
    if not are_numbers or (len(x) <= _MOST_TICKS and np.diff(x).min(initial=np.inf) >= np.ptp(x) / 12):
        tilt: dict[str, Any] = {} if are_numbers else {"rotation": 15, "ha": "right", "size": 8}
        ax.set_xticks(places, [_spelled(value) for value in curve.values], **tilt)
    ax.set_ylabel("Root mean squared error" if curve.kind == "squared" else "Error")
    if curve.kind != "squared":
        ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    ax.grid(axis="y", color=style.FAINT, linewidth=0.5)
    return ax, places


def _spelled(value: Any) -> str:
    return amount(value) if type(value) in (int, float) else style.plain(value, 14)
