"""Worlds in which a linear model's true error is known exactly, to measure intervals and tests against.

`python tests/simulations.py` prints the tables in docs/evaluation.md.
"""

import sys

import numpy as np
from scipy.special import ndtr

from separatrix.evaluation.intervals import held_out_interval, paired_test
from separatrix.evaluation.splits import make_folds


def draw(rng, kind, rows, columns, signal, group_size=1, heavy_tails=False):
    """Only the first column tells anything. Rows of a group share their class and most of their noise."""
    groups = np.arange(rows) // group_size
    noise = rng.normal(size=(rows, columns + 1))
    noise = 0.8 * rng.normal(size=noise.shape)[groups] + 0.6 * noise
    X = np.column_stack([noise[:, 1:], np.ones(rows)])
    if kind == "error":
        y = rng.choice([-1.0, 1.0], rows)[groups]
        X[:, 0] += signal * y
    else:
        y = signal * X[:, 0] + (rng.laplace(size=rows) / 2**0.5 if heavy_tails else noise[:, 0])
    return X, y, groups if group_size > 1 else None


def true_loss(plane, kind, signal):
    weights, bias = plane[:-1], plane[-1]
    if kind == "error":
        return ndtr((np.array([-bias, bias]) - signal * weights[0]) / np.linalg.norm(weights)).mean()
    return 1 + plane @ plane - 2 * signal * weights[0] + signal**2


def loss(scores, y, kind):
    return ((scores > 0) != (y > 0)) * 1.0 if kind == "error" else (scores - y) ** 2


def ridge(X, y):
    return np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y)


def coverage(runs, kind, rows, columns, signal, repeats=1, cv=5, **world):
    """Return how often the interval holds the fold models' true error, and what that error averages."""
    rng, hits, errors = np.random.default_rng(0), 0, []
    for run in range(runs):
        X, y, groups = draw(rng, kind, rows, columns, signal, **world)
        folds = make_folds(y, cv=cv, repeats=repeats, stratify=kind == "error", groups=groups, seed=run)
        planes = [(ridge(X[train], y[train]), test) for train, test in folds]
        losses = np.concatenate([loss(X[test] @ plane, y[test], kind) for plane, test in planes])
        truth = np.average(
            [true_loss(plane, kind, signal) for plane, _ in planes], weights=np.diff(folds.edges)
        )
        errors.append(truth if kind == "error" else truth**0.5)
        low, high = held_out_interval(losses, folds, groups=groups, kind=kind, columns=columns)
        hits += low <= errors[-1] <= high
    return hits / runs, np.mean(errors)


def ridge_scores(X, y, X_test, rng):
    return X_test @ ridge(X, y)


def nearest_scores(X, y, X_test, rng):
    return y[((X**2).sum(axis=1) - 2 * X_test @ X.T).argmin(axis=1)]


def erratic_scores(X, y, X_test, rng):
    return X_test @ (ridge(X, y) + 0.3 * rng.normal(size=X.shape[1]))


def rejections(runs, learner, kind, rows, columns, signal, repeats=1, handicap=0.0, **world):
    """Return how often the test finds a difference between two equally good sets of columns."""
    rng, found = np.random.default_rng(0), 0
    for run in range(runs):
        X, y, groups = draw(rng, kind, rows, 2 * columns, 0, **world)
        sides = [np.array(X[:, :columns]), np.array(X[:, columns:-1])]
        for side, strength in zip(sides, [signal, signal - handicap], strict=True):
            side[:, 0] += strength * y
        folds = make_folds(y, repeats=repeats, stratify=kind == "error", groups=groups, seed=run)
        a, b = (
            np.concatenate([loss(learner(Z[i], y[i], Z[j], rng), y[j], kind) for i, j in folds])
            for Z in sides
        )
        found += paired_test(a, b, folds, groups=groups) < 0.05
    return found / runs


COVERAGE = [
    (("error", 40, 5, 1), {}),
    (("error", 100, 5, 2), {}),
    (("error", 100, 5, 0.6), {}),
    (("error", 100, 50, 1), {}),
    (("error", 100, 50, 0), {}),
    (("error", 2000, 5, 1.3), {}),
    (("error", 2000, 5, 0.6), {}),
    (("error", 200, 5, 1), {"repeats": 3}),
    (("error", 60, 5, 1), {"cv": "loo"}),
    (("error", 400, 5, 1), {"group_size": 10}),
    (("error", 400, 5, 1), {"group_size": 40}),
    (("squared", 30, 3, 1), {}),
    (("squared", 100, 30, 1), {}),
    (("squared", 1000, 5, 1), {}),
    (("squared", 200, 5, 1), {"heavy_tails": True}),
    (("squared", 200, 5, 1), {"repeats": 3}),
    (("squared", 400, 5, 1), {"group_size": 10}),
    (("squared", 400, 5, 1), {"group_size": 40}),
]
LEVELS = [
    ((ridge_scores, "error", 200, 3, 1), {}),
    ((ridge_scores, "error", 100, 30, 0), {}),
    ((ridge_scores, "error", 100, 30, 0.7), {"repeats": 3}),
    ((nearest_scores, "error", 150, 3, 0.5), {}),
    ((erratic_scores, "error", 2000, 3, 1), {}),
    ((ridge_scores, "error", 300, 3, 0.7), {"group_size": 15}),
    ((ridge_scores, "squared", 100, 30, 1), {}),
    ((erratic_scores, "squared", 1000, 3, 1), {}),
    ((ridge_scores, "error", 500, 3, 1.3), {"handicap": 0.5}),
]

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    for world, options in COVERAGE:
        print(*world, options, "covers {:.1%} at error {:.2f}".format(*coverage(runs, *world, **options)))
    for (learner, *world), options in LEVELS:
        print(
            learner.__name__, *world, options, f"rejects {rejections(runs, learner, *world, **options):.1%}"
        )
