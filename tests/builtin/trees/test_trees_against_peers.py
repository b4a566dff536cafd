"""The same splits, predictions and scores as scikit-learn and XGBoost."""

import numpy as np
import pytest
import xgboost
from sklearn import ensemble, tree
from threadpoolctl import threadpool_limits

from mltui import Dataset
from mltui_builtin.trees import AdaBoost, DecisionTree, GradientBoosting, RandomForest, XGBoost
from tests.builtin.trees.tables import made_up, outputs, peer_outputs, sample

CRITERIA = [(0, "squared_error"), (2, "gini"), (2, "entropy"), (4, "gini"), (4, "entropy")]


@pytest.fixture(autouse=True, scope="module")
def peers_on_one_thread():
    with threadpool_limits(1):
        yield


def peer_tree(data, **settings):
    kind = tree.DecisionTreeClassifier if data.n_classes else tree.DecisionTreeRegressor
    return kind(random_state=0, **settings)


@pytest.mark.parametrize(("classes", "criterion"), CRITERIA)
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    "limit", [{"max_depth": 4}, {"max_leaf_nodes": 9}, {"ccp_alpha": 0.01}], ids=str
)
def test_a_tree_makes_the_same_splits(classes, criterion, missing, limit):
    # Uneven weights leave no ties to break.
    data = made_up(classes, missing=missing, weights="real")
    settings = {"criterion": criterion, "min_samples_leaf": 15, **limit}
    new = made_up(seed=1).X
    X = np.vstack([data.X, new])
    expected = peer_outputs(peer_tree(data, **settings), data, X)
    np.testing.assert_allclose(outputs(DecisionTree(**settings), data, X), expected, atol=1e-9)


def test_thresholds_are_exact_on_ten_thousand_rows():
    data = made_up(rows=10_000, width=2)
    settings = {"max_depth": 7, "min_samples_leaf": 20}
    model, peer = DecisionTree(**settings).fit(data), peer_tree(data, **settings)
    expected = peer.fit(data.X, data.y).tree_
    np.testing.assert_allclose(
        np.sort(model.trees.threshold[model.trees.is_split()]),
        np.sort(expected.threshold[expected.feature >= 0]),
        atol=1e-9,
    )
    shares = model.importance / model.importance.sum()
    np.testing.assert_allclose(shares, peer.feature_importances_)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("rate", [1, 0.3])
def test_adaboost_gives_the_same_says_and_votes(classes, rate):
    data = made_up(classes, weights="real")
    model = AdaBoost(n_estimators=25, learning_rate=rate, max_depth=1).fit(data)
    peer = ensemble.AdaBoostClassifier(n_estimators=25, learning_rate=rate)
    peer.fit(data.X, data.y, data.weights)
    np.testing.assert_allclose(model.says, peer.estimator_weights_, rtol=1e-8)
    np.testing.assert_array_equal(model.predict(data.X), peer.predict(data.X))


def test_gradient_boosting_of_a_number_is_the_classic_one():
    data, settings = made_up(weights="real"), {"max_leaf_nodes": 8, "min_samples_leaf": 5}
    peer = ensemble.GradientBoostingRegressor(n_estimators=30, max_depth=None, **settings)
    ours = outputs(GradientBoosting(n_estimators=30, **settings), data)
    np.testing.assert_allclose(ours, peer_outputs(peer, data), atol=1e-9)


@pytest.mark.parametrize("classes", [2, 3])
def test_gradient_boosting_of_classes_takes_newton_steps(classes):
    data, settings = made_up(classes, rows=250), {"max_leaf_nodes": 4, "min_samples_leaf": 20}
    peer = ensemble.HistGradientBoostingClassifier(max_iter=10, **settings)
    ours = outputs(GradientBoosting(n_estimators=10, **settings), data)
    np.testing.assert_allclose(ours, peer_outputs(peer, data), atol=1e-6)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    "penalty",
    [{}, {"reg_lambda": 5, "reg_alpha": 0.7}, {"gamma": 2, "min_child_weight": 4}],
    ids=str,
)
def test_xgboost_grows_the_same_first_trees(classes, missing, penalty):
    data = made_up(classes, rows=200, missing=missing, weights="real")
    settings = {"n_estimators": 5, "learning_rate": 0.3, "max_depth": 3, **penalty}
    kind = xgboost.XGBClassifier if classes else xgboost.XGBRegressor
    expected = peer_outputs(kind(n_jobs=1, max_bin=4096, **settings), data)
    # XGBoost works in float32.
    np.testing.assert_allclose(outputs(XGBoost(**settings), data), expected, atol=1e-5)


def held_out_score(fit, data, seeds=3):
    scores = []
    for seed in range(seeds):
        held = np.random.default_rng(seed).random(data.n_rows) < 0.4
        train = Dataset(data.X[~held], data.y[~held], data.task, seed=seed)
        predicted, y = fit(train).predict(data.X[held]), data.y[held]
        wrong = predicted != y if data.n_classes else (predicted - y) ** 2 / y.var()
        scores.append(1 - wrong.mean())
    return np.mean(scores)


DRAWN = {"learning_rate": 0.2, "subsample": 0.7, "colsample_bytree": 0.8}


@pytest.mark.parametrize(
    ("name", "ours", "peer", "settings"),
    [
        ("car_evaluation", RandomForest, ensemble.RandomForestClassifier, {}),
        ("email_spam", RandomForest, ensemble.RandomForestClassifier, {}),
        ("concrete_strength", RandomForest, ensemble.RandomForestRegressor, {"max_features": 0.5}),
        ("concrete_strength", GradientBoosting, ensemble.GradientBoostingRegressor,
         {"subsample": 0.6, "max_depth": 3, "min_samples_leaf": 5}),
        ("concrete_strength", XGBoost, xgboost.XGBRegressor, DRAWN),
        ("car_evaluation", XGBoost, xgboost.XGBClassifier, DRAWN),
    ],
)  # fmt: skip
def test_randomised_ensembles_score_like_their_peers(name, ours, peer, settings):
    data, settings = sample(name), {"n_estimators": 40, **settings}
    expected = held_out_score(lambda d: peer(random_state=d.seed, **settings).fit(d.X, d.y), data)
    assert held_out_score(ours(**settings).fit, data) == pytest.approx(expected, abs=0.01)


def test_adaboost_of_a_number_scores_like_its_peer():
    data, peer = sample("concrete_strength"), ensemble.AdaBoostRegressor
    expected = held_out_score(lambda d: peer(random_state=d.seed).fit(d.X, d.y), data)
    ours = held_out_score(AdaBoost(n_estimators=50, max_depth=3).fit, data)
    assert ours == pytest.approx(expected, abs=0.01)


def test_the_out_of_bag_score_is_the_peers():
    data = sample("concrete_strength")
    peer = ensemble.RandomForestRegressor(50, max_features=0.5, oob_score=True, random_state=0)
    (score,) = RandomForest(n_estimators=50).fit(data).out_of_bag(data, [50])
    assert score == pytest.approx(peer.fit(data.X, data.y).oob_score_, abs=0.01)


def test_the_default_tree_learns_the_car_rules():
    assert held_out_score(DecisionTree().fit, sample("car_evaluation")) > 0.92


def test_binning_keeps_the_detail_of_a_long_tail():
    x = np.random.default_rng(0).lognormal(0, 1.2, size=(30_000, 1))
    model = DecisionTree().fit(Dataset(x, x[:, 0]))
    # Bins of equal counts alone leave about a tenth of the variance.
    assert np.var(model.predict(x) - x[:, 0]) < 0.01 * x.var()
