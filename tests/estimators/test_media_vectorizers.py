import pickle

import numpy as np
import pandas as pd
import pytest
import soundfile
from media_samples import image_folder, scene, sound_folder, sweep
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import separatrix as sx


@pytest.mark.parametrize(
    ("make", "vectorizer"), [(image_folder, sx.ImageVectorizer), (sound_folder, sx.SoundVectorizer)]
)
def test_paths_serve_in_a_pipeline(tmp_path, make, vectorizer):
    paths = sorted(make(tmp_path).glob("*/*"))
    pipeline = make_pipeline(vectorizer(), sx.RidgeClassifier())
    assert cross_val_score(pipeline, paths, [path.parent.name for path in paths], cv=2).min() == 1

    fitted = vectorizer().set_output(transform="pandas")
    frame = fitted.fit_transform(paths)
    assert list(frame.columns) == list(fitted.get_feature_names_out())
    assert np.abs(frame.mean()).max() < 1e-4
    again = pickle.loads(pickle.dumps(fitted)).transform(pd.DataFrame({"path": map(str, paths[:3])}))
    np.testing.assert_array_equal(again, frame[:3])


def test_an_array_is_measured_like_its_file(tmp_path):
    scene(50, 40).save(tmp_path / "a.png")
    rows = sx.ImageVectorizer().fit_transform([tmp_path / "a.png", np.asarray(scene(50, 40)), np.eye(9)])
    np.testing.assert_array_equal(rows[0], rows[1])

    samples = (sweep(8000, 300, 900) * 32767).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", samples, 8000)
    rows = sx.SoundVectorizer(8000).fit_transform([tmp_path / "a.wav", samples, samples[::-1]])
    np.testing.assert_array_equal(rows[0], rows[1])


@pytest.mark.parametrize(
    ("vectorizer", "X", "message"),
    [
        (sx.ImageVectorizer(), "a.png", "must be a list"),
        (sx.ImageVectorizer(), [], "empty"),
        (sx.ImageVectorizer(), [np.eye(3), "absent.png"], r"absent.png \(No such file"),
        (sx.ImageVectorizer(), np.zeros((2, 64)), r"item 0 \(its shape"),
        (sx.SoundVectorizer(), [np.zeros(9)], "sample_rate"),
        (sx.SoundVectorizer(8), [np.zeros(9)], "sample rate of 8 Hz"),
        (sx.SoundVectorizer(8000), [np.zeros(0)], "no samples"),
        (sx.SoundVectorizer(8000), [np.full(9, np.nan)], "NaN"),
        (sx.SoundVectorizer(8000), [np.zeros((2, 900))], "900 channels"),
        (sx.SoundVectorizer(8000), [np.broadcast_to(0.0, 10**9)], "4 hours"),
    ],
)
def test_bad_input_is_named(vectorizer, X, message):
    with pytest.raises(sx.InputError, match=message):
        vectorizer.fit(X)


def test_a_measure_that_training_held_constant_is_not_magnified():
    vectorizer = sx.SoundVectorizer(8000).fit([sweep(8000, 300, end) for end in (900, 1000, 1100)])
    assert abs(vectorizer.transform([0.9 * sweep(8000, 300, 1000)])[0, -1]) < 3
