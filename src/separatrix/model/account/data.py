"""What was read, and how it was split into folds."""

from collections import Counter
from pathlib import Path
from typing import Any

from separatrix.core.blocks import Block, Grid, Line, Tone, Words
from separatrix.io.notes import counted, listed, shortened

Result = dict[str, Any]

_MOST_COLUMNS_SHOWN = 50
_ROLE_TONES: dict[str, Tone] = {
    "number": "number",
    "category": "category",
    "date": "date",
    "text": "text",
    "left out": "caution",
}


def name_of(data: str | Path | None) -> str:
    return "The data" if data is None else "Standard input" if data == "-" else Path(data).name


def what_was_read(summary: Result, name: str) -> list[Block]:
    columns = summary["columns"]
    breadth = counted(len(columns) + 1, "column") if columns else counted(summary["features"], "feature")
    return [
        Line(Words(name, "strong"), f": {counted(summary['rows'], 'row')}, {breadth}"),
        Line("Predicting ", Words(summary["target"], "strong"), _describe_target(summary)),
    ]


def roles(summary: Result, most: int = _MOST_COLUMNS_SHOWN) -> list[Block]:
    shown = columns = summary["columns"]
    if len(columns) > most:  # Those left out matter most.
        shown = sorted(columns, key=lambda column: column["role"] != "left out")[: most // 2]
    rows = [[c["name"], Words(c["role"], _ROLE_TONES.get(c["role"], "")), c["detail"]] for c in shown]
    blocks: list[Block] = [Grid(rows, "<<<", ("Column", "Role", "Values"))] if rows else []
    if hidden := Counter(c["role"] for c in columns) - Counter(c["role"] for c in shown):
        counts = ", ".join(f"{role}: {count:,}" for role, count in hidden.items())
        blocks.append(Line(f"  and {hidden.total():,} more ({counts}); --json lists them all"))
    return blocks


def describe_folds(summary: Result) -> str:
    words = [counted(summary["folds"], "fold")]
    if summary["folds_run"] < summary["folds"]:
        words.insert(0, f"{summary['folds_run']} of")
    if summary["group"] is not None:
        words.append(f"grouped by {shortened(summary['group'])}")
    if summary["time"] is not None:
        words.append(f"in order of {shortened(summary['time'])}")
    return " ".join(words)


def copies(summary: Result) -> list[Block]:
    if not (count := summary["copied_rows"]):
        return []
    return [
        Line(f"{count:,} rows have a copy, whole or of a text. None was tested by a model that saw its copy.")
    ]


def _describe_target(summary: Result) -> str:
    if summary["task"] == "regression":
        low, high = summary["range"]
        return f" by regression, as it is a quantity: {low:,.7g} to {high:,.7g} {summary['unit']}"
    by_size = Counter[str](summary["classes"]).most_common()
    return ": " + listed([f"{shortened(label)} ({count:,})" for label, count in by_size], most=6)
