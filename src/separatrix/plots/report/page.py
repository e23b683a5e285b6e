"""The parts of a page, and turning them into one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from separatrix import __version__
from separatrix.core.blocks import Block
from separatrix.core.extras import from_extra
from separatrix.core.markup import as_html
from separatrix.core.wording import printable
from separatrix.io.atomic import write_atomically
from separatrix.io.files import PathLike

with from_extra("plot", "A report"):
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup


class Picture(NamedTuple):
    svg: str
    caption: str
    is_wide: bool = False


class Tile(NamedTuple):
    name: str
    value: str
    remark: str


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = ()
    pictures: Sequence[Picture] = ()
    details: Sequence[Block] = ()  # Set below the pictures.
    slider: dict[str, Any] | None = None


@dataclass(frozen=True)
class Page:
    kind: str
    title: str
    lead: Sequence[Block]
    tiles: Sequence[Tile]
    sections: Sequence[Section]

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"blocks": lambda blocks: Markup(as_html(blocks)), "printable": printable}
        script, style = (
            (files(__package__) / "templates" / name).read_text("utf-8") for name in ("slider.js", "page.css")
        )
        return templates.get_template("page.html").render(
            page=self,
            version=__version__,
            style=Markup(style),
            script=Markup(script),
            # The page's policy lets this script run, and no other.
            digest=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )

    def write(self, path: PathLike) -> None:
        content = self.html().encode(errors="backslashreplace")  # A file's name need not be valid text.
        with write_atomically(path) as stream:
            stream.write(content)
