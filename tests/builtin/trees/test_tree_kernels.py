"""Each compiled loop against a naive version, and each fast path against the others."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax

from mltui import Dataset, thread_limit
from mltui_builtin.trees import (
    AdaBoost,
    DecisionTree,
    GradientBoosting,
    RandomForest,
    XGBoost,
    binning,
    grower,
    losses,
    predictor,
    splitting,
    workspace,
)
from mltui_builtin.trees.flat import Joiner
from tests.builtin.trees.tables import made_up, outputs


def awkward(seed, rows, classes=0, zeros=0.0):
    """Ties, missing values, a constant column, a twin, and a column with nothing in it."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 7)) * (random.random((rows, 7)) >= zeros)
    X[:, 1], X[:, 2] = X[:, 1].round(), X[:, 2] > 0
    y = X[:, :4].sum(axis=1) + random.normal(size=rows)
    X[random.random(X.shape) < 0.05] = np.nan
    X[:, 4], X[:, 5], X[:, 6] = 3, X[:, 0], np.nan
    if not classes:
        return Dataset(X, y)
    return Dataset(X, y.argsort().argsort() * classes // rows, "classification")


@pytest.mark.parametrize(("rows", "most"), [(1, 9), (200, "auto"), (700, "auto"), (3000, 16)])
@pytest.mark.parametrize("zeros", [0, 0.9])
def test_bins_are_ordered_and_hold_their_values(rows, most, zeros):
    X = awkward(0, rows, zeros=zeros).X
    bins = binning.bin_columns(X, most, 0)
    codes = bins.wide if bins.wide.size else bins.narrow
    for j, column in enumerate(X.T):
        size, known = bins.offsets[j + 1] - bins.offsets[j], ~np.isnan(column)
        assert (codes[j, ~known] == size - 1).all()
        groups = [column[known & (codes[j] == code)] for code in np.unique(codes[j, known])]
        cells = slice(bins.offsets[j], bins.offsets[j] + len(groups))
        assert list(bins.low[cells]) == [group.min() for group in groups]
        assert list(bins.high[cells]) == [group.max() for group in groups]
        assert (bins.high[cells][:-1] < bins.low[cells][1:]).all()
        distinct = len(np.unique(column[known]))
        assert len(groups) == (distinct if most == "auto" else min(distinct, most))


def test_no_bin_is_crowded_or_wide_and_a_common_value_has_its_own():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=20_000), np.minimum(random.normal(3, 1, 20_000), 0)])
    bins = binning.bin_columns(X, "auto", 0)
    counts = np.bincount(bins.narrow[0])
    assert len(counts) >= 250 and counts.max() < 1.2 * 20_000 / 255
    assert (bins.high - bins.low)[: len(counts)].max() < 0.03 * np.ptp(X[:, 0])
    assert bins.low[-2] == bins.high[-2] == 0


def naive_gain(X, y, least):
    """The greatest fall in squared error, by trying every split."""
    best = 0.0
    for column in X.T:
        for threshold in np.unique(column[~np.isnan(column)]):
            for left in (column <= threshold, ~(column > threshold)):
                if least <= left.sum() <= len(y) - least:
                    after = sum(side.var() * len(side) for side in (y[left], y[~left]))
                    best = max(best, y.var() * len(y) - after)
    return best


@pytest.mark.parametrize("seed", range(6))
def test_every_split_is_the_best_one_and_every_node_holds_its_mean(seed):
    data, algorithm = awkward(seed, 50, zeros=0.8 * (seed % 2)), DecisionTree(min_samples_leaf=3)
    growth = algorithm._grow(data, algorithm.binned(data))
    tree, reached = growth.tree, {0: np.arange(50)}
    for node in range(len(tree.left)):
        X, y = data.X[reached[node]], data.y[reached[node]]
        assert (growth.rows[node], tree.value[node, 0]) == (len(y), pytest.approx(y.mean()))
        assert growth.gain[node] == pytest.approx(naive_gain(X, y, 3), abs=1e-8)
        if tree.left[node] != node:
            x = X[:, tree.feature[node]]
            left = np.where(np.isnan(x), tree.missing_left[node], x <= tree.threshold[node])
            reached[tree.left[node]] = reached[node][left]
            reached[tree.left[node] + 1] = reached[node][~left]


