"""`text_rules.words_of` for many texts, in one pass over their UTF-8 bytes."""

from collections.abc import Sequence

import numpy as np

from separatrix.core.compile import inlined, read_only, strict_kernel
from separatrix.core.lanes import prefetch
from separatrix.core.types import Bools, Ints
from separatrix.features import text_rules as rules

# Follows each text in a stream. As an index, it picks the spare last entry that tables keep for it.
END = -1

_END_BYTE, _LINE_FEED, _SPACE = b"\xff\n "  # UTF-8 never has the first.
_UNKNOWN, _GAP, _MARK, _LETTER = 0, ord(rules.GAP), ord(rules.MARK), ord(rules.LETTER)
# The kind of each code point that has been met.
_KINDS = np.zeros(0x110000, np.uint8)
_KINDS[:128] = [ord(rules.kind_of(chr(code))) for code in range(128)]
_IS_ASCII_LETTER = read_only(_KINDS[:256] == _LETTER)
# A key is the word's bytes as digits in base 257. Beyond seven it overflows, and is only a hash.
_BASE, _EXACT_BYTES, _INEXACT = np.uint64(257), 7, np.uint64(1 << 63)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_END_KEY = np.uint64(_END_BYTE)
_AHEAD = 12


def _folded_bytes(texts: Sequence[str]) -> bytes:
    """Fold and join the texts, and see that the kind of each of their characters is known."""
    folded = list(map(rules.folded, texts))
    wide = "".join([text for text in folded if not text.isascii()])
    codes = np.frombuffer(wide.encode("utf-32-le", "surrogatepass"), "<u4")
    codes = codes[codes >= 128]
    for code in np.unique(codes[_KINDS[codes] == _UNKNOWN]).tolist():
        _KINDS[code] = ord(rules.kind_of(chr(code)))
    return bytes([_END_BYTE]).join([*(text.encode("utf-8", "surrogatepass") for text in folded), b""])


class WordTable:
    """A hash table that numbers words in the order of their first appearance."""

    def __init__(self) -> None:
        self._clear(0)

    def number(self, texts: Sequence[str]) -> Ints:
        """Return the numbers of the texts' words, with END after each text."""
        text = _folded_bytes(texts)
        # The kernel cannot grow the table. A new word takes two bytes or more, but for the ASCII characters.
        most_words, most_bytes = len(text) // 2 + 128, 2 * len(text)
        if 2 * self._count + most_words >= len(self._slots) or self._used + most_bytes > len(self._lines):
            known = self._lines[: self._used].tobytes() + bytes([_END_BYTE])
            self._clear(max(3 * self._count + most_words, (2 * len(known) + most_bytes) // 8))
            self._scan(known)
        return self._scan(text)

    def spellings(self) -> list[str]:
        return self._lines[: self._used].tobytes().decode().split("\n")[:-1]

    @property
    def _used(self) -> int:
        return int(self._starts[self._count])

    def _clear(self, room: int) -> None:
        size, self._count = 1 << room.bit_length(), 0
        self._shift = np.uint64(64 - room.bit_length())
        self._slots = np.zeros((size, 2), np.uint64)  # A key, or 0 if free; and the word's number.
        self._lines, self._starts = np.empty(8 * size, np.uint8), np.zeros(size + 1, np.int64)

    def _scan(self, text: bytes) -> Ints:
        data = np.frombuffer(text, np.uint8)
        keys, spans = np.empty(len(text), np.uint64), np.empty((len(text), 2), np.int64)
        stream = np.empty(_cut(data, _KINDS, _IS_ASCII_LETTER, keys, spans), np.int32)
        table = (self._slots, self._shift, self._lines, self._starts)
        self._count = _look_up(data, keys, spans, *table, self._count, stream)
        return stream


@strict_kernel
def _cut(text: Ints, kinds: Ints, is_ascii_letter: Bools, keys: Ints, spans: Ints) -> int:
    """Note each word's key, start and stop, and return their count. The last byte ends every inner loop."""
    at = count = 0
    while at < len(text):
        kind, after = _character(text, at, kinds)
        if kind in (_GAP, _MARK):
            keys[count] = _END_KEY
            count += text[np.uint64(at)] == _END_BYTE
            at = after
            continue
        start, key, following = at, np.uint64(0), _MARK
        while following == _MARK or following == kind == _LETTER:
            for i in range(at, after):
                key = key * _BASE + np.uint64(text[np.uint64(i)])
            at = after
            while kind == _LETTER and is_ascii_letter[text[np.uint64(at)]]:
                key = key * _BASE + np.uint64(text[np.uint64(at)])
                at += 1
            following, after = _character(text, at, kinds)
        keys[count] = key if at - start <= _EXACT_BYTES else key | _INEXACT
        spans[count, 0], spans[count, 1] = start, at
        count += 1
        at += text[np.uint64(at)] == _SPACE
    return count


@strict_kernel
def _look_up(
    text: Ints,
    keys: Ints,
    spans: Ints,
    slots: Ints,
    shift: np.uint64,
    lines: Ints,
    starts: Ints,
    count: int,
    stream: Ints,
) -> int:
    """Fill the stream, adding new words to the table, and return how many it now holds."""
    for i in range(len(stream)):
        prefetch(slots, 2 * int((keys[min(i + _AHEAD, len(stream) - 1)] * _SCATTER) >> shift))
        key, start, stop = keys[i], spans[i, 0], spans[i, 1]
        if key == _END_KEY:
            stream[i] = END
            continue
        slot = (key * _SCATTER) >> shift
        while slots[slot, 0] != 0 and not (
            slots[slot, 0] == key
            and (key < _INEXACT or _is_line(text, start, stop, lines, starts[slots[slot, 1]]))
        ):
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if slots[slot, 0] == 0:
            slots[slot, 0], slots[slot, 1] = key, count
            for k in range(stop - start):
                lines[starts[count] + k] = text[start + k]
            starts[count + 1] = starts[count] + stop - start + 1
            lines[starts[count + 1] - 1] = _LINE_FEED
            count += 1
        stream[i] = slots[slot, 1]
    return count


@inlined
def _character(text: Ints, at: int, kinds: Ints) -> tuple[int, int]:
    """Return the kind of the character that starts here, and where the next one starts."""
    lead = text[np.uint64(at)]
    if lead < 0x80:
        return kinds[lead] + 0, at + 1
    if lead == _END_BYTE:
        return _GAP, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> size)
    for i in range(1, size):
        code = code << 6 | text[at + i] & 0x3F
    return kinds[code] + 0, at + size


@inlined
def _is_line(text: Ints, start: int, stop: int, lines: Ints, line: int) -> bool:
    for i in range(stop - start):
        if lines[line + i] != text[start + i]:
            return False
    return bool(lines[line + stop - start] == _LINE_FEED)
