"""Each product on the GPU, against the same sum written out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from separatrix.matrix.base import Sample, Units
from separatrix.matrix.gpu_intake import as_gpu_matrix

LAYOUTS = {
    "rows": lambda cupy, X: cupy.asarray(X),
    "columns": lambda cupy, X: cupy.asarray(X.T.copy()).T,
    "strided": lambda cupy, X: cupy.asarray(X[::-1].repeat(2, axis=1))[::-1, ::2],
    "host": lambda _, X: X.repeat(2, axis=1)[:, ::2],
    "host columns": lambda _, X: np.asfortranarray(X),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1), (301, 5), (7, 290)])
def test_every_product(cupy, monkeypatch, shape, layout, dtype):
    monkeypatch.setattr("separatrix.matrix.gpu._BLOCK_NUMBERS", 700)
    random, (n, d) = np.random.default_rng(0), shape
    X = random.normal(3, 2, shape).astype(dtype)
    matrix, full = as_gpu_matrix(LAYOUTS[layout](cupy, X)), np.column_stack([X, np.ones(n)])
    for extra in (), (3,):
        planes, amounts = random.normal(size=(d + 1, *extra)), random.normal(size=(n, *extra))
        assert_allclose(matrix.times(planes).get(), full @ planes, atol=1e-11)
        assert_allclose(matrix.transposed_times(amounts), full.T @ amounts, atol=1e-11)
    rows = np.arange(0, n, 2)
    weights, plane = random.random(len(rows)), random.normal(size=d + 1)
    sample = Sample(cupy.asarray(rows), cupy.asarray(weights))
    assert_allclose(matrix.gram_times(sample, plane), full[rows].T @ (weights * (full[rows] @ plane)))
    mean = np.average(full[rows, :-1], axis=0, weights=weights)
    assert_allclose(matrix.moments(sample), [mean, weights @ (X[rows] - mean) ** 2], atol=1e-11)
    units = Units(mean, random.uniform(1, 2, d + 1))
    standard = (full - np.append(mean, 0)) * units.scales
    gram = matrix.gram(sample, units, np.float64).get()
    assert_allclose(gram, standard[rows].T * weights @ standard[rows], atol=1e-10)
    assert_allclose(matrix.squared_distances(units).get(), (standard[:, :-1] ** 2).sum(axis=1), atol=1e-11)
    assert_allclose(matrix.submatrix(rows, np.array([d - 1, 0])), X[rows][:, [d - 1, 0]])
    sketch = matrix.sketch(sample.rows, units)
    assert_allclose(sketch.times(planes).get(), full[rows] @ planes, atol=1e-3)
    assert_allclose(sketch.transposed_times(amounts[rows]), full[rows].T @ amounts[rows], atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_on_the_card_are_not_copied(cupy, dtype):
    X = cupy.asarray(np.ones((4, 3), dtype))
    matrix = as_gpu_matrix(X)
    X[0, 0] = 5
    assert matrix.times(np.array([1.0, 0, 0, 0])).get().tolist() == [5, 1, 1, 1]
