"""Which pictures the report shows, as SVG that can stand inside a page."""

import re
from typing import Any

import numpy as np

from separatrix.core.wording import printable
from separatrix.io.notes import shortened
from separatrix.model.account.data import Result
from separatrix.model.classes import Classes
from separatrix.model.explain.weights import Weights
from separatrix.model.model import Model
from separatrix.model.scored_rows import ScoredRows
from separatrix.plots import style
from separatrix.plots.calibration import calibration
from separatrix.plots.confusion import confusion
from separatrix.plots.effects import effects
from separatrix.plots.ranking import precision_recall, roc
from separatrix.plots.report.page import Picture
from separatrix.plots.weights import weights
from separatrix.workflow.comparison_account import measure_of

# In inches. The letters of a picture this small stay readable on a phone.
_SMALL = (4.4, 4.4)
_MOST_EFFECTS = 6


def of_answers(model: Model, rows: ScoredRows | None, *, are_held_out: bool) -> list[Picture]:
    if rows is None or not isinstance(output := model.output, Classes):
        return []
    counts = confusion(output.judge(rows.truth, rows.answers))
    caption = "Each row of the grid is a true class, and each column an answer."
    if output.planes > 1 or not np.isin([0, 1], rows.truth).all():
        return [_picture(counts, caption, is_wide=True)]
    pooled = (
        " The folds' scores are pooled here, while the AUC above is the mean of the folds." * are_held_out
    )
    drawn = [
        (counts, caption),
        (roc(model, rows, ax=_small()), f"The nearer the top left, the better it ranks the rows.{pooled}"),
        (
            precision_recall(model, rows, ax=_small()),
            "What finding more of the class costs in wrong answers.",
        ),
    ]
    if rows.link:
        drawn.append(
            (calibration(model, rows, ax=_small()), "On the dotted line, probabilities mean what they say.")
        )
    return [_picture(*each) for each in drawn]


def of_weights(found: Weights) -> list[Picture]:
    if found.rule or not any(found.spreads.values()):
        return []
    bars = _picture(weights(found), "The longer the bar, the more it moves the answer.", is_wide=True)
    return [bars, *_of_effects(found)] if len(found.spreads) > 1 else [bars]


def _of_effects(found: Weights) -> list[Picture]:
    """Each column gets a picture of its own, so that they can stack on a narrow screen."""
    names = [name for name, spread in found.spreads.items() if spread][:_MOST_EFFECTS]
    size = (_SMALL[0], 3.2 if len(found.scores) == 1 else 4.0)
    drawn = {name: effects(found, column=name, ax=style.axes(size=size)) for name in names}
    lines = [drawn[each.column] for each in found.scores[0].effects if each.curve and each.column in drawn]
    ends = [end for ax in lines for end in ax.get_ylim()]
    for ax in lines:  # On one scale, a slight effect looks slight.
        ax.set_ylim(min(ends), max(ends))
    for ax in drawn.values():  # The bars above have said whose score this is.
        ax.set_title(ax.get_title().partition("\n")[2], size=10)
    return [
        _picture(ax, f"The effect of {printable(shortened(name))}, with the other columns held still.")
        for name, ax in drawn.items()
    ]


def of_entrants(result: Result) -> Picture:
    ran = [entrant for entrant in result["entrants"] if entrant["verdict"] != "failed"]
    ax, (name, written) = style.axes(size=(6.4, 1 + 0.35 * len(ran))), measure_of(result)
    for place, entrant in enumerate(ran):
        ink, shape = (style.GREY, "s") if entrant["verdict"] == "worse" else (style.BLUE, "o")
        ax.hlines(place, *entrant["interval"], color=ink)
        ax.plot(entrant["error"], place, shape, color=ink)
    ax.set_yticks(range(len(ran)), [entrant["name"] for entrant in ran])
    ax.set(ylim=(len(ran) - 0.5, -0.5), xlabel=f"{name}, cross-validated, with its 95% interval")
    ax.locator_params(axis="x", nbins=6)
    ax.xaxis.set_major_formatter(lambda value, _: written(value))
    ax.grid(axis="x", color=style.FAINT, linewidth=0.5)
    return _picture(
        ax, "Circles mark the best and those that tie with it, and squares those that are worse.", True
    )


def _small() -> Any:
    return style.axes(size=_SMALL)


def _picture(drawn: Any, caption: str, is_wide: bool = False) -> Picture:
    """Matplotlib escapes all text. What it writes around the drawing is for a file of its own."""
    svg = style.rendered(drawn, "svg").decode()
    opening, body = svg[svg.index("<svg") :].split(">", 1)
    body = re.sub("<metadata>.*?</metadata>", "", body, count=1, flags=re.S)
    return Picture(re.sub(r' xmlns\S*="[^"]*"', "", opening) + f">{body}", caption, is_wide)
