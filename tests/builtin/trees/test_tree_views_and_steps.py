"""What the learner sees: rules, importances, explanations and frames."""

import numpy as np
import pytest

from mltui import Dataset, Deferred, Feature
from mltui_builtin.trees import (
    AdaBoost,
    DecisionTree,
    GradientBoosting,
    RandomForest,
    XGBoost,
    mltui_algorithms,
)
from tests.builtin.trees.tables import made_up, outputs, sample

every = pytest.mark.parametrize("kind", mltui_algorithms(), ids=lambda kind: kind.name)
FOUR = [[1.0], [2.0], [3.0], [4.0]]


def views(algorithm, data):
    found = algorithm.fit(data).views(data)
    return {view.name: view.compute() if isinstance(view, Deferred) else view for view in found}


def first_split(x, y, feature):
    data = Dataset(np.array(x)[:, None], y, features=(feature,))
    return [rule.condition for rule in views(DecisionTree(), data)["rules"].root.children]


def test_rules_read_in_the_users_terms():
    level, word = Feature("city=Oslo", "city", "level", "Oslo"), Feature("w", "post", "word", "win")
    number, scaled = Feature("at", "at"), Feature("kg", "kg", center=70, scale=10)
    assert first_split([0, 1], [0, 1], level) == ["city is not Oslo", "city is Oslo"]
    assert first_split([0, 1], [0, 1], word) == ["post lacks “win”", "post has “win”"]
    assert first_split([0, 1], [0, 1], scaled) == ["kg ≤ 75", "kg > 75"]
    assert first_split([1.8e9, 1.8e9 + 1], [0, 1], number)[0] == "at ≤ 1,800,000,000.5"
    assert first_split([1, 2, np.nan], [0, 1, 0], number) == ["at ≤ 1.5 or missing", "at > 1.5"]
    assert first_split([1, np.nan], [0, 1], number) == ["at is known", "at is missing"]


def test_a_large_tree_is_cut_short_and_says_so():
    def size(rule):
        return 1 + sum(map(size, rule.children))

    rules = views(DecisionTree(min_samples_leaf=1), made_up())["rules"]
    assert size(rules.root) == 61
    assert "30 of 399 splits" in rules.note


@every
def test_importance_is_by_source_column(kind):
    bars = views(kind(), sample("car_evaluation"))["importance"]
    assert len(bars.labels) == 6
    assert bars.labels[0] in ("safety", "seats", "buying_price")
    assert sum(bars.values) == pytest.approx(100)


@every
def test_telling_words_name_their_class(kind):
    X = np.random.default_rng(0).integers(2, size=(100, 3))
    words = tuple(Feature(word, "post", "word", word) for word in ("the", "win", "a"))
    data = Dataset(X, X[:, 1], "classification", features=words, classes=("ham", "spam"))
    assert views(kind(), data)["words"].labels[0] == "win → spam"


@pytest.mark.parametrize("kind", [AdaBoost, GradientBoosting, XGBoost])
def test_the_loss_curve_ends_at_the_models_error(kind):
    data = made_up()
    losses = views(kind(), data)["loss"].series[0].y
    assert losses[-1] == pytest.approx(((outputs(kind(), data) - data.y) ** 2).mean())
    assert losses[-1] < losses[0]


def test_a_tree_explains_its_path():
    data = Dataset(FOUR, [0, 1, 10, 10])
    (path,) = DecisionTree().fit(data).explain(np.array([[2.0]]), data)
    assert path.rows == [("all rows", 4, "5.25"), ("x1 ≤ 2.5", 2, "0.5"), ("x1 > 1.5", 1, "1")]


def test_a_forest_shows_who_is_outvoted():
    data = made_up(2)
    model = RandomForest(n_estimators=4).fit(data)
    row = data.X[model.predict_proba(data.X)[:, 1] == 0.75][:1]
    (votes,) = model.explain(row, data)
    assert votes.note == "3 of 4 trees chose 1; 1 outvoted."
    assert [votes.rows[i][1] for i in votes.highlight] == ["0 100%"]


@every
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_steps_end_at_the_fit(kind, classes):
    data = made_up(classes, rows=200, width=2, missing=0.05)
    steps = list(kind().steps(data))
    assert 2 < len(steps) <= 120
    assert max(len(step.caption) for step in steps) <= 220
    for step in steps:
        step.model.check()
    np.testing.assert_array_equal(steps[-1].model.outputs(data.X, data.task), outputs(kind(), data))


@pytest.mark.parametrize("rounds", [1, 2, 4, 500])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_xgboost_steps_end_at_the_fit_at_any_length(rounds, classes):
    data, algorithm = made_up(classes, rows=60, width=2), XGBoost(n_estimators=rounds)
    *_, last = algorithm.steps(data)
    np.testing.assert_array_equal(last.model.outputs(data.X, data.task), outputs(algorithm, data))


@pytest.mark.parametrize(
    ("algorithm", "y", "frame", "arithmetic"),
    [
        (DecisionTree(), [0, 0, 1, 0], 1, "from 0.375 to 0.5 × 0 + 0.5 × 0.5 = 0.25"),
        (DecisionTree(criterion="entropy"), [0, 0, 1, 0], 1, "from 0.811 to 0.5 × 0 + 0.5 × 1"),
        (DecisionTree(), [0, 2, 10, 12], 1, "Variance goes from 26 to 0.5 × 1 + 0.5 × 1 = 1"),
        (AdaBoost(), [0, 0, 1, 0], 0, "error of 0.25. Its say is ln(0.75/0.25) = 1.1"),
        (GradientBoosting(), [0, 2, 10, 12], 0, "Start from the average, 6"),
        (GradientBoosting(learning_rate=0.5), [0, 2, 10, 12], 1, "goes from 26 to 6.5"),
        (XGBoost(), [0, 2, 10, 12], 1, "33.33 + 33.33 − 0 give a gain of 66.67"),
        (XGBoost(), [0, 2, 10, 12], 1, "adds 0.1 × -10/(2 + 1) = -0.3333"),
        (XGBoost(), [0.1, 0.2, 0.7, 1.3], 1, "− 0 give"),
        (XGBoost(gamma=67), [0, 2, 10, 12], 1, "stays one leaf"),
    ],
)
def test_captions_give_the_arithmetic(algorithm, y, frame, arithmetic):
    data = Dataset(FOUR, y, "classification" if max(y) == 1 else "regression")
    assert arithmetic in list(algorithm.steps(data))[frame].caption


def test_marks_show_the_bootstrap_and_the_row_weights():
    data = Dataset(FOUR, [0, 0, 1, 0], "classification")
    assert next(AdaBoost().steps(data)).views[0].sizes == pytest.approx([2 / 3, 2 / 3, 2, 2 / 3])
    data = made_up()
    step = next(RandomForest().steps(data))
    (sample,) = step.views
    exact = np.isclose(step.model.predict(data.X), data.y, rtol=1e-9)
    assert (list(np.flatnonzero(exact)), sample.sizes.sum()) == (list(sample.rows), 400)
