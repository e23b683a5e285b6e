"""An exported file's command line, from CSV to CSV. Only the standard library."""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.features.spelling import name_key
from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.csv_output import FORMULA_START, HARMLESS
from separatrix.io.notes import quoted
from separatrix.io.records import Record, quotes_enclose_cells, split_record
from separatrix.model.export.plain_cells import Context, Row
from separatrix.model.export.plain_model import Columns, Indices, PlainModel

# The rows by line number, the separator of their cells, and the rows' key for each of the file's columns.
Sheet = tuple[dict[int, Row], str, dict[str, str]]
Reader = Callable[[Any, list[str]], Sheet]

_LINES_TO_FIT = 200


def read_csv(inputs: Columns, lines: list[str]) -> Sheet:
    """Read a table that begins on the first line that is not blank."""
    start = next(number for number, line in enumerate(lines) if line.strip())
    known = set(map(name_key, inputs.names))

    def fit(separator: str) -> tuple[int, int, int]:
        sample = [record.cells for record in _records(lines[: start + _LINES_TO_FIT], start, separator)]
        width = len(sample[0])
        alike = sum(len(cells) == width for cells in sample)
        is_expected = width > 1 and len(inputs.names) - width in (0, 1)
        return len(known.intersection(map(name_key, sample[0]))), alike * is_expected, alike

    separator = max(",;\t| ", key=fit)
    records = list(_records(lines, start, separator))
    while len(records) > 1 and not any(records[-1].cells):
        records.pop()
    if inputs.has_header or fit(separator)[0] >= len(inputs.needed):
        header = [name or f"column {number}" for number, name in enumerate(records.pop(0).cells, 1)]
        names = inputs.training_names(header)
    else:
        header = names = inputs.names_by_position(len(records[0].cells))
    if len(set(names)) < len(names):
        raise InputError(f"Two columns are named {quoted(Counter(names).most_common(1)[0][0])}. Rename one.")
    rows: dict[int, Row] = {}
    for line, cells in records:
        if len(cells) == len(names):
            rows[line + 1] = dict(zip(names, cells, strict=True))
        elif any(cells):
            raise InputError(f"Line {line + 1} has {len(cells)} cells, not {len(names)}. Fix or delete it.")
    return rows, separator, dict(zip(header, names, strict=True))


def _records(lines: list[str], start: int, separator: str) -> Iterator[Record]:
    trusts_quotes = quotes_enclose_cells(lines, separator)
    while start < len(lines) and (split := split_record(lines, start, separator, trusts_quotes)):
        yield Record(start, split.cells)
        start += split.length


def read_libsvm(inputs: Indices, lines: list[str]) -> Sheet:
    rows: dict[int, Row] = {}
    for number, line in enumerate(lines, 1):
        if words := line.partition("#")[0].split():
            pairs = [word.partition(":")[::2] for word in words[":" not in words[0] :] if word[:4] != "qid:"]
            rows[number] = dict(pairs)
            if len(rows[number]) < len(pairs) or "," in words[0]:
                raise InputError(f"Line {number} is not a label and then index:value, once for each index.")
    return rows, " ", {}


def main(model: PlainModel, read: Reader) -> None:
    parser = argparse.ArgumentParser(description="Write a prediction for each row, as CSV.")
    parser.add_argument("data", nargs="?", default="-", help="the rows; standard input if left out")
    parser.add_argument("-o", "--output", help="write here instead of to stdout")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="COL", help="copy a column; repeatable"
    )
    parser.add_argument("--encoding", default="utf-8", help="that of the rows, such as cp1252")
    parser.add_argument("--decimal", choices=["point", "comma"])
    parser.add_argument("--date-order", choices=["day-first", "month-first"])
    options = parser.parse_args()
    options.output = None if options.output == "-" else options.output
    try:
        if options.output:
            check_output(options.output, options.data, __file__)
        text = _as_csv(_predictions(model, read, options))
        if options.output:
            with write_atomically(options.output) as stream:
                stream.write(text.encode())
        else:
            with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
                stream.write((_printable(text) if stream.isatty() else text).encode())
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(1)
    except UnicodeError:
        sys.exit(f"Error: the rows are not {options.encoding} text. Pass --encoding, such as cp1252.")
    except (ValueError, LookupError, OSError) as error:
        sys.exit(f"Error: {_printable(str(error))}")


def _predictions(model: PlainModel, read: Reader, options: argparse.Namespace) -> Iterable[list[Any]]:
    data = sys.stdin.buffer.read() if options.data == "-" else Path(options.data).read_bytes()
    text = data.decode(options.encoding).removeprefix("\ufeff").rstrip("\r\n")
    rows, separator, names = read(model.inputs, re.split(r"\r\n?|\n", text)) if text.strip() else ({}, "", {})
    if not rows:
        raise InputError("There are no rows of data.")
    if missing := [name for name in options.keep if name not in names]:
        raise InputError(f"There is no column {quoted(missing[0])} to keep.")
    header = model.output.header()
    kept: dict[str, str] = {}
    for name in dict.fromkeys(options.keep):
        title = name
        while title in header or title in kept:
            title = f"input_{title}"
        kept[title] = names[name]
    yield [*kept, *header]
    context = Context(list(rows.values()), model.trained_mark, options.decimal, options.date_order, separator)
    counts: Counter[str] = Counter()
    for line, row in rows.items():
        try:
            scores = model.weigh(model.inputs.terms(row, context))
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
        counts.update(dict.fromkeys(context.notes, 1))
        context.notes.clear()
        yield [row[column] for column in kept.values()] + model.output.cells(scores)
    for note, count in counts.items():
        print(f"Note, on {count:,} of {len(rows):,} rows: {_printable(note)}", file=sys.stderr)


def _as_csv(rows: Iterable[list[Any]]) -> str:
    return "".join(",".join(map(_csv_cell, row)) + "\n" for row in rows)


def _csv_cell(cell: str | float) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return repr(cell)
    if re.match(FORMULA_START, cell) and not re.fullmatch(HARMLESS, cell):
        cell = "'" + cell
    # Before Python 3.13, `csv.writer` may leave a carriage return unquoted.
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[",\r\n]', cell) else cell


def _printable(text: str) -> str:
    """A cell must not be able to redraw the screen."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
