"""Asking whether a file or a Boolean function is separable, and answering in the user's own terms."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.types import Bools, Data, Floats, Ints
from separatrix.discrete.expressions import TruthTable, all_rows
from separatrix.discrete.labelled_points import EXACT_BELOW
from separatrix.discrete.separability import Separability, separability
from separatrix.features.categories import CategoryFeature
from separatrix.features.design import AnyBlock, DenseBlock, Design
from separatrix.io.files import open_binary
from separatrix.io.notes import listed, note, quoted
from separatrix.io.table import Table
from separatrix.io.tables import ReadOptions, read_table
from separatrix.model.classes import Classes
from separatrix.model.libsvm_inputs import LABEL_COLUMN, is_libsvm_file, label_table
from separatrix.roles.columns import CategoryColumn, DateColumn, LeftOut, NumberColumn, UsedColumn
from separatrix.roles.guess import Names, Role, as_list, declared_roles, read_columns
from separatrix.workflow.unrounded import refuse_rounded_cells, refuse_rounded_lines


@dataclass(frozen=True, eq=False)
class Question:
    X: Data
    y: Ints
    labels: Sequence[str]
    name: Callable[[int], str]  # Of a column of X.
    place_word: str  # What `places` are: "line", "row" or "inputs".
    places: Callable[[Sequence[int]], list[Any]]
    left_out: Sequence[LeftOut] = ()

    def answer(self, time_limit: float) -> dict[str, Any]:
        """Return the verdict and its proof as plain values. Exact numbers are text, such as "1/3"."""
        found = separability(self.X, self.y, time_limit=time_limit)
        return {
            "rows": len(self.y),
            "left_out": {column.name: column.reason for column in self.left_out},
            **self._proof(found),
            "pairs": [self._proof(pair) for pair in found.pairs.values()],
        }

    def _proof(self, found: Separability) -> dict[str, Any]:
        proof = {"separable": found.separable, "classes": [self.labels[code] for code in found.classes]}
        if found.hyperplane:
            return proof | {"hyperplane": self._plane(found, 0)}
        if found.hyperplanes:
            return proof | {"hyperplanes": [self._plane(found, k) for k in range(len(found.classes))]}
        if witness := found.witness:
            sides = {
                "point": self._named(witness.point),
                "positive": self._mean(witness.positive_rows, witness.positive_weights),
                "negative": self._mean(witness.negative_rows, witness.negative_weights),
            }
            return proof | {"witness": sides}
        rows, rivals, weights = zip(*found.rivalries, strict=True)
        pairs = zip(self._mean(rows, weights), rivals, strict=True)
        return proof | {"rivalries": [row | {"rival": self.labels[rival]} for row, rival in pairs]}

    def _plane(self, found: Separability, k: int) -> dict[str, Any]:
        plane = found.hyperplane or found.hyperplanes[k]
        shown = {"weights": self._named(plane.weights), "bias": plane.bias}
        if not found.is_rounded:
            return shown
        *weights, bias = found.exact_planes[k]
        exact = {self.name(j): _written(weight) for j, weight in enumerate(weights) if weight}
        return shown | {"exact": {"weights": exact, "bias": _written(bias)}}

    def _named(self, vector: Floats) -> dict[str, float]:
        """Leave out the zeros."""
        return {self.name(j): float(vector[j]) for j in np.flatnonzero(vector).tolist()}

    def _mean(self, rows: Sequence[int], weights: Sequence[Fraction]) -> list[dict[str, Any]]:
        return [
            {
                self.place_word: place,
                "class": self.labels[self.y[row]],
                "weight": _written(w),
                "about": float(w),
            }
            for row, place, w in zip(rows, self.places(rows), weights, strict=True)
        ]


def about_function(function: TruthTable) -> Question:
    X, names = all_rows(len(function.names)).astype(int), function.names

    def places(rows: Sequence[int]) -> list[str]:
        return [", ".join(map("{}={}".format, names, X[row])) for row in rows]

    return Question(X, function.outputs.astype(int), ("false", "true"), names.__getitem__, "inputs", places)


def about_file(path: str, target: str | None, roles: dict[Role, Names], options: ReadOptions) -> Question:
    report("Reading the rows")
    choices = {role: as_list(names) for role, names in roles.items()}
    mentioned = [name for name in (target, *chain(*choices.values())) if isinstance(name, str)]
    if is_libsvm_file(path):
        if mentioned:
            raise InputError(f"{path}: a LIBSVM file has no named columns. Leave out --target and the roles.")
        return _about_libsvm(path)
    table = read_table(path, mentioned, options)
    if target is None:
        which = listed([quoted(name) for name in table.frame.columns], 12)
        raise InputError(
            f"{table.source}: name the column of classes with --target. The columns are {which}."
        )
    target = table.find(target)
    labels, labelled, y = _classes(table, target)
    table, others = table.filter(labelled), [name for name in table.frame.columns if name != target]
    is_sorted = int(np.count_nonzero(np.diff(y))) < len(labels)
    columns = read_columns(table, others, declared_roles(table, choices), is_sorted)
    for column in columns:
        refuse_rounded_cells(table, column)
    left_out = [column for column in columns if isinstance(column, LeftOut)]
    if reasons := [f"{quoted(each.name)} ({each.reason})" for each in left_out if not each.as_asked]:
        left = f"Left out {listed(reasons)}. --number, --category and --text override that."
    parts = [part for column in columns if not isinstance(column, LeftOut) for part in _unscaled(column)]
    names = [name for part_names, _ in parts for name in part_names]
    if not names:
        raise InputError(
            f"{table.source}: there is no column to separate by. {left if reasons else ''}".strip()
        )
    if reasons:
        note(left)
    X, word = (
        Design([block for _, block in parts]).to_matrix(),
        "line" if table.separator else table.place_word,
    )
    names = _distinct(names)
    return Question(
        X, y, labels, names.__getitem__, word, lambda rows: table.places[list(rows)].tolist(), left_out
    )


def _about_libsvm(path: str) -> Question:
    from separatrix.io.libsvm import read_libsvm_file  # It brings in Numba, which tables do without.

    file = read_libsvm_file(path)
    if file.X.shape[1] == 0:
        raise InputError(f"{path}: there are labels, but no features to separate by.")
    if any((np.abs(values) >= EXACT_BELOW).any() for values in (file.X.data, file.labels)):
        refuse_rounded_lines(path, _numbered_rows(path))

    def places(rows: Sequence[int]) -> list[int]:
        if not lines:
            lines.extend(number for number, _ in _numbered_rows(path))
        return [lines[row] for row in rows]

    lines: list[int] = []
    labels, _, y = _classes(label_table(file.labels, path), LABEL_COLUMN)
    labels = [label.removesuffix(".0") for label in labels]
    return Question(file.X, y, labels, lambda j: f"feature {j + file.index_base}", "line", places)


def _numbered_rows(path: str) -> Iterator[tuple[int, str]]:
    with open_binary(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace")  # type: ignore[type-var]
        yield from ((n, line) for n, line in enumerate(text, 1) if line.lstrip()[:1] not in ("", "#"))


def _classes(table: Table, target: str) -> tuple[Sequence[str], Bools, Ints]:
    classes = Classes.fit(target, table.cells(target))
    return classes.labels, *classes.read(table, target)


def _unscaled(column: UsedColumn) -> Iterator[tuple[list[str], AnyBlock]]:
    """Standardising would round the numbers, and pooling rare values would merge rows that differ."""
    everything = np.ones(len(column.empty()), bool)
    if isinstance(column, NumberColumn | DateColumn):
        name = f"{column.name} (seconds since 1970)" if isinstance(column, DateColumn) else column.name
        yield [name], DenseBlock(np.nan_to_num(column.compared())[:, None])
        if column.empty().any():
            yield [f"{column.name} is empty"], DenseBlock(column.empty()[:, None].astype(float))
    elif isinstance(column, CategoryColumn):
        feature = CategoryFeature(column.name, tuple(column.values.keys))
        yield feature.names(), feature.encode(column.values)
    else:
        yield from ((feature.names(), block) for feature, block in column.fit(everything))


def _distinct(names: list[str]) -> list[str]:
    """A column may be named like another's feature, such as "plan = basic"."""
    firsts = {name: j for j, name in reversed(list(enumerate(names)))}
    return [name if firsts[name] == j else f"{name} (feature {j + 1})" for j, name in enumerate(names)]


def _written(number: Fraction) -> str:
    # Python refuses to print an integer of over 4,300 digits, but not a Decimal.
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")
