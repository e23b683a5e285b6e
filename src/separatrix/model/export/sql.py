"""A model as one SELECT: a chain of subqueries that read the cells, add up the scores, and decide."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING

from separatrix.core.errors import InputError
from separatrix.io.notes import quoted
from separatrix.model.export.sql_answers import answers
from separatrix.model.export.sql_cells import Reading
from separatrix.model.export.sql_dialects import Dialect, dialect_named
from separatrix.model.export.sql_terms import Terms
from separatrix.model.libsvm_inputs import LibsvmInputs
from separatrix.model.table_inputs import TableInputs

if TYPE_CHECKING:
    from separatrix.model.model import Model

# Each weight is a branch or a term. SQLite takes seconds to prepare this many, and slows as their square.
MOST_WEIGHTS = 50_000
_QUALIFIED_NAME = re.compile(r"\w+(\.\w+){1,2}")
_ROW = "t"
_LONGEST_PREFIXED = 1000
_COMMENTS = {
    "cells": "Tidy the cells, whatever their types. The next steps match spellings and parse dates.",
    "inputs": "The values that the model sees, and the first cell that gave none.",
    "scores": "A term for each feature, then the bias.",
    "odds": "Taking away the highest log odds keeps exp from overflowing.",
}

_Stage = dict[str, str]  # The name and the SQL of each column of a subquery.


def to_sql(
    model: "Model", *, dialect: str = "sqlite", table: str = "data", keep: Sequence[str | int] = ()
) -> str:
    """Return a SELECT with a row for each of `table`: kept columns, answers, and `unreadable`."""
    sql, inputs = dialect_named(dialect), _table_inputs(model)
    terms = Terms(sql, inputs.features, inputs.decimal)
    if (size := model.linear.weights.size) > MOST_WEIGHTS:
        raise InputError(
            f"The model has {size:,} weights, and the limit for SQL is {MOST_WEIGHTS:,}. "
            f"Export --to python, or train without the columns that have most values."
        )
    readings = terms.readings(_ROW)
    kept_columns = list(dict.fromkeys(_kept_column(name, inputs.columns) for name in keep))
    _refuse_confusable(sql, [*(column for column, _ in readings), *kept_columns], inputs.columns)
    kept = {f"kept{k}": f"{_ROW}.{sql.identifier(column)}" for k, column in enumerate(kept_columns, 1)}

    stages = _reading_stages(sql, readings, kept)
    planes = enumerate(zip(model.linear.weights, model.linear.bias, strict=True), 1)
    scores = {
        f"score{k}": f"CASE WHEN unreadable IS NULL THEN{terms.score(*plane)} END" for k, plane in planes
    }
    stages["scores"] = last = _carried([*kept, "unreadable"]) | scores
    result = answers(sql, model, list(scores))
    for name, added in result.stages.items():
        stages[name] = last = _carried(last) | added

    columns = [*result.columns, ("unreadable", "unreadable")]
    output = _named(sql, list(zip(kept_columns, kept, strict=True)), columns)
    if (widest := max(map(len, [*stages.values(), output]))) > sql.most_columns:
        raise InputError(
            f"The SELECT would need {widest:,} columns at once, and the limit for {sql.title} is "
            f"{sql.most_columns:,}. Export --to python, or train with fewer columns or classes."
        )
    return _heading(sql, model) + _statement(sql, table, stages, output)


def _table_inputs(model: "Model") -> TableInputs:
    if isinstance(model.inputs, TableInputs):
        return model.inputs
    source = "a LIBSVM file" if isinstance(model.inputs, LibsvmInputs) else "images or sound"
    raise InputError(f"This model learned from {source}, and SQL reads only tables. Use separatrix predict.")


def _kept_column(name: str | int, columns: Sequence[str]) -> str:
    """A number counts the training table's columns. A name need not be among them, as an id may be new."""
    name = str(name)
    is_position = name not in columns and name.isdecimal() and 1 <= int(name) <= len(columns)
    return columns[int(name) - 1] if is_position else name


