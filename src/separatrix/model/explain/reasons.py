"""The contributions that most drove each row's answer, for many rows at once."""

import numpy as np
import polars as pl

from separatrix.core.threads import blocks
from separatrix.core.types import Data, Floats, Ints
from separatrix.features.design import Design, SparseBlock
from separatrix.model.answers import Columns, largest
from separatrix.model.batch import Batch
from separatrix.model.classes import Classes
from separatrix.model.explain.ledger import Ledger

MOST_REASONS = 100

_ENTRIES_AT_A_TIME = 1 << 20
# A contribution this much smaller than the row's largest is rounding noise.
_NOISE = 1e-9


def reason_columns(ledger: Ledger, batch: Batch, scores: Floats, count: int) -> Columns:
    """For a class, a reason is what raises that class's score. For a quantity, it may go either way."""
    output = ledger.model.output
    sides = output.decide(scores) if isinstance(output, Classes) else np.ones(len(scores), np.intp)
    found = [_strongest(ledger, X, sides[rows], count) for rows, X in _slices(batch.X)]
    positions, amounts = (np.concatenate(each) for each in zip(*found, strict=True))
    columns: Columns = {}
    for rank in range(count):
        rows = np.flatnonzero(amounts[:, rank])
        phrases = ledger.describe(batch, rows, positions[rows, rank])["phrase"]
        places = pl.Series(np.cumsum(amounts[:, rank] != 0) - 1).set(pl.Series(amounts[:, rank] == 0), None)
        columns[f"reason_{rank + 1}"] = phrases.gather(places)
        columns[f"reason_{rank + 1}_effect"] = pl.Series(amounts[rows, rank]).gather(places)
    return columns


def _slices(X: Data) -> list[tuple[slice, Data]]:
    if isinstance(X, Design):  # It is a batch of a table, and small already.
        return [(slice(None), X)]
    step = max(1, _ENTRIES_AT_A_TIME * X.shape[0] // max(1, X.size))
    return [(rows, X[rows]) for rows in blocks(slice(0, X.shape[0]), step)]


def _strongest(ledger: Ledger, X: Data, sides: Ints, count: int) -> tuple[Ints, Floats]:
    """Return `count` causes for each row, and their contributions. Where it has no more, those are 0."""
    is_signed = isinstance(ledger.model.output, Classes)
    common, items = ledger.split(X, sides)
    candidates: list[tuple[Ints, Floats]] = [(np.broadcast_to(ledger.slot_positions, common.shape), common)]
    candidates += [_strongest_items(block, count, is_signed) for block in items]
    candidates.append((np.zeros((len(sides), count), np.intp), np.zeros((len(sides), count))))
    positions, amounts = (np.hstack(each) for each in zip(*candidates, strict=True))
    sizes = np.abs(amounts)
    chosen = largest(amounts if is_signed else sizes, count)
    positions, amounts = (np.take_along_axis(each, chosen, axis=1) for each in (positions, amounts))
    amounts[np.abs(amounts) <= _NOISE * sizes.max(axis=1, keepdims=True)] = 0
    return positions, amounts


def _strongest_items(block: SparseBlock, count: int, is_signed: bool) -> tuple[Ints, Floats]:
    """A few passes for each row's largest entry are much quicker than sorting all of them."""
    positions, amounts = np.zeros((len(block), count), np.intp), np.zeros((len(block), count))
    strengths = block.value.copy() if is_signed else np.abs(block.value)
    lengths = np.diff(block.starts)
    rows = np.flatnonzero(lengths)
    firsts = block.starts[rows]
    for rank in range(min(count, lengths.max())):
        peaks = np.maximum.reduceat(strengths, firsts)
        at_a_peak = np.flatnonzero(strengths == np.repeat(peaks, lengths[rows]))
        best = at_a_peak[np.searchsorted(at_a_peak, firsts)]
        positions[rows, rank] = block.index[best]
        amounts[rows, rank] = np.where(peaks > 0, block.value[best], 0)
        strengths[best] = -np.inf
    return positions, amounts
