import math

import numpy as np
import pytest

from separatrix.features.image import SIDE, ImageMeasures

ROW, COLUMN = np.mgrid[:SIDE, :SIDE]


def measured(image):
    rgb = image if image.ndim == 3 else np.dstack([image] * 3)
    return dict(
        zip(ImageMeasures().names(), ImageMeasures().of(rgb[None].astype(np.float32))[0], strict=True)
    )


def strongest(image, words):
    return max((value, name) for name, value in measured(image).items() if words in name)[1]


@pytest.mark.parametrize("colour", [False, True])
def test_every_measure_has_its_own_name(colour):
    measures = ImageMeasures(colour)
    values = measures.of(np.zeros((1, SIDE, SIDE, 3), np.float32))
    assert len(set(measures.names())) == sum(measures.groups) == values.shape[1]
    assert values.dtype == np.float32
    assert not values.any()


def test_a_histogram_matches_plain_loops():
    grey = np.random.default_rng(0).random((SIDE, SIDE))
    histogram, total = np.zeros(8), 0.0
    for y in range(6, 14):
        for x in range(18, 26):
            across, down = grey[y, x + 1] - grey[y, x - 1], grey[y + 1, x] - grey[y - 1, x]
            weight = (4 - abs(y - 9.5)) * (4 - abs(x - 21.5))
            total += weight
            for k in range(8):
                apart = abs((math.degrees(math.atan2(down, across)) - 22.5 * k + 90) % 180 - 90)
                histogram[k] += weight * math.hypot(across, down) * max(0, 1 - apart / 22.5)
    found = [v for name, v in measured(grey).items() if "edges" in name and "row 3, column 6 of 8" in name]
    np.testing.assert_allclose(found, np.sqrt(histogram / (histogram.sum() + 0.1 * total)), rtol=1e-4)


@pytest.mark.parametrize(
    ("bright", "slant", "side"),
    [
        (COLUMN > 15, "vertical edges", "right"),
        (ROW < 16, "horizontal edges", "top"),
        (ROW + COLUMN > 31, "edges rising at 45°", "lower right"),
        (ROW > COLUMN, "edges rising at 135°", "lower left"),
    ],
)
def test_names_tell_how_edges_lie(bright, slant, side):
    edges = {name: value for name, value in measured(bright).items() if "edges" in name and "of 8" in name}
    assert max(edges, key=edges.get).startswith(slant)
    assert strongest(bright, "lit from").startswith(f"edges lit from the {side},")


def test_names_tell_where_things_are():
    assert strongest((ROW < 4) & (COLUMN > 27), "bright") == "brightness, top right (row 1, column 8 of 8)"


@pytest.mark.parametrize(
    ("rgb", "hue"), [((1, 0, 0), "red"), ((1, 0.5, 0), "orange"), ((0, 1, 0), "green"), ((0, 0, 0.5), "blue")]
)
def test_names_tell_the_hue(rgb, hue):
    assert strongest(np.ones((SIDE, SIDE, 3)) * rgb, "amount of") == f"amount of {hue}"


def test_a_row_does_not_depend_on_its_batch():
    images = np.random.default_rng(0).random((7, SIDE, SIDE, 3), np.float32)
    images[3] = images[3, ..., :1]
    alone = np.vstack([ImageMeasures().of(image[None]) for image in images])
    np.testing.assert_array_equal(ImageMeasures().of(images), alone)
