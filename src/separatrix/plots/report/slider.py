"""What the threshold slider shows at each of its stops. The page's script only looks these up."""

from dataclasses import replace
from typing import Any

from separatrix.core.wording import percent
from separatrix.io.notes import quoted, shortened
from separatrix.model.classes import Classes
from separatrix.model.links import Link
from separatrix.model.scored_rows import ScoredRows
from separatrix.model.threshold_sweep import Stop, sweep


def slider_of(output: Classes, rows: ScoredRows) -> dict[str, Any]:
    stops, side = sweep(output, rows), output.positive_index
    output = replace(output, positive=output.labels[side])
    return {
        "positive": shortened(output.labels[side]),
        "negative": shortened(output.labels[1 - side]),
        "cost": output.cost or 1,
        "rows": len(rows.truth),
        "unknown": stops[0].unknown,
        "start": [stop.threshold for stop in stops].index(output.threshold or 0.0),
        "stops": [_shown(stop, output, rows.link, len(rows.truth)) for stop in stops],
    }


def _shown(stop: Stop, output: Classes, link: Link | None, rows: int) -> dict[str, Any]:
    chance = replace(output, threshold=stop.threshold).threshold_probability(link)
    rule = f"Answer {quoted(output.positive)} above a score of {stop.threshold + 0:.4g}"
    return {
        "threshold": stop.threshold,
        "rule": rule if chance is None else f"{rule} (a probability of {chance:.4g})",
        **{name: getattr(stop, name) for name in ("found", "missed", "false_alarms", "cleared")},
        "error": _share(stop.missed + stop.false_alarms + stop.unknown, rows),
        "precision": _share(stop.found, stop.found + stop.false_alarms + stop.unknown_flagged),
        "recall": _share(stop.found, stop.found + stop.missed),
    }


def _share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "-"
