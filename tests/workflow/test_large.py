import json
import warnings
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import separatrix as sx
from separatrix.core.errors import InputError
from separatrix.io.notes import DataWarning
from separatrix.workflow.large import fits, limits, pieces, sample

pytestmark = pytest.mark.filterwarnings("ignore::separatrix.io.notes.DataWarning")
STREAM = {"memory": "1GB"}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "MOST_CELLS", 9_000)
    monkeypatch.setattr(sample, "MOST_ROWS", 700)


def customers(n=3000, seed=0):
    random = np.random.default_rng(seed)
    age, spend = random.normal(40, 10, n), 1e9 + random.exponential(50, n)
    plan = random.choice(["basic", "Plus", "pro"], n)
    signal = (age - 40) / 10 - (spend - 1e9 - 50) / 80 + (plan == "pro") + random.logistic(size=n)
    plan = plan.astype(object)
    plan[[n - 5, n - 9]] = "gift", "staff"
    return pl.DataFrame(
        {
            "row": np.arange(n),
            "age": pl.Series(age).scatter([n - 3], None),
            "spend": spend,
            "plan": plan.tolist(),
            "joined": np.datetime64("2020-01-01") + random.integers(0, 900, n),
            "churn": np.where(signal > 0, "yes", "no"),
            "tier": np.digitize(signal, [-1, 1]),
            "value": 1e4 + 30 * signal,
        }
    )


def with_target(frame, target):
    return frame.drop({"churn", "tier", "value"} - {target})


def saved(frame, path):
    frame.write_parquet(path) if path.suffix == ".parquet" else frame.write_csv(path)
    return path


def objective(model, data, options):
    """The penalised loss, written out in plain NumPy."""
    rows, squares = model.scored_rows(data), (model.linear.weights**2).sum()
    scores, y = rows.scores, rows.truth
    if model.task == "regression":
        return ((scores - y) ** 2).sum() + options.get("alpha", 0) * squares
    signs = 2 * (y == 1 if scores.ndim == 1 else np.equal.outer(y, range(3))) - 1
    if options["learner"] == "ridge":
        return ((scores - signs) ** 2).sum() + options["alpha"] * squares
    if options["learner"] == "svm":
        return options["C"] * (np.maximum(1 - signs * scores, 0) ** 2).sum() + squares / 2
    loss = -np.log(model.predict_proba(data)[np.arange(len(y)), y]).sum()
    return options["C"] * loss + squares / 2 if "C" in options else loss


@pytest.mark.parametrize(
    ("target", "name", "options"),
    [
        ("churn", "a.csv", {"learner": "logistic", "C": 0.5}),
        ("tier", "a.parquet", {"learner": "logistic", "C": 2}),
        ("churn", "a.parquet", {"learner": "svm", "C": 0.1}),
        ("tier", "a.csv", {"learner": "ridge", "alpha": 3}),
        ("tier", "a.csv", {"learner": "naive-bayes", "alpha": 1}),
        ("value", "a.csv", {"learner": "ridge", "alpha": 10}),
        ("value", "a.parquet", {"learner": "least-squares"}),
    ],
)
def test_streaming_reaches_the_objective_of_memory(tmp_path, target, name, options):
    file = saved(with_target(customers(), target), tmp_path / name)
    held, streamed = (sx.train(file, target, bends=False, folds=2, **options, **how) for how in ({}, STREAM))
    assert streamed.summary["streamed"]["sample_rows"] < 1500
    for ours, theirs in zip(streamed.inputs.features, held.inputs.features, strict=True):
        for field, value in asdict(theirs).items():
            assert getattr(ours, field) == (pytest.approx(value, 1e-9) if isinstance(value, float) else value)
    assert objective(streamed, file, options) == pytest.approx(objective(held, file, options), rel=1e-6)
    assert streamed.summary.keys() - held.summary.keys() == {"streamed"}
    assert held.summary.keys() <= streamed.summary.keys()
    for key in ("rows", "columns", "classes", "range"):
        assert streamed.summary.get(key) == held.summary.get(key)
    assert streamed.summary["training_error"] == pytest.approx(streamed.evaluate(file).error)
    assert streamed.summary["error"] == pytest.approx(held.summary["error"], rel=0.1)


