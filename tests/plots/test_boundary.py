import numpy as np
import polars as pl
import pytest
from problems import gaussian
from scipy import sparse
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import separatrix as sx
from separatrix.plots import style


def drawn(ax, gid):
    return next(artist for artist in ax.get_children() if artist.get_gid() == gid)


def vertices(ax, gid):
    return np.vstack([path.vertices for path in drawn(ax, gid).get_paths()])


def dots(ax, label):
    return np.asarray(next(each for each in ax.collections if each.get_label() == str(label)).get_offsets())


def disc(rows=300):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return X, np.where((X**2).sum(axis=1) > 1.3, "out", "in")


@pytest.mark.parametrize("units", [(1, 1), (1, 2), (1e-3, 1e5)])
@pytest.mark.parametrize("size", [None, (4, 9)])
def test_the_normal_is_perpendicular_on_the_page_and_points_to_the_positive_side(units, size):
    X, y = gaussian(0, n_columns=2)
    X = X * units + 5
    model = make_pipeline(StandardScaler(), sx.RidgeClassifier()).fit(X, y)
    ax = sx.plot.boundary(model, X, y, ax=size and style.axes(size=size))
    ax.figure.draw_without_rendering()
    line, arrow = vertices(ax, "boundary"), drawn(ax, "normal")
    along = np.subtract(*ax.transData.transform(line[[0, -1]]))
    across = np.subtract(*ax.transData.transform([arrow.xy, arrow.xyann]))
    assert along @ across / np.hypot(*along) / np.hypot(*across) == pytest.approx(0, abs=1e-6)
    assert model.decision_function([*line, arrow.xyann]) == pytest.approx(0, abs=1e-8)
    assert model.decision_function([arrow.xy]) > 0
    assert np.array_equal(dots(ax, "Mistake"), X[model.predict(X) != y])


def test_the_margin_touches_the_nearest_row_or_is_the_svms_own():
    plane, X, y = sx.Hyperplane([3, 4], -5), [[0, 0], [3, 4], [2, 1], [-2, 3]], [0, 1, 1, 1]
    assert np.abs(plane.distance(vertices(sx.plot.boundary(plane, X, y), "margin"))) == pytest.approx(0.2)
    X, y = gaussian(0, n_columns=2)
    svm = sx.LinearSVC().fit(X, y)
    assert np.abs(svm.decision_function(vertices(sx.plot.boundary(svm, X, y), "margin"))) == pytest.approx(1)


@pytest.mark.parametrize("weights", [[-1, 1.5], [0, 2], [2], [1, 2, 3]])
def test_a_bare_plane_is_in_sight(weights):
    ax = sx.plot.boundary(sx.Hyperplane(weights, 300))
    assert len(vertices(ax, "boundary")) >= 2
    assert drawn(ax, "normal")


def test_features_curve_the_boundary():
    X, y = disc()
    model = make_pipeline(PolynomialFeatures(2), sx.LogisticRegression()).fit(X, y)
    assert np.abs(model.decision_function(vertices(sx.plot.boundary(model, X, y), "boundary"))).max() < 0.01


@pytest.mark.parametrize(
    "options", [{"degree": 2}, {"bends": True}, {"degree": 2, "positive": "in", "cost": 9}]
)
def test_a_models_boundary_is_where_its_answer_changes(options):
    X, y = disc()
    rows = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y})
    model = sx.train(rows, "y", C=1, **options)
    ax = sx.plot.boundary(model, rows)
    curve = vertices(ax, "boundary")
    for factor, label in ((0.97, "in"), (1.03, "out")):
        assert set(model.predict(pl.DataFrame(factor * curve, ["a", "b"], orient="row"))) == {label}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("estimator", [sx.RidgeClassifier(), linear_model.LogisticRegression()])
