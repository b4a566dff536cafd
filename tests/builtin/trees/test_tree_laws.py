"""What must hold for all five algorithms, on ordinary data and on awkward data."""

import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from mltui import Dataset, InputError
from mltui_builtin.trees import (
    AdaBoost,
    DecisionTree,
    GradientBoosting,
    RandomForest,
    XGBoost,
    grower,
    mltui_algorithms,
)
from tests.builtin.trees.tables import made_up, outputs, sample

every = pytest.mark.parametrize("kind", mltui_algorithms(), ids=lambda kind: kind.name)
tasks = pytest.mark.parametrize("classes", [0, 2, 3])


@every
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e9, 0), (1e-100, 0), (1, 1e9)])
def test_rescaling_the_target_rescales_predictions(kind, scale, offset):
    data, X = made_up(rows=200), made_up(seed=1).X
    y = (data.y * 64).round() / 64  # These survive the offset exactly, and they make ties.
    moved = outputs(kind(), Dataset(data.X, y * scale + offset), X)
    # A float64 near the offset is itself only good to 1e-7.
    tolerance = 1e-5 if offset else 1e-8
    expected = outputs(kind(), Dataset(data.X, y), X)
    np.testing.assert_allclose((moved - offset) / scale, expected, atol=tolerance)


@every
def test_units_change_no_prediction_even_at_a_midpoint(kind):
    random = np.random.default_rng(0)
    X, new = 2.0 * random.integers(20, size=(100, 2)), random.integers(40, size=(300, 2))
    y, units = X.sum(axis=1) + random.normal(size=100), np.array([0.001, 3.7e8])
    expected = outputs(kind(), Dataset(X, y), new)
    np.testing.assert_array_equal(outputs(kind(), Dataset(X * units, y), new * units), expected)


@pytest.mark.parametrize(
    ("kind", "classes"),
    [*product([DecisionTree, GradientBoosting, XGBoost], [0, 2, 3]), (AdaBoost, 2), (AdaBoost, 3)],
)
def test_whole_weights_are_repeated_rows(kind, classes):
    times = np.random.default_rng(0).integers(1, 4, 150)
    data, X = made_up(classes, rows=150, weights=times), made_up(seed=1).X
    repeated = Dataset(data.X.repeat(times, axis=0), data.y.repeat(times), data.task)
    np.testing.assert_allclose(outputs(kind(), data, X), outputs(kind(), repeated, X), atol=1e-7)


@pytest.mark.parametrize("algorithm", [RandomForest(), AdaBoost(n_estimators=1)])
def test_ensembles_that_draw_rows_heed_weights(algorithm):
    data = Dataset(np.zeros((9000, 1)), np.arange(9000) % 2, weights=np.tile([1, 9], 4500))
    assert outputs(algorithm, data)[0] == pytest.approx(0.9, abs=0.01)


@every
def test_epoch_seconds_split(kind):
    X, y = 1.8e9 + np.arange(20.0)[:, None], np.arange(20) // 10
    assert (kind().fit(Dataset(X, y, "classification")).predict(X) == y).all()


def test_neighbouring_floats_and_huge_values_split():
    X = np.array([[-1.7e308], [1.0], [np.nextafter(1, 2)], [1.7e308]])
    assert list(outputs(DecisionTree(), Dataset(X, [1, 2, 3, 4]))) == [1, 2, 3, 4]


def test_a_tree_passes_through_a_split_that_gains_nothing():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 30)
    y = X[:, 0] ^ X[:, 1]
    assert (DecisionTree().fit(Dataset(X, y, "classification")).predict(X) == y).all()


def test_the_default_tree_does_not_memorise_noise():
    data = Dataset(made_up().X, np.random.default_rng(1).integers(2, size=400), "classification")
    assert (DecisionTree().fit(data).predict(data.X) == data.y).mean() < 0.9


@every
def test_being_missing_can_be_the_signal(kind):
    X = made_up(rows=200, width=1, missing=0.3).X
    y = np.isnan(X[:, 0])
    model = kind().fit(Dataset(X, y, "classification"))
    assert list(model.predict([[np.nan], [-9], [0], [9]])) == [1, 0, 0, 0]


@every
@pytest.mark.parametrize(
    "data",
    [
        Dataset([[1.0]], [0.3]),
        Dataset(made_up(rows=30).X, np.full(30, 0.3)),
        Dataset(np.ones((30, 2)), np.arange(30) % 2, "classification"),
        Dataset(np.full((30, 2), np.nan), np.arange(30) % 3, "classification"),
    ],
    ids=["one row", "constant target", "constant columns", "all missing"],
)
def test_nothing_to_learn_gives_one_answer_and_says_so(kind, data):
    model = kind().fit(data)
    model.check()
    expected = 1 / data.n_classes if data.n_classes else 0.3
    tolerance = 0.03 if data.n_classes else 1e-15
    np.testing.assert_allclose(model.outputs(data.X, data.task), expected, atol=tolerance)
    assert [finding.code for finding in model.findings(data)] == ["no_split"]
    assert list(kind().steps(data))
    assert model.predict(data.X[:0]).shape == (0,)


