"""From scores to predictions and probabilities, in SQL."""

from typing import TYPE_CHECKING, NamedTuple

from separatrix.core.calibration import Calibration
from separatrix.model.classes import Classes
from separatrix.model.export.sql_dialects import Dialect

if TYPE_CHECKING:
    from separatrix.model.model import Model

# PostgreSQL stops the query where exp overflows or underflows. Beyond this, a probability is under 1e-300.
_FARTHEST_POWER = 700


class Answers(NamedTuple):
    stages: dict[str, dict[str, str]]  # What each further subquery adds to the columns of the one before.
    columns: list[tuple[str, str]]  # The name and the SQL of each column of the result.


def answers(sql: Dialect, model: "Model", scores: list[str]) -> Answers:
    classes = model.output
    if not isinstance(classes, Classes):
        return Answers({}, [("prediction", scores[0])])
    log_odds = scores
    if isinstance(link := model.link, Calibration):
        shifts = zip(scores, link.offsets, strict=True)
        log_odds = [f"({sql.number(link.slope)} * {score} + {sql.number(shift)})" for score, shift in shifts]
    labels = [_label(sql, value) for value in classes.values().tolist()]

    stages: dict[str, dict[str, str]] = {}
    if len(scores) == 1:
        columns = [("prediction", _side(sql, classes, labels, scores[0])), ("score", scores[0])]
        probabilities = [_logistic(f"-{log_odds[0]}"), _logistic(log_odds[0])]
    else:
        # The first of equal scores wins, as in `decide`.
        branches = "".join(f"\n    WHEN {s} THEN {label}" for s, label in zip(scores, labels, strict=True))
        columns = [("prediction", f"CASE {sql.greatest(scores)}{branches} END")]
        columns += [(f"score_{label}", score) for label, score in zip(classes.labels, scores, strict=True)]
        odds = {f"odds{k}": _exp(f"{each} - highest") for k, each in enumerate(log_odds, 1)}
        probabilities = [f"{name} / total" for name in odds]
        if link:
            stages = {"highest": {"highest": sql.greatest(log_odds)}, "odds": odds}
            stages["total"] = {"total": _balanced_sum(list(odds))}
    if link:
        columns += zip([f"probability_{label}" for label in classes.labels], probabilities, strict=True)
    return Answers(stages, columns)


def _label(sql: Dialect, value: str | bool | float) -> str:
    if isinstance(value, str):
        return sql.string(value)
    return sql.number(value) if isinstance(value, float) else str(value).upper()


def _side(sql: Dialect, classes: Classes, labels: list[str], score: str) -> str:
    negative, positive = labels
    if classes.threshold is not None and classes.positive_index == 0:
        negative, positive, score = positive, negative, f"-{score}"
    threshold = sql.number(classes.threshold or 0)
    return f"CASE WHEN {score} > {threshold} THEN {positive} WHEN {score} <= {threshold} THEN {negative} END"


def _logistic(log_odds: str) -> str:
    return (
        f"CASE WHEN {log_odds} < -{_FARTHEST_POWER} THEN 0.0 WHEN {log_odds} > {_FARTHEST_POWER} THEN 1.0 "
        f"ELSE 1 / (1 + exp(-({log_odds}))) END"
    )


def _exp(power: str) -> str:
    return f"CASE WHEN {power} < -{_FARTHEST_POWER} THEN 0.0 ELSE exp({power}) END"


def _balanced_sum(terms: list[str]) -> str:
    """Keep the expression shallow, however many classes there are."""
    half = len(terms) // 2
    if half < 10:
        return " + ".join(terms)
    return f"({_balanced_sum(terms[:half])}) + ({_balanced_sum(terms[half:])})"
