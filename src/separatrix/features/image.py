"""What is measured in an image: brightness, edges and colour, by region.

Saved models depend on every constant here. To measure differently, add a field with a default.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from separatrix.core.types import Floats
from separatrix.features.pooling import soft_cells

SIDE = 32  # Every image is stretched to a square of this many pixels first.

_FINE, _COARSE = 8, 4  # Regions along a side.
_DIRECTIONS = 16  # Clockwise from the right, toward the brighter side of an edge.
_SLANTS = _DIRECTIONS // 2
# Below this change in brightness over two pixels a region counts as flat, so noise makes no edges.
_FAINT = 0.1
_LUMA = (0.299, 0.587, 0.114)
_HUES = (
    *("red", "orange", "yellow", "lime", "green", "sea green"),
    *("cyan", "azure", "blue", "violet", "magenta", "rose"),
)
_TINTS = ("red against green", "yellow against blue")
_SIDES = ("right", "lower right", "bottom", "lower left", "left", "upper left", "top", "upper right")
_THIRDS = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True)
class ImageMeasures:
    noun: ClassVar[str] = "image"
    least_deviation: ClassVar[float] = 0.01  # Measures are 1 at most.
    colour: bool = True  # Its measures come last.

    @property
    def groups(self) -> tuple[int, ...]:
        """The widths of the runs of measures that share a unit."""
        grey = (_FINE**2, _FINE**2 * _SLANTS, _COARSE**2 * _DIRECTIONS)
        return (*grey, _COARSE**2 * len(_TINTS), len(_HUES)) if self.colour else grey

    def of(self, images: Floats) -> Floats:
        """Return a row for each image of shape (SIDE, SIDE, 3), whose values run from 0 to 1."""
        red, green, blue = np.ascontiguousarray(np.moveaxis(images, -1, 0))
        grey = _LUMA[0] * red + _LUMA[1] * green + _LUMA[2] * blue
        padded = np.pad(grey, ((0, 0), (1, 1), (1, 1)), "edge")
        across, down = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
        edges = _by_angle(across, down, _DIRECTIONS)
        fine = _pooled(edges, _FINE)
        parts = [
            _pooled(grey[..., None], _FINE),
            _shares(fine[..., :_SLANTS] + fine[..., _SLANTS:]),
            _shares(_pooled(edges, _COARSE)),
        ]
        if self.colour:
            parts += _colours(red, green, blue)
        return np.hstack([part.reshape(len(images), -1) for part in parts])

    def names(self) -> list[str]:
        angles = [(90 - k * 180 / _SLANTS) % 180 for k in range(_SLANTS)]
        upright = {0.0: "horizontal edges", 90.0: "vertical edges"}
        slants = [upright.get(angle, f"edges rising at {angle:g}°") for angle in angles]
        sides = [
            name
            for side, following in zip(_SIDES, (*_SIDES[1:], _SIDES[0]), strict=True)
            for name in (f"edges lit from the {side}", f"edges lit from between {side} and {following}")
        ]
        names = [*_by_region(["brightness"], _FINE), *_by_region(slants, _FINE), *_by_region(sides, _COARSE)]
        if self.colour:
            names += [*_by_region(list(_TINTS), _COARSE), *(f"amount of {hue}" for hue in _HUES)]
        return names


def _colours(red: Floats, green: Floats, blue: Floats) -> list[Floats]:
    """All are exactly zero for a grey image."""
    tints = np.stack([red - green, (red + green) / 2 - blue], axis=-1)
    hues = np.zeros((len(red), len(_HUES)), np.float32)
    if tints.any():
        wheel = _by_angle(red - (green + blue) / 2, 0.75**0.5 * (green - blue), len(_HUES))
        hues = np.sqrt(wheel.mean(axis=(1, 2)))
    return [_pooled(tints, _COARSE), hues]


def _by_angle(x: Floats, y: Floats, bins: int) -> Floats:
    """Share the length of each vector between the two bins nearest to its angle, along a new last axis."""
    length = np.sqrt(x * x + y * y).ravel()
    position = (np.arctan2(y, x) * (bins / (2 * np.pi))).ravel()
    below = np.floor(position)
    upper_share = length * (position - below)
    lower = below.astype(np.int32)
    votes, starts = np.zeros(length.size * bins, np.float32), np.arange(0, length.size * bins, bins)
    votes[starts + lower % bins] = length - upper_share
    votes[starts + (lower + 1) % bins] = upper_share
    return votes.reshape(*x.shape, bins)


def _pooled(maps: Floats, cells: int) -> Floats:
    """Average (image, row, column, measure) over a grid. No image's result depends on the others."""
    weights = soft_cells(cells, SIDE)
    return weights @ (weights @ maps.reshape(len(maps), SIDE, -1)).reshape(len(maps), cells, SIDE, -1)


def _shares(histograms: Floats) -> Floats:
    """Dividing removes contrast and lighting, and the root lets a weak edge count beside a strong one."""
    return np.asarray(np.sqrt(histograms / (histograms.sum(axis=-1, keepdims=True) + _FAINT)))


def _by_region(measures: list[str], cells: int) -> list[str]:
    third = [int((i + 0.5) * 3 / cells) for i in range(cells)]
    return [
        f"{measure}, {_THIRDS[third[row]][third[column]]} (row {row + 1}, column {column + 1} of {cells})"
        for row in range(cells)
        for column in range(cells)
        for measure in measures
    ]
