"""What `train` and `compare` are both told: how to read the rows, and how to fold them."""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.features.functions import Function
from separatrix.io.notes import DataWarning, listed, note, quoted
from separatrix.io.tables import ReadOptions, Source
from separatrix.model.libsvm_inputs import is_libsvm_file
from separatrix.roles.columns import LeftOut
from separatrix.roles.guess import ROLES, Names, as_list
from separatrix.roles.products import Interaction, check_degree
from separatrix.workflow.examples import (
    Choices,
    Examples,
    Extras,
    Named,
    read_libsvm_examples,
    read_table_examples,
)
from separatrix.workflow.media import is_media_source, read_media_examples
from separatrix.workflow.plan import MOST_FOLDS, Plan, make_plan
from separatrix.workflow.target import ClassTarget
from separatrix.workflow.task import TASKS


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
    date: Names = ()
    text: Names = ()
    ignore: Names = ()
    bends: bool | None = None
    degree: int = 1
    interact: Sequence[Interaction] = ()
    features: Mapping[str, Function] | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    date_order: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.task not in (None, *TASKS):
            raise InputError(f"--task takes {' or '.join(TASKS)}, not {quoted(self.task)}.")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {self.seed}.")
        if not (self.folds is None or (isinstance(self.folds, Integral) and 2 <= self.folds <= MOST_FOLDS)):
            raise InputError(f"--folds must be a whole number from 2 to {MOST_FOLDS}, not {self.folds!r}.")
        if self.bends not in (None, True, False):
            raise InputError(f"bends takes True, False or None, not {self.bends!r}.")
        if not isinstance(self.features, Mapping | None):
            raise InputError("features must be a dict from names to functions of a row.")
        check_degree(self.degree)

    def read(self, data: Source, target: str | int | None) -> tuple[Examples, Plan]:
        report("Reading the rows")
        examples = self.examples(data, Named(target, self.group, self.time))
        tell_of_columns(examples)
        return examples, make_plan(examples, self.folds, self.seed)

    def examples(self, data: Source, named: Named) -> Examples:
        options = self.read_options()
        if (is_media := is_media_source(data)) or is_libsvm_file(data):
            self.refuse_columns(data, named, is_media=is_media)
            return (read_media_examples if is_media else read_libsvm_examples)(data, self.task)
        return read_table_examples(data, named, self.task, self._choices(), options, self._extras())

    def read_options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.decimal, self.date_order, self.sheet)

    def mentioned(self, named: Named) -> list[str | int]:
        chosen = [name for names in self._choices().values() for name in names]
        return [name for name in (*named, *chosen) if name is not None]

    def refuse_columns(self, data: Source, named: Named, *, is_media: bool) -> None:
        if self.mentioned(named) or self._extras().are_asked_for():
            what = "this is a LIBSVM file, whose lines begin with their label and"
            what = "images and sound take their classes from subfolders and" if is_media else what
            raise InputError(
                f"{data}: {what} have no named columns. "
                f"Leave out --target, --group, --time, and the options for roles and features."
            )

    def _choices(self) -> Choices:
        return {role: as_list(getattr(self, role)) for role in ROLES}

    def _extras(self) -> Extras:
        return Extras(self.bends, self.degree, self.interact, self.features)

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
            "leaks": [leak._asdict() for leak in examples.leaks],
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


def tell_of_columns(examples: Examples) -> None:
    _warn_of_left_out(examples)
    _warn_of_leaks(examples)


def _warn_of_leaks(examples: Examples) -> None:
    for name, reason, left_out in examples.leaks:
        if left_out:
            advice = "Left it out. If it is known before the outcome, keep it by naming its role."
        else:
            advice = f"Kept it. If it is known only after the outcome, pass --ignore {shlex.quote(name)}."
        note(
            f"Column {quoted(name)} {'gives' if left_out else 'may give'} the target away: {reason}. {advice}"
        )


def _warn_of_left_out(examples: Examples) -> None:
    guessed = [column for column in examples.columns if isinstance(column, LeftOut) and not column.as_asked]
    if guessed:
        reasons = listed([f"{quoted(column.name)} ({column.reason})" for column in guessed], most=20)
        warnings.warn(f"Left out {reasons}.", LeftOutWarning, stacklevel=5)
