"""From one row to its scores and its answer. Exported files hold this, so only the standard library."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from separatrix.core.errors import InputError
from separatrix.features.spelling import name_key
from separatrix.io.notes import DataWarning, quoted
from separatrix.model.export.plain_cells import Context, Row
from separatrix.model.export.plain_features import Feature, Terms


class Inputs(Protocol):
    def named(self, row: Row) -> Row: ...
    def terms(self, row: Row, context: Context) -> Terms: ...


class Output(Protocol):
    def answer(self, scores: Sequence[float]) -> Any: ...
    def header(self) -> list[str]: ...
    def cells(self, scores: Sequence[float]) -> list[Any]: ...


@dataclass
class Columns:
    """The columns of a table, and the features that are made from them."""

    names: tuple[str, ...]  # All of the training table's, in order.
    has_header: bool
    target: str
    needed: tuple[str, ...]
    features: tuple[Feature, ...]

    def __post_init__(self) -> None:
        self._needed = frozenset(self.needed)
        self._encoders = [feature.terms for feature in self.features]
        self._remembered_names = lru_cache(maxsize=16)(self.training_names)

    def named(self, row: Row) -> Row:
        """Return the row with its columns named as in training."""
        if row.keys() >= self._needed:
            return row
        return dict(zip(self._remembered_names(tuple(map(str, row))), row.values(), strict=True))

    def training_names(self, given: Sequence[str]) -> list[str]:
        names, keys = list(given), list(map(name_key, given))
        for name in self.needed:
            if name in given:
                continue
            alike = [position for position, key in enumerate(keys) if key == name_key(name)]
            # "X" is no spelling of "x" if training had both.
            if len(alike) == 1 and names[alike[0]] not in self.names:
                names[alike[0]] = name
            elif self.has_header or len(alike) == 1:
                raise InputError(f"There is no column {quoted(name)}. Give None for an empty cell.")
            else:
                return self.names_by_position(len(given))
        return names

    def names_by_position(self, count: int) -> list[str]:
        names = [name for name in self.names if name != self.target or count == len(self.names)]
        if len(names) != count:
            raise InputError(
                f"Found {count} columns, but the model needs {len(self.names)}, or one fewer without the "
                f"target. As the training file had no header, they must be in its order."
            )
        return names

    def terms(self, row: Row, context: Context) -> Terms:
        terms: list[tuple[int, float]] = []
        for encode in self._encoders:
            terms += encode(row, context)
        return terms


@dataclass
class Indices:
    """The numbered features of a LIBSVM file, used as they are. A row is {index: value}."""

    width: int
    index_base: int

    def named(self, row: Row) -> Row:
        return row

    def terms(self, row: Row, context: Context) -> Terms:
        terms = {}
        for index, cell in row.items():
            try:
                position, value = int(index) - self.index_base, float(cell)
            except (TypeError, ValueError, OverflowError):
                position, value = 0, math.nan
            if not 0 <= position < self.width:
                context.notes.append("Ignored values outside the indices met in training.")
            elif math.isfinite(value):
                terms[position] = value
            else:
                raise InputError(f"{quoted(f'{index}:{cell}')} is not a whole index and a finite value.")
        return list(terms.items())


@dataclass
class Amount:
    """The answer is the score, in the target's own units."""

    def answer(self, scores: Sequence[float]) -> float:
        return scores[0]

    def header(self) -> list[str]:
        return ["prediction"]

    def cells(self, scores: Sequence[float]) -> list[Any]:
        return [scores[0]]


@dataclass
class Choice:
    """The answer is the class of the largest score. Two classes have one score, that of the second."""

    labels: tuple[str, ...]  # As the training data spells them.
    classes: tuple[Any, ...]  # As Python values.
    # Of two classes, the one at position `positive` is the answer if its score is above the threshold.
    positive: int = 1
    threshold: float = 0.0
    # The log odds are slope × score + offset. With no slope there are no probabilities.
    slope: float | None = None
    offsets: tuple[float, ...] = ()
    against_the_rest: bool = False  # Whether each class has odds of its own, whose chances are then scaled.

    def decide(self, scores: Sequence[float]) -> int:
        if len(scores) > 1:
            return scores.index(max(scores))
        score = scores[0] if self.positive else -scores[0]
        return self.positive if score > self.threshold else 1 - self.positive

    def answer(self, scores: Sequence[float]) -> Any:
        return self.classes[self.decide(scores)]

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        if self.slope is None:
            return []
        odds = [self.slope * score + offset for score, offset in zip(scores, self.offsets, strict=True)]
        odds = odds if len(odds) > 1 else [0.0, *odds]
        if self.against_the_rest:
            odds = [min(each, 0.0) - math.log1p(math.exp(-abs(each))) for each in odds]
        best = max(odds)
        shares = [math.exp(each - best) for each in odds]
        total = sum(shares)
        return [share / total for share in shares]

    def header(self) -> list[str]:
        return ["prediction", *(f"probability_{label}" for label in self.labels if self.slope is not None)]

    def cells(self, scores: Sequence[float]) -> list[Any]:
        return [self.labels[self.decide(scores)], *self.probabilities(scores)]


@dataclass
class PlainModel:
    inputs: Inputs
    output: Output
    bias: Sequence[float]  # One for each score.
    weights: Sequence[Sequence[float]]  # A list for each score.
    trained_mark: str | None  # The decimal mark of the training table: point, comma or both.

    def scores(self, row: Row, decimal: str | None = None, date_order: str | None = None) -> list[float]:
        """Score a lone row, and warn of what training never met."""
        row = self.inputs.named(row if type(row) is dict else dict(row))
        context = Context([row], self.trained_mark, decimal, date_order)
        scores = self.weigh(self.inputs.terms(row, context))
        for note in context.notes:
            warnings.warn(note, DataWarning, stacklevel=3)
        return scores

    def weigh(self, terms: Terms) -> list[float]:
        """Return w·x + b for each plane."""
        scores = []
        for weights, bias in zip(self.weights, self.bias, strict=True):
            total = 0.0
            for position, value in terms:
                total += weights[position] * value
            if not math.isfinite(total):
                raise InputError("The score overflows. Check the row for a huge value.")
            scores.append(total + bias)
        return scores
