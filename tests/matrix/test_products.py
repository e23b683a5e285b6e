"""Every kind of matrix gives the products that plain NumPy does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from separatrix.matrix.base import Sample, Units
from separatrix.matrix.dense import ColumnMajorMatrix
from separatrix.matrix.intake import as_matrix

KINDS = {
    "dense": as_matrix,
    "float32": lambda X: as_matrix(X.astype(np.float32)),
    "by columns": lambda X: ColumnMajorMatrix(np.asfortranarray(X)),
    "sparse": lambda X: as_matrix(sparse.csr_array(X)),
}


@pytest.fixture(params=[(7, 3, 0.6), (9001, 130, 0.7), (9001, 130, 0.03)], ids=str)
def X(request):
    rng, (n_rows, n_columns, density) = np.random.default_rng(0), request.param
    return rng.integers(-8, 24, (n_rows, n_columns)) / 4 * (rng.random((n_rows, n_columns)) < density)


@pytest.fixture(params=KINDS)
def matrix(request, X):
    return KINDS[request.param](X)


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


@pytest.mark.parametrize("shape", [(), (3,), (37,)])
def test_products(matrix, X, shape):
    rng = np.random.default_rng(1)
    planes, amounts = rng.normal(size=(X.shape[1] + 1, *shape)), rng.normal(size=(len(X), *shape))
    assert_allclose(matrix.times(planes), with_ones(X) @ planes, atol=1e-10)
    assert_allclose(matrix.transposed_times(amounts), with_ones(X).T @ amounts, atol=1e-9)


def test_sums_over_a_sample(matrix, X):
    rng = np.random.default_rng(2)
    rows = np.flatnonzero(rng.random(len(X)) < 0.6)
    sample, plane = Sample(rows, rng.random(len(rows))), rng.normal(size=X.shape[1] + 1)
    picked = with_ones(X[rows])
    assert_allclose(
        matrix.gram_times(sample, plane), picked.T @ (sample.weights * (picked @ plane)), atol=1e-8
    )

    mean = np.average(X[rows], 0, sample.weights)
    assert_allclose(matrix.moments(sample), [mean, sample.weights @ (X[rows] - mean) ** 2], atol=1e-9)

    units = Units(mean, rng.random(len(plane)) / 10)
    standard = with_ones(X - mean) * units.scales
    gram = standard[rows].T * sample.weights @ standard[rows]
    assert_allclose(matrix.gram(sample, units, np.float64), gram, atol=1e-9)
    assert_allclose(matrix.squared_distances(units), (standard[:, :-1] ** 2).sum(axis=1), atol=1e-9)
    assert_allclose(matrix.squared_norms(), (X**2).sum(axis=1))


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_a_huge_mean_leaves_the_spread_intact(kind):
    offsets = np.arange(100.0) % 7
    matrix = KINDS[kind](1e12 + offsets[:, None])
    assert matrix.moments(Sample(np.arange(100), np.ones(100)))[1] == pytest.approx(100 * offsets.var())
