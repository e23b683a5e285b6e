"""Rows as bits, 64 to a word, and the kernels that count a rule's errors on them.

A term is a number: 2j is condition j, and 2j + 1 is its negation. `reached[c]` marks the rows that meet at
least c of the terms so far. A row is settled once no further term can change its answer.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from separatrix.core.compile import inlined, kernel
from separatrix.core.types import Bools, Floats, Ints

Words: TypeAlias = NDArray[np.uint64]

# A weight that this many rows share gets words of its own, which are weighed by counting their bits.
_ROWS_FOR_OWN_WORDS = 4
_ONE, _TWO, _FOUR, _TOP_BYTE = map(np.uint64, (1, 2, 4, 56))
_PAIRS, _NIBBLES, _BYTES, _EACH_BYTE = (np.uint64(0x0101010101010101 * k) for k in (0x55, 0x33, 0x0F, 1))


class BitRows(NamedTuple):
    conditions: Words  # (conditions, words)
    labels: Words
    present: Words  # The bits that are rows, and not padding.
    word_weights: Floats  # Of the first words, whose rows all weigh the same.
    bit_weights: Floats  # (the other words, 64)


def pack_rows(blocks: Iterable[Bools], labels: Bools, weights: Floats) -> BitRows:
    """Each block has a row for each of some conditions, and a column for each row of data."""
    order = np.argsort(weights, kind="stable")
    values, counts = np.unique(weights, return_counts=True)
    words = np.where(counts >= _ROWS_FOR_OWN_WORDS, -(-counts // 64), 0)
    in_own_word = np.repeat(words > 0, counts)
    shifts = 64 * (np.cumsum(words) - words) - (np.cumsum(counts) - counts)
    others = order[~in_own_word]
    others = np.pad(others, (0, -len(others) % 64), constant_values=-1)
    row_at = np.append(np.full(64 * words.sum(), -1), others)
    row_at[(np.arange(len(order)) + np.repeat(shifts, counts))[in_own_word]] = order[in_own_word]

    def packed(marks: Bools) -> Words:
        placed = np.ascontiguousarray(marks.take(row_at, axis=-1) & (row_at >= 0))
        return np.packbits(placed, axis=-1, bitorder="little").view("<u8")

    present = packed(np.ones(len(labels), bool))
    conditions = np.vstack([np.zeros((0, len(present)), np.uint64), *map(packed, blocks)])
    own_weights, other_weights = np.repeat(values, words), weights[others].reshape(-1, 64)
    return BitRows(conditions, packed(labels), present, own_weights, other_weights)


@inlined
def _count_bits(word: np.uint64) -> int:
    """LLVM knows this idiom, and emits one instruction for it."""
    word = word - ((word >> _ONE) & _PAIRS)
    word = (word & _NIBBLES) + ((word >> _TWO) & _NIBBLES)
    return np.int32((((word + (word >> _FOUR)) & _BYTES) * _EACH_BYTE) >> _TOP_BYTE)  # type: ignore[return-value]


@inlined
def _errors_among(rows: BitRows, answers: Words, among: Words) -> float:
    total, first = 0.0, len(rows.word_weights)
    for w in range(first):
        total += rows.word_weights[w] * _count_bits((answers[w] ^ rows.labels[w]) & among[w])
    for w in range(first, len(among)):
        wrong = (answers[w] ^ rows.labels[w]) & among[w]
        while wrong:
            rest = wrong & (wrong - _ONE)
            total += rows.bit_weights[w - first, _count_bits((wrong ^ rest) - _ONE)]
            wrong = rest
    return total


@inlined
def _add_term(rows: BitRows, term: int, before: Words, after: Words, least: int, most: int) -> None:
    """Update the counts from `least` to `most`. They go downward, so `after` may be `before`."""
    meets, flip = rows.conditions[term >> 1], np.uint64(0) - np.uint64(term & 1)
    for count in range(most, max(least, 1) - 1, -1):
        had, nearly, has = before[count], before[count - 1], after[count]
        for w in range(len(meets)):
            has[w] = had[w] | (nearly[w] & (meets[w] ^ flip))


@inlined
def _settled_errors(rows: BitRows, reached: Words, terms_left: int, unsettled: Words) -> float:
    needed = len(reached) - 1
    passed, may_pass = reached[needed], reached[max(needed - terms_left, 0)]
    for w in range(len(passed)):
        unsettled[w] = rows.present[w] & (passed[w] | ~may_pass[w])
    errors = _errors_among(rows, passed, unsettled)
    for w in range(len(passed)):
        unsettled[w] ^= rows.present[w]
    return errors


@inlined
def _weight_of(rows: BitRows, marks: Words, scratch: Words) -> float:
    for w in range(len(marks)):
        scratch[w] = ~rows.labels[w]
    return _errors_among(rows, scratch, marks)


@kernel
def try_last_terms(rows: BitRows, terms: Ints, reached: Words, scratch: Words, errors: Floats) -> None:
    """Give the errors of `terms` with each possible term added. `reached` starts as that of no terms."""
    for term in terms:
        _add_term(rows, term, reached, reached, 1, len(reached) - 1)
    settled = _settled_errors(rows, reached, 1, scratch[0])
    at_stake = _weight_of(rows, scratch[0], scratch[1])
    for j in range(len(rows.conditions)):
        wrong = _errors_among(rows, rows.conditions[j], scratch[0])
        errors[2 * j], errors[2 * j + 1] = settled + wrong, settled + at_stake - wrong


@kernel
def seek_better_rule(
    rows: BitRows,
    negations: bool,
    terms: Ints,
    depth: int,
    reached: Words,
    scratch: Words,
    ceiling: float,
    steps: int,
) -> tuple[int, float]:
    """Walk the rules of two or more terms, passing over any whose settled rows already reach the ceiling.

    Return the depth from which to resume, which is -1 at the end, and errors. If those are below the
    ceiling, `terms` holds their rule. `reached[d]` is that of the first d terms.
    """
    size, needed, n_conditions = len(terms), reached.shape[1] - 1, len(rows.conditions)
    stride, unsettled = 1 if negations else 2, scratch[0]
    while depth >= 0 and steps > 0:
        terms[depth] += stride
        first, terms_left = (terms[depth] >> 1) + 1, size - depth - 1
        if first + terms_left > n_conditions:
            depth -= 1
            continue
        after = reached[depth + 1]
        _add_term(rows, terms[depth], reached[depth], after, needed - terms_left, min(needed, depth + 1))
        settled = _settled_errors(rows, after, terms_left, unsettled)
        steps -= 4
        if settled >= ceiling:
            continue
        if terms_left > 1:
            depth += 1
            terms[depth] = 2 * first - stride
            continue
        # One count serves a condition and its negation, which errs on just the other unsettled rows.
        at_stake = _weight_of(rows, unsettled, scratch[1]) if negations else np.inf
        least = room = ceiling - settled
        for j in range(first, n_conditions):
            wrong = _errors_among(rows, rows.conditions[j], unsettled)
            if min(wrong, at_stake - wrong) < least:
                least, terms[size - 1] = min(wrong, at_stake - wrong), 2 * j + (at_stake - wrong < wrong)
        steps -= n_conditions - first
        if least < room:
            return depth, settled + least
    return depth, np.inf
