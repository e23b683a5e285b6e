"""Labelled rows, read once, from which features can be fitted again for each fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Data
from separatrix.features.functions import Function
from separatrix.features.spelling import key_of
from separatrix.io.files import PathLike, open_binary
from separatrix.io.libsvm import LibsvmFile, read_libsvm_file
from separatrix.io.notes import listed, quoted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, Source, read_table
from separatrix.model.classes import Classes
from separatrix.model.inputs import Inputs
from separatrix.model.libsvm_inputs import LABEL_COLUMN, LibsvmInputs, label_table
from separatrix.roles.columns import Column, LeftOut, TextColumn
from separatrix.roles.featuriser import Featuriser
from separatrix.roles.functions import function_column
from separatrix.roles.guess import Role, declared_roles, read_columns
from separatrix.roles.products import Interaction, find_products
from separatrix.workflow.dependence import Dependence
from separatrix.workflow.duplicates import copied_rows, copied_texts, copied_vectors
from separatrix.workflow.leaks import Leak, without_leaks
from separatrix.workflow.target import ClassTarget, Target, read_target

Choices = Mapping[Role, Sequence[str | int]]

PLAIN, BENT = "plain", "bent"
# With fewer rows in all, or for each column of numbers, held-out rows could not show that bends help.
_ROWS_FOR_BENDS, _ROWS_FOR_EACH_BEND = 50, 20


class Extras(NamedTuple):
    """The terms that were asked for beyond each column's own. With `bends` None, tuning decides."""

    bends: bool | None = None
    degree: int = 1
    interact: Sequence[Interaction] = ()
    functions: Mapping[str, Function] | None = None

    def are_asked_for(self) -> bool:
        return bool(self.bends or self.degree > 1 or self.interact or self.functions)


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
    leaks: Sequence[Leak] = ()


def read_table_examples(
    data: Source, named: Named, task: str | None, choices: Choices, options: ReadOptions, extras: Extras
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
    table, names = table.filter(labelled), [name for name in names if name != target_name]
    columns = read_columns(table, names, declared | ({group: "ignore"} if group else {}), target.is_sorted())
    columns = [LeftOut(group, "groups the folds", as_asked=True) if c.name == group else c for c in columns]
    columns, leaks = without_leaks(columns, target, declared)
    columns += [function_column(table, columns, *each) for each in (extras.functions or {}).items()]
    products = find_products(table, columns, extras.degree, extras.interact)
    featuriser = Featuriser(table, columns, products, extras.functions)
    copies = [copied_texts(column.cells) for column in columns if isinstance(column, TextColumn)]
    copies.append(copied_rows([column.compared() for column in featuriser.used]))
    dependence = Dependence.of_table(table, group, time, copies)
    return Examples(target, columns, _recipes(featuriser, extras, len(table)), dependence, leaks)


def _recipes(featuriser: Featuriser, extras: Extras, n_rows: int) -> list[Recipe]:
    def featurise(rows: Bools, bends: bool) -> tuple[Inputs, Data]:
        inputs, design = featuriser.fit(rows, bends)
        return inputs, design.to_matrix()

    plain, bent = Recipe(PLAIN, partial(featurise, bends=False)), Recipe(BENT, partial(featurise, bends=True))
    if extras.bends is not None or extras.degree > 1:
        return [bent if extras.bends else plain]
    has_room = n_rows >= max(_ROWS_FOR_BENDS, _ROWS_FOR_EACH_BEND * len(featuriser.numbers))
    can_bend = has_room and any(column.bend(np.ones(n_rows, bool)) for column in featuriser.numbers)
    return [plain, bent] if can_bend else [plain]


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


def read_libsvm_examples(path: PathLike, task: str | None) -> Examples:
    return libsvm_examples(read_libsvm_file(path), path, task)


def libsvm_examples(file: LibsvmFile, path: PathLike, task: str | None) -> Examples:
    if file.X.shape[1] == 0:
        raise InputError(f"{path}: there are labels, but no features to learn from.")
    target, _ = read_target(label_table(file.labels, str(path)), LABEL_COLUMN, task, role=None)
    if isinstance(target, ClassTarget):
        target = replace(target, output=_spelled_as_in(path, target.output))
    inputs = LibsvmInputs(int(file.X.shape[1]), int(file.index_base))
    recipe = Recipe(PLAIN, lambda rows: (inputs, file.X))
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
