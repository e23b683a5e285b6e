"""What SQLite, DuckDB and PostgreSQL each spell in their own way."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import ClassVar

from separatrix.core.errors import InputError
from separatrix.core.extras import from_extra
from separatrix.io.notes import quoted

with from_extra("sql", "Exporting SQL"):
    from sqlglot import exp

_SPACES = "\t\n\r\N{NO-BREAK SPACE}"
_MOST_ARGUMENTS = 100  # SQLite allows a function 127.


class Dialect(ABC):
    """Methods take and return pieces of SQL, unless an argument is called `name`, `text` or `value`."""

    name: ClassVar[str]
    title: ClassVar[str]
    most_columns: ClassVar[int]
    longest_name: ClassVar[int | None] = None  # In bytes.
    lowers_all_letters: ClassVar[bool] = False  # Otherwise `lower` changes only A to Z.
    # Ends a subquery that the planner must not merge, as it would copy each expression into every use.
    fence: ClassVar[str] = ""
    _greatest: ClassVar[str] = "greatest"
    _least: ClassVar[str] = "least"

    def identifier(self, name: str) -> str:
        if not name or re.search("[\0\ud800-\udfff]", name):
            raise InputError(f"SQL has no way to write the name {name!a}. Rename it.")
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def identity(self, name: str) -> bytes:
        """Return what the engine tells names apart by."""
        return name.encode(errors="replace").lower()

    def string(self, text: str) -> str:
        """Write backslashes and unprintable characters by number, so that no setting changes them."""
        pieces: list[exp.Expression] = []
        for is_safe, run in groupby(text, lambda char: char.isprintable() and char != "\\"):
            if is_safe:
                pieces.append(exp.Literal.string("".join(run)))
            else:
                pieces += [exp.Chr(expressions=[exp.Literal.number(ord(char))]) for char in run]
        written = [piece.sql(self.name) for piece in pieces] or ["''"]
        return written[0] if len(written) == 1 else f"({' || '.join(written)})"

    def strings(self, texts: Iterable[str]) -> str:
        return f"({', '.join(map(self.string, sorted(texts)))})"

    def number(self, value: float) -> str:
        """Write a double. A bare 0.1 is a decimal in two of the engines, and 1 / 2 is 0 in two."""
        if not math.isfinite(value):
            raise InputError("The model holds a number beyond double precision. Rescale its columns.")
        return self._double_literal(repr(float(value) + 0.0))

    def double(self, sql: str) -> str:
        return f"CAST({sql} AS DOUBLE PRECISION)"

    def greatest(self, items: Sequence[str]) -> str:
        if len(items) > _MOST_ARGUMENTS:
            starts = range(0, len(items), _MOST_ARGUMENTS)
            items = [self.greatest(items[start : start + _MOST_ARGUMENTS]) for start in starts]
        return items[0] if len(items) == 1 else f"{self._greatest}({', '.join(items)})"

    def held_within(self, sql: str, reach: float) -> str:
        return f"{self._greatest}({self._least}({sql}, {self.number(reach)}), {self.number(-reach)})"

    def lower(self, sql: str) -> str:
        return f"lower({sql})"

    @abstractmethod
    def _double_literal(self, digits: str) -> str: ...

    @abstractmethod
    def text(self, cell: str) -> str:
        """A cell of any type as text, which is compared byte by byte."""

    @abstractmethod
    def exact_cell(self, cell: str, tidied: str) -> str:
        """A cell of a number column in a form that loses no digit. `tidied` is its tidied text."""

    @abstractmethod
    def is_boolean(self, cell: str) -> str: ...

    @abstractmethod
    def is_fractional(self, cell: str) -> str:
        """Whether a cell is of a numeric type with fractions, whose point is thus beyond doubt."""

    @abstractmethod
    def is_number(self, sql: str) -> str:
        """Whether an `exact_cell` is a number, or is text such as -1.5 or 2e3."""

    @abstractmethod
    def matches(self, sql: str, *globs: str) -> str:
        """Whether text fits any of the patterns, which have [sets], and * only at their ends."""

    @abstractmethod
    def single_spaced(self, sql: str) -> str:
        """Text with no spaces around it, and one for each run of them inside."""

    @abstractmethod
    def days(self, date: str) -> str:
        """The days from 1970 to a valid YYYY-MM-DD."""

    @abstractmethod
    def month(self, seconds: str) -> str:
        """The month in UTC, from 1 to 12."""


class SQLite(Dialect):
    name, title, most_columns = "sqlite", "SQLite", 2000
    fence = "LIMIT -1 OFFSET 0"
    _greatest, _least = "max", "min"

    def _double_literal(self, digits: str) -> str:
        return digits

    def double(self, sql: str) -> str:
        return f"CAST({sql} AS REAL)"

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT)"

    def exact_cell(self, cell: str, tidied: str) -> str:
        return f"CASE WHEN typeof({cell}) IN ('integer', 'real') THEN {cell} ELSE {tidied} END"

    def is_boolean(self, cell: str) -> str:
        return f"typeof({cell}) = 'integer' AND {cell} IN (0, 1)"

    def is_fractional(self, cell: str) -> str:
        return f"(typeof({cell}) = 'real')"

    def is_number(self, sql: str) -> str:
        # A cast makes 0 of any word, but a comparison converts only text that is wholly a number.
        return f"CAST({sql} AS NUMERIC) = {sql}"

    def matches(self, sql: str, *globs: str) -> str:
        tests = " OR ".join(f"{sql} GLOB {self.string(glob)}" for glob in globs)
        return f"({tests})"

    def single_spaced(self, sql: str) -> str:
        """With no regular expressions, a run of more than four spaces is only shortened."""
        for space in _SPACES:
            sql = f"replace({sql}, {self.string(space)}, ' ')"
        return f"replace(replace(trim({sql}), '  ', ' '), '  ', ' ')"

    def days(self, date: str) -> str:
        return f"(julianday({date}) - 2440587.5)"

    def month(self, seconds: str) -> str:
        return f"CAST(substr(date(floor({seconds}), 'unixepoch'), 6, 2) AS INTEGER)"


class _Typed(Dialect):
    """An engine whose columns have types. The SELECT cannot know them, so every cell is read as text."""

    _float32: ClassVar[str]
    _boolean: ClassVar[str]
    _fractional: ClassVar[str]  # A pattern for the names of types.

    @abstractmethod
    def _type_of(self, cell: str) -> str: ...

    @abstractmethod
    def _contains(self, sql: str, pattern: str) -> str: ...

    def text(self, cell: str) -> str:
        return f'CAST({cell} AS TEXT) COLLATE "C"'

    def exact_cell(self, cell: str, tidied: str) -> str:
        text = f"CAST({cell} AS TEXT)"
        # A float32 prints as 0.1, but the model would see 0.10000000149.
        widened = f"lower(CAST({self.double(f'CAST({text} AS REAL)')} AS TEXT))"
        return (
            f"CASE {self._type_of(cell)} WHEN '{self._float32}' THEN {widened} WHEN '{self._boolean}' THEN "
            f"CASE {text} WHEN 'true' THEN '1' WHEN 'false' THEN '0' END ELSE {tidied} END"
        )

    def is_boolean(self, cell: str) -> str:
        return f"{self._type_of(cell)} = '{self._boolean}'"

    def is_fractional(self, cell: str) -> str:
        return self._contains(self._type_of(cell), self._fractional)

    def is_number(self, sql: str) -> str:
        return self._contains(sql, "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,3})?$")

    def matches(self, sql: str, *globs: str) -> str:
        patterns = (f"^{glob}$".removeprefix("^*").removesuffix("*$") for glob in globs)
        return self._contains(sql, "|".join(patterns))

    def single_spaced(self, sql: str) -> str:
        return f"trim(regexp_replace({sql}, {self.string(f'[ {_SPACES}]+')}, ' ', 'g'))"

    def days(self, date: str) -> str:
        return self.double(f"CAST({date} AS DATE) - DATE '1970-01-01'")


class DuckDB(_Typed):
    name, title, most_columns = "duckdb", "DuckDB", 10_000
    lowers_all_letters = True
    _float32, _boolean = "FLOAT", "BOOLEAN"
    _fractional = "^(FLOAT|DOUBLE|DECIMAL)"

    def _double_literal(self, digits: str) -> str:
        return digits if "e" in digits else f"{digits}e0"

    def _type_of(self, cell: str) -> str:
        return f"typeof({cell})"

    def _contains(self, sql: str, pattern: str) -> str:
        return f"regexp_matches({sql}, {self.string(pattern)})"

    def lower(self, sql: str) -> str:
        # The one letter that DuckDB would merge with another, where the model keeps them apart.
        dotted = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}"
        return f"lower(replace({sql}, '{dotted}', '{dotted.casefold()}'))"

    def month(self, seconds: str) -> str:
        return f"month(epoch_ms(CAST(floor({seconds}) * 1000 AS BIGINT)))"


class PostgreSQL(_Typed):
    name, title, most_columns = "postgres", "PostgreSQL", 1600
    longest_name = 63
    fence = "OFFSET 0"
    _float32, _boolean = "real", "boolean"
    _fractional = "^(real|double precision|numeric)$"

    def identity(self, name: str) -> bytes:
        return name.encode(errors="replace")[: self.longest_name].decode(errors="ignore").encode()

    def string(self, text: str) -> str:
        if "\0" in text:
            raise InputError(
                f"PostgreSQL's text cannot hold the NUL in {text!a}. Rename it, and train again."
            )
        return super().string(text)

    def _double_literal(self, digits: str) -> str:
        return f"{digits}::float8"

    def _type_of(self, cell: str) -> str:
        return f"pg_typeof({cell})::text"

    def _contains(self, sql: str, pattern: str) -> str:
        return f"({sql} ~ {self.string(pattern)})"

    def month(self, seconds: str) -> str:
        return f"date_part('month', to_timestamp(floor({seconds})) AT TIME ZONE 'UTC')"


def dialect_named(name: str) -> Dialect:
    for dialect in (SQLite(), DuckDB(), PostgreSQL()):
        if name.lower() in (dialect.name, dialect.title.lower()):
            return dialect
    raise InputError(f"--dialect takes sqlite, duckdb or postgres, not {quoted(name)}.")
