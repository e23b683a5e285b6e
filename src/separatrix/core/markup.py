"""Blocks as HTML. It is built as a tree, so users' words can only ever be text."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from separatrix.core.blocks import Block, Grid, Line, Piece, Verbatim, as_words
from separatrix.core.wording import printable

# A notebook brings its own colours and drops style sheets, so only the layout is set, and in place.
_SIDES = {"<": "text-align:left", ">": "text-align:right;white-space:nowrap"}
_TAGS = {"strong": "strong", "best": "strong", "caution": "em", "code": "code"}


def as_html(blocks: Iterable[Block]) -> str:
    """
    >>> as_html([Line("<b> & co")])
    '<div class="separatrix"><p><span>&lt;b&gt; &amp; co</span></p></div>'
    """
    root = Element("div", {"class": "separatrix"})
    for block in blocks:
        if isinstance(block, Line):
            if block.pieces:  # A blank line is only for plain text.
                _add_words(SubElement(root, "p"), block.pieces)
        elif isinstance(block, Verbatim):
            SubElement(root, "pre").text = "\n".join(map(printable, block.lines))
        elif block.rows:
            _add_table(SubElement(root, "div", {"class": "grid"}), block)
    return tostring(root, encoding="unicode", method="html")


def _add_table(parent: Element, grid: Grid) -> None:
    table = SubElement(parent, "table")
    if grid.heading:
        _add_row(SubElement(table, "thead"), "th", grid.heading, grid.sides)
    body = SubElement(table, "tbody")
    for row in grid.rows:
        _add_row(body, "td", row, grid.sides)


def _add_row(parent: Element, tag: str, cells: Sequence[Piece], sides: str) -> None:
    row = SubElement(parent, "tr")
    for cell, side in zip(cells, sides, strict=True):
        indent = ";padding-left:1.8em" if as_words(cell).text.startswith("  ") else ""
        _add_words(SubElement(row, tag, style=_SIDES[side] + indent), [cell])


def _add_words(parent: Element, pieces: Iterable[Piece]) -> None:
    for text, tone in map(as_words, pieces):
        marks: dict[str, str] = {"class": tone} if tone else {}
        if "$" in text or "\\" in text:  # Or a notebook would set what lies between two as mathematics.
            marks["class"] = f"{tone} tex2jax_ignore mathjax_ignore".lstrip()
        SubElement(parent, _TAGS.get(tone, "span"), marks).text = printable(text)
