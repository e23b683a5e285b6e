"""A piece as solvers see it, and a round over all of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from separatrix.core.shards import Shards
from separatrix.core.threads import serial_blas
from separatrix.core.types import Floats, Labels
from separatrix.matrix.base import Matrix

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class Rows(NamedTuple):
    """Checked rows, some of which have weight."""

    matrix: Matrix
    y: Labels
    weights: Floats


def summed(
    shards: Shards[Piece | None], task: Callable[[Piece], Result], merge: Callable[[Result, Result], Result]
) -> Result:
    """Run a round. None stands for a piece with nothing to add, and some piece must have something."""
    total: Result | None = shards.total(partial(_run, task), partial(merge_present, merge))
    assert total is not None
    return total


def merge_present(
    merge: Callable[[Result, Result], Result], left: Result | None, right: Result | None
) -> Result | None:
    if left is None or right is None:
        return right if left is None else left
    with np.errstate(all="ignore"):
        return merge(left, right)


def _run(task: Callable[[Piece], Result], piece: Piece | None) -> Result | None:
    # As in memory, overflow is caught by line searches and by checks of accuracy.
    with serial_blas(), np.errstate(all="ignore"):
        return None if piece is None else task(piece)
