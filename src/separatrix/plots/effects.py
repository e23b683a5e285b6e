"""Each column's effect on the score, in the column's own units."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.io.notes import did_you_mean, quoted
from separatrix.model.answers import check_count
from separatrix.model.explain.weights import Effect, Weights
from separatrix.model.model import Model
from separatrix.plots import style
from separatrix.plots.coefficients import Coefficients
from separatrix.plots.marks import legend_below
from separatrix.plots.weights import explained, measure_of, subject_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES, _MOST_TERMS = 4, 12

# One column's effect on some of the scores, by the place of each score.
_Panel = dict[int, Effect]


def effects(
    source: Any,
    X: Any = None,
    *,
    column: str | None = None,
    label: Any = None,
    top: int = 6,
    names: Any = None,
    ax: "Axes | None" = None,
) -> Any:
    """Draw the `top` columns' effects: a line for a number or a date, and dots for categories or words.

    Pass a Model, the result of its `explain()`, or a fitted estimator and X. It returns a list of axes. With
    `column` or `ax` it draws one column, by default the strongest, and returns its axes. Of many classes,
    each panel shows the four that its column moves most, unless `label` names one.
    """
    check_count("top", top, 30)
    if isinstance(source, Model | Weights):
        found = explained(source, label, _MOST_TERMS // 2)
    else:
        found = Coefficients(source, X, label, names).explained(top, column)
    if column not in (None, *found.spreads):
        raise InputError(
            f"The model has no column {quoted(column)}. {did_you_mean(str(column), found.spreads)}"
        )
    if not found.spreads:
        raise InputError("This model uses no column, so there is no effect to draw.")
    columns = list(found.spreads)[:top] if column is None else [column]
    panels = [panel for name in columns for panel in _panels(found, name)]
    if is_alone := column is not None or ax is not None:
        made = [style.axes(ax)]
    else:
        across, height = min(len(panels), 2), 3.0 if len(found.scores) == 1 else 3.7
        made = style.panels(
            len(panels), (2.2 + 4.2 * across, 0.4 + height * -(-len(panels) // across)), across
        )
        made[0].figure.suptitle(f"Each column's effect on {subject_of(found)}")
    lines = []
    for each, panel in zip(made, panels, strict=False):
        if next(iter(panel.values())).curve:
            lines.append(_lines(each, panel, found))
        else:
            _dots(each, panel, found)
        if is_alone:
            each.set_title(f"Effect on {subject_of(found)}\n{each.get_title()}".strip())
        if each.get_legend_handles_labels()[0]:
            legend_below(each, 2)
    for each in lines:  # On one scale, a slight effect looks slight.
        each.set_ylim(min(a.get_ylim()[0] for a in lines), max(a.get_ylim()[1] for a in lines))
    style.finished(made[0].figure)  # type: ignore[arg-type]
    return made[0] if is_alone else made


def _panels(found: Weights, column: str) -> list[_Panel]:
    """A date's months, weekdays and hours get a panel beside that of its trend."""
    every = [next(e for e in score.effects if e.column == column) for score in found.scores]
    strongest = sorted(range(len(every)), key=lambda place: -every[place].spread)[:_MOST_CLASSES]
    panel = {place: every[place] for place in sorted(strongest)}
    cycles = {
        place: replace(
            e, curve=(), terms=tuple(t for t in e.terms[1:] if not t.phrase.startswith("if empty"))
        )
        for place, e in panel.items()
        if e.kind == "date"
    }
    return [panel, cycles] if any(e.terms for e in cycles.values()) else [panel]


def _look(place: int, panel: _Panel, found: Weights) -> dict[str, Any]:
    """Few classes keep their colours from panel to panel. Among many, colours would repeat within one."""
    ink = style.colour(place if len(found.scores) <= len(style.COLOURS) else list(panel).index(place))
    name = style.plain(found.scores[place].favours, 22) if len(found.scores) > 1 else ""
    return {"color": ink, "marker": style.marker(place), "markersize": 5, "label": name}


def _lines(ax: "Axes", panel: _Panel, found: Weights) -> "Axes":
    for place, effect in panel.items():
        values, sizes = np.transpose(effect.curve)
        x = values.astype("datetime64[s]") if effect.kind == "date" else values
        ax.plot(x, sizes, markevery=[0, -1] if len(found.scores) > 1 else [], **_look(place, panel, found))
        if len(panel) == 1 and effect.terms[-1].phrase.startswith("if empty"):
            ax.axhline(effect.terms[-1].weight, linestyle="--", color=style.ORANGE, label="If empty")
    if effect.kind == "date":
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        ax.locator_params(axis="x", nbins=5)
    ax.axhline(0, color=style.GREY, linewidth=0.6, zorder=1)
    ax.set(xlabel=style.plain(effect.column, 40), ylabel=f"Effect, in {style.plain(found.unit, 18)}")
    return ax


def _dots(ax: "Axes", panel: _Panel, found: Weights) -> None:
    sizes = {place: {t.phrase: t.weight for t in effect.terms} for place, effect in panel.items()}
    strongest = [sorted(terms, key=lambda phrase: -abs(terms[phrase])) for terms in sizes.values()]
    in_turns = [each[rank] for rank in range(_MOST_TERMS) for each in strongest if rank < len(each)]
    chosen = list(dict.fromkeys(in_turns))[:_MOST_TERMS]
    phrases = list(dict.fromkeys(p for terms in sizes.values() for p in terms if p in chosen))
    for n, (place, terms) in enumerate(sizes.items()):
        rows = np.array([row for row, phrase in enumerate(phrases) if phrase in terms], int)
        x, y = [terms[phrases[row]] for row in rows], rows + 0.15 * (n - (len(sizes) - 1) / 2)
        ax.hlines(y, 0, x, color=_look(place, panel, found)["color"], linewidth=1)
        ax.plot(x, y, linestyle="", **_look(place, panel, found))
    effect = next(iter(panel.values()))
    names = [p.partition(", against the")[0] if effect.kind == "date" else p for p in phrases]
    total = len(effect.terms) + effect.omitted
    cut = f" ({len(names)} of {total:,})" if len(names) < total else ""
    if effect.reference is not None:
        ax.plot([0], [len(names)], "o", color=style.GREY, markersize=4)
        names.append(effect.reference)
    ax.set_yticks(range(len(names)), [style.plain(n.removeprefix("per unit of "), 24) for n in names], size=8)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.axvline(0, color=style.GREY, linewidth=0.6, zorder=1)
    ax.locator_params(axis="x", nbins=5)
    ax.set_title(style.plain(effect.column, 30) + cut, size=10)
    against = ", against the average" if effect.kind == "date" else measure_of(effect)
    ax.set_xlabel(f"Effect, in {style.plain(found.unit, 12)}{against}", size=9)
