"""Boolean functions as people write them: an expression, or a truth table. Nothing is run as code."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools

MOST_INPUTS, MOST_CHARACTERS, MOST_DEPTH = 16, 10_000, 100

_SPELLINGS = {
    "not": "not ! ~ ¬",
    "and": "and & && * ∧ · /\\",
    "nand": "nand ⊼",
    "xor": "xor ^ != ⊕ ⊻",
    "or": "or | || + ∨ \\/",  # noqa: RUF001
    "nor": "nor ⊽",
    "implies": "implies -> => → ⇒",
    "iff": "iff xnor <-> <=> == = ↔ ⇔ ≡",
    "true": "true 1",
    "false": "false 0",
    "(": "(",
    ")": ")",
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_TOKEN = re.compile("|".join([r"\w+", *map(re.escape, sorted(_KINDS, key=len, reverse=True)), r"\S"]))
# How tightly each operator binds, and what it does.
_OPERATORS: dict[str, tuple[int, Callable[[Bools, Bools], Bools]]] = {
    "iff": (1, lambda a, b: a == b),
    "implies": (2, lambda a, b: ~a | b),
    "or": (3, lambda a, b: a | b),
    "nor": (3, lambda a, b: ~(a | b)),
    "xor": (4, lambda a, b: a ^ b),
    "and": (5, lambda a, b: a & b),
    "nand": (5, lambda a, b: ~(a & b)),
}
_TIGHTEST = 6


class TruthTable(NamedTuple):
    names: list[str]
    outputs: Bools  # For each of `all_rows`.


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def all_rows(n_inputs: int) -> Bools:
    """Return every row of inputs, counting up in binary, so that the last input changes fastest."""
    return np.asarray(np.arange(1 << n_inputs)[:, None] >> np.arange(n_inputs)[::-1] & 1, bool)


def input_names(n_inputs: int) -> list[str]:
    return [chr(ord("a") + i) for i in range(n_inputs)]


def read_truth_table(text: str) -> TruthTable:
    if stray := re.search(r"[^01\s,_]", text):
        raise InputError(f"The truth table, character {stray.start() + 1}: {stray[0]!r} is not 0 or 1.")
    digits = re.findall("[01]", text)
    if len(digits).bit_count() != 1 or not 2 <= len(digits) <= 1 << MOST_INPUTS:
        raise InputError(
            f"The truth table needs a digit for each row: 2, 4, 8 and so on, up to {1 << MOST_INPUTS:,}. "
            f"It has {len(digits):,}."
        )
    return TruthTable(input_names(len(digits).bit_length() - 1), np.array(digits) == "1")


def read_expression(text: str) -> TruthTable:
    """Return the inputs, in order of first use, and the function's values.

    >>> names, outputs = read_expression("rain -> !dry")
    >>> names, outputs.astype(int).tolist()
    (['rain', 'dry'], [1, 1, 1, 0])
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The expression has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}."
        )
    tokens = [
        _Token(_KINDS.get(m[0].lower(), "name" if m[0].isidentifier() else "stray"), m[0], m.start() + 1)
        for m in _TOKEN.finditer(text)
    ]
    names = list(dict.fromkeys(token.text for token in tokens if token.kind == "name"))
    if len(names) > MOST_INPUTS:
        raise InputError(f"The expression has {len(names)} variables, and the limit is {MOST_INPUTS}.")
    parser = _Parser([*tokens, _Token("end", "", len(text) + 1)], names)
    outputs = parser.expression(0, 0)
    parser.expect("end", "an operator, such as and, or, xor or implies")
    if not names:
        raise InputError('The expression has no variables. Name some, as in "a xor b".')
    return TruthTable(names, outputs)


class _Parser:
    """Precedence climbing, in which the value of each part is its column of the truth table."""

    def __init__(self, tokens: list[_Token], names: list[str]) -> None:
        self._left = tokens[::-1]
        self._columns: dict[str, Bools] = dict(zip(names, all_rows(len(names)).T.copy(), strict=True))
        self._n_rows = 1 << len(names)

    def expression(self, weakest: int, depth: int) -> Bools:
        if depth > MOST_DEPTH:
            raise self._mistake(f"this is nested too deeply. The limit is {MOST_DEPTH} levels")
        value = self._operand(depth)
        while (kind := self._left[-1].kind) in _OPERATORS and _OPERATORS[kind][0] >= weakest:
            self._left.pop()
            strength, apply = _OPERATORS[kind]
            value = apply(value, self.expression(strength + (kind != "implies"), depth + 1))
        return value

    def expect(self, kind: str, wanted: str) -> _Token:
        if (token := self._left[-1]).kind != kind:
            raise self._mistake(
                f"found {repr(token.text[:30]) if token.text else 'the end'}, but expected {wanted}"
            )
        return self._left.pop()

    def _operand(self, depth: int) -> Bools:
        if self._left[-1].kind not in ("not", "(", "true", "false"):
            return self._columns[self.expect("name", "a variable, 'not' or '('").text]
        kind, _, place = self._left.pop()
        if kind == "not":
            return ~self.expression(_TIGHTEST, depth + 1)
        if kind != "(":
            return np.full(self._n_rows, kind == "true")
        value = self.expression(0, depth + 1)
        self.expect(")", f"an operator, or ')' to close the '(' at character {place}")
        return value

    def _mistake(self, cause: str) -> InputError:
        return InputError(f"The expression, character {self._left[-1].place}: {cause}.")
