"""All that naive Bayes needs of the rows: sums for each class. The sums of separate rows can be merged."""

from typing import NamedTuple

import numpy as np

from separatrix.core.compile import kernel, read_only
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Bools, Floats, Ints
from separatrix.matrix.base import Matrix, Sample
from separatrix.matrix.kernels import prefetch_ahead
from separatrix.matrix.rows import Rows, add_to


class Counts(NamedTuple):
    sizes: Floats  # (classes,) the weight of each class
    sums: Floats  # (classes, columns)

    def merged(self, other: "Counts") -> "Counts":
        return Counts(self.sizes + other.sizes, self.sums + other.sums)

    def only(self, classes: Bools) -> "Counts":
        return Counts(self.sizes[classes], self.sums[classes])


class Moments(NamedTuple):
    """Means and deviations, as raw sums of squares would lose every digit of a column like a timestamp."""

    sizes: Floats  # (classes,)
    means: Floats  # (classes, columns)
    scatter: Floats  # (columns,) the sum of squared deviations, each from its own class's mean

    def merged(self, other: "Moments") -> "Moments":
        sizes, gaps = self.sizes + other.sizes, other.means - self.means
        shares = other.sizes / np.where(sizes > 0, sizes, 1)
        scatter = self.scatter + other.scatter + (self.sizes * shares) @ gaps**2
        return Moments(sizes, self.means + shares[:, None] * gaps, scatter)

    def only(self, classes: Bools) -> "Moments":
        return Moments(self.sizes[classes], self.means[classes], self.scatter)


def class_counts(
    matrix: Matrix,
    classes: Ints,
    weights: Floats,
    n_classes: int,
    picked: Ints | None = None,
    threshold: float | None = None,
) -> Counts:
    """Sum each class's rows. Given a threshold, which is not negative, count the cells above it instead."""
    order, weights = _by_class(classes, weights, picked), read_only(weights)
    sums = np.zeros((n_classes, matrix.n_columns))

    def add_part(part: slice) -> list[tuple[int, Floats]]:
        """Add to `sums` in place, but set aside the rest of a class that another thread began."""
        set_aside: list[tuple[int, Floats]] = []
        begun = classes[order[part.start - 1]] if part.start else None
        for k, rows in _runs(order[part], classes):
            if k == begun:
                set_aside.append((k, np.zeros(matrix.n_columns)))
            out = set_aside[0][1] if k == begun else sums[k]
            if threshold is None:
                _add_rows(matrix.rows, rows, weights, out)
            else:
                _count_above(matrix.rows, rows, weights, threshold, out)
        return set_aside

    for set_aside in run_parts(add_part, split(len(order), len(order) * matrix.row_size)):
        for k, rest in set_aside:
            sums[k] += rest
    return Counts(_sizes(classes, weights, n_classes, picked), sums)


def class_moments(
    matrix: Matrix, classes: Ints, weights: Floats, n_classes: int, picked: Ints | None = None
) -> Moments:
    means, scatter = np.zeros((n_classes, matrix.n_columns)), np.zeros(matrix.n_columns)
    for k, rows in _runs(_by_class(classes, weights, picked), classes):
        means[k], squares = matrix.moments(Sample(rows, weights[rows]))
        scatter += squares
    return Moments(_sizes(classes, weights, n_classes, picked), means, scatter)


def _sizes(classes: Ints, weights: Floats, n_classes: int, picked: Ints | None) -> Floats:
    rows = slice(None) if picked is None else picked
    return np.asarray(np.bincount(classes[rows], weights[rows], n_classes), np.float64)


def _by_class(classes: Ints, weights: Floats, picked: Ints | None) -> Ints:
    """List the rows that have weight a class at a time, which keeps that class's sums in cache."""
    order: Ints = np.argsort(classes if picked is None else classes[picked], kind="stable")
    order = order if picked is None else picked[order]
    return order[weights[order] > 0]


def _runs(order: Ints, classes: Ints) -> list[tuple[int, Ints]]:
    runs = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
    return [(int(classes[rows[0]]), rows) for rows in runs if len(rows)]


@kernel
def _add_rows(rows: Rows, picked: Ints, weights: Floats, out: Floats) -> None:
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        add_to(rows, picked[k], weights[picked[k]], out)


@kernel
def _count_above(rows: Rows, picked: Ints, weights: Floats, threshold: float, out: Floats) -> None:
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        i, weight = picked[k], weights[picked[k]]
        start, stop = rows.span(i)
        for position in range(start, stop):
            j, x = rows.entry(i, position)
            out[j] += weight * (x > threshold)
