"""What all pictures share. Call `axes` first, pass users' words through `plain`, and return `finished`.

Importing this module first turns a missing Matplotlib into a message that names the remedy.
"""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.extras import from_extra
from separatrix.core.wording import printable
from separatrix.io.atomic import check_output, write_atomically
from separatrix.io.files import PathLike

with from_extra("plot", "Drawing"):
    from matplotlib import font_manager, rc_context
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.text import Text

# Okabe and Ito's colours. Their number shares no factor with that of the markers, so 77 pairs differ.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555")
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = COLOURS
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "p", "*")
INK, FAINT = "#222222", "#DDDDDD"
SIZE, DPI = (7.0, 4.8), 150
FORMATS = ("png", "svg")


class _Picture(Axes):
    """Axes that a notebook shows, though pyplot knows nothing of them."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def panels(count: int, size: tuple[float, float] = SIZE, columns: int | None = None) -> list[Axes]:
    """Return the axes of a new figure, row by row. It needs no display, and leaves pyplot alone."""
    figure = Figure(size, layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    columns = columns or count
    made = [
        figure.add_subplot(-(-count // columns), columns, n + 1, axes_class=_Picture) for n in range(count)
    ]
    for ax in made:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
    return made


def axes(ax: Axes | None = None, size: tuple[float, float] = SIZE) -> Axes:
    """Return the user's axes, or new ones in a figure of this size in inches."""
    if not isinstance(ax, Axes | None):
        raise InputError(f"ax takes one Matplotlib Axes, not {type(ax).__name__}.")
    return panels(1, size)[0] if ax is None else ax


def plain(words: object, most: int = 32) -> str:
    r"""Return a user's words as text that is drawn as it is, at most as wide as `most` letters.

    The middle gives way, as long names often differ only at the end.

    >>> print(plain("$5 to $9"), plain("a very long name, part 2", 16))
    \$5 to \$9 a very lo…part 2
    """
    text = printable(str(words))
    if _width(text) > most:
        head = _start_of(text, most * 3 // 5)
        text = f"{head}…{_start_of(text[::-1], most - 1 - _width(head))[::-1]}"
    # Legends skip a label that begins with an underscore.
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def finished(ax: Axes) -> Axes:
    """Give each text of the axes fonts for the letters that its own lacks, where the machine has them."""
    with_fonts(ax.findobj(Text))
    return ax


def with_fonts(texts: Iterable[Any]) -> None:
    for text in texts:
        if not (words := text.get_text()).isascii():
            spare = [family for letter in words if (family := _family_with(letter))]
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *spare])))


def figure_of(picture: Any) -> Figure:
    """Return the whole figure of some axes, or of a list or array of them."""
    while not isinstance(picture, Figure):
        picture = picture.figure if hasattr(picture, "figure") else picture[0]
    return picture


def rendered(picture: Any, kind: str, dpi: int = DPI) -> bytes:
    """Return the figure of some axes as "png" or "svg". The same picture gives the same bytes."""
    figure, stream = figure_of(picture), io.BytesIO()
    with_fonts(figure.findobj(Text))
    unstamped = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
    with rc_context({"svg.hashsalt": "separatrix"}):
        figure.savefig(stream, format=kind, dpi=dpi, metadata=unstamped)
    return stream.getvalue()


def format_of(path: PathLike, formats: Sequence[str] = FORMATS) -> str:
    if (kind := Path(path).suffix[1:].lower()) not in formats:
        raise InputError(f"{path}: the name must end in {' or '.join(f'.{each}' for each in formats)}.")
    return kind


def save(picture: Any, path: PathLike) -> None:
    """Write the figure of some axes as PNG or SVG, as the name says, whole or not at all."""
    check_output(path)
    content = rendered(picture, format_of(path))
    with write_atomically(path) as stream:
        stream.write(content)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _start_of(text: str, width: int) -> str:
    text = text[:width]
    while _width(text) > width:
        text = text[:-1]
    return text


@cache
def _family_with(letter: str) -> str | None:
    """Return the first family that has a letter, or None if Matplotlib's own has it or none does."""
    for family, path in _fonts():
        if ord(letter) in _letters_of(path):
            return None if family == "DejaVu Sans" else family
    return None


@cache
def _fonts() -> list[tuple[str, str]]:
    """List the upright families, sans-serif first. A last resort has a box for every letter."""
    found = {
        font.name: font.fname
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname)
        if font.style == "normal" and font.weight in (400, "normal") and "Last" not in font.name
    }
    return sorted(found.items(), key=lambda font: (font[0] != "DejaVu Sans", "Sans" not in font[0], font[0]))


@cache
def _letters_of(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
