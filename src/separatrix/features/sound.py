"""What is measured in a recording: the level of mel bands over time.

Frames are set in seconds and bands in hertz, so the sample rate drops out and nothing is resampled.
Saved models depend on every constant here. To measure differently, add a field with a default.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from separatrix.core.types import Floats
from separatrix.features.pooling import soft_cells

_BANDS, _SLICES = 24, 8
_FRAME_SECONDS, _STEP_SECONDS = 0.032, 0.01
_BOTTOM_HZ, _MEL_KNEE_HZ = 50.0, 700.0
# Recorders filter out what lies just under half the sample rate.
_USABLE_SHARE = 0.475
_FULL_RATE = 16_000
# As shares of the loudest frame's power: what is trimmed from the ends (-20 dB), and the floor (-60 dB).
_QUIET, _FLOOR = 1e-2, 1e-6
_SILENCE = 1e-12
_SUMMARIES = ("average level", "variation", "rate of change", "peak level")


@dataclass(frozen=True)
class SoundMeasures:
    noun: ClassVar[str] = "recording"
    least_deviation: ClassVar[float] = 0.5  # Every measure is in decibels.
    top_hz: float  # Where the highest band ends.

    def __post_init__(self) -> None:
        if not _BOTTOM_HZ < self.top_hz <= _FULL_RATE:
            raise ValueError("The bands must end at an audible frequency.")

    @classmethod
    def for_rate(cls, rate: float = _FULL_RATE) -> Self:
        """Keep to what a recording at this sample rate can hold."""
        return cls(_USABLE_SHARE * min(rate, _FULL_RATE))

    @property
    def groups(self) -> tuple[int, ...]:
        """The widths of the runs of measures that share a unit."""
        return (_SLICES * _BANDS, *[_BANDS] * len(_SUMMARIES), 1, 1)

    def of(self, blocks: Iterable[Floats], rate: float) -> Floats:
        """Return one row for a recording that comes as consecutive blocks of (sample, channel)."""
        size = _frame_size(rate)
        window, filters = _window_and_filters(size, rate, self.top_hz)
        frames = _frames(blocks, size, round(_STEP_SECONDS * rate))
        powers = np.concatenate([_band_powers(each, window, filters) for each in frames])
        totals = powers.sum(axis=1) + _SILENCE
        whole = 10 * np.log10(powers / totals.max() + _FLOOR)
        heard = np.flatnonzero(totals >= _QUIET * totals.max())
        levels = whole[heard[0] : heard[-1] + 1]
        average = levels.mean(axis=0, dtype=np.float64)
        parts = [
            soft_cells(_SLICES, len(levels)) @ levels - average,
            average,
            levels.std(axis=0, dtype=np.float64),
            np.abs(np.diff(levels, axis=0, prepend=levels[:1])).mean(axis=0, dtype=np.float64),
            whole.max(axis=0),
            10 * np.log10(len(levels) * _STEP_SECONDS),
            10 * np.log10(totals.max()),
        ]
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def names(self) -> list[str]:
        bands = [f"{centre:,.0f} Hz" for centre in _corners(self.top_hz)[1:-1]]
        times = [f"{100 * k / _SLICES:.0f}-{100 * (k + 1) / _SLICES:.0f}%" for k in range(_SLICES)]
        return [
            *(f"level near {band}, {time} of the way through" for time in times for band in bands),
            *(f"{summary} near {band}" for summary in _SUMMARIES for band in bands),
            "duration",
            "loudness",
        ]


@lru_cache(maxsize=16)
def _frame_size(rate: float) -> int:
    """Return the nearest length with no prime factor over 7. Others take several times as long to transform.

    >>> _frame_size(16_000), _frame_size(44_100)
    (512, 1400)
    """
    exact = _FRAME_SECONDS * rate
    quick = (size for size in range(int(0.9 * exact), int(1.1 * exact) + 1) if pow(210, 16, size) == 0)
    return min(quick, key=lambda size: abs(size - exact))


def _frames(blocks: Iterable[Floats], size: int, step: int) -> Iterator[Floats]:
    """Yield runs of (channel, frame, sample). The first frame is centred on the first sample."""
    rest: Floats | None = None
    for block in blocks:
        before = block[:1].T.repeat(size // 2, axis=1) if rest is None else rest
        rest = np.hstack([before, np.ascontiguousarray(block.T)])
        if rest.shape[1] > size:
            frames = sliding_window_view(rest[:, :-1], size, axis=1)[:, ::step]
            yield frames
            rest = rest[:, frames.shape[1] * step :]
    assert rest is not None, "a recording has at least one sample"
    rest = np.pad(rest, ((0, 0), (0, size - size // 2 + step)), "edge")
    yield sliding_window_view(rest, size, axis=1)[:, ::step]


def _band_powers(frames: Floats, window: Floats, filters: Floats) -> Floats:
    """Channels are averaged as powers, as their waves could cancel."""
    spectra = np.fft.rfft((frames - frames.mean(axis=-1, keepdims=True)) * window)[..., : len(filters)]
    return np.asarray((spectra.real**2 + spectra.imag**2).mean(axis=0) @ filters)


@lru_cache(maxsize=16)
def _window_and_filters(size: int, rate: float, top_hz: float) -> tuple[Floats, Floats]:
    """The window is scaled so that a sound has the same power at any sample rate."""
    window = np.hanning(size + 1)[:-1]
    window /= np.sqrt(size * (window @ window) / 2)
    hertz, corners = np.fft.rfftfreq(size, 1 / rate), _corners(top_hz)
    filters = [np.interp(hertz[hertz < top_hz], corners[k : k + 3], [0, 1, 0]) for k in range(_BANDS)]
    return window.astype(np.float32), np.column_stack(filters).astype(np.float32)


def _corners(top_hz: float) -> Floats:
    """Return frequencies evenly spaced in mels. A band is a triangle on three in a row."""
    return np.geomspace(_BOTTOM_HZ + _MEL_KNEE_HZ, top_hz + _MEL_KNEE_HZ, _BANDS + 2) - _MEL_KNEE_HZ
