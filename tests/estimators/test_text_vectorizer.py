import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from separatrix.core.errors import InputError
from separatrix.estimators.logistic import LogisticRegression
from separatrix.estimators.text import TextVectorizer

TOKEN_PATTERN = r"[^\W_]+|[!?%$£€]"
WORDS = ["I", "don't", "Like", "it!", "café,", "50%", "£3.20", "snake_case", "why?", "unquestionably", "a"]
TEXTS = ["good film", None, "bad film", "", "good"]


def english(seed, count):
    rng = random.Random(seed)
    words = [*WORDS * 20, *(f"w{i}" for i in range(300))]
    return [" ".join(rng.choices(words, k=rng.randrange(60))) for _ in range(count)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ngram_range": (1, 1), "min_df": 1, "sublinear_tf": False},
        {"ngram_range": (2, 3), "min_df": 3},
        {"min_df": 0.033},
    ],
)
@pytest.mark.parametrize("new_rows", [20, 3000])
def test_matches_scikit_learn(settings, new_rows):
    texts, new = english(0, 200), english(1, new_rows)
    ours = TextVectorizer(**settings)
    shared = {name: value for name, value in ours.get_params().items() if name not in ("pieces", "idf_power")}
    theirs = TfidfVectorizer(token_pattern=TOKEN_PATTERN, **shared)
    assert abs(ours.fit_transform(texts) - theirs.fit_transform(texts)).max() < 1e-14
    assert abs(ours.transform(new) - theirs.transform(new)).max() < 1e-14
    assert ours.vocabulary_ == theirs.vocabulary_
    np.testing.assert_allclose(ours.idf_, theirs.idf_, rtol=1e-14)


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        pd.DataFrame,
        pl.Series,
        pl.DataFrame,
        pa.array,
        lambda texts: pd.Series(texts, dtype="string", index=range(9, 4, -1)),
    ],
)
def test_any_container_and_missing_texts(container):
    X = TextVectorizer().fit_transform(container(TEXTS)).toarray()
    np.testing.assert_allclose(X, [[0.5**0.5] * 2, [0, 0], [1, 0], [0, 0], [0, 1]])


@pytest.mark.parametrize(("repeats", "power"), [(1, 1), (100, 1.5)])
def test_long_texts_stress_rare_terms(repeats, power):
    texts = ["good film " * repeats, "bad film " * repeats, "good " * repeats]
    plain, stressed = TextVectorizer().fit(texts), TextVectorizer(idf_power="auto").fit(texts)
    np.testing.assert_allclose(stressed.idf_, plain.idf_**power)


def test_pickles_and_takes_no_rows():
    vectorizer = TextVectorizer(pieces=True).fit(TEXTS)
    copy = pickle.loads(pickle.dumps(vectorizer))
    assert copy.transform(["goods"]).nnz > 0
    assert (copy.transform(["goods"]) != vectorizer.transform(["goods"])).nnz == 0
    assert copy.transform([]).shape == (0, len(copy.get_feature_names_out()))


def test_tuned_in_a_pipeline_on_chinese():
    texts, y = ["这部电影很好看", "这部电影很难看", "真好看啊", "太难看了"] * 4, [1, 0] * 8
    pipeline = make_pipeline(TextVectorizer(), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__min_df": [1, 2]}, cv=2).fit(texts, y)
    assert search.predict(["我觉得好看", "我觉得难看"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, "one text", "Put it in a list"),
        ({}, ["a", 3], r"X\[1\] is of type int"),
        ({}, [b"a"], "Decode it"),
        ({}, None, "Give a list"),
        ({}, pd.DataFrame({"a": TEXTS, "b": TEXTS}), "one column"),
        ({}, ["all", "different"], "lower min_df"),
        ({}, [], "no term"),
        ({"ngram_range": (2, 1)}, TEXTS, "ngram_range"),
        ({"ngram_range": (1, 2, 3)}, TEXTS, "ngram_range"),
    ],
)
def test_bad_input(settings, X, message):
    with pytest.raises(InputError, match=message):
        TextVectorizer(**settings).fit(X)


def test_not_fitted():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(TEXTS)
