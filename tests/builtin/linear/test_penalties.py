"""Ridge, lasso and elastic net, against scikit-learn and the conditions for an optimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model as sk

from mltui import Dataset
from mltui_builtin.linear import ElasticNet, Lasso, Linear, Ridge
from mltui_builtin.linear.kernels import coordinate_sweeps
from tests.builtin.linear import tables as t

SHAPES = [(60, 5), (30, 150)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Ridge(alpha=3), sk.Ridge(3)),
        (Ridge(alpha=3, solver="descent"), sk.Ridge(3)),
        (Lasso(alpha=0.1), sk.Lasso(0.1, tol=1e-13, max_iter=10**5)),
        (
            ElasticNet(alpha=0.2, l1_ratio=0.3),
            sk.ElasticNet(0.2, l1_ratio=0.3, tol=1e-13, max_iter=10**5),
        ),
    ],
)
def test_matches_scikit_learn(ours, theirs, shape, weighted):
    data = t.random_regression(*shape, weighted=weighted)
    model = ours.fit(data)
    theirs.fit(data.X, data.y, sample_weight=data.weights)
    assert_allclose([model.intercept, *model.coef], [theirs.intercept_, *theirs.coef_], atol=1e-6)
    assert ((model.coef == 0) == (theirs.coef_ == 0)).all()
    assert not model.findings(data)


def test_a_sweep_of_the_kernel_matches_one_on_the_rows():
    data = t.random_regression(width=6)
    X, y, l1, l2 = data.X, data.y, 60.0, 4.0
    expected = np.zeros(6)
    for j in [*range(6)] * 3:
        alone = X[:, j] @ (y - X @ expected + X[:, j] * expected[j])
        expected[j] = np.sign(alone) * max(abs(alone) - l1, 0) / (X[:, j] @ X[:, j] + l2)
    coef = np.zeros(6)
    assert coordinate_sweeps(X.T @ X, X.T @ y, coef, l1, l2, np.zeros(6), 3) == 3
    assert_allclose(coef, expected)


@pytest.mark.parametrize("alpha", [100, 1, 1e-3])
def test_lasso_is_optimal_on_collinear_columns_within_few_sweeps(alpha):
    data = t.sample("apartment_prices", scaled=True)
    model = Lasso(alpha=alpha, max_iter=1000).fit(data)
    pull, used = (data.y - model.predict(data.X)) @ data.X / data.n_rows, model.coef != 0
    assert_allclose(pull[used], alpha * np.sign(model.coef[used]), atol=1e-5)
    assert np.abs(pull[~used]).max() <= alpha + 1e-5


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", [Ridge, Lasso, ElasticNet])
def test_sweep_equals_separate_fits(kind, shape):
    data, new = t.random_regression(*shape, weighted=True), t.random_regression(*shape, seed=1).X
    candidates = [kind(alpha=alpha) for alpha in [0, *kind().grid(data)["alpha"][::2]]]
    candidates += [kind(), kind(alpha=0.01, max_iter=2)]
    for candidate, swept in zip(candidates, kind.sweep(candidates, data, new), strict=True):
        assert_allclose(swept, candidate.fit(data).predict(new), atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_leave_one_out_equals_refits(shape):
    data = t.random_regression(*shape, weighted=True)
    assert_allclose(Ridge().leave_one_out(data), t.refits(Ridge(), data))


def test_a_tiny_ridge_on_twins_or_mixed_units_is_least_squares():
    base = t.random_regression()
    for X in base.X * [1e8, 1, 1, 1e-2], np.column_stack([base.X, base.X[:, 0]]):
        data, ridge = Dataset(X, base.y), Ridge(alpha=1e-13)
        expected = Linear().fit(base).predict(base.X)
        assert_allclose(ridge.fit(data).predict(X), expected)
        assert_allclose(next(iter(Ridge.sweep([ridge], data, X))), expected)
    assert ridge.fit(data).coef[0] == pytest.approx(ridge.fit(data).coef[4])


@pytest.mark.parametrize("kind", [Lasso, ElasticNet])
def test_auto_reports_settings_that_give_the_same_fit(kind):
    data = t.sample("house_prices", scaled=True)
    model = kind().fit(data)
    assert_allclose(kind(**model.settings_used()).fit(data).coef, model.coef, atol=1e-3)


@pytest.mark.parametrize("name", t.REGRESSION)
def test_defaults_validate_about_as_well_as_least_squares(name):
    data = t.sample(name, scaled=True)
    floor = t.validation_r2(Linear(), data) - 0.01
    assert all(t.validation_r2(kind(), data) > floor for kind in (Ridge, Lasso, ElasticNet))


@pytest.mark.parametrize("kind", [Ridge, Lasso, ElasticNet])
def test_the_path_shows_real_fits_and_few_labels(kind):
    data = t.random_regression(width=12)
    plot = t.view(kind(alpha=0.1).fit(data), data, "path")
    labelled = {series.label: series for series in plot.series if series.label}
    assert len(labelled) == 6
    line = labelled["x1"]
    assert line.y[20] == pytest.approx(
        kind(alpha=line.x[20]).fit(data).coef[0] * data.X[:, 0].std()
    )


def test_stopping_early_and_losing_every_column_are_reported():
    data = t.random_regression()
    for algorithm in Lasso(max_iter=1), Ridge(solver="descent", max_iter=1):
        assert "not_converged" in t.findings(algorithm.fit(data), data)
    assert "all_zero" in t.findings(Lasso(alpha=100).fit(data), data)
