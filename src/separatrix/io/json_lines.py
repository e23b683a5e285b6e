"""Reading JSON Lines: an object on each line, whose keys are the columns."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.errors import InputError
from separatrix.io.files import PathLike, name_of
from separatrix.io.notes import counted, note, quoted
from separatrix.io.table import Table
from separatrix.io.text_blocks import text_blocks
from separatrix.io.written_numbers import beyond_doubt

_Object: TypeAlias = dict[str, Any]
_Kinds: TypeAlias = dict[str, set[type]]

# Keys that are data, such as ids, would ask for a table that is nearly all gaps.
_MOST_GAPS = 100_000_000
_TYPES = {
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
    frozenset({bool}): pl.Boolean,
}


class _Objects(NamedTuple):
    rows: list[_Object]
    places: list[int]
    place_word: str = "line"


def read_json_lines(path: PathLike, encoding: str, *, whole: bool) -> Iterator[Table]:
    source, blocks = name_of(path), text_blocks(path, encoding)
    first_blocks = list(islice(blocks, 2))
    if not first_blocks:
        raise InputError(f"{source}: the file is empty.")
    is_array = first_blocks[0].lstrip().startswith("[")
    blocks = chain(first_blocks, blocks)
    if whole or is_array or len(first_blocks) == 1:
        text = "\n".join(blocks)
        parts: Iterable[_Objects] = [_array(text, source)] if is_array else list(_lines([text], source))
        kinds = _kinds(parts, source)
    else:
        # A key or a type may first appear on the last line, and all batches must have the same columns.
        kinds = _kinds(_lines(blocks, source), source)
        parts = _lines(text_blocks(path, encoding), source)
    count = last = 0
    for rows, places, place_word in parts:
        if rows:
            count, last = count + len(rows), places[-1]
            columns = {_valid(name): _column([row.get(name) for row in rows], kinds[name]) for name in kinds}
            yield Table(pl.DataFrame(columns), source, np.array(places), place_word=place_word)
    if last > count:
        note(f"{source}: skipped {counted(last - count, 'empty row')}.")


def _lines(blocks: Iterable[str], source: str) -> Iterator[_Objects]:
    number = 0
    for block in blocks:
        objects = _Objects([], [])
        for line in block.split("\n"):
            number += 1
            if line := line.strip().removeprefix("\ufeff"):
                objects.rows.append(_row(_parse(line, source, number), source, "line", number))
                objects.places.append(number)
        yield objects


def _array(text: str, source: str) -> _Objects:
    rows = [_row(item, source, "item", number) for number, item in enumerate(_parse(text, source, 1), 1)]
    return _Objects(rows, list(range(1, len(rows) + 1)), "item")


def _parse(text: str, source: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise InputError(
            f"{source}, line {line + error.lineno - 1}: this is not valid JSON ({cause}). "
            f"Each line must hold one whole object. Fix or delete the line."
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}, line {line}: {error}. Fix or delete the line.") from None


def _flat(pairs: list[tuple[str, Any]]) -> _Object:
    """Name a nested value by its path, such as "address.town". The decoder works from the inside out."""
    row = dict(pairs)
    if dict in map(type, row.values()) and len(row) == len(pairs):
        pairs = [(key, value) for key, value in pairs if type(value) is not dict]
        pairs += [
            (f"{key}.{k}", v) for key, inner in row.items() if type(inner) is dict for k, v in inner.items()
        ]
        row = dict(pairs)
    if len(row) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} appears twice")
    return row


_DECODER = json.JSONDecoder(object_pairs_hook=_flat, strict=False)


def _row(value: Any, source: str, place_word: str, place: int) -> _Object:
    if isinstance(value, dict):
        return value
    raise InputError(
        f"{source}, {place_word} {place}: expected an object with named values, such as "
        f'{{"size": 3}}, not {quoted(json.dumps(value))}. Fix or delete it.'
    )


def _kinds(parts: Iterable[_Objects], source: str) -> _Kinds:
    """Return each column's types, with the columns in the order of their first use."""
    kinds: _Kinds = {}
    for rows, _, _ in parts:
        names = dict.fromkeys(chain.from_iterable(rows))
        if len(names | kinds) * len(rows) - sum(map(len, rows)) > _MOST_GAPS:
            raise InputError(
                f"{source}: the objects have {len(names | kinds):,} different keys, and few each. "
                f"Keys must name columns. Move names that are data, such as ids, into values."
            )
        for name in names:
            values = [row.get(name) for row in rows]
            found = kinds.setdefault(name, set())
            found |= set(map(type, values)) - {type(None)}
            if int in found and any(type(value) is int and abs(value) >= 2**63 for value in values):
                found.add(str)
    if not kinds:
        raise InputError(f"{source}: there are no rows of data.")
    return kinds


def _column(values: list[Any], kinds: set[type]) -> pl.Series:
    if dtype := _TYPES.get(frozenset(kinds)):
        return pl.Series(values, dtype=dtype, strict=False)
    if kinds - {str}:  # Mixed types are read as a CSV file's cells would be.
        values = [value if value is None or isinstance(value, str) else _as_text(value) for value in values]
    try:
        cells = pl.Series(values, dtype=pl.String)
    except (UnicodeError, TypeError):
        cells = pl.Series([value and _valid(value) for value in values], dtype=pl.String)
    return cells.str.strip_chars().replace("", None)


def _as_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return beyond_doubt(text) if isinstance(value, float) else text


def _valid(text: str) -> str:
    """Replace the half of an emoji that is left where a program cut a text short."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
