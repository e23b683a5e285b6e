"""A sound file or array, a block of samples at a time. An InputError gives the cause alone, not the place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from separatrix.core.errors import InputError
from separatrix.core.extras import from_extra
from separatrix.core.threads import blocks
from separatrix.core.types import Floats
from separatrix.io.files import PathLike

MAX_SECONDS = 4 * 3600
MIN_RATE, MAX_RATE = 1_000, 1_000_000

_MAX_CHANNELS = 64
_MAX_SAMPLE = 1e10  # Full scale is 1. Squares of much larger values would overflow.
_BLOCK_NUMBERS = 1 << 18


class Samples(NamedTuple):
    """A recording in memory: (sample,) or (sample, channel)."""

    values: NDArray[Any]
    rate: float


class Sound(NamedTuple):
    blocks: Iterator[Floats]  # Of (sample, channel).
    rate: float


@contextmanager
def open_sound(source: PathLike | Samples) -> Iterator[Sound]:
    if isinstance(source, Samples):
        yield _from_array(*source)
        return
    with from_extra("media", "Reading sound"):
        import soundfile
    try:
        # Python opens the file, as it takes any name and says why it cannot.
        with (
            Path(source).open("rb", 0) as stream,
            soundfile.SoundFile(stream.fileno(), closefd=False) as file,
        ):
            _check_size(file.frames, file.channels, file.samplerate)
            size = _BLOCK_NUMBERS // file.channels
            # Some files hold fewer samples than their header says, so the first empty block is the end.
            reads = (file.read(size, "float32", always_2d=True) for _ in range(0, file.frames, size))
            yield Sound(_checked(reads), file.samplerate)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except soundfile.SoundFileError:
        raise InputError("it is damaged, or is no recording of a known format") from None


def _from_array(values: NDArray[Any], rate: float) -> Sound:
    if values.ndim not in (1, 2):
        raise InputError(f"its shape is {values.shape}, not (samples,) or (samples, channels)")
    if values.dtype.kind != "f" and values.dtype not in (np.int16, np.int32):
        raise InputError(f"it holds {values.dtype} values, not floats from -1 to 1, int16 or int32")
    full_scale = 1 if values.dtype.kind == "f" else -float(np.iinfo(values.dtype).min)
    samples = values if values.ndim == 2 else values[:, None]
    _check_size(len(samples), samples.shape[1], rate)
    parts = blocks(slice(0, len(samples)), _BLOCK_NUMBERS // samples.shape[1])
    return Sound(_checked(samples[part].astype(np.float64) / full_scale for part in parts), rate)


def _check_size(length: int, channels: int, rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"its sample rate of {rate:,} Hz is outside {MIN_RATE:,} to {MAX_RATE:,}")
    if not 1 <= channels <= _MAX_CHANNELS:
        raise InputError(f"it has {channels:,} channels, not 1 to {_MAX_CHANNELS}")
    if length > MAX_SECONDS * rate:
        raise InputError(f"it is longer than the limit of {MAX_SECONDS // 3600} hours")


def _checked(reads: Iterable[Floats]) -> Iterator[Floats]:
    is_empty = True
    for block in reads:
        if not len(block):
            break
        if not np.abs(block).max() <= _MAX_SAMPLE:
            raise InputError("it holds NaN, infinity or huge values")
        is_empty = False
        yield block.astype(np.float32, copy=False)
    if is_empty:
        raise InputError("it holds no samples")
