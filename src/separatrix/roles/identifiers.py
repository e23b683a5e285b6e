"""Spotting columns that name or count rows. In a sorted file, they give the target away."""

import re

import numpy as np

from separatrix.core.types import Floats
from separatrix.features.spelling import name_key

_ID_NAME = re.compile(r"(?i:(^|[ _.-])(id|uuid)$|^id[ _]|^unnamed: 0$)|[a-z](ID|Id)$")
# With fewer rows than this, measurements can look like a count by chance.
_FEWEST_ROWS = 8


def is_named_like_an_id(column: str) -> bool:
    return bool(_ID_NAME.search(column))


def is_named_like_a_year(column: str) -> bool:
    """A table with a row for each year counts up too, but the trend is what its owner is after."""
    return name_key(column) == "year"


def is_running_number(whole: Floats, sorted_by_target: bool) -> bool:
    """Judge a column of whole numbers, in file order and without its empty cells."""
    rows, distinct = len(whole), len(np.unique(whole))
    if rows < _FEWEST_ROWS:
        return False
    steps = np.diff(whole)
    # A count may restart for each class, but the hours of a day restart far more often.
    if max(np.mean(steps == 1), np.mean(steps == -1)) >= 0.8 and distinct >= max(rows / 10, _FEWEST_ROWS):
        return True
    if sorted_by_target and distinct >= 20 and ((steps >= 0).all() or (steps <= 0).all()):
        return True
    # Shuffled ids, or ids with gaps: this many measurements in this range would repeat far more often.
    span = float(np.ptp(whole)) + 1
    expected_repeats = rows + span * np.expm1(-rows / span)
    return bool(expected_repeats >= 8 and rows - distinct <= expected_repeats / 10)
