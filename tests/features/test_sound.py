import numpy as np
import pytest
from media_samples import sweep

from separatrix.features.sound import SoundMeasures

MEASURES = SoundMeasures.for_rate(8000)


def row(samples, rate=8000, pieces=1):
    return MEASURES.of(np.array_split(samples.reshape(len(samples), -1).astype(np.float32), pieces), rate)


def named(samples):
    return dict(zip(MEASURES.names(), row(samples), strict=True))


def loudest_hertz(values, words):
    name = max((name for name in values if words in name), key=values.get)
    return float(name.split("near ")[1].split()[0].replace(",", ""))


def test_every_measure_has_its_own_name():
    assert len(set(MEASURES.names())) == sum(MEASURES.groups) == len(row(sweep(8000, 300, 900)))


def test_names_tell_pitch_length_and_loudness():
    values = named(0.1 * np.sin(2 * np.pi * 1000 * np.arange(16000) / 8000))
    assert loudest_hertz(values, "average level") == pytest.approx(1000, rel=0.06)
    assert 10 ** (values["duration"] / 10) == pytest.approx(2, abs=0.04)
    assert values["loudness"] == pytest.approx(10 * np.log10(0.1**2 / 2), abs=0.1)


def test_names_tell_the_time():
    values = named(sweep(8000, 300, 3000))
    assert loudest_hertz(values, " 0-12%") < 700 < 2400 < loudest_hertz(values, "88-100%")


@pytest.mark.parametrize("rate", [11025, 16000, 22050, 44100, 96000])
def test_the_sample_rate_drops_out(rate):
    usual = row(sweep(8000, 300, 2000))
    other_sound = np.linalg.norm(row(sweep(8000, 2000, 300)) - usual)
    assert np.linalg.norm(row(sweep(rate, 300, 2000), rate) - usual) < 0.04 * other_sound


def test_blocks_silence_offset_gain_and_channels_change_nothing_else():
    samples = sweep(8000, 300, 2000)
    usual = row(samples)
    np.testing.assert_allclose(row(samples, pieces=41), usual, atol=1e-3)
    np.testing.assert_allclose(row(np.pad(samples, 8000)), usual, atol=0.05)
    np.testing.assert_allclose(row(samples + 0.2), usual, atol=0.05)
    np.testing.assert_allclose(row(np.column_stack([samples, -samples])), usual, atol=1e-3)
    np.testing.assert_allclose(row(samples / 10), np.r_[usual[:-1], usual[-1] - 20], atol=0.01)


@pytest.mark.parametrize("length", [1, 2, 127, 128, 129, 256, 257, 500])
def test_silent_and_tiny_recordings_are_finite(length):
    assert np.isfinite(row(np.zeros(length))).all()
    assert np.isfinite(row(np.random.default_rng(0).normal(size=length))).all()
