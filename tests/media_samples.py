"""Small images and sounds, drawn from formulas so that they can be made at any size or sample rate."""

import numpy as np
import soundfile
from PIL import Image


def scene(width, height):
    """A red disc and a blue bar on a ramp, with no symmetry."""
    y, x = np.mgrid[0:1:512j, 0:1:512j]
    pixels = np.repeat((60 + 120 * x)[..., None], 3, axis=2)
    pixels[np.hypot(x - 0.3, y - 0.35) < 0.2] = (250, 120, 90)
    pixels[(abs(x - 0.7) < 0.1) & (y > 0.4)] = (10, 20, 160)
    return Image.fromarray(pixels.astype(np.uint8)).resize((width, height), Image.Resampling.LANCZOS)


def stripes(rng, upright):
    height, width = rng.integers(24, 70, 2)
    wave = np.sin(np.linspace(0, rng.uniform(15, 30), width) + rng.uniform(0, 6))
    pixels = (128 + 80 * wave + rng.normal(0, 10, (height, width))).clip(0, 255).astype(np.uint8)
    return Image.fromarray(pixels if upright else pixels.T)


def sweep(rate, start, end, seconds=0.5):
    t = np.arange(round(rate * seconds)) / rate
    return (
        0.5 * np.sin(np.pi * t / seconds) * np.sin(2 * np.pi * t * (start + (end - start) * t / seconds / 2))
    )


def image_folder(path, count=10, seed=0):
    rng = np.random.default_rng(seed)
    for label in ("flat", "upright"):
        (path / label).mkdir(parents=True)
        for i in range(count):
            stripes(rng, label == "upright").save(path / label / f"{i}.{'png' if i % 2 else 'JPG'}")
    return path


def sound_folder(path, count=10, seed=0):
    rng = np.random.default_rng(seed)
    for label in ("falling", "rising"):
        (path / label).mkdir(parents=True)
        for i in range(count):
            rate, ends = (16000, 22050, 44100)[i % 3], [rng.uniform(300, 500), rng.uniform(1500, 2000)]
            samples = sweep(rate, *sorted(ends, reverse=label == "falling"), rng.uniform(0.3, 0.6))
            channels = np.column_stack([samples] * (1 + i % 2))
            soundfile.write(path / label / f"{i}.{'wav' if i % 4 else 'flac'}", channels, rate)
    return path
