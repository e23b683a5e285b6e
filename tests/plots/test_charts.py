import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import separatrix as sx
from separatrix.plots import style
from separatrix.plots.calibration import calibration
from separatrix.plots.confusion import confusion
from separatrix.plots.curves import flexibility_curve, learning_curve
from separatrix.plots.effects import effects
from separatrix.plots.overfitting import overfitting
from separatrix.plots.ranking import precision_recall, roc
from separatrix.plots.weights import weights

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 2)) * [1, 10]
Y = np.where(X @ [2, -0.1] + RNG.normal(size=300) > 0.5, "spam", "ham")
HOME = RNG.choice(["own", "rent", "boat"], 300, p=[0.6, 0.3, 0.1])
TABLE = {"a": X[:, 0], "b": X[:, 1], "home": HOME, "y": Y}
KINDS = np.arange(770) % 77
MANY_X = RNG.normal(size=(77, 2))[KINDS] + RNG.normal(0, 0.1, (770, 2))
MANY_Y = np.array([f"_платёж $ by card at a wrong $ exchange rate {k:02}" for k in KINDS])


@pytest.fixture(scope="module")
def fitted():
    return sx.LogisticRegression().fit(X, Y)


@pytest.fixture(scope="module")
def model():
    return sx.train(TABLE, "y", positive="ham", cost=4, bends=False)


@pytest.fixture(scope="module")
def many():
    return sx.PooledGaussianNB().fit(MANY_X, MANY_Y)


def line(ax, words):
    (found,) = (each for each in ax.lines if words in each.get_label())
    return found.get_xydata()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def ticks(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def bars(ax):
    return dict(zip(ticks(ax), (bar.get_width() for bar in ax.patches), strict=True))


def counts(ax):
    cells = np.zeros(ax.images[0].get_array().shape, int)
    for text in ax.texts:
        cells[text.get_position()[::-1]] = int(text.get_text().replace(",", ""))
    return cells


def area(points):
    return np.trapezoid(points[:, 1], points[:, 0])


@pytest.mark.parametrize("positive", ["spam", "ham"])
def test_ranking_is_for_the_positive_class_from_an_estimator_or_arrays(fitted, positive):
    result, chances = sx.evaluate(fitted, X, Y, positive=positive), fitted.predict_proba(X)
    own = chances[:, int(positive == "spam")]
    for given in [(fitted, X, Y), (Y, own), (Y, chances)]:
        assert area(line(roc(*given, positive=positive), positive)) == pytest.approx(result.auc)
        said, happened = line(calibration(*given, positive=positive, bins=1), "Rows")[0]
        assert (said, happened) == pytest.approx((own.mean(), np.mean(positive == Y)))
    ax = precision_recall(fitted, X, Y, positive=positive)
    assert line(ax, "answers")[0] == pytest.approx([result.recall, result.precision])
    assert line(ax, "Guessing")[0, 1] == pytest.approx(np.mean(positive == Y))
    assert legend(ax)[0].endswith(f"{metrics.average_precision_score(positive == Y, own):.3f}")


def test_a_model_is_marked_at_its_own_threshold(model):
    result, ax = model.evaluate(TABLE), roc(model, TABLE)
    assert area(line(ax, "ham")) == pytest.approx(result.auc)
    assert line(ax, "answers")[0] == pytest.approx([1 - result.per_class["spam"].recall, result.recall])
    assert counts(confusion(model, TABLE)).tolist() == result.confusion_matrix.tolist()


def test_a_fresh_model_needs_no_data_as_it_has_its_held_out_rows(model):
    cells = counts(confusion(model))
    assert 1 - np.trace(cells) / cells.sum() == pytest.approx(model.summary["error"])


def test_a_cross_validation_is_drawn_with_its_weights():
    result = sx.cross_validate(sx.LogisticRegression(), X, Y, sample_weight=np.arange(300) % 3)
    assert area(line(roc(result), "spam")) == pytest.approx(result.auc)
    assert counts(confusion(result)).tolist() == result.confusion_matrix.tolist()


def test_many_rows_are_thinned_without_moving_the_curve():
    truth = np.arange(100_000) % 50 == 0
    scores = np.random.default_rng(1).normal(size=len(truth)) + 2 * truth
    points = line(roc(truth, scores), "True")
    assert len(points) <= 1002
    assert area(points) == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-4)


