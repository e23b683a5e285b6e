"""The marks of which a picture of a boundary is made: window, regions, rows, normal and key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from separatrix.core.hyperplane import Hyperplane
from separatrix.core.linear import decide
from separatrix.core.types import Floats, Ints
from separatrix.plots.style import INK, colour, figure_of, marker, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHADE = 0.16
_WIDTH_OVER_HEIGHT = 1.2
# Columns whose ranges differ by more than this would leave a sliver if they shared one scale.
_MOST_STRETCH = 3
_KEY_ROWS = 28


@dataclass(frozen=True, eq=False)
class Window:
    low: Floats
    span: Floats

    @classmethod
    def around(cls, points: Floats) -> Self:
        """Return a window of a fixed shape, with one scale on both axes if that suits the points."""
        low, high = points.min(axis=0), points.max(axis=0)
        span = 1.16 * np.where(high > low, high - low, (high - low).max() or max(1, np.abs(low).max()))
        if 1 / _MOST_STRETCH <= span[0] / span[1] <= _MOST_STRETCH:
            span = max(span[0], span[1] * _WIDTH_OVER_HEIGHT) / np.array([1, _WIDTH_OVER_HEIGHT])
        return cls((low + high - span) / 2, span)

    @property
    def aspect(self) -> float:
        """How much longer a unit of y is drawn than a unit of x."""
        return float(self.span[0] / self.span[1] / _WIDTH_OVER_HEIGHT)

    def apply(self, ax: "Axes") -> None:
        ax.set_xlim(self.low[0], self.low[0] + self.span[0])
        ax.set_ylim(self.low[1], self.low[1] + self.span[1])

    def grid(self, side: int) -> Floats:
        """Return side × side points, row by row."""
        steps = np.linspace(0, 1, side)
        return np.asarray(self.low + self.span * np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2))


@dataclass(frozen=True, eq=False)
class Field:
    """Scores all over a window. Contours join them by straight lines, so a plane comes out exact."""

    window: Window
    side: int
    scores: Floats

    @classmethod
    def of(cls, window: Window, score: Callable[[Floats], Floats], side: int) -> Self:
        return cls(window, side, score(window.grid(side)))

    def plane(self) -> Hyperplane | None:
        """Return the plane that gives these scores, if one does."""
        if self.scores.ndim > 1 or not np.ptp(self.scores):
            return None
        weights = (self.scores[[self.side - 1, -self.side]] - self.scores[0]) / self.window.span
        plane = Hyperplane(weights, self.scores[0] - weights @ self.window.low)
        misses = plane.score(self.window.grid(self.side)) - self.scores
        return plane if np.abs(misses).max() <= 1e-5 * np.ptp(self.scores) else None

    def has_boundary(self) -> bool:
        return bool(np.ptp(decide(self.scores)))

    def shade(self, ax: "Axes") -> list[Any]:
        """Tint each class's region, and draw the boundaries."""
        scores = np.column_stack([-self.scores, self.scores]) / 2 if self.scores.ndim == 1 else self.scores
        winners, (second, best) = scores.argmax(axis=1), np.partition(scores, -2, axis=1)[:, -2:].T
        drawn = []
        for k in np.unique(winners):
            lead = scores[:, k] - np.where(winners == k, second, best)
            levels = [0, 2 * lead.max() or 1]
            drawn.append(ax.contourf(*self._mesh(lead), levels=levels, colors=[colour(k)], alpha=_SHADE))
            if self.scores.ndim > 1:
                drawn += self.lines(ax, [0], lead, linewidths=0.8)
        return drawn + (self.lines(ax, [0], linewidths=1.8, gid="boundary") if self.scores.ndim == 1 else [])

    def lines(
        self, ax: "Axes", levels: Sequence[float], values: Floats | None = None, **style: Any
    ) -> list[Any]:
        values, gid = self.scores if values is None else values, style.pop("gid", None)
        if not (crossed := [level for level in levels if values.min() < level < values.max()]):
            return []
        style = {"colors": INK, "linestyles": "-", **style}
        lines = ax.contour(*self._mesh(values), levels=crossed, **style)
        lines.set(gid=gid, zorder=3)
        return [lines]

    def _mesh(self, values: Floats) -> list[Floats]:
        return [each.reshape(self.side, self.side) for each in (*self.window.grid(self.side).T, values)]