def _refuse_confusable(sql: Dialect, used: Sequence[str], columns: Sequence[str]) -> None:
    """An engine that takes two names for one would read the wrong column, and not say so."""
    spellings: dict[bytes, set[str]] = {}
    for column in columns:
        spellings.setdefault(sql.identity(column), set()).add(column)
    for column in used:
        if len(alike := sorted(spellings.get(sql.identity(column), ()))) > 1:
            cause = f"reads only {sql.longest_name} bytes of a name" if sql.longest_name else "ignores case"
            raise InputError(
                f"{sql.title} {cause}, so it cannot tell column {quoted(alike[0])} from {quoted(alike[1])}. "
                f"Rename one, and train again."
            )


def _carried(names: Iterable[str]) -> _Stage:
    return {name: name for name in names}


def _reading_stages(sql: Dialect, readings: list[tuple[str, Reading]], kept: _Stage) -> dict[str, _Stage]:
    """Take all columns' steps side by side. Those with fewer wait, so that all are checked at once."""
    depth = max(len(reading.steps) for _, reading in readings)
    stages = [dict(kept), *(_carried(kept) for _ in range(depth - 1))]
    for _, reading in readings:
        *early, last = reading.steps
        waiting = [_carried(early[-1])] * (depth - len(reading.steps))
        for stage, step in zip(stages, [*early, *waiting, last], strict=True):
            stage |= step
    checks = "".join(f"\n      WHEN {r.unreadable} THEN {sql.string(column)}" for column, r in readings)
    stages[-1]["unreadable"] = f"CASE{checks} END"
    return dict(zip(["cells", *(f"tidied{k}" for k in range(1, depth - 1)), "inputs"], stages, strict=True))


def _named(sql: Dialect, kept: list[tuple[str, str]], answered: list[tuple[str, str]]) -> _Stage:
    """Give each column of the result a name that the engine can tell from the others."""
    taken: set[bytes] = set()

    def claim(name: str) -> str:
        name = name.replace("\0", "")
        for suffix in (f"_{k}" if k > 1 else "" for k in count(1)):
            room = sql.longest_name and sql.longest_name - len(suffix)
            unique = name.encode()[:room].decode(errors="ignore") + suffix
            if sql.identity(unique) not in taken:
                break
        taken.add(sql.identity(unique))
        return sql.identifier(unique)

    def claim_kept(name: str) -> str:
        # As `predict` does, while there is room.
        while sql.identity(name) in taken and len(name) < _LONGEST_PREFIXED:
            name = f"input_{name}"
        return claim(name)

    output = {claim(name): value for name, value in answered}
    return {claim_kept(name): value for name, value in kept} | output


def _heading(sql: Dialect, model: "Model") -> str:
    # A line break would end the comment.
    target = "".join(c if c.isprintable() else " " for c in quoted(model.output.column))
    return (
        f"-- A separatrix model of {target}, for {sql.title}.\n"
        f"-- A row with a cell that cannot be read as the model would read it gets NULL answers,\n"
        f"-- and the name of that cell's column in `unreadable`.\n"
    )


def _statement(sql: Dialect, table: str, stages: dict[str, _Stage], output: _Stage) -> str:
    parts = table.split(".") if _QUALIFIED_NAME.fullmatch(table) else [table]
    source = f"{'.'.join(map(sql.identifier, parts))} AS {_ROW}"
    prefix = "model_" if table.lower() in stages else ""  # A subquery would hide a table of its name.
    subqueries = []
    for name, stage in stages.items():
        ending = f"FROM {source} {sql.fence}".rstrip()
        opening = f"{prefix}{name} AS (" + (f"\n  -- {_COMMENTS[name]}" if name in _COMMENTS else "")
        subqueries.append(f"{opening}\n  SELECT\n{_select_list(stage, '    ')}\n  {ending}\n)")
        source = prefix + name
    return "WITH " + ", ".join(subqueries) + f"\nSELECT\n{_select_list(output, '  ')}\nFROM {source}\n"


def _select_list(stage: _Stage, indent: str) -> str:
    carried = ", ".join(name for name, value in stage.items() if name == value)
    lines = [textwrap.fill(carried, 100, initial_indent=indent, subsequent_indent=indent)] if carried else []
    return ",\n".join(
        lines + [f"{indent}{value} AS {name}" for name, value in stage.items() if name != value]
    )
