"""Holding back a stream of frames until all of them are made, on disk if they are many."""

import io
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import polars as pl

_BYTES_IN_MEMORY = 1 << 26


class Spool:
    def __init__(self) -> None:
        self.rows = 0
        self._sizes: list[int] = []

    def counting(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for frame in frames:
            self.rows += len(frame)
            yield frame

    def hold(self, frames: Iterable[pl.DataFrame]) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - `release` closes it.
        try:
            self._sizes = [self._file.write(frame.serialize()) for frame in frames]
        except BaseException:
            self._file.close()
            raise

    def release(self) -> Iterator[pl.DataFrame]:
        with self._file as file:
            file.seek(0)
            for size in self._sizes:
                yield pl.DataFrame.deserialize(io.BytesIO(file.read(size)))
