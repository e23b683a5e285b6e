"""Sets of Boolean functions, and what is left of one after some rows are seen."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.types import Bools, Ints
from separatrix.discrete.expressions import all_rows

Row = tuple[int, ...]
MOST_LISTED = 1 << 20


@dataclass(frozen=True)
class BooleanFunction:
    """`table` has a digit for each row of inputs, counting up in binary. Equal tables are one function."""

    table: str

    @classmethod
    def of(cls, outputs: Bools) -> "BooleanFunction":
        return cls((outputs.astype(np.uint8) + ord("0")).tobytes().decode())

    def __call__(self, *inputs: int) -> int:
        return int(self.table[_positions([inputs], len(self.table).bit_length() - 1)[0]])


class Hypotheses(ABC):
    """Distinct Boolean functions of `n_inputs` inputs. Iterating lists them."""

    def __init__(self, n_inputs: int) -> None:
        self.n_inputs = n_inputs

    @property
    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[BooleanFunction]: ...

    def consistent(self, X: Any, y: Any) -> "Hypotheses":
        """Return those that give each row of X its label."""
        rows, labels = _positions(X, self.n_inputs), np.asarray(y)
        if labels.shape != rows.shape or not np.isin(labels, (0, 1)).all():
            raise InputError(f"y must have a label, 0 or 1, for each of the {len(rows)} rows.")
        ones, zeros = (np.isin(np.arange(1 << self.n_inputs), rows[labels == label]) for label in (1, 0))
        return self._narrowed(ones, zeros)

    def decided(self, X: Any, y: Any) -> dict[Row, int]:
        """Return each unseen row on which all the consistent functions agree, with their answer."""
        left = self.consistent(X, y)
        if not left.count:
            raise InputError("No function in this class agrees with the rows seen, so it decides nothing.")
        ones, zeros = left._unanimous()
        rows = np.setdiff1d(np.flatnonzero(ones | zeros), _positions(X, self.n_inputs))
        inputs = all_rows(self.n_inputs)[rows].astype(int).tolist()
        return dict(zip(map(tuple, inputs), ones[rows].astype(int).tolist(), strict=True))

    def __repr__(self) -> str:
        count = f"{self.count:,}" if self.count < 1 << 64 else f"2**{self.count.bit_length() - 1}"
        return f"<Boolean functions of {self.n_inputs} inputs: {count}>"

    @abstractmethod
    def _narrowed(self, ones: Bools, zeros: Bools) -> "Hypotheses": ...

    @abstractmethod
    def _unanimous(self) -> tuple[Bools, Bools]:
        """Mark the rows where every function gives 1, and where every function gives 0."""


class Listed(Hypotheses):
    """Functions held as truth tables, eight rows to a byte."""

    def __init__(self, n_inputs: int, tables: Ints) -> None:
        super().__init__(n_inputs)
        self._tables = tables

    @classmethod
    def of(cls, n_inputs: int, packed: Ints) -> "Listed":
        """Keep one of each table."""
        distinct = b"".join(sorted({table.tobytes() for table in packed}))
        return cls(n_inputs, np.frombuffer(distinct, np.uint8).reshape(-1, packed.shape[1]))

    @property
    def count(self) -> int:
        return len(self._tables)

    def __iter__(self) -> Iterator[BooleanFunction]:
        return (BooleanFunction.of(self._unpacked(table)) for table in self._tables)

    def _narrowed(self, ones: Bools, zeros: Bools) -> Hypotheses:
        misses = (~self._tables & np.packbits(ones)) | (self._tables & np.packbits(zeros))
        return Listed(self.n_inputs, self._tables[~misses.any(axis=1)])

    def _unanimous(self) -> tuple[Bools, Bools]:
        always, ever = np.bitwise_and.reduce(self._tables), np.bitwise_or.reduce(self._tables)
        return self._unpacked(always), ~self._unpacked(ever)

    def _unpacked(self, table: Any) -> Bools:
        return np.unpackbits(table, count=1 << self.n_inputs).astype(bool)


class Unrestricted(Hypotheses):
    """Every function that gives 1 on some rows and 0 on others. Each free row doubles the count."""

    def __init__(self, n_inputs: int, ones: Bools, zeros: Bools) -> None:
        super().__init__(n_inputs)
        self._ones, self._zeros, self._free = ones, zeros, np.flatnonzero(~(ones | zeros))

    @property
    def count(self) -> int:
        return 0 if (self._ones & self._zeros).any() else 1 << len(self._free)

    def __iter__(self) -> Iterator[BooleanFunction]:
        if self.count > MOST_LISTED:
            raise InputError(
                f"There are 2**{len(self._free)} functions, and the limit for a list is {MOST_LISTED:,}."
            )
        outputs = self._ones.copy()
        for choice in product((False, True), repeat=len(self._free)) if self.count else ():
            outputs[self._free] = choice
            yield BooleanFunction.of(outputs)

    def _narrowed(self, ones: Bools, zeros: Bools) -> Hypotheses:
        return Unrestricted(self.n_inputs, self._ones | ones, self._zeros | zeros)

    def _unanimous(self) -> tuple[Bools, Bools]:
        return self._ones, self._zeros


def _positions(X: Any, n_inputs: int) -> Ints:
    """Return each row's place in a truth table."""
    rows = np.asarray(X, object)
    if rows.shape != (0,) and (rows.shape[1:] != (n_inputs,) or not np.isin(rows, (0, 1)).all()):
        raise InputError(f"Each row must have {n_inputs} inputs, each 0 or 1.")
    return np.asarray(rows.astype(np.intp).reshape(-1, n_inputs) @ (1 << np.arange(n_inputs)[::-1]))
