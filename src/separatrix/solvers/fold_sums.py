"""What every fold learns from, for one read of X; and what it then scores, with no copy of X."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from separatrix.core import progress
from separatrix.core.compile import kernel, read_only
from separatrix.core.folds import Folds
from separatrix.core.linear import LinearModel
from separatrix.core.threads import blocks, run_parts, serial_blas, split
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.matrix.kernels import prefetch_ahead
from separatrix.matrix.rows import Rows, dot

Summary = TypeVar("Summary")
Merge = Callable[[Summary, Summary], Summary]

_BLOCK_NUMBERS = 100_000


def training_sums(
    folds: Folds, summarise: Callable[[Ints], Summary], merge: Merge[Summary]
) -> Iterator[Summary]:
    """Summarise each fold's training rows. Parts are only ever added, as subtracting one could cancel."""

    def read(rows: Ints) -> Summary:
        progress.report("summing the folds")
        return summarise(rows)

    if folds.trained is None:
        for tests, rest in _rounds(folds):
            # A lone fold's own rows are in no sum.
            yield from _all_but_one([*map(read, tests)], read(rest), merge) if tests[1:] else [read(rest)]
        return
    last = None
    for rows in folds.trained:
        # Folds in order of time each add some rows to the last.
        if last is not None and np.array_equal(rows[: len(last[0])], last[0]):
            last = rows, merge(last[1], read(rows[len(last[0]) :]))
        else:
            last = rows, read(rows)
        yield last[1]


def held_out_scores(matrix: Matrix, folds: Folds, models: Iterable[LinearModel]) -> Floats:
    """Score each fold's test rows with its own model, in the order of `folds.tested`."""
    with serial_blas():
        scores = np.concatenate([_scores(matrix, folds.test(k), model) for k, model in enumerate(models)])
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _rounds(folds: Folds) -> Iterator[tuple[list[Ints], Ints]]:
    """Group consecutive folds that share no test row, and list the rows that none of them tests."""
    tests: list[Ints] = []
    is_tested = np.zeros(folds.n_rows, np.bool_)
    for test in map(folds.test, range(len(folds))):
        if is_tested[test].any():
            yield tests, np.flatnonzero(~is_tested)
            tests, is_tested[:] = [], False
        tests.append(test)
        is_tested[test] = True
    yield tests, np.flatnonzero(~is_tested)


def _all_but_one(parts: list[Summary], before: Summary, merge: Merge[Summary]) -> Iterator[Summary]:
    after = [parts[-1]]
    for part in parts[-2:0:-1]:
        after.append(merge(part, after[-1]))
    while after:
        yield merge(before, after.pop())
        before = merge(before, parts.pop(0))
    yield before


def _scores(matrix: Matrix, picked: Ints, model: LinearModel) -> Floats:
    out, picked = np.empty((len(model.bias), len(picked))), read_only(picked)

    def fill(part: slice) -> None:
        if matrix.is_sparse or len(out) == 1:
            # A plane at a time stays in cache, and needs no transposing.
            for plane, scores in zip(model.weights, out, strict=True):
                _picked_times(matrix.rows, picked[part], read_only(plane), scores[part])
        else:
            for block in blocks(part, max(64, _BLOCK_NUMBERS // matrix.n_columns)):
                out[:, block] = model.weights @ matrix.rows.values[picked[block]].T

    run_parts(fill, split(len(picked), out.size * matrix.row_size))
    return np.asarray(out.T + model.bias)


@kernel
def _picked_times(rows: Rows, picked: Ints, weights: Floats, out: Floats) -> None:
    for k in range(len(picked)):
        prefetch_ahead(rows, picked, k)
        out[k] = dot(rows, picked[k], weights)
