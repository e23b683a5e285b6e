"""One prediction, as a starting point and contributions that add up to its score."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any

import numpy as np

from separatrix.core.blocks import Grid, Line, Verbatim
from separatrix.core.errors import InputError
from separatrix.core.types import Ints
from separatrix.core.wording import amount
from separatrix.discrete.rule_checklist import Checklist
from separatrix.features.design import Design
from separatrix.io.notes import counted, quoted
from separatrix.io.tables import ReadOptions, Source
from separatrix.model.batch import Batch
from separatrix.model.explain.checklist import ticked_checklist
from separatrix.model.explain.layout import grid, lines_of, signed
from separatrix.model.explain.ledger import Ledger
from separatrix.model.oddities import Tally

_SHARED = "what moves every class alike"
_USUAL_LINES = 12


@dataclass(frozen=True)
class Contribution:
    column: str | None  # None for the part that all of several classes share.
    value: str | None  # The cell, or the word. None if it is empty.
    phrase: str
    amount: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """`start` and the amounts of all `contributions` add up to `score`. The largest come first."""

    target: str
    prediction: Any
    favours: str | None  # The class whose score this is. None for a quantity, whose score is the prediction.
    score: float
    probability: float | None  # Of that class.
    threshold: float | None  # Of two classes, it is the answer where its score is above this.
    starting_point: str
    start: float
    contributions: tuple[Contribution, ...]
    rule: Checklist | None = None  # With the terms that this row meets, if the model is a rule.
    shown: int = _USUAL_LINES  # How many of them `str` lists.

    def to_dict(self) -> dict[str, Any]:
        described = asdict(self) | {"contributions": list(map(asdict, self.contributions))}
        described["rule"] = self.rule and self.rule.to_dict()
        del described["shown"]
        return described

    def __repr__(self) -> str:
        if self.rule:
            return lines_of([self._heading()[0], "", *self.rule.lines()])
        return lines_of([*self._heading(), "", *grid(self._rows(), "><")])

    def _repr_html_(self) -> str:
        from separatrix.core.markup import as_html

        if self.rule:
            return as_html([Line(self._heading()[0]), Verbatim(self.rule.lines())])
        return as_html([*map(Line, self._heading()), Grid(self._rows(), "><")])

    def _rows(self) -> list[tuple[str, str]]:
        causes = [each for each in self.contributions if each.column is not None]
        listed = causes if len(causes) <= self.shown + 1 else causes[: self.shown]
        rows = [(amount(self.start), f"to start with, for {self.starting_point}")]
        rows += [(signed(each.amount), each.phrase) for each in listed]
        if rest := causes[len(listed) :]:
            rows.append((signed(sum(each.amount for each in rest)), f"{len(rest):,} smaller contributions"))
        shared = sum(each.amount for each in self.contributions if each.column is None)
        if abs(shared) > 1e-5 * max(abs(self.score), abs(self.start)):
            rows.append((signed(shared), _SHARED))
        rows.append((amount(self.score), "in all"))
        return rows

    def _heading(self) -> list[str]:
        if self.favours is None:
            return [f"Predicts {amount(self.score)} for {self.target}."]
        label = quoted(self.favours)
        chance = "" if self.probability is None else f" The probability of {label} is {self.probability:.4g}."
        rule = "the class of the largest score wins"
        if self.threshold is not None:
            rule = f"it is the answer above a score of {self.threshold:.4g}"
        return [
            f"Predicts {quoted(self.prediction)} for {self.target}.{chance}",
            f"A positive contribution favours {label}, and {rule}.",
        ]


def explain_row(
    ledger: Ledger, batch: Batch, row: int, label: object | None, shown: int | None
) -> Explanation:
    model, output = ledger.model, ledger.model.output
    X = batch.X if isinstance(batch.X, Design) else batch.X[row : row + 1]
    at = row if isinstance(batch.X, Design) else 0
    scores = batch.scores(model.linear)[row : row + 1]
    side = ledger.side(label)
    side = int(output.decide(scores)[0]) if side is None else side

    common, items = ledger.split(X, np.full(X.shape[0], side))
    spans = [(block, slice(block.starts[at], block.starts[at + 1])) for block in items]
    positions: Ints = np.concatenate([ledger.slot_positions, *(block.index[span] for block, span in spans)])
    amounts = np.concatenate([common[at], *(block.value[span] for block, span in spans)]) + 0.0
    described = ledger.describe(batch, np.full(len(positions), row), positions).select(
        "column", "value", "phrase"
    )
    found = [
        Contribution(column, value, phrase, size)
        for (column, value, phrase), size in zip(described.rows(), amounts.tolist(), strict=True)
    ]
    if not ledger.has_one_plane:
        found.append(
            Contribution(None, None, _SHARED, float((X @ ledger.shared)[at] - ledger.means @ ledger.shared))
        )

    return Explanation(
        target=output.column,
        prediction=output.answers(scores).tolist()[0],
        favours=ledger.label(side),
        score=ledger.of_side(side, scores.ravel()),
        probability=float(model.link(scores)[0, side]) if model.link else None,
        threshold=ledger.threshold(side),
        starting_point=ledger.starting_point(),
        start=ledger.of_side(side, ledger.starts()),
        contributions=tuple(sorted(found, key=lambda each: -abs(each.amount))),
        rule=ticked_checklist(model, X, at),
        shown=shown or _USUAL_LINES,
    )


def find_row(ledger: Ledger, row: Any, data: Source | None, options: ReadOptions) -> tuple[Batch, int]:
    """Return the batch that holds a row, and its place there. The whole batch shows how cells are written."""
    if data is None:
        if isinstance(row, Integral):
            raise InputError(
                "A row's number needs the data that it is in: --row 3 goes with DATA, or data=..."
            )
        data, row = _as_rows(row), None
    if row is not None and (isinstance(row, bool) or not (isinstance(row, Integral) and int(row) >= 1)):
        raise InputError(f"--row takes the number of a row of data, counting from 1, not {row!r}.")
    model, passed = ledger.model, 0
    for batch in model.inputs.batches(data, model.output.column, options):
        rows = len(batch.table)
        if row is None and rows > 1:
            raise InputError(f"{batch.table.source}: there are several rows. Choose one with --row, from 1.")
        if (place := int(row or 1) - 1 - passed) < rows:
            tally = Tally()
            tally.add(batch.oddities, np.arange(rows) == place)
            tally.tell()
            return batch, place
        passed += rows
    raise InputError(
        f"{batch.table.source}: there is no row {row:,}, as it has {counted(passed, 'row')} of data."
    )


def _as_rows(row: Any) -> Source:
    if getattr(row, "ndim", None) == 1:  # A row of a pandas table, or of an array.
        return [row.to_dict()] if hasattr(row, "to_dict") else row[None]
    return [dict(row)] if isinstance(row, Mapping) else row
