"""What drives a model, as bars."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.wording import amount
from separatrix.model.answers import check_count
from separatrix.model.explain.layout import signed
from separatrix.model.explain.weights import Effect, Weights
from separatrix.model.model import Model
from separatrix.plots import style
from separatrix.plots.coefficients import Coefficients

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def weights(
    source: Any,
    X: Any = None,
    *,
    label: Any = None,
    top: int = 20,
    names: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the `top` weights of a fitted estimator, a Model, or the result of its `explain()`.

    With X, an estimator's weights are per standard deviation, so that columns in any units compare. A Model's
    columns are ranked by how far they move the score. `label` chooses a class.
    """
    check_count("top", top, 100)
    if not isinstance(source, Model | Weights):
        return _of_estimator(ax, Coefficients(source, X, label, names), top)
    found = explained(source, label, top)
    first = found.scores[0].effects
    if len(first) == 1 and first[0].kind in ("text", "indices", "category"):
        return _of_terms(ax, found, top)
    spreads = list(found.spreads.items())[:top]
    ax = _bars(ax, [style.plain(name) for name, _ in spreads], [size for _, size in spreads], style.GREY)
    if len(found.scores) == 1:
        by_name = {effect.column: effect for effect in first}
        ax.bar_label(ax.containers[-1], [_gist(by_name[name]) for name, _ in spreads], padding=4, size=8)  # type: ignore[arg-type]
        ax.margins(x=0.45)
    ax.set_title(f"What moves {subject_of(found)}" + _of(len(spreads), len(found.spreads), "columns"))
    ax.set_xlabel(f"Standard deviation of the effect, in {style.plain(found.unit, 24)}")
    return style.finished(ax)


def explained(source: Model | Weights, label: Any, top: int) -> Weights:
    if isinstance(source, Model):
        return cast(Weights, source.explain(label=label, top=top))
    if label is not None:
        raise InputError("These weights are already those of their classes. Pass label to explain instead.")
    return source


def subject_of(found: Weights) -> str:
    if len(found.scores) > 1:
        return "the classes' scores"
    favours = found.scores[0].favours
    return "the prediction" if favours is None else f'the score of "{style.plain(favours, 24)}"'


def _of(shown: int, total: int, what: str) -> str:
    return f"\nThe largest {shown} of {total:,} {what}" if shown < total else ""


def _of_estimator(ax: "Axes | None", found: Coefficients, top: int) -> "Axes":
    sizes = found.weights if found.X is None else found.weights * found.moments()[1]
    order = np.argsort(-np.abs(sizes), axis=None, kind="stable")[:top]
    order = order[np.argsort(-sizes.flat[order], kind="stable")]
    names = [
        _paired(found.favours[plane] if len(sizes) > 1 else None, found.name(column))
        for plane, column in (divmod(place, sizes.shape[1]) for place in order.tolist())
    ]
    ax, favours = _bars(ax, names, sizes.flat[order].tolist()), found.favours[0]
    title = "Weights" if len(sizes) > 1 or favours is None else f'Weights toward "{style.plain(favours, 24)}"'
    ax.set_title(title + _of(len(order), sizes.size, "in size"))
    ax.set_xlabel(f"Change in the {found.moved} per {'unit' if found.X is None else 'standard deviation'}")
    return style.finished(ax)


def _of_terms(ax: "Axes | None", found: Weights, top: int) -> "Axes":
    """A model of one column has only its words or values to compare. Each class gets a fair share of bars."""
    several, rows = len(found.scores) > 1, []
    for score in found.scores:
        terms = sorted(score.effects[0].terms, key=lambda t: -t.weight if several else -abs(t.weight))
        for term in sorted(terms[: max(1, top // len(found.scores))], key=lambda t: -t.weight):
            phrase = term.phrase.removeprefix("per unit of ")
            rows.append((_paired(score.favours if several else None, phrase), term.weight))
    shown = rows if len(rows) <= top else sorted(rows, key=lambda row: -row[1])[:top]
    ax, effect = (
        _bars(ax, [name for name, _ in shown], [size for _, size in shown]),
        found.scores[0].effects[0],
    )
    ax.set_title(f"What moves {subject_of(found)}" + _of(len(shown), len(rows), "classes' top weights"))
    ax.set_xlabel(f"Weight, in {style.plain(found.unit, 16)}{measure_of(effect)}")
    return style.finished(ax)


def measure_of(effect: Effect) -> str:
    if effect.reference is not None:
        return f", against {style.plain(effect.reference, 14)}"
    if effect.kind == "text":
        return " per unit of TF-IDF"
    return " per unit" * any(term.phrase.startswith("per unit") for term in effect.terms)


def _paired(label: Any, name: str) -> str:
    return style.plain(name) if label is None else f"{style.plain(label, 22)}: {style.plain(name, 20)}"


def _gist(effect: Effect) -> str:
    """Say which way a column works."""
    if effect.kind == "category" and effect.terms:
        highest = effect.terms[0].phrase if effect.terms[0].weight > 0 else effect.reference
        return f"highest for {style.plain(highest, 20)}"
    if effect.kind == "text" and effect.terms and effect.terms[0].weight > 0:
        return f"highest for {style.plain(effect.terms[0].phrase, 20)}"
    if effect.kind == "date" and len(effect.terms) > 1:  # Its trend may be the least of it.
        return ""
    if len(effect.curve) == 2:
        return f"{signed(effect.terms[0].weight)} {style.plain(effect.terms[0].phrase, 16)}"
    if len(effect.curve) > 2:
        return f"highest at {amount(max(effect.curve, key=lambda point: point.effect).value)}"
    return ""


def _bars(ax: "Axes | None", names: Sequence[str], sizes: Sequence[float], ink: str | None = None) -> "Axes":
    ax = style.axes(ax, (7.6, 1.4 + 0.24 * max(len(names), 4)))
    ax.barh(range(len(names)), sizes, color=ink or [style.BLUE if s > 0 else style.ORANGE for s in sizes])
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_yticks(range(len(names)), names, size=9)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.locator_params(axis="x", nbins=6)
    ax.grid(axis="x", color=style.FAINT, linewidth=0.5)
    return ax
