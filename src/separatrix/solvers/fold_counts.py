"""Held-out naive Bayes scores with no model for each fold.

Leaving some rows out changes only the cells that they touch. So one table of logarithms serves every fold
of a class: patch those cells, score the rows, and put the cells back. So even leave-one-out is cheap.
"""

from typing import Literal, NamedTuple

import numpy as np

from separatrix.core import progress
from separatrix.core.compile import inlined, kernel, read_only
from separatrix.core.folds import Folds
from separatrix.core.threads import run_parts, split
from separatrix.core.types import Floats, Ints
from separatrix.matrix.base import Matrix
from separatrix.matrix.rows import Rows, prefetch_row

Kind = Literal["multinomial", "bernoulli", "complement", "normalised complement"]

# A difference that keeps less than this share of its total has lost too many digits.
LEAST_LEFT = 1e-7


class HeldOutCounts(NamedTuple):
    """For folds that each learn from all the rows that they do not test."""

    matrix: Matrix
    folds: Folds
    classes: Ints
    weights: Floats
    sums: Floats  # (classes, columns) over all rows
    sizes: Floats  # (folds, classes) the weight that each fold learns from
    kind: Kind
    threshold: float | None

    def likelihoods(self, alpha: Floats | float) -> Floats:
        """Return each tested row's log likelihood in each class, or NaN where subtracting cancelled."""
        out = np.empty((len(self.sums), len(self.folds.tested)))
        alphas = np.atleast_1d(alpha).astype(np.float64)
        overall = self.sums.sum(axis=0) if "complement" in self.kind else None

        def fill(part: slice) -> None:
            scratch = np.zeros((5, self.matrix.n_columns))
            for c in range(part.start, part.stop):
                progress.report(f"class {c + 1} of {len(out)}")
                if overall is None:
                    self._fill(self.sums[c], self.weights * (self.classes == c), alphas, c, scratch, out[c])
                else:
                    rest, weights = overall - self.sums[c], self.weights * (self.classes != c)
                    self._fill(rest, weights, alphas, c, scratch, out[c])

        run_parts(fill, split(len(out), len(out) * (self.matrix.size + self.matrix.n_columns)))
        return out.T

    def _fill(
        self, sums: Floats, weights: Floats, alphas: Floats, c: int, scratch: Floats, out: Floats
    ) -> None:
        folds, table, is_bernoulli = self.folds, scratch[0], self.kind == "bernoulli"
        tested, edges, lengths = read_only(folds.tested), read_only(folds.edges), np.diff(folds.edges)
        # For each fold: its counts, and the logarithms that its kind adds up. For each row: its counts.
        totals, logs, row_sums = np.empty(len(folds)), np.empty(len(folds)), np.empty(len(out))
        touched = np.empty(len(table) + 1, np.uint32)
        # A Bernoulli table depends on the class's size too, which stratified folds mostly share.
        trials = self.sizes[:, c] if is_bernoulli else np.full(len(folds), -1.0)
        for size in np.unique(trials):
            chosen = np.flatnonzero(trials == size)
            totals[chosen] = np.add(sums, alphas, out=table).sum()
            added = np.log(table, out=table)
            if is_bernoulli:
                added = np.log(np.maximum(size - sums, 0) + alphas)
                table -= added
            logs[chosen] = added.sum()
            threshold = -1.0 if self.threshold is None else self.threshold
            _score_folds(
                self.matrix.rows,
                (tested, edges, chosen),
                (weights, threshold, size),
                (sums, alphas, scratch, touched),
                (out, row_sums, totals, logs),
            )
        if is_bernoulli:
            norms = np.log(trials[:, None] + 2 * alphas).mean(axis=1) * len(table)
            out += np.repeat(logs - norms + 0 * totals, lengths)
            return
        out -= row_sums * np.repeat(np.log(totals), lengths)
        if self.kind == "normalised complement":
            norms = logs - len(table) * np.log(totals)
            # A single column has all the counts, and so a weight of zero.
            out /= np.repeat(np.where((norms < 0) & (len(table) > 1), norms, -np.inf), lengths)
        elif self.kind == "complement":
            out *= -1


@inlined
def _count(x: float, threshold: float) -> float:
    return x * 1.0 if threshold < 0 else 1.0 * (x > threshold)


@inlined
def _score(rows: Rows, i: int, threshold: float, table: Floats) -> tuple[float, float]:
    """Return a row's counts times the table, and their sum."""
    start, stop = rows.span(i)
    score = total = 0.0
    for position in range(start, stop):
        j, x = rows.entry(i, position)
        score += _count(x, threshold) * table[j]
        total += _count(x, threshold)
    return score, total


@inlined
def _hold(rows: Rows, picked: Ints, weights: Floats, threshold: float, held: Floats, touched: Ints) -> int:
    """Add some rows' counts to `held`, list the columns that they touch, and return how many those are."""
    n_entries = n_touched = 0
    for i in picked:
        start, stop = rows.span(i)
        n_entries += int(np.int64(stop - start)) if weights[i] else 0
    # Many entries are listed sooner by a scan afterwards, which also puts them in order.
    scans = n_entries > len(held) // 8
    for i in picked:
        start, stop = rows.span(i)
        for position in range(start, stop if weights[i] else start):
            j, x = rows.entry(i, position)
            amount = weights[i] * _count(x, threshold)
            if not scans:
                touched[n_touched] = j
                n_touched += (held[j] == 0) & (amount > 0)
            held[j] += amount
    for column in range(len(held) if scans else 0):
        touched[n_touched] = column
        n_touched += held[column] > 0
    return n_touched


@kernel
def _score_folds(
    rows: Rows,
    folds: tuple[Ints, Ints, Ints],
    counting: tuple[Floats, float, float],
    cells: tuple[Floats, Floats, Floats, Ints],
    out: tuple[Floats, Floats, Floats, Floats],
) -> None:
    """A negative threshold or number of trials stands for none."""
    (tested, edges, chosen), (weights, threshold, trials) = folds, counting
    (sums, alphas, scratch, touched), (scores, row_sums, totals, logs) = cells, out
    table, held, saved, whole, left = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for k in chosen:
        n_touched = _hold(rows, tested[edges[k] : edges[k + 1]], weights, threshold, held, touched)
        # Short loops with no logarithm in them keep many reads of scattered cells under way at once.
        lost, change, is_sound = 0.0, 0.0, True
        for t in range(n_touched):
            j = touched[t]
            lost += held[j]
            saved[t], whole[t], left[t], held[j] = table[j], sums[j], max(sums[j] - held[j], 0.0), 0
        for t in range(n_touched):
            alpha = alphas[touched[t]] if len(alphas) > 1 else alphas[0]
            is_sound &= left[t] + alpha >= LEAST_LEFT * whole[t]
            cell = np.log(left[t] + alpha)
            if trials < 0:
                change += cell - saved[t]
            else:
                zeros = np.log(max(trials - left[t], 0.0) + alpha)
                change += zeros - np.log(max(trials - whole[t], 0.0) + alpha)
                cell -= zeros
            left[t] = cell
        for t in range(n_touched):
            table[touched[t]] = left[t]
        totals[k], logs[k] = totals[k] - lost if is_sound else np.nan, logs[k] + change
        for place in range(edges[k], edges[k + 1]):
            prefetch_row(rows, tested[min(place + 3, len(tested) - 1)], 512)
            scores[place], row_sums[place] = _score(rows, tested[place], threshold, table)
        for t in range(n_touched):
            table[touched[t]] = saved[t]
