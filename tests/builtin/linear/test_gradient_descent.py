import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mltui import Dataset, InputError
from mltui_builtin.linear import GradientDescent, Linear
from mltui_builtin.linear.kernels import descend_batches
from tests.builtin.linear import tables as t


def one_column():
    return t.encode(t.read("auto_mpg")[["weight_lb", "mpg"]].head(100), scaled=True)


def test_batch_steps_follow_the_textbook_update():
    data = one_column()
    design, theta = np.column_stack([data.X, np.ones(100)]), np.zeros(2)
    for step in GradientDescent(learning_rate=0.3, max_iter=5).steps(data):
        assert_allclose([*step.model.coef, step.model.intercept], theta, atol=1e-12)
        theta = theta - 0.3 * design.T @ (design @ theta - data.y) / 100


def test_the_kernel_matches_numpy():
    data = t.random_regression(rows=23, weighted=True)
    means, order = data.X.mean(axis=0), np.random.default_rng(0).permutation(23)
    design, expected = np.column_stack([data.X - means, np.ones(23)]), np.zeros(5)
    for rows in np.split(order, range(5, 23, 5)):
        errors = data.weights[rows] * (design[rows] @ expected - data.y[rows])
        expected -= 0.05 * errors @ design[rows] / 5
    theta = np.zeros(5)
    descend_batches(data.X, data.y, data.weights, means, order, 5, 0.05, theta, np.zeros(5))
    assert_allclose(theta, expected)


@pytest.mark.parametrize(("batch_size", "tolerance"), [("all", 1e-4), (8, 0.03), (1, 0.03)])
def test_every_form_reaches_least_squares(batch_size, tolerance):
    data = t.random_regression(rows=200, weighted=True)
    model = GradientDescent(batch_size=batch_size).fit(data)
    assert_allclose(model.coef, Linear().fit(data).coef, atol=tolerance)
    assert not model.findings(data)


@pytest.mark.parametrize("name", t.REGRESSION)
def test_the_default_step_suits_every_sample(name):
    data = t.sample(name, scaled=True)
    assert t.validation_r2(GradientDescent(), data) > t.validation_r2(Linear(), data) - 0.01


@pytest.mark.parametrize(("rate", "batch_size"), [(2.01, "all"), (1e6, "all"), (3, 1), (1e6, 10)])
def test_divergence_names_a_step_that_works_and_can_be_watched(rate, batch_size):
    data, algorithm = one_column(), GradientDescent(learning_rate=rate, batch_size=batch_size)
    with pytest.raises(InputError, match="diverged") as error:
        algorithm.fit(data)
    offered = re.search(r"learning_rate=(\S+)", str(error.value))[1]
    model = GradientDescent(learning_rate=offered, batch_size=batch_size).fit(data)
    assert not model.findings(data)
    steps = list(algorithm.steps(data))
    errors = [np.square(step.model.predict(data.X) - data.y).mean() for step in steps]
    assert np.isfinite(errors).all() and errors[-1] > 100 * errors[0]
    assert "diverging" in steps[-1].caption


def test_the_path_ends_at_the_lowest_point_of_the_surface():
    *_, last = GradientDescent().steps(one_column())
    (plot,) = last.views
    row, column = np.unravel_index(plot.surface.argmin(), plot.surface.shape)
    slopes, heights = (np.linspace(*span, 48) for span in (plot.x_limits, plot.y_limits))
    assert abs(plot.series[0].x[-1] - slopes[column]) < slopes[1] - slopes[0]
    assert abs(plot.series[0].y[-1] - heights[row]) < heights[1] - heights[0]


def test_unscaled_columns_are_blamed_for_slow_progress():
    base = t.random_regression()
    data = Dataset(base.X * [1, 1e4, 1, 1], base.y)
    assert "Scale" in t.findings(GradientDescent().fit(data), data)["not_converged"].message