@pytest.mark.parametrize("options", [{"learner": "logistic", "C": 1}, {"learner": "naive-bayes", "alpha": 1}])
def test_libsvm_files_are_one_body_of_rows(tmp_path, options):
    random = np.random.default_rng(0)
    X = sparse.random(2000, 30, density=0.2, format="lil", rng=random)
    X[:, -1], X[-1, -1] = 0, 1  # Only the last row shows how wide the matrix is.
    X = X.tocsr()
    y = np.where(X @ random.normal(size=30) + random.normal(size=2000) > 0, 1, -1)
    for name, rows in {"all.txt": slice(None), "a.svm": slice(900), "b.svm": slice(900, None)}.items():
        dump_svmlight_file(X[rows], y[rows], str(tmp_path / name), zero_based=False)
    held, streamed = (sx.train(tmp_path / name, folds=2, **options) for name in ("all.txt", "*.svm"))
    assert streamed.inputs == held.inputs
    assert streamed.output == held.output
    assert objective(streamed, tmp_path / "*.svm", options) == pytest.approx(
        objective(held, tmp_path / "all.txt", options), rel=1e-6
    )


@pytest.mark.parametrize("target", ["churn", "value"])
def test_a_sorted_file_is_tuned_and_its_error_holds_on_new_rows(tmp_path, target):
    frame = with_target(customers(), target).sort(target).with_columns(row=pl.int_range(3000))
    model = sx.train(saved(frame, tmp_path / "a.csv"), target, **STREAM)
    assert model.summary["columns"][0]["role"] == "left out"
    assert len(model.summary["tuning"]["chosen_by_fold"]) == 5
    assert model.summary["held_out_rows"] == 3000
    low, high = model.summary["interval"]
    assert low < model.evaluate(customers(20_000, seed=1)).error < high
    json.dumps(model.summary)
    model.save(tmp_path / "m.sx")
    assert (sx.load(tmp_path / "m.sx").predict(frame) == model.predict(frame)).all()
    sx.report(model, tmp_path / "r.html")
    assert "3,000 rows" in (tmp_path / "r.html").read_text()


def test_bends_and_costs_are_chosen(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 3000)
    frame = pl.DataFrame({"x": x, "y": (3 * x**2 - 4 + random.logistic(size=3000) > 0).astype(int)})
    model = sx.train(saved(frame, tmp_path / "a.csv"), "y", positive=1, cost=4, folds=2, **STREAM)
    assert model.summary["bends"] == ["x"]
    assert model.summary["error"] < 0.25
    assert 0.1 < model.summary["threshold_probability"] < 0.35


@pytest.mark.parametrize("grouped", [False, True])
def test_copies_and_groups_cannot_flatter_the_error(tmp_path, grouped):
    random = np.random.default_rng(0)
    X, y = np.tile(random.normal(size=(120, 60)), (5, 1)), np.tile(random.integers(0, 2, 120), 5)
    frame = pl.DataFrame(X + grouped * random.normal(0, 0.01, X.shape)).with_columns(y=y)
    frame = frame.with_columns(who=np.arange(600) % 120) if grouped else frame
    file = saved(frame, tmp_path / "a.csv")
    model = sx.train(file, "y", C=100, bends=False, group="who" if grouped else None, **STREAM)
    assert model.summary["training_error"] < 0.15
    assert model.summary["error"] > 0.35


def test_rows_that_are_equal_by_chance_do_not_share_a_fold(tmp_path):
    random = np.random.default_rng(0)
    kind = random.integers(0, 6, 2000)
    frame = pl.DataFrame({"kind": [f"k{k}" for k in kind], "y": (kind % 2) ^ (random.random(2000) < 0.1)})
    assert sx.train(saved(frame, tmp_path / "a.csv"), "y", C=1, **STREAM).summary["error"] < 0.13


