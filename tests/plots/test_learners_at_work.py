import io

import numpy as np
import pytest
from PIL import Image
from problems import gaussian

import separatrix as sx

AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def test_each_frame_shows_the_plane_and_the_row_of_its_update():
    model = sx.Perceptron(shuffle=False, trace=True).fit(*AND)
    animation = sx.plot.perceptron(model, *AND)
    for step, update in enumerate(model.trace_, 1):
        ax = animation.show(step)
        (cause,) = (each for each in ax.collections if each.get_label() == "_cause")
        assert cause.get_offsets().tolist() == [AND[0][update.row]]
        lines = [each.get_paths()[0].vertices for each in ax.collections if each.get_gid() == "boundary"]
        assert all(line @ update.weights + update.bias == pytest.approx(0, abs=1e-9) for line in lines)
    assert len(lines) == 1


def test_the_gif_has_the_frames_asked_for_and_the_model_is_left_alone():
    model = sx.Perceptron()
    animation = sx.plot.perceptron(model, AND[0], [0, 1, 1, 0], frames=3)
    assert Image.open(io.BytesIO(animation.gif())).n_frames == 3
    assert "stopped with" in animation.ax.get_title()
    assert not hasattr(model, "coef_")


def test_the_animation_needs_two_columns_and_two_classes():
    with pytest.raises(sx.InputError, match="two columns"):
        sx.plot.perceptron(sx.Perceptron(), *gaussian(0))
    with pytest.raises(sx.InputError, match="two classes"):
        sx.plot.perceptron(sx.Perceptron(), AND[0], [0, 1, 2, 2])


def test_best_of_k_follows_separate_searches():
    X, y = gaussian(0, n_columns=2)
    ax = sx.plot.best_of_k(X, y, 50, seeds=5, seed=3)
    medians, band = dict(ax.lines[0].get_xydata()), ax.collections[0].get_paths()[0].vertices
    for k in (1, 7, 50):
        errors = [1 - sx.RandomLinearClassifier(k, random_state=s).fit(X, y).score(X, y) for s in range(3, 8)]
        assert medians[k] == pytest.approx(np.median(errors))
        for end in np.quantile(errors, [0.1, 0.9]):
            assert np.isclose(band, [k, end]).all(axis=1).any()


def test_best_of_k_says_when_it_takes_a_sample():
    X, y = gaussian(0, 60_000, 2)
    assert sx.plot.best_of_k(X, y, 2, seeds=1).get_title().endswith("on 50,000 of 60,000 rows")
