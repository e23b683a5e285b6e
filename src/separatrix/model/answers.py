"""The table that `predict` writes, for one batch of rows."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
import polars as pl

from separatrix.core.calibration import Calibration
from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Ints
from separatrix.io.table import Table
from separatrix.model.classes import Classes
from separatrix.model.links import Link

Columns = dict[str, pl.Series]


def check_count(option: str, count: object, most: int) -> None:
    if isinstance(count, bool) or not (isinstance(count, Integral) and 1 <= int(count) <= most):
        raise InputError(f"{option} takes a whole number from 1 to {most:,}, not {count!r}.")


def probability_columns(classes: Classes, link: Link, scores: Floats) -> Columns:
    columns = zip(classes.labels, link(scores).T, strict=True)
    return {f"probability_{label}": pl.Series(column) for label, column in columns}


def top_columns(classes: Classes, link: Link | None, scores: Floats, count: int) -> Columns:
    """The likeliest classes, ranked by log odds, which keep an order that rounds away in probabilities."""
    odds = link.log_odds(scores) if isinstance(link, Calibration) else scores
    odds = np.column_stack([-odds, odds]) if odds.ndim == 1 else odds
    measure, figures = ("probability", link(scores)) if link else ("score", odds)
    labels, rows, columns = pl.Series(classes.labels), np.arange(len(scores)), {}
    for rank, chosen in enumerate(largest(odds, count).T, 1):
        columns[f"top_{rank}"] = labels.gather(chosen)
        columns[f"top_{rank}_{measure}"] = pl.Series(figures[rows, chosen])
    return columns


def largest(values: Floats, count: int) -> Ints:
    """Return the places of each row's largest values, the largest first. Of equals, the earlier wins.

    >>> largest(np.array([[1.0, 3.0, 3.0, 2.0]]), 3).tolist()
    [[1, 2, 3]]
    """
    left, rows = values.copy(), np.arange(len(values))
    places = np.empty((min(count, values.shape[1]), len(values)), np.intp)
    for place in places:
        left.argmax(axis=1, out=place)
        left[rows, place] = -np.inf
    return places.T


def with_kept(table: Table, keep: Sequence[str | int], answers: Columns) -> pl.DataFrame:
    """Put columns of the input before the answers, under another name if theirs is taken."""
    kept: Columns = {}
    for column in dict.fromkeys(map(table.find, keep)):
        name = column
        while name in answers or name in kept:
            name = f"input_{name}"
        kept[name] = table[column]
    return pl.DataFrame(kept | answers)
