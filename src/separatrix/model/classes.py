"""The answers that a classifier can give."""

import math
import re
from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.core.linear import decide
from separatrix.core.types import Bools, Floats, Ints, Labels
from separatrix.features.categories import UNSEEN, Categories
from separatrix.features.spelling import key_of, tidy
from separatrix.io.notes import counted, did_you_mean, listed, note, quoted
from separatrix.io.table import Table
from separatrix.model.costs import Costs
from separatrix.model.evaluation import Evaluation
from separatrix.model.links import Link

LabelType = Literal["text", "integer", "float", "boolean"]

# Leading zeros make a code, and longer numbers would lose digits.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?")
_TWO_CAPITALS = re.compile("[A-Z]{2}")
_MOST_COST = 1e9


@dataclass(frozen=True)
class Classes:
    task: ClassVar[str] = "classification"
    column: str
    labels: tuple[str, ...]  # As the training data spells them, in the order of the model's planes.
    label_type: LabelType  # What they are in Python.
    match_case: bool = False
    positive: str | None = None  # The label that precision, recall and the next two fields speak of.
    cost: float | None = None  # How many false alarms one missed positive is worth.
    threshold: float | None = None  # The answer is `positive` where that class's score is above this.

    def __post_init__(self) -> None:
        numbers = [number for number in (self.cost, self.threshold) if number is not None]
        if self.positive not in (None, *self.labels) or not all(map(math.isfinite, numbers)):
            raise ValueError("The positive class must be a label, and the cost and threshold finite.")
        if numbers and (self.positive is None or len(self.labels) != 2):
            raise ValueError("A cost or a threshold needs a positive class, and one other.")

    @classmethod
    def fit(cls, column: str, cells: pl.Series, are_names: bool = False) -> Self:
        """Find the classes in a column of labels. Among the names of folders, no word means "empty"."""
        found = Categories.of(cells, key=_label_key)
        spellings = dict(zip(found.keys, found.spellings, strict=True))
        groups = {key: group for key, group in spellings.items() if _is_label(group[0], are_names)}
        # Among country or region codes NA is one more; elsewhere it marks an empty cell.
        if "NA" in spellings and all(_TWO_CAPITALS.fullmatch(tidy(group[0])) for group in groups.values()):
            groups["NA"] = spellings["NA"]
        if merged := [f"{quoted(b)} as {quoted(a)}" for a, *others in groups.values() for b in others]:
            note(f"In column {quoted(column)}, read {listed(merged)}.")

        label_type = _label_type(cells, list(groups))
        order = sorted(groups, key=float if label_type in ("integer", "float") else str.casefold)
        return cls(column, tuple(groups[key][0] for key in order), label_type, found.match_case)

    def with_costs(self, positive: str | None, cost: float | None) -> Self:
        """Name the positive class, in any spelling, and say what missing it costs. This sets no threshold."""
        known = listed([quoted(label) for label in self.labels])
        if cost is not None:
            if isinstance(cost, bool) or not (
                isinstance(cost, Real) and 1 / _MOST_COST <= cost <= _MOST_COST
            ):
                raise InputError(
                    "--cost is how many false alarms one missed positive is worth: a number from "
                    f"{1 / _MOST_COST:g} to {_MOST_COST:g}, not {cost!r}."
                )
            if len(self.labels) != 2:
                raise InputError(
                    f"--cost needs two classes, but column {quoted(self.column)} has {len(self.labels):,}: "
                    f"{known}. Leave it out, or merge the labels into two."
                )
            if positive is None:
                raise InputError(
                    f"--cost needs --positive, to name the class that is costly to miss: {known}."
                )
            cost = float(cost)
        if positive is not None:
            positive = self.labels[self.index_of(positive, "--positive")]
        return replace(self, positive=positive, cost=cost, threshold=None)

    def index_of(self, label: object, option: str) -> int:
        """Return the position of a label that a user gave to an option, in any spelling."""
        key, keys = _label_key(str(label), match_case=self.match_case), self._keys()
        if key not in keys:
            raise InputError(
                f"{option} is {quoted(label)}, but the labels in column {quoted(self.column)} are "
                f"{listed([quoted(each) for each in self.labels])}. "
                f"{did_you_mean(str(label), self.labels) or 'Name one of them.'}"
            )
        return keys.index(key)

    def with_threshold(self, truth: Ints, held_out_scores: Floats, *, log_odds: bool) -> Self:
        """Set the threshold of least expected cost, if there are costs.

        The scores are the plane's own, whichever class is positive, on rows that it did not learn from.
        """
        if self.cost is None:
            return self
        from separatrix.model.threshold import choose_threshold  # Predicting does without SciPy.

        is_positive, scores = truth == self.positive_index, self._sign * held_out_scores
        return replace(self, threshold=choose_threshold(is_positive, scores, self.cost, log_odds=log_odds))

    def threshold_probability(self, link: Link | None) -> float | None:
        """Return the positive class's probability at the threshold, if there are probabilities."""
        if link is None:
            return None
        return float(link(np.array([self._sign * (self.threshold or 0.0)]))[0, self.positive_index])

    @property
    def planes(self) -> int:
        return 1 if len(self.labels) == 2 else len(self.labels)

    def describe(self) -> str:
        if self.threshold is None:
            return listed(self.labels)
        return f"{listed(self.labels)}; {self.positive} above a score of {self.threshold:.4g}"

    def answers(self, scores: Floats) -> Labels:
        return self.values()[self.decide(scores)]

    def written_answers(self, scores: Floats) -> pl.Series:
        return pl.Series(self.labels).gather(self.decide(scores))

    def decide(self, scores: Floats) -> Ints:
        """Return the answers in the form that `read` gives the truth."""
        if self.threshold is None:
            return decide(scores)
        is_positive = self._sign * scores > self.threshold
        return np.where(is_positive, self.positive_index, 1 - self.positive_index)

    def judge(
        self,
        truth: Labels,
        decided: Labels,
        scores: Floats | None = None,
        probabilities: Floats | None = None,
        *,
        link: Link | None = None,
        weights: Floats | None = None,
    ) -> Evaluation:
        """Set answers against the truth. A `link` gives the probabilities of the scores and the threshold."""
        if link and scores is not None and probabilities is None:
            probabilities = link(scores)
        result = Evaluation.of(
            truth, decided, self.labels, scores, probabilities, weights=weights, positive=self.positive
        )
        if self.cost is None:
            return result
        rule = self.cost, self.threshold or 0.0, self.threshold_probability(link)
        return replace(result, costs=Costs.of(result.confusion, self.labels, self.positive_index, *rule))

    def values(self) -> Labels:
        """Return the labels as Python users expect them: numbers as numbers."""
        keys = self._keys()
        if self.label_type == "text":
            return np.array(self.labels, dtype=object)
        if self.label_type == "boolean":
            return np.array([key == "true" for key in keys])
        return np.array([int(key) if self.label_type == "integer" else float(key) for key in keys])

    def cells(self, table: Table, column: str) -> pl.Series:
        """Return all that `read` needs of a batch, so that the rest of it can be let go."""
        return table.cells(column).cast(pl.String).cast(pl.Categorical)

    def read(self, table: Table, column: str) -> tuple[Bools, Ints]:
        """Return which rows have a label, and the class of each of those, or UNSEEN. Tell of the others."""
        labelled, codes, strangers = self.find(table, column)
        table.tell_of_unlabelled(column, labelled)
        if strangers:
            rows = int(np.count_nonzero(codes[labelled] == UNSEEN))
            self.tell_of_strangers(table.source, strangers, rows, int(labelled.sum()))
        return labelled, codes[labelled]

    def find(self, table: Table, column: str) -> tuple[Bools, Ints, list[str]]:
        """Return which rows have a label, every row's class or UNSEEN, and the labels that are no class."""
        found = Categories.of(table.cells(column), self.match_case, _label_key)
        codes = found.positions_in(self._keys())
        are_labels = np.array([_is_label(group[0], table.labels_are_names) for group in found.spellings])
        labelled = (codes != UNSEEN) | are_labels[found.codes]
        strangers = np.unique(found.codes[labelled & (codes == UNSEEN)])
        return labelled, codes, [found.spellings[code][0] for code in strangers]

    def tell_of_strangers(self, source: str, names: list[str], rows: int, labelled_rows: int) -> None:
        known, unknown = (listed([quoted(label) for label in each]) for each in (self.labels, names))
        problem = f"{source}: the model knows the labels {known}, but not {unknown}."
        if rows == labelled_rows:
            raise InputError(f"{problem} Spell the labels as the training data does.")
        note(f"{problem} Counted {counted(rows, 'such row')} as wrong.")

    @property
    def positive_index(self) -> int:
        return 1 if self.positive is None else self.labels.index(self.positive)

    @property
    def _sign(self) -> int:
        """What turns the one plane's score into the positive class's."""
        return 1 if self.positive_index else -1

    def _keys(self) -> list[str]:
        return [_label_key(label, match_case=self.match_case) for label in self.labels]


def _label_key(cell: str, *, match_case: bool) -> str:
    """Words for "empty" keep keys of their own, as a model may have one for a label."""
    return "NA" if tidy(cell) == "NA" else key_of(cell, match_case=match_case) or tidy(cell).casefold()


def _is_label(cell: str, is_name: bool) -> bool:
    return bool(tidy(cell) if is_name else key_of(cell))


def _label_type(cells: pl.Series, keys: list[str]) -> LabelType:
    if cells.dtype == pl.Boolean:
        return "boolean"
    if cells.dtype.is_numeric():
        return "integer" if cells.dtype.is_integer() else "float"
    if not all(map(_NUMBER.fullmatch, keys)):
        return "text"
    return "integer" if all(key.lstrip("-").isdecimal() for key in keys) else "float"
