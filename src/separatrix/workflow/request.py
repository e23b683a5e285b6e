"""What `train` and `compare` are both told: how to read the rows, and how to fold them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.io.notes import DataWarning, listed, quoted
from separatrix.io.tables import ReadOptions, Source
from separatrix.workflow.columns import LeftOut
from separatrix.workflow.examples import Choices, Examples, Named, read_examples
from separatrix.workflow.plan import MOST_FOLDS, Plan, make_plan
from separatrix.workflow.target import ClassTarget
from separatrix.workflow.task import TASKS

Names = str | int | Sequence[str | int]


class LeftOutWarning(DataWarning):
    """Columns that `train` chose not to use."""


@dataclass(frozen=True, kw_only=True)
class Request:
    task: str | None = None
    group: str | int | None = None
    time: str | int | None = None
    folds: int | None = None
    seed: int = 0
    number: Names = ()
    category: Names = ()
    ignore: Names = ()
    encoding: str = "utf-8"
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.task not in (None, *TASKS):
            raise InputError(f"--task takes {' or '.join(TASKS)}, not {quoted(self.task)}.")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {self.seed}.")
        if not (self.folds is None or (isinstance(self.folds, Integral) and 2 <= self.folds <= MOST_FOLDS)):
            raise InputError(f"--folds must be a whole number from 2 to {MOST_FOLDS}, not {self.folds!r}.")

    def read(self, data: Source, target: str | int | None) -> tuple[Examples, Plan]:
        choices: Choices = {
            "number": _as_list(self.number),
            "category": _as_list(self.category),
            "ignore": _as_list(self.ignore),
        }
        report("Reading the rows")
        named, options = Named(target, self.group, self.time), ReadOptions(self.encoding, self.decimal)
        examples = read_examples(data, named, self.task, choices, options)
        _warn_of_left_out(examples)
        return examples, make_plan(examples, self.folds, self.seed)

    def summary(self, examples: Examples, plan: Plan) -> dict[str, Any]:
        return {
            "task": examples.target.output.task,
            "rows": len(examples.target.y),
            "held_out_rows": len(plan.folds.tested),
            "folds": plan.n_folds,
            "folds_run": len(plan.folds),
            **examples.dependence.summary(),
            "seed": int(self.seed),
            "target": examples.target.output.column,
            **examples.target.summary(),
            "columns": [{"name": c.name, "role": c.role, "detail": c.describe()} for c in examples.columns],
        }


def with_costs(examples: Examples, positive: Any, cost: float | None) -> Examples:
    target = examples.target
    if isinstance(target, ClassTarget):
        return replace(examples, target=replace(target, output=target.output.with_costs(positive, cost)))
    if positive is not None or cost is not None:
        raise InputError(
            f"--positive and --cost are for classes, but column {quoted(target.output.column)} is read as a "
            f"quantity. Leave them out, or pass --task classification."
        )
    return examples


def _as_list(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def _warn_of_left_out(examples: Examples) -> None:
    guessed = [column for column in examples.columns if isinstance(column, LeftOut) and not column.as_asked]
    if guessed:
        reasons = listed([f"{quoted(column.name)} ({column.reason})" for column in guessed], most=20)
        warnings.warn(f"Left out {reasons}.", LeftOutWarning, stacklevel=4)
