from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mltui import Dataset, InputError
from mltui_builtin.neighbors import knn
from mltui_builtin.neighbors.knn import KNN

TASKS = ["regression", "classification"]


def make(task, rows=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    y = X[:, 0] + rng.normal(size=rows)
    return Dataset(X, y if task == "regression" else np.digitize(y, [-0.5, 0.5]), task)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_agrees_with_scikit_learn(task, weights, metric):
    data, settings = make(task), {"n_neighbors": 6, "weights": weights, "metric": metric}
    Q = np.vstack([np.random.default_rng(1).normal(size=(80, 4)), data.X[:5]])
    peer = (KNeighborsRegressor if task == "regression" else KNeighborsClassifier)(**settings)
    peer.fit(data.X, data.y)
    model = KNN(**settings).fit(data)
    np.testing.assert_allclose(model.predict(Q), peer.predict(Q), atol=1e-9)
    if task == "classification":
        np.testing.assert_allclose(model.predict_proba(Q), peer.predict_proba(Q), atol=1e-9)


def test_a_row_of_zeros_is_at_right_angles_to_everything():
    model = KNN(metric="cosine").fit(Dataset([[0, 0], [1, 0], [-1, 0]], [0, 1, 2]))
    distances, _ = next(model.search(np.array([[2.0, 0], [0, 0]]), 3))
    np.testing.assert_allclose(distances, [[0, 1, 2], [1, 1, 1]])


def test_row_weights_multiply_votes():
    data = Dataset([[0], [1], [9]], [10, 20, 99], weights=[3, 1, 5])
    assert KNN(n_neighbors=2).fit(data).predict([[0.9]]) == [12.5]


@pytest.mark.parametrize("task", TASKS)
def test_sweep_equals_separate_fits(task, monkeypatch):
    monkeypatch.setattr(knn, "_NEIGHBORS_AT_ONCE", 2000)
    data = make(task)
    candidates = [
        KNN(n_neighbors=k, weights=weights, metric=metric)
        for k in (1, 8, 400)
        for weights in ("uniform", "distance")
        for metric in ("euclidean", "manhattan")
    ]
    Q = data.X[:20] + 0.1
    for candidate, swept in zip(candidates, KNN.sweep(candidates, data, Q), strict=True):
        np.testing.assert_array_equal(swept, candidate.fit(data).outputs(Q, task))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("k", [1, 3, 60])
def test_leave_one_out_equals_refitting_even_with_copies(task, k, monkeypatch):
    monkeypatch.setattr(knn, "_NEIGHBORS_AT_ONCE", 50)
    X, y, w = np.round(make(task, 40).X[:, :2]), make(task, 40).y, np.arange(1.0, 41)
    algorithm = KNN(n_neighbors=k, weights="distance")
    refits = [
        algorithm.fit(Dataset(X[rest], y[rest], task, w[rest])).outputs(X[~rest], task)[0]
        for rest in ~np.eye(40, dtype=bool)
    ]
    np.testing.assert_allclose(algorithm.leave_one_out(Dataset(X, y, task, w)), refits)


def test_too_large_a_k_is_adjusted_and_reported():
    data = Dataset([[0], [1], [2]], [1, 2, 6])
    model = KNN().fit(data)
    assert model.predict([[0]]) == [3]
    assert [finding.code for finding in model.findings(data)] == ["adjusted"]
    assert model.settings_used() == {"n_neighbors": 3}


def test_explain_marks_the_neighbours_and_counts_their_votes():
    data = Dataset([[0], [1], [2], [9]], [0, 1, 1, 0], "classification", classes=("no", "yes"))
    marks, table = KNN(n_neighbors=3).fit(data).explain(np.array([[1.9]]), data)
    assert marks.rows.tolist() == [2, 1, 0]
    assert table.rows == [("yes", 2, 2 / 3), ("no", 1, 1 / 3)]
    data = Dataset([[0], [1], [9]], [10, 20, 99])
    _, table = KNN(n_neighbors=2).fit(data).explain(np.array([[0.25]]), data)
    assert table.rows == [[0.25, 10, 0.5], [0.75, 20, 0.5]]


def test_bad_input_is_refused_and_no_input_is_not():
    model = KNN().fit(make("classification"))
    assert model.predict_proba(np.empty((0, 4))).shape == (0, 3)
    with pytest.raises(InputError, match="missing"):
        model.predict([[0, 0, np.nan, 0]])
    with pytest.raises(InputError, match="missing"):
        KNN().fit(Dataset([[np.inf]], [1]))


@pytest.mark.parametrize(
    "change",
    [
        {"n_neighbors": 0},
        {"n_classes": 2},
        {"y": np.zeros(3, np.int64)},
        {"X": np.full((300, 4), np.nan)},
        {"X": np.zeros(300)},
        {"row_weights": np.zeros(300)},
        {"metric": "other"},
    ],
)
def test_check_refuses_a_tampered_model(change):
    model = KNN().fit(make("classification"))
    model.check()
    with pytest.raises(ValueError, match="is not valid"):
        replace(model, **change).check()
