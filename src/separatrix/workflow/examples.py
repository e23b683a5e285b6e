"""Labelled rows, read once, from which features can be fitted again for each fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Data
from separatrix.features.design import Design
from separatrix.features.spelling import key_of
from separatrix.io.files import PathLike, open_binary
from separatrix.io.libsvm import read_libsvm_file
from separatrix.io.notes import listed, quoted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source, read_table
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LABEL_COLUMN, LibsvmInputs, is_libsvm_file, label_table
from separatrix.model.table_inputs import TableInputs
from separatrix.workflow.columns import Column, LeftOut
from separatrix.workflow.dependence import Dependence
from separatrix.workflow.duplicates import copied_rows, copied_vectors
from separatrix.workflow.roles import Role, declared_roles, read_column
from separatrix.workflow.target import ClassTarget, Target, read_target

Choices = Mapping[Role, Sequence[str | int]]
Inputs = TableInputs | LibsvmInputs

_PLAIN = "plain"


class Named(NamedTuple):
    """The columns that have a job other than to be learned from."""

    target: str | int | None
    group: str | int | None = None
    time: str | int | None = None


@dataclass(frozen=True, eq=False)
class Recipe:
    """One way to turn the columns into features."""

    name: str
    # Fits features on the marked rows alone, and returns them with the matrix of all rows.
    featurise: Callable[[Bools], tuple[Inputs, Data]]


@dataclass(frozen=True, eq=False)
class Examples:
    target: Target
    columns: Sequence[Column]
    recipes: Sequence[Recipe]  # Tuning chooses among them. The simplest comes first, and wins a tie.
    dependence: Dependence


def read_examples(
    data: Source, named: Named, task: str | None, choices: Choices, options: ReadOptions
) -> Examples:
    if not is_libsvm_file(data):
        return _from_table(data, named, task, choices, options)
    if any(name is not None for name in named) or any(choices.values()):
        raise InputError(
            f"{data}: this is a LIBSVM file, whose lines begin with their label and have no named columns. "
            f"Leave out --target, --group, --time, --number, --category and --ignore."
        )
    return _from_libsvm(data, task)


def _from_table(
    data: Source, named: Named, task: str | None, choices: Choices, options: ReadOptions
) -> Examples:
    mentioned = [*named, *(name for names in choices.values() for name in names)]
    table = read_table(data, [name for name in mentioned if isinstance(name, str)], options)
    names = table.frame.columns
    if named.target is None:
        which = listed([quoted(name) for name in names], 12) if table.has_header else f"1 to {len(names)}"
        raise InputError(
            f"{table.source}: say which column to predict with --target. The columns are {which}."
        )
    target_name = table.find(named.target)
    declared = declared_roles(table, choices)
    group, time = _fold_columns(table, named, declared)
    target, labelled = read_target(table, target_name, task, declared.get(target_name))
    table, is_sorted = table.filter(labelled), target.is_sorted()
    columns = [
        LeftOut(name, "groups the folds", as_asked=True)
        if name == group
        else read_column(table, name, declared.get(name), is_sorted)
        for name in names
        if name != target_name
    ]
    used = [column for column in columns if not isinstance(column, LeftOut)]
    if not used:
        reasons = listed([f"{quoted(column.name)} ({column.describe()})" for column in columns])
        advice = f"Left out {reasons}. --number and --category override that." if columns else ""
        raise InputError(f"{table.source}: there is no column to learn from. {advice}".strip())
    has_header = table.has_header

    def featurise(rows: Bools) -> tuple[TableInputs, Data]:
        features, blocks = zip(*(column.fit(rows) for column in used), strict=True)
        return TableInputs(tuple(names), has_header, features), Design(blocks).to_matrix()

    copies = [column.copies for column in columns if column.copies is not None]
    copies.append(copied_rows([column.compared() for column in used]))
    return Examples(
        target, columns, [Recipe(_PLAIN, featurise)], Dependence.of_table(table, group, time, copies)
    )


def _fold_columns(table: Table, named: Named, declared: Mapping[str, Role]) -> tuple[str | None, str | None]:
    target, group, time = (None if name is None else table.find(name) for name in named)
    for flag, column in (("--group", group), ("--time", time)):
        if column == target:
            raise InputError(f"Column {quoted(column)} is the target, so it cannot go to {flag}.")
    if group is not None and (role := declared.get(group, "ignore")) != "ignore":
        raise InputError(
            f"Column {quoted(group)} is given to both --group and --{role}, but groups are not learned from."
        )
    return group, time


def _from_libsvm(path: PathLike, task: str | None) -> Examples:
    file = read_libsvm_file(path)
    if file.X.shape[1] == 0:
        raise InputError(f"{path}: there are labels, but no features to learn from.")
    target, _ = read_target(label_table(file.labels, str(path)), LABEL_COLUMN, task, role=None)
    if isinstance(target, ClassTarget):
        target = replace(target, output=_spelled_as_in(path, target.output))
    inputs = LibsvmInputs(int(file.X.shape[1]), int(file.index_base))
    recipe = Recipe(_PLAIN, lambda rows: (inputs, file.X))
    return Examples(target, [], [recipe], Dependence.of_copies([copied_vectors(file.X)]))


def _spelled_as_in(path: PathLike, classes: Classes) -> Classes:
    """Recover spellings such as +1, reading only as far as the first line of the last class."""
    values = classes.values().tolist()
    spellings = dict(zip(values, map(key_of, classes.labels), strict=True))
    wanted = set(values)
    with open_binary(path) as stream:
        for line in stream:
            word = "".join(line[:64].decode("utf-8-sig", "replace").partition("#")[0].split()[:1])
            if word and ":" not in word and (value := float(word)) in wanted:
                wanted.remove(value)
                if key_of(word) == spellings[value]:  # Not so for 1e3.
                    spellings[value] = word
            if not wanted:
                break
    are_whole = all(key_of(label).lstrip("-").isdecimal() for label in classes.labels)
    return replace(classes, labels=tuple(spellings.values()), label_type="integer" if are_whole else "float")
