"""Each solver against scikit-learn's libsvm, and against the conditions for an optimum."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import SVC, SVR

from mltui import Dataset, thread_limit
from mltui_builtin.svm import gram, gram_kernels, newton, smo, smo_kernels
from mltui_builtin.svm.descent import solve_by_descent
from mltui_builtin.svm.dual import Problem
from mltui_builtin.svm.newton import solve_by_newton
from mltui_builtin.svm.svm import SVM

TASKS = ["regression", "classification"]


def make(task, rows, width=5, density=1.0):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, width)) * (rng.random((rows, width)) < density)
    y = X[:, :5].sum(axis=1) + X[:, 0] * X[:, 1] + rng.normal(size=rows)
    y = y / y.std() + 3 if task == "regression" else y > 0.5
    return Dataset(X, y, task, rng.uniform(0.5, 2, rows))


def assert_agrees(data, X, atol, **settings):
    settings = {"C": 1.5, "gamma": 0.1, "coef0": 1, **settings}
    peer = SVC(tol=1e-6, **settings)
    if data.task == "regression":
        settings["epsilon"] = 0.2
        peer = SVR(tol=1e-6, **settings)
    peer.fit(data.X, data.y, data.weights)
    expected = getattr(peer, "decision_function", peer.predict)(data.X)
    model = SVM(**settings).fit(Dataset(X, data.y, data.task, data.weights))
    assert model.converged
    for rows in (X, data.X):
        np.testing.assert_allclose(model.decision(rows)[0], expected, atol=atol)
    assert len(np.setxor1d(model.support, peer.support_)) <= 0.02 * data.n_rows


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("kernel", "rows"),
    [("rbf", 200), ("poly", 200), ("linear", 200), ("rbf", 1300), ("linear", 600)],
)
def test_dense_rows_agree_with_libsvm(task, kernel, rows):
    data = make(task, rows)
    assert_agrees(data, data.X, 0.01, kernel=kernel)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("kernel", "rows", "atol"), [("rbf", 1100, 0.01), ("poly", 200, 0.01), ("linear", 300, 0.1)]
)
def test_sparse_rows_agree_with_libsvm(task, kernel, rows, atol):
    """Each solver may be off by ten times its tolerance."""
    data = make(task, rows, width=120, density=0.1)
    assert_agrees(data, csr_array(data.X), atol, kernel=kernel)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_difference_from_libsvm_shrinks_with_the_tolerance(task, kernel, monkeypatch):
    monkeypatch.setattr(smo, "TOLERANCE", 1e-5)
    data = make(task, 1100)
    assert_agrees(data, data.X, 0.001, kernel=kernel)


def test_each_kernel_compiles_once():
    for task in TASKS:
        data = make(task, 1100)
        data.X.flags.writeable = False
        for kernel in ("rbf", "poly"):
            SVM(kernel=kernel).fit(data).explain(data.X[:1], data)
    for compiled in (gram_kernels.fill, gram_kernels.add_rows, smo_kernels.move_pairs):
        assert len(compiled.signatures) == 1


def duality_gap(X, problem, solution):
    """As a share of the objective. It is 0 only at the optimum, given Σβ = 0."""
    error, w, beta = problem.target - solution.scores, solution.weights, solution.beta
    bound = np.where(error > 0, problem.high, -problem.low)
    primal = w @ w / 2 + bound @ np.maximum(np.abs(error) - problem.epsilon, 0)
    dual = (
        beta @ problem.target - problem.epsilon * np.abs(beta).sum() - (beta @ X) @ (beta @ X) / 2
    )
    assert ((problem.low <= beta) & (beta <= problem.high)).all()
    assert abs(beta.sum()) < 0.01
    return abs(primal - dual) / primal


@pytest.mark.parametrize("shape", ["plain", "rare", "separable", "twins", "regression"])
def test_newton_reaches_the_optimum_through_its_samples(shape, monkeypatch):
    monkeypatch.setattr(newton, "_LEAST_SAMPLE", 100)
    data = make("regression", 20_000)
    X, y, costs = data.X, data.y, data.weights
    if shape == "twins":
        X = np.column_stack([X, X[:, 0], np.ones(len(X))])
    labels = {"rare": y >= np.sort(y)[-5], "separable": X[:, 0] > 0}.get(shape, y > 3)
    problem = Problem.of_classes(2.0 * labels - 1, costs)
    if shape == "regression":
        problem = Problem(y, -costs, costs, 0.1)
    solution = solve_by_newton(X, problem, 10**6)
    assert solution.converged
    assert duality_gap(X, problem, solution) < 1e-3


def test_a_small_unscaled_table_is_solved_in_full():
    data = make("classification", 200)
    X = data.X * [1e4, 1, 1, 1, 1]
    model = SVM(kernel="linear").fit(Dataset(X, data.y, data.task))
    assert model.converged
    assert (
        model.predict(X) == SVC(kernel="linear").fit(data.X, data.y).predict(data.X)
    ).mean() > 0.97


def test_descent_reaches_the_optimum():
    data = make("classification", 3000, width=400, density=0.03)
    problem = Problem.of_classes(2.0 * data.y - 1, data.weights)
    solution = solve_by_descent(csr_array(data.X), problem, 10**6, seed=0)
    assert solution.converged
    assert duality_gap(data.X, problem, solution) < 1e-3


def test_threads_cache_and_batch_change_no_bit(monkeypatch):
    data = make("classification", 2500)
    with thread_limit(1):
        alone = SVM().fit(data).decision(data.X)
    monkeypatch.setattr(gram, "CACHE_BYTES", 3 << 20)
    with thread_limit(3):
        model = SVM().fit(data)
        np.testing.assert_array_equal(model.decision(data.X), alone)
    np.testing.assert_array_equal(model.decision(data.X[700:703]), alone[:, 700:703])


@pytest.mark.parametrize(("kernel", "rows"), [("rbf", 200), ("linear", 200), ("linear", 900)])
def test_a_huge_offset_changes_nothing(kernel, rows):
    data, algorithm = make("classification", rows), SVM(kernel=kernel, gamma=0.2)
    moved = Dataset(data.X + np.array([1.7e9, 0, 0, 0, 0]), data.y, data.task, data.weights)
    expected = algorithm.fit(data).decision(data.X)
    np.testing.assert_allclose(algorithm.fit(moved).decision(moved.X), expected, atol=0.01)


@pytest.mark.parametrize(
    ("kernel", "rows", "layout"),
    [("rbf", 200, np.asarray), ("linear", 600, np.asarray), ("linear", 200, csr_array)],
)
def test_running_out_of_iterations_is_reported(kernel, rows, layout):
    data = make("classification", rows, width=101)
    model = SVM(kernel=kernel, max_iter=2).fit(Dataset(layout(data.X), data.y, data.task))
    assert [finding.code for finding in model.findings(data)] == ["not_converged"]
    assert np.isfinite(model.predict_proba(data.X)).all()