def test_held_out_rows_choose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("separatrix.workflow.large.training.ENOUGH_ROWS", 100)
    frame, seen, held_out = with_target(customers(), "churn"), [], fits.Fitter.held_out

    def spy(self, fold, fit, linear, share):
        seen.append((np.concatenate(list(self.shards.each(lambda rows: rows.folds == fold))), linear))
        return held_out(self, fold, fit, linear, share)

    monkeypatch.setattr(fits.Fitter, "held_out", spy)
    file = saved(frame, tmp_path / "a.csv")
    sx.train(file, "churn", **STREAM)
    [(is_tested, before)] = seen
    is_tested[:20] = False  # The first rows of each label always join the sample.
    sx.train(
        saved(frame.with_columns(churn=np.where(is_tested, "no", frame["churn"])), file), "churn", **STREAM
    )
    np.testing.assert_array_equal(seen[1][1].weights, before.weights)


def test_what_a_sample_would_miss_is_found(tmp_path):
    frame = with_target(customers(), "churn").with_columns(flag=pl.int_range(3000) == 2345)
    frame[2222, "churn"], frame[2500, "churn"], frame[2900, "churn"] = "moved", None, None
    with pytest.warns(DataWarning) as caught:
        model = sx.train(saved(frame, tmp_path / "a.csv"), "churn", C=1, bends=False, folds=2, **STREAM)
    assert model.summary["classes"]["moved"] == 1
    assert model.summary["columns"][-1]["role"] == "category"
    [told] = [str(each.message) for each in caught if "no label" in str(each.message)]
    assert told.endswith('a.csv, line 2502: column "churn" has no label. Left out 2 such rows.')


@pytest.mark.parametrize("how", [{}, STREAM])
def test_several_files_must_agree_and_faults_name_their_place(tmp_path, how):
    frame = with_target(customers(), "churn").cast({"age": pl.String})
    options = {"C": 1, "bends": False, "folds": 2, **how}
    first, second = saved(frame[:2000], tmp_path / "a.csv"), tmp_path / "b.csv"
    saved(frame[2000:].select(reversed(frame.columns)), second)
    model, whole = sx.train([first, second], "churn", **options), sx.train(frame, "churn", C=1, bends=False)
    np.testing.assert_allclose(model.predict_proba(tmp_path / "*.csv"), whole.predict_proba(frame), atol=2e-3)
    with pytest.raises(InputError, match="is an input"):
        model.save(second)

    frame[2777, "age"] = "4O"
    saved(frame[2000:], second)
    with pytest.raises(
        InputError, match=r'b\.csv, line 779: column "age" holds "4O" but is otherwise numeric'
    ):
        sx.train([first, second], "churn", **options)
    assert sx.train([first, second], "churn", number="age", **options).inputs.features[0].empty_words == (
        "4o",
    )
    saved(frame.rename({"plan": "offer"}), second)
    with pytest.raises(InputError, match=r'b\.csv: beside .*a\.csv, this file lacks "plan" and adds "offer"'):
        sx.train([first, second], "churn", **options)


@pytest.mark.parametrize(
    "options",
    [{"learner": "perceptron"}, {"penalty": "l1"}, {"degree": 2}, {"time": "joined"}, {"text": "plan"}],
)
def test_what_needs_memory_says_so_before_reading(options):
    with pytest.raises(InputError, match=r"needs all the rows in memory.*--memory all"):
        sx.train("absent.csv", "churn", **options, **STREAM)


def test_rows_that_would_not_fit_are_streamed_unasked(tmp_path, monkeypatch):
    file = saved(with_target(customers(400), "churn"), tmp_path / "a.csv")
    monkeypatch.setattr(limits, "memory_here", lambda: 50_000)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert "streamed" in sx.train(file, "churn", C=1, folds=2).summary
    assert any("Streamed the rows from disk" in str(each.message) for each in caught)
    assert "streamed" not in sx.train(file, "churn", C=1, folds=2, memory="all").summary
