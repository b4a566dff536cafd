"""Kernel values, the cache and the sums, against plain numpy."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from mltui_builtin.svm import gram
from mltui_builtin.svm.gram import Kernel, RowCache, expand
from mltui_builtin.svm.gram_kernels import finish

RNG = np.random.default_rng(0)
X, Q = RNG.normal(size=(300, 7)), RNG.normal(size=(600, 7))


def naive(A, B, degree):
    return (0.1 * A @ B.T + 2) ** degree if degree else np.exp(-0.1 * cdist(A, B, "sqeuclidean"))


def test_exp_is_as_good_as_float32_allows():
    values = np.linspace(0, 80, 100_001, dtype=np.float32)
    expected = np.exp(-values.astype(float))
    finish(values, 0, np.float32(0))
    np.testing.assert_allclose(values, expected, rtol=4e-7)
    assert values[0] == 1


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
@pytest.mark.parametrize("degree", [0, 1, 2, 3, 5, 10])
def test_values_and_their_sums(layout, degree):
    points = Kernel(0.1, degree, 2.0, np.zeros(7)).points(layout(X))
    np.testing.assert_allclose(points.square[:, :300], naive(X, X, degree), rtol=1e-5, atol=1e-6)
    dual, machines = np.abs(Q[:300, :2]), np.arange(600).reshape(300, 2) % 3
    expected = [(dual * (machines == m)).sum(axis=1) @ naive(X, Q, degree) for m in range(3)]
    np.testing.assert_allclose(expand(points, dual, machines, 3, layout(Q)), expected, rtol=1e-5)


def test_a_small_cache_keeps_its_bound_and_gives_the_same_sums(monkeypatch):
    monkeypatch.setattr(gram, "CACHE_BYTES", 40_000)
    cache, rng = RowCache(Kernel(0.1, 0, 0.0, np.zeros(7)).points(X)), np.random.default_rng(1)
    assert cache.table.nbytes <= 40_000
    for size in rng.integers(0, 45, 60):
        rows, amounts, sums = rng.permutation(60)[:size], rng.random(size), np.zeros((1, 512))
        cache.add(rows, amounts, sums)
        np.testing.assert_allclose(sums[0, :300], amounts @ naive(X[rows], X, 0), rtol=1e-5)
