"""Least squares in rational arithmetic, and NIST's certified problems."""

import re
from fractions import Fraction

import numpy as np


def exact_ridge(X, y, alpha=0, weights=None, fit_intercept=True):
    """Return the weights and then the bias, with no rounding but the last.

    With no penalty, a vanishing one picks the least norm.
    """
    rational = np.vectorize(lambda value: Fraction(float(value)), otypes=[object])
    X, y = rational(X), rational(y)
    weights = rational(np.ones(len(y)) if weights is None else weights)
    means, target_mean = (weights @ each / weights.sum() * fit_intercept for each in (X, y))
    centred = X - means
    system = (centred.T * weights) @ np.column_stack([centred, y - target_mean])
    for j in range(len(system)):
        system[j, j] += Fraction(alpha) or Fraction(1, 10**60)
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system = system - np.outer(system[:, j], pivot)
        system[j] = pivot
    return np.append(system[:, -1], target_mean - means @ system[:, -1]).astype(float)


def plane_of(model):
    return np.append(model.coef_, model.intercept_)


def nist(folder, name):
    """Return X, y, whether there is an intercept, and the certified estimates and standard errors."""
    lines = (folder / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [line.split() for line in lines if re.match(r"\s+B\d+\s", line)]
    data = np.loadtxt(lines[60:])
    has_intercept = certified[0][0] == "B0"
    X = data[:, 1:]
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(certified) + 1 - has_intercept)
    return X, data[:, 0], has_intercept, *np.array([row[1:] for row in certified], float).T