def test_of_many_classes_the_worst_are_named(many):
    result, ax = sx.evaluate(many, MANY_X, MANY_Y), roc(many, MANY_X, MANY_Y)
    worst = min(result.per_class.values(), key=lambda each: each.auc)
    assert legend(ax)[0].endswith(f"{worst.label[-2:]}: AUC {worst.auc:.3f}")
    assert (len(ax.lines), len(legend(ax))) == (78, 5)
    assert ax.get_title().endswith(f"{result.auc:.3f}")
    top = line(calibration(many, MANY_X, MANY_Y, bins=1), "Rows")[0]
    assert top == pytest.approx([many.predict_proba(MANY_X).max(axis=1).mean(), 1 - result.error])


def test_confusion_pools_classes_and_loses_no_row(many):
    answers = many.predict(MANY_X)
    whole, cells = metrics.confusion_matrix(MANY_Y, answers), counts(confusion(MANY_Y, answers))
    assert (cells.shape, cells.sum()) == ((16, 16), 770)
    assert cells[0, 1] == (whole - np.diag(whole.diagonal())).max()
    assert counts(confusion(MANY_Y, answers, top=77)).tolist() == whole.tolist()


def test_confusion_has_a_row_for_unknown_labels(fitted):
    with pytest.warns(sx.DataWarning):
        ax = confusion(fitted, X, np.where(np.arange(300) < 7, "eggs", Y))
    assert (ticks(ax)[-1], counts(ax)[-1].sum()) == ("(unknown label)", 7)


def test_weights_of_an_estimator(fitted):
    a, b = fitted.coef_[0]
    assert bars(weights(fitted, names="ab")) == {"a": a, "b": b}
    assert bars(weights(fitted, names="ab", label="ham", top=1)) == {"a": -a}
    for rows in (X, sparse.csr_array(X)):
        assert list(bars(weights(fitted, rows)).values()) == pytest.approx([a, b] * X.std(axis=0))
        points = effects(fitted, rows, column="column 2").lines[0].get_xydata()
        assert points[:, 0].tolist() == [X[:, 1].min(), X[:, 1].max()]
        assert points[:, 1] == pytest.approx(b * (points[:, 0] - X[:, 1].mean()))


def test_weights_take_names_from_a_pipeline():
    pipeline = make_pipeline(sx.TextVectorizer(), sx.LogisticRegression())
    pipeline.fit(["good film", "bad film"] * 5, [1, 0] * 5)
    drawn = bars(weights(pipeline, top=100))
    assert drawn["good"] > 0 > drawn["bad"]


def test_a_models_columns_are_drawn_as_its_predictions_move(model):
    def odds(**cells):
        row = {name: [cell] for name, cell in ({"a": 0.0, "b": 0.0, "home": "own"} | cells).items()}
        return np.log(np.divide(*model.predict_proba(row)[0]))

    assert bars(weights(model)) == model.explain().spreads
    (low, at_low), (high, at_high) = effects(model, column="b").lines[0].get_xydata()
    assert at_high - at_low == pytest.approx(odds(b=high) - odds(b=low))
    ax = effects(model, column="home")
    drawn = dict(zip(ticks(ax), ax.lines[0].get_xdata(), strict=False))
    assert drawn['"boat"'] == pytest.approx(odds(home="boat") - odds())
    assert ticks(ax)[-1] == '"own"'
    assert len(effects(model)) == 3


def test_curves_draw_their_figures_in_order():
    curve = sx.flexibility_curve(sx.LogisticRegression(), X, Y, "C", [1, 1e-4, 1e-2])
    ax = flexibility_curve(curve)
    assert line(ax, "held-out").T.tolist() == [[1e-4, 1e-2, 1], curve.errors[[1, 2, 0]].tolist()]
    assert (ax.get_xscale(), line(ax, "Lowest")[0, 0]) == ("log", curve.best)
    expected = sx.learning_curve(sx.Ridge(), X, X[:, 0] ** 3, sizes=[20, 200])
    ax = learning_curve(sx.Ridge(), X, X[:, 0] ** 3, sizes=[20, 200])
    assert line(ax, "training")[:, 1].tolist() == expected.training_errors.tolist()
    ax = flexibility_curve(sx.LinearSVC(), X, Y, "class_weight", [None, "balanced"])
    assert [text.get_text() for text in ax.get_xticklabels()] == ["None", "balanced"]


