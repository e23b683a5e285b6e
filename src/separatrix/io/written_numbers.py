"""Numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5, with a currency or percent sign."""

from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl

from separatrix.core.types import Bools, Floats

DecimalMark: TypeAlias = Literal[".", ","]


class Readings(NamedTuple):
    """What cells say under each decimal mark; NaN where they say no number."""

    with_point: Floats
    with_comma: Floats

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        text = (
            cells.str.normalize("NFKC")
            .str.replace_all(r"\s*\p{Sc}\s*|[\p{Cf}\x00]|^'", "")
            .str.replace(r"^[\u2212\u2013]", "-")
            .str.replace(r"^\(([0-9.,]+)\)$", "-$1")  # An accountant's minus.
        )
        divisor = np.where(text.str.ends_with("%").fill_null(False).to_numpy(), 100, 1)
        text = text.str.strip_chars_end("% ")
        return cls(_read(text, ".", ",") / divisor, _read(text, ",", ".") / divisor)

    def ambiguous(self) -> Bools:
        """Mark the cells, such as 1.234, that are a different number under each mark."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    def proven_mark(self) -> DecimalMark | None:
        """Return the mark that more cells depend on, if there is one."""
        lead = int(np.isnan(self.with_comma).sum()) - int(np.isnan(self.with_point).sum())
        return "." if lead > 0 else "," if lead < 0 else None

    def values(self, mark: str | None) -> Floats:
        """Read each cell in the one way that it allows, and ambiguous cells by `mark`."""
        first, second = reversed(self) if mark == "," else self
        return np.where(np.isnan(first), second, first)


def beyond_doubt(number: str) -> str:
    """Spell a typed number so that it cannot be taken for grouped thousands among written ones.

    >>> beyond_doubt("1.234"), beyond_doubt("1.25")
    ('1.2340', '1.25')
    """
    return number + "0" if number[-4:-3] == "." and "e" not in number else number


def _read(text: pl.Series, mark: str, other_mark: str) -> Floats:
    gap = rf"[{other_mark} '\u2019]"
    # Thousands, or lakhs and crores.
    grouped = rf"[1-9][0-9]{{0,2}}(({gap}[0-9]{{3}})+|(,[0-9]{{2}})+,[0-9]{{3}})"
    is_number = text.str.contains(rf"^[-+]?({grouped}|[0-9]*)([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$")
    plain = text.str.replace_all(gap, "").str.replace(mark, ".", literal=True)
    return np.where(is_number.fill_null(False).to_numpy(), plain.cast(pl.Float64, strict=False), np.nan)
