"""What `separatrix separable` prints."""

from typing import Any

from separatrix.cli.console import say, show_grid, text
from separatrix.io.notes import counted, listed, quoted

_MOST_SHOWN, _LONGEST_FRACTION = 20, 24


def show_proof(answer: dict[str, Any], place_word: str) -> None:
    rows, classes = counted(answer["rows"], "row"), [quoted(label) for label in answer["classes"]]
    verdict = text("Separable." if answer["separable"] else "Not separable.", "bold")
    if len(classes) == 1:
        say(verdict, f" Every row is {classes[0]}, so there is nothing to split.")
        return
    if "hyperplane" in answer:
        say(verdict, f" In all {rows}, this score is above 0 for {classes[1]} and below 0 for {classes[0]}:")
        _show_plane(answer["hyperplane"])
    elif "hyperplanes" in answer:
        say(verdict, f" In all {rows}, the row's own class has the largest score.")
        for label, plane in zip(classes, answer["hyperplanes"], strict=True):
            say()
            say(f"The score of {label}:")
            _show_plane(plane)
    elif witness := answer.get("witness"):
        up, down = (quoted(witness[side][0]["class"]) for side in ("positive", "negative"))
        say(verdict, f" One point is a weighted mean of {up} rows, and also of {down} rows.")
        _show_rows(witness["positive"], place_word)
        _show_rows(witness["negative"], place_word)
        say()
        point = listed([f"{name}: {value:.7g}" for name, value in witness["point"].items()], _MOST_SHOWN)
        say(f"Zeros aside, the point is {point}." if point else "The point is 0 in every column.")
    else:
        say(verdict, " A plane splits each pair of classes, but no one set of scores serves all.")
        say("Whatever the scores, these rows' weighted leads over their rival classes add up to 0.")
        _show_rows(answer["rivalries"], place_word)
    if answer["pairs"] and "witness" in answer:
        pairs = sorted(answer["pairs"], key=lambda pair: pair["separable"])
        _show(
            [[" and ".join(p["classes"]), "separable" if p["separable"] else "not separable"] for p in pairs]
        )
    say()
    say("Checked in exact arithmetic. --json gives the whole proof.")


def _show_plane(plane: dict[str, Any]) -> None:
    terms = [("(bias)", plane["bias"]), *sorted(plane["weights"].items(), key=lambda term: -abs(term[1]))]
    _show([[name, repr(weight).removesuffix(".0")] for name, weight in terms])
    if "exact" in plane:
        say("The gap is too narrow for floats, so these figures are rounded from exact fractions.")


def _show_rows(rows: list[dict[str, Any]], place_word: str) -> None:
    _show(
        [
            [
                row["class"] + (f" over {row['rival']}" if "rival" in row else ""),
                row["inputs"] if place_word == "inputs" else f"{place_word} {row[place_word]}",
                row["weight"] if len(row["weight"]) <= _LONGEST_FRACTION else f"about {row['about']:.4g}",
            ]
            for row in rows
        ]
    )


def _show(rows: list[list[str]]) -> None:
    show_grid([text(cell) for cell in row] for row in rows[:_MOST_SHOWN])
    if len(rows) > _MOST_SHOWN:
        say(f"  and {len(rows) - _MOST_SHOWN:,} more")
