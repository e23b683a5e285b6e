"""Seeded classification problems."""

import numpy as np
from scipy import sparse


def labelled(rng, X, n_classes=2, noise=1.0):
    """Draw labels from a noisy linear rule, with every class present."""
    scores = X @ rng.normal(size=(X.shape[1], n_classes))
    scores = 2 * (scores - scores.mean(axis=0)) / (scores.std() + 1e-12)
    y = np.argmax(scores + noise * rng.gumbel(size=scores.shape), axis=1)
    if len(np.unique(y)) < n_classes:
        y[:n_classes] = np.arange(n_classes)
    return y


def gaussian(seed, n_rows=200, n_columns=5, n_classes=2, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, labelled(rng, X, n_classes, noise)


def text_like(seed, n_rows=300, n_columns=1000, n_classes=2, words=12):
    """Unit-length rows of word counts, with a few common words and many rare ones."""
    rng = np.random.default_rng(seed)
    frequency = 1 / np.arange(3, n_columns + 3)
    columns = rng.choice(n_columns, n_rows * words, p=frequency / frequency.sum())
    rows = np.repeat(np.arange(n_rows), words)
    X = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(n_rows, n_columns))
    X = sparse.csr_array(X.multiply(1 / np.sqrt(X.multiply(X).sum(axis=1))[:, None]))
    return X, labelled(rng, X, n_classes, noise=0.5)


def awkward(seed, max_rows=250):
    """Return X, y, row weights and options, varied in shape, scale, rank, weights, C and intercept."""
    rng = np.random.default_rng(seed)
    n_rows = int(np.exp(rng.uniform(np.log(8), np.log(max_rows))))
    n_classes = int(rng.choice([2, 2, 2, 3, 4]))
    kind = rng.choice(["gaussian", "correlated", "heavy-tailed", "flags", "text", "wide"])
    n_columns = int(rng.integers(1, 25))
    if kind == "text":
        X = text_like(seed, n_rows, int(rng.integers(320, 500)))[0].toarray()
    elif kind == "wide":
        X = rng.normal(size=(n_rows := min(n_rows, 25), int(rng.integers(320, 400))))
    elif kind == "flags":
        X = np.hstack([np.eye(4)[rng.integers(4, size=n_rows)] for _ in range(1 + n_columns // 6)])
    elif kind == "heavy-tailed":
        X = rng.standard_cauchy((n_rows, n_columns)) ** 3 * (rng.random((n_rows, n_columns)) < 0.5)
    else:
        X = rng.normal(size=(n_rows, n_columns))
        if kind == "correlated":
            X = X[:, :1] + X * 10.0 ** rng.uniform(-4, 0, n_columns)
    y = labelled(rng, X, n_classes, noise=rng.choice([0, 0.3, 1, 3]))
    options = {"C": 10 ** rng.uniform(-4, 4)}
    options |= [{}, {}, {"fit_intercept": False}, {"intercept_scaling": 10 ** rng.uniform(-1, 2)}][
        rng.integers(4)
    ]
    if rng.random() < 0.5:
        X = X * 10 ** rng.uniform(-3, 4, X.shape[1])
    if rng.random() < 0.3:
        X[:, 0] += X[:, 0].std() * 10 ** rng.uniform(0, 5)
    weights = np.ones(n_rows)
    if rng.random() < 0.5:
        weights = 10 ** rng.uniform(-2, 2, n_rows) * (rng.random(n_rows) < 0.8)
        weights[np.unique(y, return_index=True)[1]] = 1
    return sparse.csr_array(X) if kind == "text" or rng.random() < 0.3 else X, y, weights, options