@pytest.mark.parametrize(
    "algorithm",
    [
        DecisionTree(min_samples_leaf=1),
        DecisionTree(max_leaf_nodes=60, max_bins=32),
        RandomForest(n_estimators=3, max_bins=32),
        XGBoost(n_estimators=3, max_bins=32, subsample=0.7, colsample_bytree=0.6),
    ],
    ids=lambda algorithm: algorithm.name,
)
@pytest.mark.parametrize("classes", [0, 2, 5])
def test_every_way_of_summing_grows_the_same_trees(algorithm, classes, monkeypatch):
    data, results = awkward(1, 1500, classes, zeros=0.5), []
    by_column, pooled, shared = (10**6, 10**6, 1), (0, 10**6, 1), (20, 5, 3)
    ways = [(by_column, 0, 1 << 20), (pooled, 0, 1 << 20), (pooled, 1, 1 << 20)]
    for plan, sparse_share, pool_bytes in [*ways, (pooled, 0, 8000), (shared, 0, 1 << 20)]:
        alone = plan is shared and algorithm.name == "random_forest"
        chosen = grower._Plan(*plan[:2], 1 if alone else plan[2])
        monkeypatch.setattr(grower, "_plan", lambda *_, chosen=chosen: chosen)
        monkeypatch.setattr(grower, "_POOL_BYTES", pool_bytes)
        monkeypatch.setattr(binning, "_SPARSE_SHARE", sparse_share)
        with thread_limit(3 if plan is shared else 1):
            results.append(outputs(algorithm, data))
    for result in results[1:]:
        np.testing.assert_array_equal(result, results[0])


def test_a_large_binned_fit_is_the_same_on_any_number_of_threads():
    data, results = made_up(2, rows=110_000, width=4, missing=0.02), []
    for threads in (1, 2):
        with thread_limit(threads):
            results.append(outputs(GradientBoosting(n_estimators=8, learning_rate=0.5), data))
    np.testing.assert_array_equal(*results)
    assert (results[0].argmax(axis=1) == data.y).mean() > 0.78


@pytest.mark.parametrize("classes", [0, 3])
def test_trees_that_finish_out_of_order_are_joined_in_order(classes):
    data = awkward(0, 60, classes)
    singles = [DecisionTree(max_depth=depth).fit(data).trees for depth in (1, 2, 3, 4)]
    joiner = Joiner(data.X.shape[1])
    for number in (2, 0, 3, 1):
        joiner.add(number, singles[number])
    joined = joiner.finish()
    joined.check()
    assert joined.count == 4
    for t, single in enumerate(singles):
        for name in ("feature", "threshold", "missing_left", "left", "value"):
            np.testing.assert_array_equal(
                getattr(joined.part(t, t + 1), name), getattr(single, name)
            )


def naive_leaf(trees, t, row):
    root, node = trees.starts[t], 0
    while trees.left[root + node] != node:
        at = root + node
        x = row[trees.feature[at]]
        left = trees.missing_left[at] if np.isnan(x) else x <= trees.threshold[at]
        node = trees.left[at] + (not left)
    return root + node


@pytest.mark.parametrize("classes", [0, 3])
def test_blocks_of_rows_reach_the_leaves_that_single_rows_do(classes):
    trees = RandomForest(n_estimators=4).fit(awkward(0, 300, classes)).trees
    X = awkward(1, 300).X
    X[:2, 0] = np.inf, -np.inf
    expected = np.array([[naive_leaf(trees, t, row) for t in range(4)] for row in X])
    np.testing.assert_array_equal(trees.leaves(X), expected)
    totals = trees.add_to(X, np.zeros((300, classes or 1)))
    np.testing.assert_allclose(totals, trees.value[expected].sum(axis=1))


@pytest.mark.parametrize("outputs", [1, 4])
def test_probabilities(outputs):
    scores = np.random.default_rng(0).normal(size=(outputs, 700)) * np.geomspace(0.01, 1e4, 700)
    found = np.empty_like(scores)
    losses.to_probabilities(scores, found, np.empty((2, 256)))
    expected = expit(scores) if outputs == 1 else softmax(scores, axis=0)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-17)


def test_adaboost_predicts_the_weighted_median():
    data = made_up(rows=150)
    model = AdaBoost(n_estimators=21, max_depth=3).fit(data)
    expected = []
    for answers in model.trees.value[model.trees.leaves(data.X), 0]:
        order = answers.argsort()
        expected.append(answers[order][model.says[order].cumsum() >= model.says.sum() / 2][0])
    np.testing.assert_array_equal(model.predict(data.X), expected)


def test_each_kernel_compiles_once():
    for algorithm in (DecisionTree, RandomForest, AdaBoost, GradientBoosting, XGBoost):
        for data in (awkward(0, 300), awkward(0, 40, 3, zeros=0.9)):
            model = algorithm().fit(data)
            for array in (data.X, data.y, *vars(model.trees).values()):
                if isinstance(array, np.ndarray):
                    array.flags.writeable = False
            algorithm().fit(data)
            replace(model).predict(np.asfortranarray(data.X, np.float32))
    kernels = [splitting.grow, workspace.load_rows, workspace.add_leaf_values, binning._encode]
    kernels += [binning._place_edges, binning._list_entries, losses.gradients, losses.median_ranks]
    kernels += [losses.to_probabilities, predictor.add_values, predictor.find_leaves]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
