"""A text file of any size, as blocks of whole lines."""

import codecs
import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.io.files import PathLike, name_of, open_binary
from separatrix.io.notes import quoted

BLOCK_BYTES = 8 << 20
# UTF-16 with no byte-order mark is valid UTF-8, with a NUL beside each letter.
_WIDE_LETTERS = re.compile(r"\x00?([^\x00]\x00){2}")


def text_blocks(path: PathLike, encoding: str) -> Iterator[str]:
    """Yield blocks that give the text when joined by line breaks, less the line breaks at its end."""
    decoder, rest, lines = _decoder(encoding), "", 0
    with open_binary(path) as stream:
        is_last = False
        while not is_last:
            report(f"Reading {name_of(path)}")
            data = stream.read(BLOCK_BYTES)
            is_last = len(data) < BLOCK_BYTES
            try:
                text = rest + decoder.decode(data, final=is_last)
            except UnicodeError as error:
                sound = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise _not_text(path, encoding, lines + rest.count("\n") + sound.count(b"\n")) from None
            if not lines and _WIDE_LETTERS.match(text):
                raise _not_text(path, encoding, 0)
            text = text if lines else text.removeprefix("\ufeff")
            block = (text if is_last else text[: text.rfind("\n") + 1]).rstrip("\n")
            rest = text[len(block) + 1 :] if block else text
            if block:
                lines += block.count("\n") + 1
                yield block


def _decoder(encoding: str) -> IncrementalNewlineDecoder:
    try:
        "\n".encode(encoding)  # Codecs such as "hex" have decoders too, but not for text.
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding {quoted(encoding)}. Try cp1252 or utf-16.") from None
    return IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)


def _not_text(path: PathLike, encoding: str, lines_above: int) -> InputError:
    return InputError(
        f"{name_of(path)}, line {lines_above + 1}: this is not {encoding} text. Save the file as UTF-8, or "
        f"name its encoding: Windows programs often need --encoding cp1252 or --encoding utf-16 "
        f"(utf-16-le if it has no byte-order mark)."
    )
