"""A comparison of learners on a table, in words, from its `to_dict()`."""

from collections.abc import Callable

from separatrix.core.blocks import Block, Grid, Line, Piece, Tone, Words, caution
from separatrix.core.wording import amount, percent
from separatrix.model.account.data import Result, copies, describe_folds

_VERDICT_TONES: dict[str, Tone] = {"best": "best", "tie": "good", "worse": "", "failed": "caution"}
_NOT_LEARNERS = ("baseline", "decision tree")


def ranking(result: Result) -> list[Block]:
    name, written = measure_of(result)
    heading = ("Learner", "Seconds", name, "95% interval", "Against the best")
    return [
        Line(f"Each learner is tuned as train tunes it, and tested on the same {describe_folds(result)}."),
        *copies(result),
        Grid([_cells(entrant, written) for entrant in result["entrants"]], "<>><<", heading),
    ]


def advice(result: Result) -> Line:
    leaders = [entrant["name"] for entrant in result["entrants"] if entrant["verdict"] in ("best", "tie")]
    ours = [name for name in leaders if name not in _NOT_LEARNERS]
    if "baseline" in leaders:
        return caution("Nothing is clearly better than always giving the same answer.")
    if ours:
        return Line(
            "To train the best linear learner, pass ", Words(f"--learner {ours[0]}", "code"), " to train."
        )
    return caution("The tree beats every linear learner: the pattern is not linear in these columns.")


def _cells(entrant: Result, written: Callable[[float], str]) -> list[Piece]:
    verdict, p = entrant["verdict"], entrant["p_value"]
    figures, remark = ["", "", ""], f": {entrant['reason']}"
    if verdict != "failed":
        interval = " to ".join(map(written, entrant["interval"]))
        figures = [f"{entrant['seconds']:.2f}", written(entrant["error"]), interval]
        remark = "" if p is None else " (p < 0.001)" if p < 0.001 else f" (p = {p:.2g})"
    return [entrant["name"], *figures, Words(verdict + remark, _VERDICT_TONES[verdict])]


def headline(result: Result) -> list[tuple[str, str, str]]:
    """The name, error and interval of the best, and of the baseline."""
    name, written = measure_of(result)
    return [
        (
            f"{'Best: ' * (entrant['verdict'] == 'best')}{entrant['name']}",
            written(entrant["error"]),
            f"{name}, cross-validated; 95% interval {' to '.join(map(written, entrant['interval']))}",
        )
        for entrant in result["entrants"]
        if entrant["verdict"] == "best" or (entrant["name"] == "baseline" and entrant["interval"])
    ]


def measure_of(result: Result) -> tuple[str, Callable[[float], str]]:
    return ("RMSE", amount) if result["task"] == "regression" else ("Error", percent)