def normal_arrow(ax: "Axes", plane: Hyperplane, window: Window) -> list[Any]:
    """Draw an arrow from the middle of the visible boundary, at right angles to it on the page."""
    slopes = plane.weights * window.span  # In a window that is the unit square.
    start, crossings = plane.score(window.low), []
    for fixed, free in ((0, 1), (1, 0)):
        for edge in (0, 1):
            if slopes[free] and 0 <= (along := -(start + slopes[fixed] * edge) / slopes[free]) <= 1:
                crossings.append((edge, along) if fixed == 0 else (along, edge))
    if not crossings:
        return []
    foot, page = (
        (np.min(crossings, axis=0) + np.max(crossings, axis=0)) / 2,
        np.array([_WIDTH_OVER_HEIGHT, 1]),
    )
    step = 0.16 * slopes / page / np.hypot(*(slopes / page)) / page
    room = np.where(step > 0, 1 - foot, foot) / np.maximum(np.abs(step), 1e-12)
    tail, tip = (window.low + window.span * each for each in (foot, foot + step * min(1, room.min())))
    style = {
        "arrowstyle": "-|>",
        "color": INK,
        "linewidth": 1.8,
        "shrinkA": 0,
        "shrinkB": 0,
        "mutation_scale": 16,
    }
    return [
        ax.annotate(
            "", tuple(tip), tuple(tail), arrowprops=style, annotation_clip=False, gid="normal", zorder=5
        )
    ]


def dot_size(count: int) -> float:
    return float(np.clip(6000 / max(count, 1), 7, 38))


def scatter_classes(ax: "Axes", points: Floats, truth: Ints, labels: Sequence[str]) -> list[Any]:
    style: dict[str, Any] = {
        "s": dot_size(len(points)),
        "edgecolors": "white",
        "linewidths": 0.3,
        "zorder": 2,
    }
    most = 28 if len(labels) <= _KEY_ROWS else 22
    return [
        ax.scatter(
            *points[truth == k].T, color=colour(k), marker=marker(k), label=plain(label, most), **style
        )
        for k, label in enumerate(labels)
    ]


def ring(ax: "Axes", points: Floats, size: float, label: str, edge: str = INK, width: float = 0.9) -> Any:
    return ax.scatter(
        points[:, 0],
        points[:, 1],
        s=size,
        facecolors="none",
        edgecolors=edge,
        linewidths=width,
        label=label,
        zorder=4,
    )


def line_key(ax: "Axes", label: str, **style: Any) -> Any:
    style.setdefault("color", INK)
    return ax.plot([], [], label=label, **style)[0]


def normal_key(ax: "Axes", label: str) -> Any:
    return line_key(ax, label, linestyle="", marker=r"$\rightarrow$", markersize=13)


def key(ax: "Axes", handles: Sequence[Any]) -> None:
    """Put the legend beside the axes, where it hides no row."""
    size, columns = 9 if len(handles) <= 18 else 7, -(-len(handles) // _KEY_ROWS)
    legend = ax.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=size,
        ncols=columns,
    )
    for handle in legend.legend_handles:
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([np.clip(handle.get_sizes()[0], 30, 90)])  # type: ignore[attr-defined]


def fit_figure(ax: "Axes", height: float = 4.6) -> None:
    """Size a figure of our own around its axes, as layout engines clip beside axes of a fixed shape."""
    figure, inner = figure_of(ax), np.array([_WIDTH_OVER_HEIGHT * height, height])
    figure.set_layout_engine("none")
    figure.set_size_inches(*inner)
    ax.set_position((0, 0, 1, 1))
    box = figure.get_tightbbox().padded(0.15)
    figure.set_size_inches(*box.size)
    ax.set_position((*(-box.p0 / box.size), *(inner / box.size)))
