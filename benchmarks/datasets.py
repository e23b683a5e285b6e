"""The benchmark's matrices: prepared once from the public files, then kept as plain arrays.

    X, y = datasets.load("imdb")

Peers' interpreters import this module, so reading the cache needs only NumPy and SciPy.
"""

import csv
import gzip
import json
import lzma
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

Matrix = np.ndarray | sparse.csr_matrix
Dataset = tuple[Matrix, np.ndarray]

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "separatrix-benchmarks"
DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


class MissingDataError(Exception):
    """A public data file is not where the benchmark looks for it."""


def load(name: str) -> Dataset:
    """Return X (float64, row-major or CSR) in ordinary memory, and labels numbered from 0."""
    with np.load(prepare(name)) as saved:
        if "X" in saved:
            return saved["X"], saved["y"]
        parts = saved["data"], saved["indices"], saved["indptr"]
        return sparse.csr_matrix(parts, shape=tuple(saved["shape"])), saved["y"]


def prepare(name: str) -> Path:
    """Return the cached arrays' file, building it if need be."""

    def write(path: Path) -> None:
        X, labels = BUILDERS[name]()
        y = np.unique(labels, return_inverse=True)[1]
        if sparse.issparse(X):
            X.sort_indices()
            indices, indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
            np.savez(path, data=X.data, indices=indices, indptr=indptr, shape=X.shape, y=y)
        else:
            np.savez(path, X=np.ascontiguousarray(X, dtype=np.float64), y=y)

    return cached_file(f"{name}.npz", write)


def libsvm_file(name: str) -> Path:
    """Return a sparse data set as a LIBSVM file, with the six digits that LIBSVM's own tools print."""

    def write(path: Path) -> None:
        X, y = load(name)
        with path.open("w") as file:
            for label, start, stop in zip(y, X.indptr[:-1], X.indptr[1:], strict=True):
                columns, values = (X.indices[start:stop] + 1).tolist(), X.data[start:stop].tolist()
                print(label, *map("{}:{:g}".format, columns, values), file=file)

    return cached_file(f"{name}.libsvm", write)


def load_as_printed(name: str) -> Dataset:
    """Return exactly what `libsvm_file` says."""
    X, y = load(name)

    def write(path: Path) -> None:
        np.save(path, np.fromiter((float(f"{value:g}") for value in X.data), dtype=np.float64))

    X.data = np.load(cached_file(f"{name}-printed.npy", write))
    return X, y


def cached_file(name: str, write: Callable[[Path], object]) -> Path:
    """Return a file in the cache. It is written under another name first, so it is whole or absent."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"draft-{os.getpid()}-{name}")
        write(draft)
        draft.replace(path)
    return path


def source(relative: str) -> Path:
    folder = os.environ.get("SEPARATRIX_DATA")
    if folder and (path := Path(folder) / relative).exists():
        return path
    raise MissingDataError(
        f"{relative} is not in the folder that SEPARATRIX_DATA names ({folder or 'unset'}). "
        "docs/speed.md says where to get it."
    )


def _idx_bytes(name: str, header_size: int) -> np.ndarray:
    path = DEBIAN_FASHION / name if DEBIAN_FASHION.exists() else source(f"fashion-mnist/{name}")
    return np.frombuffer(gzip.decompress(path.read_bytes()), dtype=np.uint8, offset=header_size)


def _fashion() -> Dataset:
    labels = _idx_bytes("train-labels-idx1-ubyte.gz", 8)
    return _idx_bytes("train-images-idx3-ubyte.gz", 16).reshape(len(labels), -1) / 255, labels


def _fashion_binary() -> Dataset:
    X, labels = _fashion()
    return X, labels == 6


def _kddcup99() -> Dataset:
    from sklearn.preprocessing import StandardScaler

    table = np.loadtxt(source("dense/kddcup99.tsv.xz"), skiprows=1)
    return StandardScaler().fit_transform(table[:, :-1]), table[:, -1] == 11


def _leukemia() -> Dataset:
    from sklearn.preprocessing import StandardScaler

    table = np.loadtxt(source("dense/leukemia.csv.xz"), delimiter=",", skiprows=1)
    return StandardScaler().fit_transform(table[:, :-1]), table[:, -1]


def _ijcnn1() -> Dataset:
    from sklearn.datasets import load_svmlight_file

    with lzma.open(source("libsvm/ijcnn1.t.xz")) as file:
        X, labels = load_svmlight_file(file)
    return X.toarray(), labels


def _a9a() -> Dataset:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(str(source("libsvm/a9a.gz")))


def _tfidf(labelled_texts: Iterable[Iterable[str]]) -> Dataset:
    from sklearn.feature_extraction.text import TfidfVectorizer

    labels, texts = zip(*labelled_texts, strict=True)
    return TfidfVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(texts), np.array(labels)


def _xz_lines(relative: str) -> list[str]:
    # Not splitlines(): reviews hold control characters that it would take for line ends.
    return lzma.decompress(source(relative).read_bytes()).decode().rstrip("\n").split("\n")


def imdb_reviews() -> list[list[str]]:
    """Return each review's label and text."""
    lines = _xz_lines("text/imdb-train.tsv.xz")[1:] + _xz_lines("text/imdb-test.tsv.xz")[1:]
    return [line.split("\t", 1) for line in lines]


def _newsgroups() -> Dataset:
    posts = map(json.loads, _xz_lines("text/20news-train.jsonl.xz"))
    return _tfidf((post["label"], post["text"]) for post in posts)


def _banking77() -> Dataset:
    with source("text/banking77-train.csv").open(encoding="utf-8", newline="") as file:
        return _tfidf((row["category"], row["text"]) for row in csv.DictReader(file))


def _tiny() -> Dataset:
    random = np.random.default_rng(0)
    X = random.standard_normal((200, 20))
    return X, X @ random.standard_normal(20) / 2 + random.logistic(size=200) > 0


def noisy(n_rows: int, n_columns: int) -> Dataset:
    """Return normal rows, of which the best plane gets about a fifth wrong."""
    random = np.random.default_rng(0)
    X = random.standard_normal((n_rows, n_columns))
    return X, X.sum(axis=1) / n_columns**0.5 + 0.7 * random.standard_normal(n_rows) > 0


def _tenth_of(name: str) -> Dataset:
    X, y = load(name)
    return X[::10], y[::10]


BUILDERS: dict[str, Callable[[], Dataset]] = {
    "fashion": _fashion,
    "fashion-binary": _fashion_binary,
    "kddcup99": _kddcup99,
    "leukemia": _leukemia,
    "ijcnn1": _ijcnn1,
    "a9a": _a9a,
    "imdb": lambda: _tfidf(imdb_reviews()),
    "20news": _newsgroups,
    "banking77": _banking77,
    "tiny": _tiny,
    "noisy-100x3": partial(noisy, 100, 3),
}
BUILDERS |= {f"{name}-tenth": partial(_tenth_of, name) for name in BUILDERS}
