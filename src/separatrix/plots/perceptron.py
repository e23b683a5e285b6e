"""The perceptron's updates, one after another."""

import base64
import io
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from separatrix.core.errors import InputError
from separatrix.core.hyperplane import Hyperplane
from separatrix.core.progress import report
from separatrix.estimators.perceptron import Perceptron
from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.files import PathLike
from separatrix.io.notes import counted
from separatrix.plots import boundary_marks as marks
from separatrix.plots import style
from separatrix.plots.boundary_subject import Subject, subject_of
from separatrix.plots.projection import thinned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("gif", *style.FORMATS)
# Rows that no plane separates never stop the updates, and each is kept in memory.
_MOST_VISITS, _MOST_PASSES = 200_000, 1000
_MOST_FRAMES = 200
_GIF_DPI, _MILLISECONDS, _LAST_MILLISECONDS = 90, 800, 3000


def perceptron(
    model: Perceptron, X: Any, y: Any, *, frames: int = 40, ax: "Axes | None" = None
) -> "Animation":
    """Animate a perceptron on two columns and two classes.

    A model that was fitted on X and y with `trace=True` shows its own updates; otherwise a copy is fitted.
    If there are more updates than `frames`, the first are all shown, and later ones ever more thinly.
    """
    if not isinstance(model, Perceptron):
        raise InputError(f"The animation needs a separatrix Perceptron, not {type(model).__name__}.")
    if not (isinstance(frames, int) and 2 <= frames <= _MOST_FRAMES):
        raise InputError(f"frames must be a whole number from 2 to {_MOST_FRAMES}, not {frames!r}.")
    if np.shape(X)[1:] != (2,):
        raise InputError(f"The animation needs two columns, but X has shape {np.shape(X)}. Choose two.")
    if (n_classes := len(np.unique(y))) != 2:
        raise InputError(f"The animation needs two classes, but y has {n_classes:,}. Pass y == one_label.")
    if not hasattr(model, "trace_"):
        passes = model.max_iter or int(np.clip(_MOST_VISITS // len(y), 1, _MOST_PASSES))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # The last frame says so.
            model = clone(model).set_params(trace=True, max_iter=passes).fit(X, y)
    subject = subject_of(model, X, y, {})
    if not model.trace_ or max(update.row for update in model.trace_) >= len(subject.truth):
        raise InputError("The model's trace_ has no updates on these rows. Pass the X and y of its fit.")
    animation = Animation(model, subject, frames, style.axes(ax))
    if ax is None:
        marks.fit_figure(animation.ax)
    return animation


class Animation:
    """Plays in a notebook. `steps` numbers the updates that are frames, and `show` draws any one on `ax`."""

    def __init__(self, model: Perceptron, subject: Subject, frames: int, ax: "Axes") -> None:
        self.ax, self._updates, self._subject = ax, model.trace_, subject
        self.steps = _spread(len(self._updates), frames)
        causes = [self._updates[step - 1].row for step in self.steps]
        self._rows = np.union1d(thinned(subject.truth, most=1000), causes)
        self._window = marks.Window.around(subject.X)
        self._moving: list[Any] = []
        self._ring_size = 3.2 * marks.dot_size(len(self._rows))
        none = np.empty((0, 2))
        handles = [
            *marks.scatter_classes(ax, subject.X[self._rows], subject.truth[self._rows], subject.labels),
            marks.ring(ax, none, 90, "Caused this update", style.RED, 2.2),
            marks.ring(ax, none, 90, "Still a mistake"),
            marks.line_key(ax, "Before", color=style.GREY, linestyle=":"),
            marks.line_key(ax, "After"),
            marks.normal_key(ax, "Normal"),
        ]
        marks.key(ax, handles)
        ax.set(xlabel=style.plain(subject.names[0], 50), ylabel=style.plain(subject.names[1], 44))
        ax.set_aspect(self._window.aspect)
        self.show(self.steps[-1])

    def show(self, step: int) -> "Axes":
        """Draw the plane after this many updates."""
        if not 1 <= step <= len(self._updates):
            raise InputError(f"The updates are numbered 1 to {len(self._updates):,}, so there is no {step}.")
        while self._moving:
            self._moving.pop().remove()
        ax, window, X, update = self.ax, self._window, self._subject.X, self._updates[step - 1]
        plane = self._plane(step)
        # As in training, a row on the plane is a mistake.
        wrong = plane.score(X) * (2 * self._subject.truth - 1) <= 0
        self._moving += [
            *marks.Field.of(window, plane.score, 2).shade(ax),
            *marks.normal_arrow(ax, plane, window),
            marks.ring(ax, X[self._rows[wrong[self._rows]]], self._ring_size, "_wrong"),
            marks.ring(ax, X[[update.row]], 260, "_cause", style.RED, 2.2),
        ]
        if step > 1:
            before = marks.Field.of(window, self._plane(step - 1).score, 2)
            self._moving += before.lines(ax, [0], colors=style.GREY, linestyles=":", gid="before")
        window.apply(ax)
        left = f"{counted(int(wrong.sum()), 'mistake')} left" if wrong.any() else "no mistake left"
        stopped = "stopped with " if wrong.any() and step == len(self._updates) else ""
        weights = ", ".join(f"{weight:.3g}" for weight in update.weights)
        ax.set_title(
            f"Update {step:,} of {len(self._updates):,}, pass {update.epoch:,}: {stopped}{left}\n"
            f"w = ({weights}), b = {update.bias:.3g}",
            size=10,
        )
        return style.finished(ax)

    def gif(self) -> bytes:
        from PIL import Image  # Matplotlib requires it.

        figure, images, stream = style.figure_of(self.ax), [], io.BytesIO()
        engine = figure.get_layout_engine()
        try:
            for step in self.steps:
                report(f"Drawing update {step:,}")
                images.append(
                    Image.open(io.BytesIO(style.rendered(self.show(step), "png", _GIF_DPI))).convert("RGB")
                )
                figure.set_layout_engine("none")  # The axes must not move from frame to frame.
        finally:
            figure.set_layout_engine(engine or "none")
        durations = [_MILLISECONDS] * (len(images) - 1) + [_LAST_MILLISECONDS]
        images[0].save(stream, "gif", save_all=True, append_images=images[1:], duration=durations, loop=0)
        return stream.getvalue()

    def save(self, path: PathLike) -> None:
        """Write all frames as a GIF, or the present one as PNG or SVG."""
        check_output(path)
        kind = style.format_of(path, FORMATS)
        content = self.gif() if kind == "gif" else style.rendered(self.ax, kind)
        with write_atomically(path) as stream:
            stream.write(content)

    def _repr_html_(self) -> str:
        source = base64.b64encode(self.gif()).decode()
        return f'<img alt="The updates of a perceptron" src="data:image/gif;base64,{source}">'

    def _plane(self, step: int) -> Hyperplane:
        return Hyperplane(self._updates[step - 1].weights, self._updates[step - 1].bias)


def _spread(updates: int, frames: int) -> list[int]:
    """
    >>> _spread(3, 8), _spread(1000, 8)
    ([1, 2, 3], [1, 2, 3, 4, 16, 63, 251, 1000])
    """
    if updates <= frames:
        return list(range(1, updates + 1))
    first = frames // 2
    later = np.geomspace(first, updates, frames - first + 1).round().astype(int).tolist()
    return sorted({*range(1, first + 1), *later})
