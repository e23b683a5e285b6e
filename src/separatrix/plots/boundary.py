"""Where a classifier changes its answer, among the rows that it answers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.types import Floats
from separatrix.core.wording import amount, percent
from separatrix.io.notes import counted
from separatrix.plots import boundary_marks as marks
from separatrix.plots.boundary_subject import Subject, subject_of
from separatrix.plots.projection import View, view_of
from separatrix.plots.style import FAINT, INK, axes, finished, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES = 160
_GRID_SIDE = 250


def boundary(
    classifier: Any, X: Any = None, y: Any = None, *, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Draw each class's region and the rows, with rings around the mistakes.

    Takes a fitted classifier or pipeline with X and y, a `Model` with a file or table and the options for
    reading it, or a `Hyperplane` with or without rows. More than two columns are projected in a way that
    keeps each row's distance to the boundary.
    """
    subject = subject_of(classifier, X, y, options)
    if len(subject.labels) > MOST_CLASSES:
        raise InputError(
            f"There are {len(subject.labels):,} classes, and a boundary is drawn for at most {MOST_CLASSES}."
        )
    view = view_of(subject)
    if len(subject.truth) and not len(view.rows):
        raise InputError("Every row has an empty cell, so none has a place in the picture.")
    is_ours, ax = ax is None, axes(ax, (8.4, max(3.2, 1.4 + 0.15 * len(subject.labels))))
    window = _window(view, classifier, len(subject.labels))
    truth, wrong = subject.truth[view.rows], (subject.truth != subject.answers)[view.rows]
    handles = marks.scatter_classes(ax, view.points, truth, subject.labels)
    if view.has_lanes:
        handles = []
        size = 9 if len(subject.labels) <= 20 else 7
        ax.set_yticks(range(len(subject.labels)), [plain(label) for label in subject.labels], fontsize=size)
        ax.grid(axis="y", color=FAINT, linewidth=0.5)
    else:
        ax.set_aspect(window.aspect)  # This keeps right angles right, however the figure is resized.
    if wrong.any():
        width = 0.9 if wrong.sum() < 200 else 0.4
        handles.append(
            marks.ring(ax, view.points[wrong], 3.2 * marks.dot_size(len(truth)), "Mistake", width=width)
        )
    handles += _draw_boundary(ax, subject, view, window)
    window.apply(ax)
    marks.key(ax, handles)
    ax.set(xlabel=plain(view.names[0], 50), ylabel=plain(view.names[1], 44))
    ax.set_title(_title(subject, view), size=10)
    finished(ax)
    if is_ours and not view.has_lanes:
        marks.fit_figure(ax, 4.6 if len(subject.labels) <= 20 else 6)
    return ax


def _draw_boundary(ax: "Axes", subject: Subject, view: View, window: marks.Window) -> list[Any]:
    if view.score is None:
        return [ax.axvline(0, color=INK, label="Boundary")]
    field = marks.Field.of(window, view.score, _GRID_SIDE)
    if plane := field.plane():
        field = marks.Field.of(window, plane.score, 2)
    field.shade(ax)
    handles = [marks.line_key(ax, "Boundary")] if field.has_boundary() else []
    if level := _margin_score(subject):
        distance = f" {amount(level / np.hypot(*plane.weights))}" if plane else ""
        if field.lines(ax, [-level, level], linestyles="--", linewidths=1, gid="margin"):
            label = "Margin: score ±1" if subject.is_svm else f"Margin{distance}"
            handles.append(marks.line_key(ax, label, linestyle="--", linewidth=1))
    if plane and marks.normal_arrow(ax, plane, window):
        # On unequal scales the arrow is the normal of the rescaled columns, and not w itself.
        is_true = view.has_lanes or view.caption or np.isclose(window.aspect, 1)
        handles.append(marks.normal_key(ax, "Normal" if is_true else "Normal, at these scales"))
    return handles


def _margin_score(subject: Subject) -> float | None:
    """An SVM's margin is part of its definition. Any other boundary has one if it separates the rows."""
    if len(subject.labels) > 2 or not (subject.has_labels and len(subject.truth)):
        return None
    if subject.is_svm:
        return 1.0
    if (subject.truth != subject.answers).any():
        return None
    if subject.linear is not None:
        return float(np.abs(subject.linear.scores(subject.X)).min())
    assert subject.score is not None
    return float(np.abs(subject.score(subject.X[np.isfinite(subject.X).all(axis=1)])).min())


def _window(view: View, classifier: Any, n_classes: int) -> marks.Window:
    points = view.points if len(view.points) else _near_the_origin(classifier, view)
    if isinstance(classifier, Hyperplane) and not view.caption:
        middle = points.mean(axis=0)[: len(classifier.weights)]
        points = np.vstack([points, _foot(classifier, middle)])
    if not view.has_lanes:
        is_distance = bool(view.caption) and n_classes == 2  # Then the plane, at 0, belongs in sight.
        return marks.Window.around(np.vstack([points, [0, points[0, 1]]]) if is_distance else points)
    across = points[:, 0] if view.score else np.append(points[:, 0], 0)
    width = np.ptp(across) or 1.0
    return marks.Window(
        np.array([across.min() - width / 16, -0.6]), np.array([width * 1.125, n_classes + 0.2])
    )


def _near_the_origin(plane: Hyperplane, view: View) -> Floats:
    """With no rows, show the origin and the part of the plane that is nearest to it."""
    origin = np.zeros(len(plane.weights))
    foot, distance = np.zeros(2) if view.caption else _foot(plane, origin), plane.distance(origin)
    return np.asarray(foot + 2 * (abs(distance) or 1) * np.array([[-1], [1]]))


def _foot(plane: Hyperplane, point: Floats) -> Floats:
    """Return the nearest point of the plane, as two coordinates."""
    return np.resize(point - plane.distance(point) * plane.normal, 2)


def _title(subject: Subject, view: View) -> str:
    rows, mistakes = len(subject.truth), int((subject.truth != subject.answers).sum())
    if not subject.has_labels:
        head = "A plane and its two sides"
    else:
        head = (
            f"{counted(mistakes, 'mistake')} in {counted(rows, 'row')} ({percent(mistakes / max(rows, 1))})"
        )
    shown = f"; {len(view.rows):,} rows drawn" if len(view.rows) < rows else ""
    return f"{head}{shown}\n{view.caption}".strip()
