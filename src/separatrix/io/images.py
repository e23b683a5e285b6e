"""An image file or array, as a small square of red, green and blue: what a viewer would show."""

from typing import TYPE_CHECKING, Any

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.extras import from_extra
from separatrix.core.types import Floats
from separatrix.io.files import PathLike

with from_extra("media", "Reading images"):
    from PIL import Image, ImageOps, UnidentifiedImageError

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_PIXELS = 150_000_000
SizeWarning = Image.DecompressionBombWarning  # Pillow's own begins below our limit.

# Only these decoders see a user's file. Some of Pillow's others run outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_WHITE_OF_DEEP_MODE = {"I": 65535, "F": 1}
# Cheap shrinking stops at this many times the final size, where it does not yet show.
_MARGIN = 4
_NEARLY_WHITE = 0.9
_TOO_LARGE = f"it has more than the limit of {MAX_PIXELS:,} pixels"


def read_image(source: "PathLike | NDArray[Any]", side: int) -> Floats:
    """Return (side, side, 1 or 3) values from 0 to 1. An InputError gives the cause alone, not the place."""
    if isinstance(source, np.ndarray):
        return _square(_from_array(source), side)
    try:
        with Image.open(source, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(_TOO_LARGE)
            image.draft(None, (2 * _MARGIN * side, 2 * _MARGIN * side))
            ImageOps.exif_transpose(image, in_place=True)
            return _square(image, side)
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InputError("it is damaged, or is no image of a known format") from None
    except Exception as error:  # Decoders raise many types on damaged input.
        raise InputError(getattr(error, "strerror", None) or f"it is damaged: {error}") from None


def _square(image: Image.Image, side: int) -> Floats:
    if white := _WHITE_OF_DEEP_MODE.get(image.mode[0]):
        values = np.asarray(image, np.float32) / white
        _check_range(values, 1, f"its pixels must run from 0 to {white:,}")
        return _resized(Image.fromarray(values), side).clip(0, 1)
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return _resized(image if image.mode == mode else image.convert(mode), side) / 255
    layers = _resized(image.convert("RGBA").convert("RGBa"), side) / 255
    ink, opacity = np.minimum(layers[..., :3], layers[..., 3:]), layers[..., 3:]
    # The backdrop is white, except under a white drawing, which would vanish.
    return ink if ink.mean() > _NEARLY_WHITE * opacity.mean() else ink + (1 - opacity)


def _resized(image: Image.Image, side: int) -> Floats:
    small = image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=_MARGIN)
    return np.asarray(small, np.float32).reshape(side, side, -1)


def _from_array(pixels: "NDArray[Any]") -> Image.Image:
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (2,), (3,), (4,)) or not pixels.size:
        raise InputError(f"its shape is {pixels.shape}, not (height, width) or (height, width, channels)")
    if pixels.dtype.kind not in "biuf":
        raise InputError(f"it holds {pixels.dtype} values, not numbers")
    white = 65535 if pixels.dtype == np.uint16 else 255 if pixels.dtype.kind in "iu" else 1
    _check_range(pixels, white, f"pixels of type {pixels.dtype} must run from 0 to {white:,}")
    if pixels.ndim == 2 and white != 255:
        return Image.fromarray(pixels.astype(np.float32) / white)
    return Image.fromarray(np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8))


def _check_range(pixels: "NDArray[Any]", white: int, rule: str) -> None:
    """Allow for rounding. NaN fails too."""
    if not (float(pixels.min()) >= -1e-3 * white and float(pixels.max()) <= 1.001 * white):
        raise InputError(rule)
