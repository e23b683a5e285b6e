"""The textbook classes of Boolean functions, each worked out from its definition."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import permutations, product
from numbers import Integral

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools
from separatrix.discrete.expressions import MOST_INPUTS, all_rows
from separatrix.discrete.hypotheses import Hypotheses, Listed, Unrestricted
from separatrix.discrete.proof_search import prove
from separatrix.discrete.proofs import Witness

_MOST_RULE_INPUTS, _MOST_NEGATED_INPUTS, _MOST_THRESHOLD_INPUTS = 12, 9, 5


def all_functions(n_inputs: int) -> Hypotheses:
    """Every function."""
    none = np.zeros(1 << _checked(n_inputs, MOST_INPUTS), bool)
    return Unrestricted(int(n_inputs), none, none)


def conjunctions(n_inputs: int, *, negations: bool = False) -> Hypotheses:
    """All of some inputs hold. The empty conjunction is always true."""
    return _rules(n_inputs, negations, lambda size: [size])


def disjunctions(n_inputs: int, *, negations: bool = False) -> Hypotheses:
    """At least one of some inputs holds. The empty disjunction is always false."""
    return _rules(n_inputs, negations, lambda size: [1])


def m_of_n_rules(n_inputs: int, *, negations: bool = False) -> Hypotheses:
    """At least m of some inputs hold, for any m. So both constants are among them."""
    return _rules(n_inputs, negations, lambda size: range(size + 2))


def threshold_functions(n_inputs: int, *, negations: bool = True) -> Hypotheses:
    """A weighted sum of the inputs passes a threshold. Without negations, no weight is negative."""
    n_inputs = _checked(n_inputs, _MOST_THRESHOLD_INPUTS)
    tables, rows = _rising_thresholds(n_inputs), np.arange(1 << n_inputs)
    flipped = [tables[:, rows ^ flips] for flips in (rows if negations else [0])]
    return Listed.of(n_inputs, np.packbits(np.vstack(flipped), axis=1))


def _rules(n_inputs: int, negations: bool, needs: Callable[[int], Iterable[int]]) -> Hypotheses:
    n_inputs = _checked(n_inputs, _MOST_NEGATED_INPUTS if negations else _MOST_RULE_INPUTS)
    rows, tables = all_rows(n_inputs).astype(np.float32), []
    for signs in product((0, 1, -1) if negations else (0, 1), repeat=n_inputs):
        met = rows @ np.array(signs, np.float32) + signs.count(-1)
        tables += [np.packbits(met >= m) for m in needs(n_inputs - signs.count(0))]
    return Listed.of(n_inputs, np.array(tables))


@cache
def _rising_thresholds(n_inputs: int) -> Bools:
    """Find those with no negative weight: prove or refute each monotone function, up to the inputs' order."""
    tables = np.array([[False], [True]])
    for _ in range(n_inputs):  # A monotone function is two of one input fewer, one implying the other.
        low, high = np.nonzero((tables[:, None] <= tables).all(axis=2))
        tables = np.hstack([tables[low], tables[high]])
    rows, places = all_rows(n_inputs), 1 << np.arange(n_inputs)[::-1]
    codes = [tables @ (1 << (rows[:, order] @ places)) for order in permutations(range(n_inputs))]
    _, firsts, families = np.unique(np.min(codes, axis=0), return_index=True, return_inverse=True)
    proofs = [prove(rows.astype(np.float64), tables[first], lambda: None) for first in firsts]
    return np.asarray(tables[np.array([not isinstance(proof, Witness) for proof in proofs])[families]])


def _checked(n_inputs: int, most: int) -> int:
    if not (isinstance(n_inputs, Integral) and 1 <= n_inputs <= most):
        raise InputError(
            f"For this class, n_inputs must be a whole number from 1 to {most}, not {n_inputs!r}."
        )
    return int(n_inputs)
