"""Reading CSV and its kin as people save them. Every line becomes a row, a note or an error."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise

from separatrix.core.errors import InputError
from separatrix.io.data_rows import Part, data_rows
from separatrix.io.files import PathLike, name_of
from separatrix.io.layout import Layout, column_names, find_layout, tell_of_title
from separatrix.io.notes import counted, note
from separatrix.io.splitting import Block, split_block
from separatrix.io.table import Table
from separatrix.io.text_blocks import text_blocks

_SAMPLE_CHARACTERS = 1 << 20
_MOST_CELLS = 1_200_000


def read_delimited(
    path: PathLike, expected_names: Collection[str] | None, encoding: str, *, whole: bool
) -> Iterator[Table]:
    source, blocks = name_of(path), text_blocks(path, encoding)
    first_blocks, length = [], 0
    while length <= _SAMPLE_CHARACTERS and (block := next(blocks, "")):
        first_blocks.append(block)
        length += len(block) + 1
    text = "\n".join(first_blocks)
    sample_end = text.find("\n", _SAMPLE_CHARACTERS)
    top = text[: sample_end if sample_end > 0 else None].split("\n")
    if (layout := find_layout(top, expected_names)) is None:
        raise InputError(f"{source}: the file is empty.")
    tell_of_title(source, [line for line in top[: layout.first.line] if line.strip(f"{layout.separator} \t")])

    texts = chain(first_blocks, blocks)
    parts = _parts(texts if whole else _of_few_cells(texts, layout.separator), layout, source, tells=True)
    return data_rows(parts, None if whole else lambda: _parts(text_blocks(path, encoding), layout, source))


def _of_few_cells(blocks: Iterable[str], separator: str) -> Iterator[str]:
    """Halve blocks of very short cells, as a cell takes the same memory however short it is."""
    for block in blocks:
        top = block[: max(block.rfind("\n", 0, len(block) // 2), 0)].rstrip("\n")
        if top and block.count(separator) > _MOST_CELLS:
            yield from _of_few_cells([top, block[len(top) + 1 :]], separator)
        else:
            yield block


def _parts(blocks: Iterable[str], layout: Layout, source: str, *, tells: bool = False) -> Iterator[Part]:
    names = column_names(layout.first.cells, layout.has_header, source)
    line = doubts = first_doubt = 0
    unfinished: list[str] = []
    for block, following in pairwise(chain(blocks, [""])):
        text = "\n".join([*unfinished, block])
        end = line + text.count("\n") + 1
        if end <= layout.first.line:
            line = end
            continue
        if line < layout.first.line:
            text, line = text.split("\n", layout.first.line - line)[-1], layout.first.line
        rows, unfinished, in_doubt = split_block(Block(text, source, line, bool(following)), layout)
        if in_doubt:
            doubts, first_doubt = doubts + len(in_doubt), first_doubt or line + in_doubt[0] + 1
        frame, lines, blank = rows
        frame.columns = names
        yield Part(Table(frame, source, line + lines + 1, layout.has_header, layout.separator), blank)
        line = end - len(unfinished)
    if tells and doubts:
        reading = "one cell with line breaks" if layout.trusts_quotes else "plain characters"
        note(
            f"{source}, line {first_doubt}: a pair of quotes spans lines that could each be a row. "
            f"Read {counted(doubts, 'such pair')} as {reading}."
        )
