"""A line against a flexible curve, with the training and test error of each."""

from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.types import Floats
from separatrix.core.wording import amount, percent
from separatrix.evaluation.overfitting import Contest, Rows, line_and_curve
from separatrix.plots import style
from separatrix.plots.marks import legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS, _MOST_NAMED, _GRID = 600, 6, 240
_LINES = ((style.INK, "--"), (style.RED, "-"))


def overfitting(
    estimator: Any,
    X: Any,
    y: Any,
    degree: int = 9,
    *,
    test: Any = None,
    names: Any = None,
    seed: int = 0,
    ax: "Axes | None" = None,
) -> "Axes":
    """Fit a line and a polynomial of `degree`, and draw both over the training and the test rows.

    X has two columns for a classifier, and one for a regressor. `test` is a pair (X, y) of other rows;
    without it a third are held out. `names` label the two axes.
    """
    contest, ax = line_and_curve(estimator, X, y, degree, test, seed), style.axes(ax, (7.0, 5.6))
    rng = np.random.default_rng(seed)
    train, held_out = (_some(rows, rng) for rows in (contest.train, contest.test))
    is_quantity = contest.kind == "squared"
    (_of_quantity if is_quantity else _of_classes)(ax, contest, train, held_out)
    for rows, shown, fill, name in [
        (contest.train, train, "full", "training"),
        (contest.test, held_out, "none", "test"),
    ]:
        count = f"{len(shown[1]):,} of " * (len(shown[1]) < len(rows[1])) + f"{len(rows[1]):,}"
        ax.plot([], [], "o", color=style.GREY, fillstyle=fill, ms=5, label=f"{count} {name} rows")
    measure, figure = ("RMSE", amount) if is_quantity else ("error", percent)
    for fit, (ink, dashes) in zip(contest.fits, _LINES, strict=True):
        name = "Line" if fit.degree == 1 else f"Degree {fit.degree}"
        label = f"{name}: training {measure} {figure(fit.training_error)}, test {figure(fit.test_error)}"
        if not is_quantity and not any(each.get_gid() == f"degree {fit.degree}" for each in ax.collections):
            label += "\n(one answer everywhere in view)"
        ax.plot([], [], dashes, color=ink, label=label)
    if names is None:
        names = list(getattr(X, "columns", ["x"] if is_quantity else ["x₁", "x₂"]))
        names.append(getattr(y, "name", None) or "y")
    ax.set_title("A line against a flexible curve")
    ax.set(**{axis: style.plain(name, 44) for axis, name in zip(("xlabel", "ylabel"), names, strict=False)})
    return style.finished(legend_below(ax, 2))


def _some(rows: Rows, rng: np.random.Generator) -> Rows:
    kept = np.sort(rng.permutation(len(rows[1]))[:_MOST_POINTS])
    return rows[0][kept], rows[1][kept]


def _dots(ax: "Axes", points: Floats, index: int, is_test: bool, label: str = "") -> None:
    look: dict[str, Any] = {"fillstyle": "none", "alpha": 0.75, "mew": 0.8} if is_test else {"zorder": 2.1}
    ax.plot(*points.T, style.marker(index), color=style.colour(index), ms=4.5, label=label, **look)


def _of_quantity(ax: "Axes", contest: Contest, train: Rows, test: Rows) -> None:
    for is_test, rows in enumerate((train, test)):
        _dots(ax, np.column_stack(rows), 0, bool(is_test))
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # A wild curve leaves the frame, and does not stretch it.
    grid = np.linspace(*ax.get_xlim(), 2 * _GRID)
    for fit, (ink, dashes) in zip(contest.fits, _LINES, strict=True):
        ax.plot(grid, fit.model.predict(grid[:, None]), dashes, color=ink, zorder=3)


def _of_classes(ax: "Axes", contest: Contest, train: Rows, test: Rows) -> None:
    labels = np.union1d(contest.train[1], contest.test[1])
    for index, label in enumerate(labels.tolist()):
        name = style.plain(label, 28) if index < _MOST_NAMED else ""
        _dots(ax, train[0][train[1] == label], index, False, name)
        _dots(ax, test[0][test[1] == label], index, True)
    if len(labels) > _MOST_NAMED:
        ax.plot([], [], " ", label=f"and {len(labels) - _MOST_NAMED:,} more classes")
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    across, up = np.meshgrid(np.linspace(*ax.get_xlim(), _GRID), np.linspace(*ax.get_ylim(), _GRID))
    grid = np.column_stack([across.ravel(), up.ravel()])
    for fit, (ink, dashes) in zip(contest.fits, _LINES, strict=True):
        for lead in _leads(fit.model, grid):
            if lead.min() < 0 < lead.max():
                look: dict[str, Any] = {"linestyles": dashes, "linewidths": 1.5 if len(labels) < 8 else 0.6}
                drawn = ax.contour(across, up, lead.reshape(across.shape), [0], colors=ink, zorder=3, **look)
                drawn.set_gid(f"degree {fit.degree}")


def _leads(model: Any, grid: Floats) -> Any:
    """Yield fields whose zeros make up the boundaries, each boundary once so that its dashes stay apart."""
    if not hasattr(model, "decision_function"):
        answers = model.predict(grid)
        yield from ((answers == label) - 0.5 for label in model.classes_[1:])
    elif (scores := model.decision_function(grid)).ndim == 1:
        yield scores
    else:
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        winners = scores.argmax(axis=1)
        rivals = np.where(scores == best[:, None], -np.inf, scores).argmax(axis=1)
        for k in np.unique(winners):
            wins = winners == k
            lead = scores[:, k] - np.where(wins, second, best)
            yield np.ma.masked_where(np.where(wins, rivals, winners) < k, lead)
