"""Results, laid out for people. Users' text goes in as `Text`, so it is never read as markup."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from separatrix.cli.text import percent, printable
from separatrix.io.notes import counted, listed, shortened
from separatrix.model.error_rate import Evaluation
from separatrix.workflow.learners import LEARNERS

_MOST_COLUMNS_SHOWN = 50
_ROLE_STYLES = {"number": "cyan", "category": "magenta", "left out": "yellow"}


def show_training(summary: dict[str, Any], data: str, saved_as: str | None) -> None:
    by_size = Counter(summary["classes"]).most_common()
    classes = listed([f"{shortened(label)} ({count:,})" for label, count in by_size], most=6)
    columns = summary["columns"]
    breadth = counted(len(columns) + 1, "column") if columns else counted(summary["features"], "feature")
    _say(_text(Path(data).name, "bold"), f": {counted(summary['rows'], 'row')}, {breadth}")
    _say("Predicting ", _text(summary["target"], "bold"), f": {classes}")
    if columns:
        _show_columns(columns)

    low, high = summary["interval"]
    folds = f"{summary['folds']} folds"
    if summary["folds_run"] < summary["folds"]:
        folds = f"{summary['folds_run']} of {folds}"
    _say()
    _say(_text(LEARNERS[summary["learner"]].title, "bold"), f", C = {summary['C']:g}")
    _show_errors(
        ("Held-out error", summary["error"], f"{_interval(low, high)}, from {folds}"),
        ("Training error", summary["training_error"], "on the rows it learned from"),
        _baseline(summary["baseline_error"], summary["commonest_class"]),
    )
    if high < summary["baseline_error"]:
        _say(f"On new rows like these, expect {percent(1 - high)} to {percent(1 - low)} right.")
    else:
        _say(_text("The model is not clearly better than always answering the commonest class.", "yellow"))
    if saved_as:
        _say("Saved. To use it: ", _text(f"separatrix predict {shlex.quote(saved_as)} NEW_DATA", "bold"))
    else:
        _say("To keep the model, add ", _text("-o model.sx", "bold"))


def show_evaluation(result: Evaluation, data: str) -> None:
    _say(_text(Path(data).name, "bold"), f": {result.mistakes:,} wrong of {counted(result.rows, 'row')}")
    _show_errors(
        ("Error", result.error, _interval(*result.interval)),
        _baseline(result.baseline.error, result.commonest_class),
    )


def _show_columns(columns: list[dict[str, str]]) -> None:
    shown = columns
    if len(columns) > _MOST_COLUMNS_SHOWN:  # Those left out matter most.
        shown = sorted(columns, key=lambda column: column["role"] != "left out")[: _MOST_COLUMNS_SHOWN // 2]
    heading = [_text(word, "dim") for word in ("Column", "Role", "Values")]
    rows = [[_text(c["name"]), _text(c["role"], _ROLE_STYLES[c["role"]]), _text(c["detail"])] for c in shown]
    _show_grid([heading, *rows])
    if hidden := Counter(c["role"] for c in columns) - Counter(c["role"] for c in shown):
        roles = ", ".join(f"{role}: {count:,}" for role, count in hidden.items())
        _say(f"  and {hidden.total():,} more ({roles}); --json lists them all")


def _show_errors(*rows: tuple[str, float, str]) -> None:
    width = max(len(percent(error)) for _, error, _ in rows)
    styles = ["bold", *[""] * (len(rows) - 1)]
    _show_grid(
        [_text(name, style), _text(percent(error).rjust(width), style), _text(remark)]
        for (name, error, remark), style in zip(rows, styles, strict=True)
    )
    _say()


def _interval(low: float, high: float) -> str:
    return f"95% interval {percent(low)} to {percent(high)}"


def _baseline(error: float, label: str) -> tuple[str, float, str]:
    return "Baseline error", error, f"always answering {shortened(label)}, the commonest class"


def _show_grid(rows: Iterable[Sequence[Text]]) -> None:
    grid = Table.grid(padding=(0, 3))
    for row in rows:
        grid.add_row(*row)
    for column in grid.columns:
        column.overflow = "fold"
    _print(Padding(grid, (1, 0, 0, 2), expand=False))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _say(*pieces: str | Text) -> None:
    _print(Text.assemble(*(_text(piece) if isinstance(piece, str) else piece for piece in pieces)))


def _print(renderable: Text | Padding) -> None:
    # A file or a pipe has no right edge to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 1000)
    with console.capture() as capture:
        console.print(renderable)
    for line in capture.get().splitlines():
        print(line.rstrip())
