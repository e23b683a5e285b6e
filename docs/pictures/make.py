"""Draw the tutorial's pictures by running its code. Each image is the last `picture` before it."""

import doctest
import io
import re
from pathlib import Path

from PIL import Image

from separatrix.plots.style import rendered

HERE = Path(__file__).parent


def make(folder: Path) -> None:
    names: dict[str, object] = {}
    for part in doctest.DocTestParser().parse((HERE.parent / "tutorial.md").read_text(encoding="utf-8")):
        if isinstance(part, doctest.Example):
            exec(part.source, names)
            continue
        for name in re.findall(r"\]\(pictures/(.+?\.png)\)", part):
            image = Image.open(io.BytesIO(rendered(names.pop("picture"), "png", dpi=110))).convert("RGB")
            # A palette makes the file a third of the size. This method keeps the colours of small marks.
            image.quantize(256, Image.Quantize.FASTOCTREE).save(folder / name, optimize=True)


if __name__ == "__main__":
    make(HERE)
