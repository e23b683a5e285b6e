import struct
import zlib

import numpy as np
import pytest
from media_samples import scene
from PIL import Image

from separatrix import InputError
from separatrix.features.image import ImageMeasures
from separatrix.io.images import read_image
from separatrix.model.media_measuring import measure


def saved(path, image, **options):
    image.save(path, **options)
    return path


def distance(first, second):
    result = measure(ImageMeasures(), [first, second])
    assert not result.faults
    return np.linalg.norm(result.values[0] - result.values[1])


@pytest.mark.parametrize(
    ("name", "size", "mode"),
    [
        ("a.png", (64, 64), "RGB"),
        ("a.png", (300, 90), "RGBA"),
        ("a.jpg", (1600, 1200), "RGB"),
        ("a.jpg", (200, 200), "CMYK"),
        ("a.gif", (200, 200), "P"),
        ("a.webp", (200, 200), "RGB"),
        ("a.bmp", (97, 131), "RGB"),
        ("a.tif", (200, 200), "RGB"),
    ],
)
def test_the_same_scene_is_measured_alike(tmp_path, name, size, mode):
    usual = np.asarray(scene(128, 128))
    other = saved(tmp_path / name, scene(*size).convert(mode))
    assert distance(usual, other) < 0.2 * distance(usual, usual[::-1])


def test_depths_of_grey_agree(tmp_path):
    grey = np.asarray(scene(80, 60).convert("L"))
    deep, floats = grey.astype(np.uint16) * 257, grey / np.float32(255)
    files = {"a.png": deep, "a.pgm": deep, "a.tif": deep, "b.tif": floats, "c.png": grey}
    sources = [saved(tmp_path / name, Image.fromarray(pixels)) for name, pixels in files.items()]
    for source in (*sources, deep, floats, grey.astype(int), grey[..., None], np.dstack([floats] * 3)):
        assert np.abs(read_image(source, 32) - read_image(grey, 32)).max() < 0.01


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_photo_is_turned_as_its_camera_says(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = saved(tmp_path / f"a.{suffix}", scene(120, 80).transpose(Image.Transpose.ROTATE_90), exif=exif)
    assert np.abs(read_image(path, 32) - read_image(np.asarray(scene(120, 80)), 32)).mean() < 0.02


@pytest.mark.parametrize(("ink", "backdrop"), [(0, 1), (255, 0)])
def test_a_drawing_shows_on_its_transparent_backdrop(tmp_path, ink, backdrop):
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)
    pixels[..., 3], pixels[:8] = 0, (ink, ink, ink, 255)
    shown = read_image(saved(tmp_path / "a.png", Image.fromarray(pixels)), 32)
    assert (shown[:8] == ink / 255).all()
    assert (shown[8:] == backdrop).all()


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    data = bytearray(saved(tmp_path / "a.png", scene(8, 8)).read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    assert "limit of 150,000,000 pixels" in measure(ImageMeasures(), [tmp_path / "a.png"]).faults[0]


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "webp"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_cut_short_is_damaged(tmp_path, suffix, share):
    path = saved(tmp_path / f"a.{suffix}", scene(100, 100))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="damaged"):
        read_image(path, 32)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.zeros(784), "shape"),
        (np.zeros((3, 28, 28)), "shape"),
        (np.full((8, 8), 255.0), "from 0 to 1"),
        (np.full((8, 8), np.nan), "from 0 to 1"),
        (np.full((8, 8), 300), "from 0 to 255"),
    ],
)
def test_unclear_arrays_are_refused(pixels, cause):
    with pytest.raises(InputError, match=cause):
        read_image(pixels, 32)
