"""What the whole family must do with awkward bare arrays."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mltui import Dataset, InputError
from mltui_builtin import linear
from tests.builtin.linear import tables as t

pytestmark = pytest.mark.filterwarnings("error")

DEFAULTS = [kind() for kind in linear.mltui_algorithms()]
VARIANTS = [
    linear.Linear(fit_intercept=False),
    linear.Polynomial(degree=4, alpha=1),
    linear.Ridge(solver="descent"),
    linear.GradientDescent(batch_size=2),
    linear.Logistic(C=np.inf),
]
every = pytest.mark.parametrize("algorithm", DEFAULTS + VARIANTS, ids=lambda a: a.name)
defaults = pytest.mark.parametrize("algorithm", DEFAULTS, ids=lambda a: a.name)


def dataset(algorithm, X, y, weights=None):
    if algorithm.tasks == ("regression",):
        return Dataset(X, y, weights=weights)
    return Dataset(X, y > np.unique(y).mean(), "classification", weights)


def awkward_cases():
    base = t.random_regression(rows=12, width=3)
    yield from ((base.X[:rows], base.y[:rows]) for rows in (1, 2, 3, 5))
    yield base.X, np.full(12, 0.1)
    yield base.X[:, :1], base.y
    yield base.X[:, :0], base.y
    yield np.full((12, 1), 0.1), base.y
    yield np.zeros((12, 2)), base.y
    yield base.X[:, [0, 0]], 2 * base.X[:, 0]
    yield base.X * 1e30, base.y * 1e-30


@every
def test_awkward_data_gives_finite_answers_views_and_steps(algorithm):
    for X, y in awkward_cases():
        data = dataset(algorithm, X, y)
        if data.n_classes == 1:
            continue
        model = algorithm.fit(data)
        model.check()
        model.findings(data)
        model.explain(X[:1], data)
        for view in model.views(data):
            t.view(model, data, view.name)
        assert np.isfinite([term.estimate for term in t.terms(model, data).values()]).all()
        steps = list(algorithm.steps(data))
        assert len(steps) <= 120 and max(len(step.caption) for step in steps) <= 220
        assert np.isfinite(outputs := model.outputs(X, data.task)).all()
        assert np.array_equal(steps[-1].model.outputs(X, data.task), outputs)


@every
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_missing_values_and_the_wrong_task_are_refused(algorithm, bad):
    base = t.random_regression(rows=700)
    X = base.X.copy()
    X[1] = bad
    with pytest.raises(InputError, match="missing"):
        algorithm.fit(dataset(algorithm, X, base.y))
    with pytest.raises(InputError, match="missing"):
        algorithm.fit(dataset(algorithm, base.X, base.y)).predict(X)
    wrong = "classification" if algorithm.tasks == ("regression",) else "regression"
    with pytest.raises(InputError, match="task"):
        algorithm.fit(Dataset(base.X, base.y > 3, wrong))


@defaults
@pytest.mark.parametrize("seed", range(3))
def test_integer_weights_equal_repeated_rows(algorithm, seed):
    base = t.random_regression(seed=seed, weighted=True)
    data = dataset(algorithm, base.X, base.y, base.weights)
    rows = np.repeat(np.arange(60), base.weights.astype(int))
    repeated = algorithm.fit(Dataset(data.X[rows], data.y[rows], data.task))
    expected = repeated.outputs(data.X, data.task)
    assert_allclose(algorithm.fit(data).outputs(data.X, data.task), expected, atol=1e-6)


@pytest.mark.parametrize("algorithm", DEFAULTS[:-1], ids=lambda a: a.name)
@pytest.mark.parametrize("seed", range(5))
def test_units_do_not_matter(algorithm, seed):
    data = t.random_regression(seed=seed)
    X = data.X if algorithm.wants_scaled else data.X * [1e6, 1e-6, 1, 3]
    rescaled = algorithm.fit(Dataset(X, data.y * 1e5)).predict(X)
    assert_allclose(rescaled / 1e5, algorithm.fit(data).predict(data.X), atol=1e-6)


@defaults
def test_a_damaged_state_is_refused(algorithm):
    base = t.random_regression()
    model = algorithm.fit(dataset(algorithm, base.X, base.y))
    for name, value in model.to_state().items():
        if isinstance(value, np.ndarray):
            for damaged in value[None], value * np.nan, "text":
                with pytest.raises(ValueError):
                    replace(model, **{name: damaged}).check()


def test_the_usual_fits_import_neither_scipy_nor_numba():
    script = """
import sys, numpy as np, mltui, mltui_builtin.linear as family
X = np.random.default_rng(0).normal(size=(50, 2))
for kind in family.mltui_algorithms():
    if not kind.compiled:
        kind().fit(mltui.Dataset(X, X[:, 0] > X[:, 1] ** 2, kind.tasks[0])).predict(X)
assert not {"scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
