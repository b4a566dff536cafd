"""The index against measuring every distance."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mltui import thread_limit
from mltui_builtin.neighbors import kernels
from mltui_builtin.neighbors.index import Index

SHAPES = {
    "normal": lambda X: X,
    "ties": lambda X: np.round(X),
    "constant": lambda X: X * 0 + 3,
    "offset": lambda X: X + 1.7e12,
    "far_clusters": lambda X: X + 1e9 * np.sign(X[:, :1]),
    "heavy_tails": lambda X: np.exp(12 * X),
    "mixed_units": lambda X: X * np.logspace(-20, 20, X.shape[1]),
    "tiny": lambda X: X * 1e-100,
    "huge": lambda X: X * 1e100,
}


def every_distance(X, Q, metric):
    return cdist(Q, X, metric.replace("manhattan", "cityblock"))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(
    ("rows", "width", "k"), [(1, 1, 1), (17, 3, 17), (2000, 2, 7), (1500, 5, 150), (1100, 37, 5)]
)
def test_finds_what_brute_force_finds(shape, metric, rows, width, k):
    both = SHAPES[shape](np.random.default_rng(rows).normal(size=(rows + 131, width)))
    X, Q = both[:rows], both[rows:]
    distances, nearest = Index(X, metric).query(Q, k)
    truth = every_distance(X, Q, metric)
    np.testing.assert_allclose(distances, np.sort(truth, axis=1)[:, :k], rtol=1e-12)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, nearest, 1), rtol=1e-12)
    if shape != "heavy_tails":  # There, the order of a sum decides between near ties.
        np.testing.assert_array_equal(nearest, np.argsort(truth, axis=1, kind="stable")[:, :k])


def test_a_large_table_and_its_threads():
    rng = np.random.default_rng(0)
    X, Q = rng.normal(size=(100_000, 2)), rng.normal(size=(300, 2))
    with thread_limit(3):
        nearest = Index(X, "euclidean").query(Q, 1)[1]
    assert nearest[:, 0].tolist() == [((X - q) ** 2).sum(axis=1).argmin() for q in Q]


@pytest.mark.parametrize("width", [3, 21])
def test_neither_batch_nor_threads_change_a_bit(width):
    rng = np.random.default_rng(1)
    X, Q = rng.integers(0, 3, (900, width)) / 7, rng.integers(0, 3, (300, width)) / 7
    index = Index(X, "euclidean")
    with thread_limit(4):
        together = index.query(Q, 6)
    alone = [index.query(q[None], 6) for q in Q]
    for part in (0, 1):
        np.testing.assert_array_equal(together[part], np.vstack([one[part] for one in alone]))


def test_values_at_the_edge_of_float64_still_give_real_rows():
    X = np.random.default_rng(2).choice([-1.7e308, 0, 1e-300, 1.7e308], (300, 2))
    with np.errstate(over="ignore"):
        distances, nearest = Index(X, "euclidean").query(X, 200)
    assert nearest.max() < len(X)
    assert (distances[:, 0] == 0).all()


def test_each_kernel_compiles_once():
    X = np.random.default_rng(3).normal(size=(200, 3))
    X.flags.writeable = False
    for metric in ("euclidean", "manhattan", "cosine"):
        Index(X, metric).query(X[::2], 2)
    assert [len(k.signatures) for k in (kernels.search, kernels.pack, kernels.find_leaves)] == [
        1
    ] * 3
