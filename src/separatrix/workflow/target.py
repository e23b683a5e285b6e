"""The column to be predicted: reading it, and all that training does differently for its two sorts."""

import shlex
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.limits import MAX_CLASSES
from separatrix.core.linear import LinearModel
from separatrix.core.types import Bools, Floats, Ints, Labels
from separatrix.estimators.tuning.fold_fits import for_all_classes
from separatrix.evaluation.intervals import Kind
from separatrix.features.numbers import NumberFeature
from separatrix.io.notes import counted, listed, note, quoted
from separatrix.io.table import Table
from separatrix.model.classes import Classes
from separatrix.model.quantity import Quantity
from separatrix.roles.guess import Role, declared_numbers, usual_unit
from separatrix.workflow.task import CLASSIFICATION, REGRESSION, guess_task

_TASK_OF_ROLE = {"category": CLASSIFICATION, "number": REGRESSION}
_MOST_LONE_CLASSES = 10


class Scaled(NamedTuple):
    """What a learner is shown: the target is `mean + deviation × y`."""

    y: Labels
    mean: float = 0.0
    deviation: float = 1.0


@dataclass(frozen=True, eq=False)
class ClassTarget:
    loss_kind: ClassVar[Kind] = "error"
    loss_unit: ClassVar[float] = 1.0
    output: Classes
    y: Ints

    def is_sorted(self) -> bool:
        return int(np.count_nonzero(np.diff(self.y))) < len(self.output.labels)

    def losses(self, rows: Ints, answers: Labels) -> Floats:
        return np.asarray(answers != self.y[rows], np.float64)

    def completed(self, model: LinearModel | None, shown: Bools, width: int) -> LinearModel:
        """Give a fold's model every class. Rows of one class alone make no model."""
        return for_all_classes(
            model, np.bincount(self.y[shown], minlength=len(self.output.labels)) > 0, width
        )

    def scaled(self, rows: Bools) -> Scaled:
        return Scaled(self.y)

    def summary(self) -> dict[str, Any]:
        return {"classes": dict(zip(self.output.labels, np.bincount(self.y).tolist(), strict=True))}


@dataclass(frozen=True, eq=False)
class QuantityTarget:
    loss_kind: ClassVar[Kind] = "squared"
    output: Quantity
    y: Floats

    def is_sorted(self) -> bool:
        """Allow for a few steps the wrong way, as in a file that is sorted within each region."""
        directions = np.sign(np.diff(self.y))
        return bool(abs(directions.sum()) >= 0.8 * np.count_nonzero(directions))

    @property
    def loss_unit(self) -> float:
        """Misses are squared in this unit, so none overflows or vanishes. A power of 2 rounds nothing."""
        return float(2 ** np.round(np.log2(np.ptp(self.y))))

    def losses(self, rows: Ints, answers: Labels) -> Floats:
        return np.asarray(np.clip((answers - self.y[rows]) / self.loss_unit, -1e100, 1e100) ** 2)

    def completed(self, model: LinearModel | None, shown: Bools, width: int) -> LinearModel:
        """Rows of one value make no model, and that value is the answer."""
        return model or LinearModel(np.zeros((1, width)), self.y[shown][:1])

    def scaled(self, rows: Bools) -> Scaled:
        """Standardise by the marked rows, so that a penalty means the same in dollars and in millions."""
        scale = NumberFeature.fit(self.output.column, self.y, rows)
        return Scaled(scale.encode(self.y).value, scale.mean, scale.deviation)

    def summary(self) -> dict[str, Any]:
        return {"range": [float(self.y.min()), float(self.y.max())], "unit": self.output.unit}


Target: TypeAlias = ClassTarget | QuantityTarget


def read_target(table: Table, column: str, task: str | None, role: Role | None) -> tuple[Target, Bools]:
    """Return the target of the rows that have one, and which rows those are."""
    if role and (role not in _TASK_OF_ROLE or task not in (None, _TASK_OF_ROLE[role])):
        of_task = f" of a {task}" if task else ""
        raise InputError(f"Column {quoted(column)} is the target{of_task}, so it cannot go to --{role}.")
    task = _TASK_OF_ROLE[role] if role else task
    if (task or guess_task(table, column)) == REGRESSION:
        return _read_quantity(table, column, forgive_words=role == "number")
    return _read_classes(table, column, as_asked=task is not None)


def _read_quantity(table: Table, column: str, forgive_words: bool) -> tuple[QuantityTarget, Bools]:
    unit = usual_unit(table.cells(column), fewest_values=0)
    values, strays = table.numbers(column, unit)
    if strays.any() and np.isnan(values).all():
        raise InputError(
            f"{table.describe_first(column, strays)}, and no numbers. Regression needs a quantity: "
            f"choose another target, or leave the task to be guessed."
        )
    if strays.any() and not forgive_words:
        raise InputError(
            f"{table.describe_first(column, strays)}, but a quantity must be a number. Fix the cell, or pass "
            f"--number {shlex.quote(column)} to leave out such rows, or --task classification."
        )
    quantity = Quantity(column, declared_numbers(table, column).empty_words if strays.any() else (), unit)
    labelled, y = quantity.read(table, column)
    if y.min() == y.max():
        raise InputError(
            f"{table.source}: column {quoted(column)} has only one value, {y[0]:g}. Training needs more."
        )
    return QuantityTarget(quantity, y), labelled


def _read_classes(table: Table, column: str, as_asked: bool) -> tuple[ClassTarget, Bools]:
    about = f"{table.source}: column {quoted(column)}"
    cells = table.cells(column)
    if (distinct := cells.n_unique()) > MAX_CLASSES:
        raise InputError(f"{about} has {distinct:,} different values; the limit is {MAX_CLASSES:,} classes.")

    classes = Classes.fit(column, cells, table.labels_are_names)
    labelled, y = classes.read(table, column)
    counts = np.bincount(y)
    if len(counts) == 1:
        raise InputError(
            f"{about} has only one class, {quoted(classes.labels[0])}. Training needs two or more."
        )
    lone = [quoted(classes.labels[code]) for code in np.flatnonzero(counts == 1)]
    if len(lone) == len(y) or (not as_asked and len(lone) > max(len(y) / 2, _MOST_LONE_CLASSES)):
        raise InputError(
            f"{about} has {len(counts):,} different values in {counted(len(y), 'row')}, too few rows of "
            f"each class to learn from. Choose another target, or add rows. Amounts need --task regression."
        )
    if lone:
        note(f"{about} has only one row of {listed(lone)}. Held out, such a row is always a mistake.")
    return ClassTarget(classes, y), labelled
