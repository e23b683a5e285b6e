"""Decoding and measuring many images or recordings, once each and on every core."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.progress import report
from separatrix.core.threads import blocks, run_queue
from separatrix.core.types import Floats
from separatrix.features.image import SIDE, ImageMeasures
from separatrix.features.sound import SoundMeasures
from separatrix.io.notes import counted, listed, note
from separatrix.io.sounds import open_sound

Measures: TypeAlias = ImageMeasures | SoundMeasures

_BATCH = 32  # Enough images to share NumPy's overhead, and few enough that their gradients stay in cache.
_MOST_THREADS = 8  # Each holds a whole decoded image.


class Measured(NamedTuple):
    values: Floats  # A float32 row for each item.
    faults: dict[int, str]  # Why the item at a position could not be read. Its row means nothing.

    def describe_faults(self, name_of: Callable[[int], str]) -> str:
        return listed([f"{name_of(row)} ({cause})" for row, cause in sorted(self.faults.items())], most=3)


def measure(measures: Measures, items: Sequence[Any]) -> Measured:
    """Items are paths, arrays of pixels, or `Samples`."""
    result = Measured(np.zeros((len(items), sum(measures.groups)), np.float32), {})
    if isinstance(measures, ImageMeasures):
        _measure_images(measures, items, result)
    else:
        _measure_sounds(measures, items, result)
    return result


def sound_measures_for(items: Sequence[Any]) -> SoundMeasures:
    """Keep to the bands that all recordings hold. The others would only tell which has which sample rate."""
    rates = []
    for item in items:
        report("Reading sample rates")
        with suppress(InputError), open_sound(item) as sound:  # `measure` reports the fault.
            rates.append(sound.rate)
    if not rates:
        return SoundMeasures.for_rate()
    lowest = min(rates)
    measures = SoundMeasures.for_rate(lowest)
    if measures != SoundMeasures.for_rate(max(rates)):
        note(
            f"Used only sound below {measures.top_hz:,.0f} Hz, because the sample rate is {lowest:,} Hz in "
            f"{counted(rates.count(lowest), 'recording')} of {len(rates):,}."
        )
    return measures


def without_unused_colour(measures: Measures, values: Floats) -> tuple[Measures, Floats]:
    """Columns of zeros get no weight in any fold, so dropping them changes only the time taken."""
    grey = ImageMeasures(colour=False)
    if isinstance(measures, ImageMeasures) and not values[:, sum(grey.groups) :].any():
        return grey, values[:, : sum(grey.groups)]
    return measures, values


def _measure_images(measures: ImageMeasures, items: Sequence[Any], result: Measured) -> None:
    from separatrix.io.images import SizeWarning, read_image  # Imports Pillow, which is optional.

    def work(part: slice) -> None:
        images = np.zeros((part.stop - part.start, SIDE, SIDE, 3), np.float32)
        progress = f"Reading images: {part.start:,} of {len(items):,}"
        for image, row in zip(images, range(part.start, part.stop), strict=True):
            report(progress)
            try:
                image[:] = read_image(items[row], SIDE)
            except InputError as error:
                result.faults[row] = str(error)
        result.values[part] = measures.of(images)

    with warnings.catch_warnings(action="ignore", category=SizeWarning):
        run_queue(work, list(blocks(slice(0, len(items)), _BATCH)), _MOST_THREADS)


def _measure_sounds(measures: SoundMeasures, items: Sequence[Any], result: Measured) -> None:
    def reporting(samples: Iterator[Floats], row: int) -> Iterator[Floats]:
        for block in samples:
            report(f"Reading recordings: {row:,} of {len(items):,}")
            yield block

    def lacks_top_bands(row: int) -> bool:
        try:
            with open_sound(items[row]) as sound:
                result.values[row] = measures.of(reporting(sound.blocks, row), sound.rate)
                return sound.rate / 2 < measures.top_hz
        except InputError as error:
            result.faults[row] = str(error)
            return False

    if count := sum(run_queue(lacks_top_bands, range(len(items)), _MOST_THREADS)):
        note(
            f"The model listens up to {measures.top_hz:,.0f} Hz, but the sample rate is too low for that in "
            f"{counted(count, 'recording')}. Those answers are less reliable: train on such recordings too."
        )