def test_a_projection_keeps_the_distance_and_takes_the_widest_direction(container, estimator):
    X, y = gaussian(1, n_columns=6)
    model = estimator.fit(container(X), y)
    normal, length = np.ravel(model.coef_) / np.linalg.norm(model.coef_), np.linalg.norm(model.coef_)
    flat = X - np.outer(X @ normal, normal)
    left, sizes, _ = np.linalg.svd(flat - flat.mean(axis=0))
    points = dots(sx.plot.boundary(model, container(X), y), model.classes_[1])
    chosen = y == model.classes_[1]
    assert points[:, 0] == pytest.approx(model.decision_function(X[chosen]) / length)
    assert np.abs(points[:, 1]) == pytest.approx(np.abs(left[chosen, 0] * sizes[0]), abs=1e-4)


def test_three_classes_are_projected_into_their_true_regions():
    X, y = gaussian(2, n_columns=6, n_classes=3)
    model = sx.RidgeClassifier().fit(X, y)
    ax = sx.plot.boundary(model, X, y)
    regions = [each.get_paths()[0] for each in ax.collections if getattr(each, "filled", False)]
    for label in model.classes_:
        inside = np.array([region.contains_points(dots(ax, label)) for region in regions]).argmax(axis=0)
        assert np.array_equal(model.classes_[inside], model.predict(X[y == label]))


def test_with_more_classes_a_row_lies_at_its_distance_from_the_nearest_boundary():
    X, y = gaussian(2, n_columns=6, n_classes=5)
    model = sx.RidgeClassifier().fit(X, y)
    w, b, rows = model.coef_, model.intercept_, X[y == model.classes_[0]]
    expected = np.min([sx.Hyperplane(w[0] - w[k], b[0] - b[k]).distance(rows) for k in range(1, 5)], axis=0)
    assert dots(sx.plot.boundary(model, X, y), model.classes_[0])[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("columns", "classes"), [(2, 2), (2, 77), (1, 2), (5, 77)])
def test_nothing_is_clipped(columns, classes):
    X = np.random.default_rng(0).normal(size=(400, columns)) * 1e5
    y = [f"_a long label, from $5 to $9, that goes on: {n % classes}" for n in range(400)]
    figure = sx.plot.boundary(sx.RidgeClassifier().fit(X, y), X, y).figure
    figure.draw_without_rendering()
    box = figure.get_tightbbox()
    assert min(*box.p0, *(figure.get_size_inches() - box.p1)) >= 0


def test_many_rows_are_thinned_but_all_are_counted_and_a_rare_class_stays():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    ax = sx.plot.boundary(sx.Hyperplane([1, 0], -100), X, np.arange(len(X)) < 3)
    assert (len(dots(ax, "positive")), len(dots(ax, "negative"))) == (3, 3000)
    assert ax.get_title().startswith("3 mistakes in 100,000 rows")


def test_what_has_no_boundary_is_refused():
    X, y = gaussian(0, n_columns=2)
    model = sx.RidgeClassifier().fit(X, y)
    for arguments, cause in [
        ((sx.Ridge().fit(X, X[:, 0]), X, y), "fitted classifier"),
        ((sx.LinearSVC(), X, y), "fitted classifier"),
        ((model, X), "labels y"),
        ((model, X, y[1:]), "199 labels"),
        ((model, X, ["other"] * len(y)), "None of the labels"),
    ]:
        with pytest.raises(sx.InputError, match=cause):
            sx.plot.boundary(*arguments)


@pytest.mark.parametrize("name", ["a.png", "a.SVG"])
def test_the_same_picture_gives_the_same_bytes(tmp_path, name):
    saved = []
    for _ in range(2):
        sx.plot.save(sx.plot.boundary(sx.Hyperplane([1, 2], 3)), tmp_path / name)
        saved.append((tmp_path / name).read_bytes())
    assert saved[0] == saved[1]
    assert saved[0].startswith(b"\x89PNG" if name == "a.png" else b"<?xml")


def test_a_plane_stays_in_sight_of_far_points_and_has_no_margin_without_labels():
    ax = sx.plot.boundary(sx.Hyperplane([-1, 1.5], 3), [[3, 2], [4, 3]])
    assert [text.get_text() for text in ax.get_legend().texts] == [
        "negative",
        "positive",
        "Boundary",
        "Normal",
    ]