@every
def test_bad_input_is_refused(kind):
    data = made_up(rows=20)
    with pytest.raises(InputError, match="infinite"):
        kind().fit(Dataset(np.where(data.X > 1, np.inf, data.X), data.y))
    with pytest.raises(InputError, match="too large"):
        kind().fit(Dataset(data.X, data.y * 1e200))
    with pytest.raises(InputError, match="one class"):
        kind().fit(Dataset(data.X, np.zeros(20), "classification"))
    with pytest.raises(InputError, match="no columns"):
        kind().fit(Dataset(data.X[:, :0], data.y))
    with pytest.raises(InputError, match="expects 5 columns"):
        kind().fit(data).predict(data.X[:, :4])


def test_a_criterion_must_suit_the_task():
    with pytest.raises(InputError, match="use squared_error"):
        DecisionTree(criterion="gini").fit(made_up())


def test_work_beyond_the_memory_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        grower.require_memory(1e18, "")


@tasks
@pytest.mark.parametrize(
    "algorithm",
    [
        AdaBoost(learning_rate=10, n_estimators=200),
        GradientBoosting(learning_rate=2, subsample=0.01, min_samples_leaf=1),
        XGBoost(learning_rate=2, reg_lambda=0, min_child_weight=0),
    ],
    ids=lambda algorithm: algorithm.name,
)
def test_reckless_settings_stay_finite(algorithm, classes):
    assert np.isfinite(outputs(algorithm, made_up(classes, rows=100))).all()


def test_a_rising_loss_is_reported():
    data = made_up()
    model = GradientBoosting(learning_rate=2, subsample=0.3).fit(data)
    assert [finding.code for finding in model.findings(data)] == ["diverged"]
    assert not GradientBoosting().fit(data).findings(data)


@tasks
@pytest.mark.parametrize(
    ("kind", "grid"),
    [
        (DecisionTree, {"max_depth": (2, None, 4), "ccp_alpha": (0.01, "auto"),
                        "max_leaf_nodes": (6, None)}),
        (RandomForest, {"n_estimators": (5, 2), "max_features": (0.3, 1)}),
        (AdaBoost, {"n_estimators": (2, 9), "max_depth": (1, 20)}),
        (GradientBoosting, {"n_estimators": (9, 1), "subsample": (0.5, 1), "max_bins": (4, 255)}),
        (XGBoost, {"n_estimators": (2, 9), "colsample_bytree": (0.5, 1)}),
    ],
)  # fmt: skip
def test_a_sweep_equals_separate_fits(kind, grid, classes):
    data, X = made_up(classes, rows=200), made_up(rows=50, seed=1).X
    candidates = [kind(**dict(zip(grid, one, strict=True))) for one in product(*grid.values())]
    for candidate, swept in zip(candidates, kind.sweep(candidates, data, X), strict=True):
        np.testing.assert_array_equal(swept, outputs(candidate, data, X))


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@every
def test_a_tampered_model_fails_its_check(kind):
    model = kind().fit(made_up(3))
    model.check()
    trees = model.trees
    leaf, size = np.flatnonzero(~trees.is_split())[0], trees.starts[1]
    for change in [
        {"left": changed(trees.left, 0, size - 1)},
        {"left": changed(trees.left, leaf, 0)},
        {"left": changed(trees.left, 0, 0)},
        {"left": trees.left.astype(np.int64)},
        {"feature": changed(trees.feature, leaf, 5)},
        {"threshold": changed(trees.threshold, leaf, 0)},
        {"threshold": trees.threshold[:-1]},
        {"missing_left": changed(trees.missing_left, leaf, False)},
        {"value": np.hstack([trees.value] * 2)},
        {"starts": changed(trees.starts, -1, 10**6)},
        {"starts": trees.starts[:1]},
        {"width": 1},
    ]:
        with pytest.raises(ValueError, match="not valid"):
            replace(model, trees=replace(trees, **change)).check()
    for change in [{"n_classes": 4}, {"trees": None}, {"importance": [1]}]:
        with pytest.raises(ValueError, match="not valid"):
            replace(model, **change).check()


def test_adaboost_probabilities_are_calibrated():
    data = sample("juice_purchases")
    shares = outputs(AdaBoost(), data)
    assert shares.max(axis=1).mean() == pytest.approx((shares.argmax(1) == data.y).mean(), abs=0.03)


def test_listing_the_family_imports_no_compiler():
    code = "import sys, mltui_builtin.trees; sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
