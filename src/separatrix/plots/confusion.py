"""The confusion matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.wording import amount, percent
from separatrix.evaluation.error import check_labels
from separatrix.evaluation.scored import place_of, scored
from separatrix.model.answers import check_count
from separatrix.model.confusion import Confusion
from separatrix.model.evaluation import Evaluation
from separatrix.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def confusion(
    source: Any, *data: Any, classes: Any = None, top: int = 15, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Draw a row for each true class and a column for each answer, shaded by the share of the row.

    Pass the result of `evaluate` or `cross_validate`; a Model and labelled data; a fitted classifier, X and
    y; or the true labels and the answers. Of more than `top` classes, those of the commonest mistakes are
    shown, and the rest are pooled.
    """
    check_count("top", top, 100)
    cells, labels = _counted(source, data, classes, options)
    shown = _most_confused(cells, top)
    # The last two places are for the pooled classes, and for labels that the model does not know.
    places = np.append(np.full(len(labels), len(shown)), len(shown) + 1)
    places[shown] = np.arange(len(shown))
    matrix = np.zeros((len(shown) + 2, len(shown) + 1))
    np.add.at(matrix, (places[cells.truth], places[cells.answer]), cells.rows)
    names = [style.plain(labels[place], 26) for place in shown]
    names += [f"({len(labels) - len(shown):,} others)"] * (len(shown) < len(labels))
    unknown = [len(shown) + 1] * bool((cells.truth < 0).any())
    matrix = matrix[[*range(len(names)), *unknown], : len(names)]
    ax = _drawn(ax, matrix, names + ["(unknown label)"] * len(unknown), names)
    wrong, total = cells.rows[cells.truth != cells.answer].sum(), cells.rows.sum()
    title = f"{amount(wrong)} wrong of {amount(total)} ({percent(wrong / total)})"
    if len(shown) < len(labels):
        title += f"\nThe {len(shown)} most confused of {len(labels):,} classes"
    ax.set(title=title, xlabel="Answer", ylabel="Truth")
    return style.finished(ax)


def _counted(
    source: Any, data: Sequence[Any], classes: Any, options: dict[str, Any]
) -> tuple[Confusion, Sequence[Any]]:
    if isinstance(source, Evaluation) and not data:
        return source.confusion, list(source.per_class)
    if len(data) == 1 and np.ndim(source) == 1:
        truth, answers = np.asarray(source), np.asarray(data[0])
        if truth.shape != answers.shape or not len(truth):
            raise InputError(f"There are {len(truth):,} labels, but the answers have shape {answers.shape}.")
        check_labels(answers, truth)
        check_labels(truth, answers)
        present, both = np.unique(np.concatenate([truth, answers]), return_inverse=True)
        labels = np.asarray(present if classes is None else classes).tolist()
        both = np.array([place_of(label, labels) for label in present.tolist()])[both]
        return Confusion.of(both[: len(truth)], both[len(truth) :], len(labels)), labels
    rows = scored(source, *data, **options)
    if rows.decided is None:
        raise InputError("A confusion matrix needs the answers. Pass the true labels and the predicted ones.")
    return Confusion.of(rows.truth, rows.decided, len(rows.labels), rows.weights), rows.labels


def _most_confused(cells: Confusion, top: int) -> list[int]:
    """Choose by pairs, and keep each pair together, so that its mistakes lie beside the diagonal."""
    if cells.classes <= top + 1:
        return list(range(cells.classes))
    wrong = (cells.truth != cells.answer) & (cells.truth >= 0)
    pairs = np.column_stack([cells.truth[wrong], cells.answer[wrong]]).ravel().tolist()
    return list(dict.fromkeys([*pairs, *range(cells.classes)]))[:top]


def _drawn(ax: "Axes | None", matrix: Any, truths: list[str], answers: list[str]) -> "Axes":
    digits = len(amount(matrix.max()))
    cell = max(2.8 / len(answers), 0.3, 0.07 * digits + 0.08)  # In inches, as are the margins.
    margin = 0.1 * max(map(len, truths))
    is_tilted = 0.13 * max(map(len, answers)) > cell
    height = min(cell, max(2.4 / len(truths), 0.3)) * len(truths) + 1.2 + 0.7 * margin * is_tilted
    ax = style.axes(ax, (cell * len(answers) + margin + 1.9, height))
    totals = matrix.sum(axis=1, keepdims=True)
    shares = matrix / np.where(totals > 0, totals, 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    bar = ax.figure.colorbar(image, ax=ax, format="{x:.0%}", label="Share of the true class", aspect=30)
    bar.ax.spines[:].set_visible(False)
    size = 11 if len(answers) <= 4 else 8
    for (i, j), count in np.ndenumerate(matrix):
        if count or len(answers) <= 6:
            ink = "white" if shares[i, j] > 0.6 else style.INK
            ax.text(j, i, amount(count), ha="center", va="center", color=ink, size=size, in_layout=False)
    tilt: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_tilted else {}
    ax.set_xticks(range(len(answers)), answers, **tilt)
    ax.set_yticks(range(len(truths)), truths)
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
    return ax
