"""A model's weights as plain data: each column's effect on the score."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from separatrix.core.blocks import Block, Grid, Line, Verbatim
from separatrix.core.wording import amount
from separatrix.discrete.rule_checklist import Checklist
from separatrix.io.notes import quoted, shortened
from separatrix.model.explain.layout import as_text, signed

# Beyond this many classes, each gets a line and no longer a table.
_MOST_TABLES = 4
_MOST_COLUMNS = 30
_SIGNS_OF_A_CLASS = 5
_SPREAD = "Spread is the standard deviation of a column's contribution to the score."
_GUESSED_SPREAD = "Spread is a guess from the weights alone, as the model keeps nothing of its training rows."


@dataclass(frozen=True)
class Term:
    phrase: str  # What `weight` is the effect of: "per kg, from 20 to 35", or a category, or a word.
    weight: float


class Point(NamedTuple):
    value: float  # In the column's own unit. For a date, seconds since 1970.
    effect: float  # The contribution of a row with that value.


@dataclass(frozen=True)
class Effect:
    column: str
    # "number", "category", "date", "text", "interaction", "function", "condition", "indices" or "region".
    kind: str
    spread: float  # How much it moves the score: the deviation of its contribution over the training rows.
    terms: tuple[Term, ...]
    omitted: int = 0  # Lesser terms that are not listed.
    reference: str | None = None  # The category that the others are set against.
    curve: tuple[Point, ...] = ()  # For a number or a date's trend, a line through these points.


@dataclass(frozen=True)
class Score:
    """One score, and its effects from the largest spread down."""

    favours: str | None  # The class that a higher score speaks for. None for a quantity.
    start: float
    effects: tuple[Effect, ...]
    signs: tuple[str, ...]  # What most raises it, in a few words each.


@dataclass(frozen=True, repr=False)
class Weights:
    """A quantity or two classes have one score. Several classes have one each, unless one was asked for."""

    target: str
    unit: str  # Of a score: "log odds", "score", or for a quantity the target's name.
    threshold: float | None  # Of two classes, the favoured one is the answer above this score.
    starting_point: str
    spreads: dict[str, float]  # Of each column over all these scores, the largest first.
    scores: tuple[Score, ...]
    rule: Checklist | None = None  # The same weights in words, if the model is a rule.
    most_columns: int = _MOST_COLUMNS  # How many `str` lists.
    spreads_are_guessed: bool = False  # From the weights, where the model keeps nothing of its training rows.

    def to_dict(self) -> dict[str, Any]:
        described: dict[str, Any] = _plain(asdict(self))
        del described["most_columns"]
        return described

    def blocks(self) -> list[Block]:
        """Return what `str` says, yet to be laid out."""
        if self.rule:
            return [Line(f"The rule for {self.target}."), Line(), Verbatim(self.rule.lines())]
        body = self._overview() if len(self.scores) > _MOST_TABLES else self._tables()
        return [*map(Line, self._heading()), *body]

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        from separatrix.core.markup import as_html

        return as_html(self.blocks())

    def _heading(self) -> list[str]:
        favours = self.scores[0].favours
        if favours is None:
            return [f"What moves the prediction of {self.target}, in its own units."]
        opening = f"What moves the score for {self.target}{', in log odds' * (self.unit == 'log odds')}."
        if self.threshold is None:
            return [opening, "The class of the largest score wins. Weights are set against the mean class."]
        rule = f"it is the answer above a score of {self.threshold:.4g}"
        return [opening, f"A positive weight favours {quoted(favours)}, and {rule}."]

    def _tables(self) -> list[Block]:
        blocks: list[Block] = []
        for score in self.scores:
            subject = (
                "Starts"
                if self.threshold is not None or not score.favours
                else f"{quoted(score.favours)} starts"
            )
            blocks += [
                Line(),
                Line(f"{subject} at {amount(score.start)}, for {self.starting_point}."),
                Line(),
            ]
            rows = [row for effect in score.effects[: self.most_columns] for row in _rows(effect)]
            blocks += [Grid(rows, ">><", ("Spread", "Weight", "Column")), *self._other_columns()]
        return [*blocks, Line(), Line(_GUESSED_SPREAD if self.spreads_are_guessed else _SPREAD)]

    def _overview(self) -> list[Block]:
        blocks: list[Block] = []
        if len(self.spreads) > 1:
            ranked = [(amount(spread), name) for name, spread in self.spreads.items()][: self.most_columns]
            blocks += [Line(), Grid(ranked, "><", ("Spread", "Column")), *self._other_columns()]
        rows = [
            (f"{shortened(str(s.favours))}:", "; ".join(s.signs[:_SIGNS_OF_A_CLASS])) for s in self.scores
        ]
        blocks += [Line(), Line("What most favours each class:"), Grid(rows, "<<")]
        return [*blocks, Line(), Line("explain --class shows one in full.")]

    def _other_columns(self) -> list[Block]:
        hidden = len(self.spreads) - self.most_columns
        return [Line(f"  and {hidden:,} more of less spread; --top shows more")] if hidden > 0 else []


def _rows(effect: Effect) -> list[tuple[str, str, str]]:
    spread, name = amount(effect.spread), shortened(effect.column)
    if len(effect.terms) == 1 and not effect.omitted and effect.kind in ("number", "function", "date"):
        return [(spread, signed(effect.terms[0].weight), f"{name}, {effect.terms[0].phrase}")]
    against = "" if effect.reference is None else f", against {shortened(effect.reference)}"
    rows = [(spread, "", name + against), *(("", signed(t.weight), f"  {t.phrase}") for t in effect.terms)]
    return [*rows, ("", "", f"  and {effect.omitted:,} more")] if effect.omitted else rows


def _plain(value: Any) -> Any:
    """Turn tuples into lists, as a trip through JSON would."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