def test_overfitting_of_a_quantity_matches_polyfit():
    x, y = X[:, 0], np.sin(2 * X[:, 0]) + X[:, 1] / 50
    ax = overfitting(sx.LinearRegression(), x[:20], y[:20], 5, test=(x[20:], y[20:]))
    curves = [each.get_xydata() for each in ax.lines if len(each.get_xdata()) > 300]
    for degree, points, words in zip((1, 5), curves, legend(ax)[-2:], strict=True):
        fit = np.polynomial.Polynomial.fit(x[:20], y[:20], degree)
        assert points[:, 1] == pytest.approx(fit(points[:, 0]), abs=1e-6)
        errors = [np.sqrt(np.mean(part**2)) for part in np.split(fit(x) - y, [20])]
        assert words.endswith("training RMSE {:.4g}, test {:.4g}".format(*errors))


def test_overfitting_of_classes_draws_where_the_score_is_zero():
    ax, rows = overfitting(sx.LogisticRegression(), X, Y, 2, test=(X, Y)), (X - X.mean(0)) / X.std(0)
    for degree, boundary in zip((1, 2), ax.collections, strict=True):
        oracle = make_pipeline(PolynomialFeatures(degree, include_bias=False), sx.LogisticRegression())
        points = (boundary.get_paths()[0].vertices - X.mean(0)) / X.std(0)
        assert np.abs(oracle.fit(rows, Y).decision_function(points)).max() < 0.01
    assert {"200 training rows", "100 test rows"} < {*legend(overfitting(sx.LinearSVC(), X, Y, 2))}


def test_a_line_that_is_out_of_view_says_so():
    ax = overfitting(sx.LogisticRegression(), X, np.abs(X[:, 0]) < 0.3, 2)
    assert ["one answer" in words for words in legend(ax)[-2:]] == [True, False]


@pytest.mark.parametrize("classes", [2, 77])
def test_long_labels_stay_inside_the_figure(classes):
    x, y = MANY_X[classes > KINDS], MANY_Y[classes > KINDS]
    fitted, names = sx.PooledGaussianNB().fit(x, y), ["a long name for a column " * 3, "ширина"]
    model = sx.train({names[0]: x[:, 0], names[1]: x[:, 1], "y": y}, "y", learner="naive-bayes")
    for picture in [
        *(draw(fitted, x, y) for draw in (roc, precision_recall, calibration, confusion)),
        *(
            draw(*given, **named)
            for draw in (weights, effects)
            for given, named in [((fitted, x), {"names": names}), ((model,), {})]
        ),
        overfitting(fitted, x, y, 2, names=names),
    ]:
        figure = style.figure_of(picture)
        figure.draw_without_rendering()
        drawn, frame = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
        assert frame.contains(*drawn.p0) & frame.contains(*drawn.p1), figure.axes[0].get_title()


def test_the_axes_given_are_the_axes_returned(fitted):
    made = style.panels(6)
    drawn = [
        draw(fitted, X, Y, ax=ax)
        for draw, ax in zip((roc, precision_recall, calibration, confusion), made, strict=False)
    ]
    assert [*drawn, weights(fitted, ax=made[4]), effects(fitted, X, ax=made[5])] == made
    assert all(ax.has_data() for ax in made)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda f: roc(f), "Pass a Model"),
        (lambda f: roc(f, X, Y, positive="eggs"), "no class 'eggs'"),
        (lambda f: roc(f, X[Y == "ham"], Y[Y == "ham"]), "another class"),
        (lambda f: roc(Y, X[:5, 0]), "shape"),
        (lambda f: roc(Y, np.full(300, np.nan)), "NaN"),
        (lambda f: roc(sx.Ridge().fit(X, X[:, 0]), X, Y), "quantity"),
        (lambda f: calibration(Y, X[:, 0]), "from 0 to 1"),
        (lambda f: calibration(sx.LinearSVC().fit(X, Y), X, Y), "no probabilities"),
        (lambda f: confusion(Y, Y[:4]), "shape"),
        (lambda f: weights(sx.Ridge()), "no weights"),
        (lambda f: weights(f, names=["a"]), "1 names for 2"),
        (lambda f: effects(f), "Pass X"),
        (lambda f: effects(f, X, column="colum 1"), 'Did you mean "column 1"'),
        (lambda f: learning_curve(f), "X and y"),
        (lambda f: overfitting(f, X[:, :1], Y), "two columns"),
        (lambda f: overfitting(f, X, Y, 1), "at least 2"),
    ],
)
def test_bad_input_is_named(fitted, draw, words):
    with pytest.raises(sx.InputError, match=words):
        draw(fitted)
