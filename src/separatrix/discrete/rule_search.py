"""The m-of-n rule of fewest errors: a beam finds a good one, and branch and bound proves or beats it."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from separatrix.core.progress import report
from separatrix.core.types import Bools, Floats
from separatrix.discrete.rule_bits import BitRows, Words, pack_rows, seek_better_rule, try_last_terms

Terms = tuple[int, ...]

# How many of n terms a rule of each kind may need. The plainest come first.
KINDS: dict[str, Callable[[int], list[int]]] = {
    "m-of-n": lambda n: [n, *range(1, n)],
    "conjunction": lambda n: [n],
    "disjunction": lambda n: [1],
}
# Each width of beam, and how many rules there must be for it to cost much less than trying them all.
_BEAMS = ((1, 0), (16, 1e7), (256, 1e9))
_WORDS_BETWEEN_PAUSES = 20_000_000
_MOST_BITS_TO_SORT = 20_000_000
# As a share of all weight. Sums that differ by less are equal but for rounding.
_ROUNDING = 1e-13


class Rule(NamedTuple):
    """True where at least `needed` terms hold. With no terms, it is always or never true."""

    errors: float
    terms: Terms
    needed: int

    def plane(self, n_conditions: int) -> tuple[Floats, float]:
        """Return weights and a bias whose score is the count of terms that hold, less `needed` − ½."""
        terms, weights = np.array(self.terms, np.intp), np.zeros(n_conditions)
        weights[terms >> 1] = 1 - 2 * (terms & 1)
        return weights, int((terms & 1).sum()) - self.needed + 0.5


class _OutOfTimeError(Exception):
    pass


def best_rule(
    blocks: Iterable[Bools],
    labels: Bools,
    weights: Floats,
    *,
    kind: str,
    max_terms: int,
    negations: bool,
    seconds: float,
) -> tuple[Rule, float]:
    """Return the best rule found, and errors that none can go below. See `pack_rows` for `blocks`."""
    _load_kernels()
    deadline = time.monotonic() + seconds
    rows = pack_rows(blocks, labels, weights)
    always, never = float(weights[~labels].sum()), float(weights[labels].sum())
    constant = Rule(always, (), 0) if always < never else Rule(never, (), 1)
    search = _Search(rows, KINDS[kind], negations, constant, _ROUNDING * (always + never), deadline)
    with suppress(_OutOfTimeError):
        search.run(min(max_terms, len(rows.conditions)))
        return search.best, search.best.errors
    return search.best, search.best.errors if search.is_at_floor() else search.floor


class _Search:
    def __init__(
        self,
        rows: BitRows,
        counts: Callable[[int], list[int]],
        negations: bool,
        start: Rule,
        rounding: float,
        deadline: float,
    ) -> None:
        self.rows, self.counts, self.negations = rows, counts, negations
        self.best, self.rounding, self.deadline = start, rounding, deadline
        self.floor = _contradictions(rows)
        self.scratch = np.zeros((2, len(rows.labels)), np.uint64)

    def run(self, most_terms: int) -> None:
        n_conditions = len(self.rows.conditions)
        n_rules = sum(math.comb(n_conditions, n) << (n * self.negations) for n in range(most_terms + 1))
        for width, worthwhile in _BEAMS:
            if n_rules >= worthwhile:
                self.beam(most_terms, width)
        for size in range(2, most_terms + 1):  # A beam has tried every rule of one term.
            for needed in self.counts(size):
                self.exhaust(size, needed)

    def is_at_floor(self) -> bool:
        return self.best.errors <= self.floor + self.rounding

    def ceiling(self, size: int) -> float:
        """Return the errors that a rule must go below. A shorter rule wins a tie."""
        return self.best.errors + (self.rounding if size < len(self.best.terms) else -self.rounding)

    def pause(self, size: int) -> None:
        report(f"Trying rules of {size} terms; the best so far has {self.best.errors:,.6g} errors")
        if size > 1 and time.monotonic() > self.deadline:
            raise _OutOfTimeError

    def beam(self, most_terms: int, width: int) -> None:
        """Grow the best few rules of each `needed` by a term at a time."""
        beams: dict[int, list[Terms]] = {0: [()]}
        for size in range(1, most_terms + 1):
            if self.ceiling(size) <= self.floor:
                return
            shorter, beams = beams, {}
            for needed in self.counts(size):
                parents = dict.fromkeys(shorter.get(needed - 1, []) + shorter.get(needed, []))
                grown = {rule for terms in parents for rule in self.extensions(terms, needed, min(width, 16))}
                kept = sorted(grown)[:width]
                beams[needed] = [rule.terms for rule in (self.after_swaps(kept[0]), *kept)]

    def after_swaps(self, rule: Rule) -> Rule:
        """Exchange one term for another while that helps."""
        while True:
            fewer = (rule.terms[:i] + rule.terms[i + 1 :] for i in range(len(rule.terms)))
            swapped = min(self.extensions(terms, rule.needed, 1)[0] for terms in fewer)
            if swapped.errors >= rule.errors - self.rounding:
                return rule
            rule = swapped

    def extensions(self, terms: Terms, needed: int, count: int) -> list[Rule]:
        """Return the best rules that have one more term, and keep any that is a record."""
        self.pause(len(terms) + 1)
        errors, given = np.empty((len(self.rows.conditions), 2)), np.array(terms, np.int64)
        try_last_terms(self.rows, given, self.no_terms(1, needed)[0], self.scratch, errors.ravel())
        errors[given >> 1] = errors[:, 1 + self.negations :] = np.inf
        ranked = np.argsort(errors, axis=None, kind="stable")[:count].tolist()
        rules = [Rule(errors.item(term), tuple(sorted((*terms, term))), needed) for term in ranked]
        if rules[0].errors < self.ceiling(len(terms) + 1):
            self.best = rules[0]
        return [rule for rule in rules if rule.errors < math.inf]

    def exhaust(self, size: int, needed: int) -> None:
        rows, reached = self.rows, self.no_terms(size, needed)
        terms, depth = np.full(size, -1 if self.negations else -2, np.int64), 0
        steps = 1 + _WORDS_BETWEEN_PAUSES // (len(rows.labels) + rows.bit_weights.size)
        while depth >= 0 and (ceiling := self.ceiling(size)) > self.floor:
            self.pause(size)
            depth, errors = seek_better_rule(
                rows, self.negations, terms, depth, reached, self.scratch, ceiling, steps
            )
            if errors < ceiling:
                self.best = Rule(errors, tuple(terms.tolist()), needed)

    def no_terms(self, depths: int, needed: int) -> Words:
        reached = np.zeros((depths, needed + 1, len(self.rows.labels)), np.uint64)
        reached[:, 0] = self.rows.present
        return reached


def _contradictions(rows: BitRows) -> float:
    """Rows that meet the same conditions get one answer, so the lighter class among them is always wrong."""
    if not 0 < 64 * rows.conditions.size <= _MOST_BITS_TO_SORT:
        return 0.0
    present, labels, marks = (
        np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(bool)
        for words in (rows.present, rows.labels, rows.conditions)
    )
    patterns = np.ascontiguousarray(np.packbits(marks, axis=0).T)
    groups = np.unique(patterns.view(f"V{patterns.shape[1]}").ravel(), return_inverse=True)[1]
    weights = np.append(np.repeat(rows.word_weights, 64), rows.bit_weights) * present
    return float(np.minimum(*(np.bincount(groups, weights * (labels == y)) for y in (True, False))).sum())


@cache
def _load_kernels() -> None:
    """Keep compiling off the clock, or a first search would find less than later ones."""
    rows = pack_rows([np.eye(2, dtype=bool)], np.ones(2, bool), np.ones(2))
    search = _Search(rows, KINDS["m-of-n"], True, Rule(2.0, (), 1), 0.0, math.inf)
    search.extensions((), 1, 1)
    search.exhaust(2, 1)
