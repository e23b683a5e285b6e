"""A comparison of learners, laid out for people."""

from collections.abc import Callable

from rich.text import Text

from separatrix.cli.console import say, show_grid, text
from separatrix.cli.reports import Result, describe_folds, show_copies, show_data
from separatrix.core.wording import amount, percent

_VERDICT_STYLES = {"best": "bold green", "tie": "green", "worse": "", "failed": "yellow"}
_NOT_LEARNERS = ("baseline", "decision tree")


def show_comparison(result: Result, data: str) -> None:
    show_data(result, data)
    say()
    say(f"Each learner is tuned as train tunes it, and tested on the same {describe_folds(result)}.")
    show_copies(result)
    name, written = ("RMSE", amount) if result["task"] == "regression" else ("Error", percent)
    heading = [text(word, "dim") for word in ("Learner", "Seconds", name, "95% interval", "Against the best")]
    show_grid([heading, *(_cells(entrant, written) for entrant in result["entrants"])], right=(1, 2))
    say()
    say("A tie means that these rows cannot tell it from the best.")
    _show_advice({entrant["name"]: entrant["verdict"] for entrant in result["entrants"]})


def _cells(entrant: Result, written: Callable[[float], str]) -> list[Text]:
    verdict, p = entrant["verdict"], entrant["p_value"]
    figures, remark = ["", "", ""], f": {entrant['reason']}"
    if verdict != "failed":
        interval = " to ".join(map(written, entrant["interval"]))
        figures = [f"{entrant['seconds']:.2f}", written(entrant["error"]), interval]
        remark = "" if p is None else " (p < 0.001)" if p < 0.001 else f" (p = {p:.2g})"
    return [text(entrant["name"]), *map(text, figures), text(verdict + remark, _VERDICT_STYLES[verdict])]


def _show_advice(verdicts: dict[str, str]) -> None:
    leaders = [name for name, verdict in verdicts.items() if verdict in ("best", "tie")]
    ours = [name for name in leaders if name not in _NOT_LEARNERS]
    if "baseline" in leaders:
        say(text("Nothing is clearly better than always giving the same answer.", "yellow"))
    elif ours:
        say("To train the best linear learner, pass ", text(f"--learner {ours[0]}", "bold"), " to train.")
    else:
        say(
            text("The tree beats every linear learner: the pattern is not linear in these columns.", "yellow")
        )
