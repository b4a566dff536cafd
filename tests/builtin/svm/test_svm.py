from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from mltui import Dataset, Feature, InputError
from mltui_builtin.svm.probability import pairs
from mltui_builtin.svm.svm import SVM

SAMPLES = Path(__file__).parents[3] / "sample_data"
KERNELS = ["rbf", "linear", "poly"]


def make(classes, rows=150, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    if not classes:
        return Dataset(X, 500 * np.sin(X[:, 0]) + rng.normal(2000, 50, rows))
    y = np.arange(rows) % classes
    angle = 2 * np.pi * y / classes
    return Dataset(X + np.column_stack([np.cos(angle), np.sin(angle)]), y, "classification")


@pytest.mark.parametrize("kernel", KERNELS)
def test_many_classes_agree_with_scikit_learn_wherever_one_wins_every_contest(kernel):
    data, Q = make(4), make(4, 500, seed=1).X
    peer = SVC(kernel=kernel, coef0=1, decision_function_shape="ovo", tol=1e-6).fit(data.X, data.y)
    model = SVM(kernel=kernel).fit(data)
    decisions = model.decision(Q)
    np.testing.assert_allclose(-decisions.T, peer.decision_function(Q), rtol=0.01, atol=0.01)
    winners = np.where(decisions.T > 0, *np.array(pairs(4)).T[::-1])
    unbeaten = (winners == peer.predict(Q)[:, None]).sum(axis=1) == 3
    assert unbeaten.mean() > 0.9
    np.testing.assert_array_equal(model.predict(Q)[unbeaten], peer.predict(Q)[unbeaten])


def test_probabilities_match_the_class_and_come_near_the_truth():
    data, test = make(2, 600), make(2, 3000, seed=1)
    model = SVM(kernel="linear").fit(data)
    probabilities = model.predict_proba(test.X)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), model.predict(test.X))
    truth = 1 / (1 + np.exp(2 * test.X[:, 0]))
    assert log_loss(test.y, probabilities) < log_loss(test.y, truth) + 0.01


@pytest.mark.parametrize("classes", [0, 3])
def test_whole_weights_equal_repeated_rows(classes):
    data, times = make(classes), np.arange(150) % 4 + 1
    weighted = SVM().fit(Dataset(data.X, data.y, data.task, times))
    repeated = SVM().fit(Dataset(data.X.repeat(times, axis=0), data.y.repeat(times), data.task))
    ours, theirs = (model.outputs(data.X, data.task) for model in (weighted, repeated))
    np.testing.assert_allclose(ours, theirs, atol=0.01 * (1 if classes else data.y.std()))


@pytest.mark.parametrize("kernel", KERNELS)
def test_rescaling_the_target_rescales_predictions(kernel):
    data = make(0)
    model, other = (SVM(kernel=kernel).fit(Dataset(data.X, data.y * s)) for s in (1, 3e-7))
    np.testing.assert_allclose(other.predict(data.X), model.predict(data.X) * 3e-7, rtol=1e-9)
    assert model.margin(data.X[:1]) == pytest.approx([0.1 * data.y.std()])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [1, 2, 1100])
def test_a_constant_target_and_constant_columns(kernel, rows):
    X = np.full((rows, 2), 0.1)
    assert SVM(kernel=kernel).fit(Dataset(X, np.full(rows, 0.7))).predict(X[:1]) == [0.7]
    if rows > 2:
        model = SVM(kernel=kernel).fit(Dataset(X, np.arange(rows) % 5 > 0, "classification"))
        assert model.predict_proba(X[:1])[0] == pytest.approx([0.2, 0.8], abs=0.05)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_last_step_is_the_fit(classes, kernel):
    data, algorithm = make(classes), SVM(kernel=kernel)
    steps = list(algorithm.steps(data))
    assert 5 < len(steps) <= 120
    assert max(len(step.caption) for step in steps) <= 220
    assert len(steps[0].views[0].rows) <= 2 * len(steps[0].model.intercepts)
    expected = algorithm.fit(data).outputs(data.X, data.task)
    np.testing.assert_array_equal(steps[-1].model.outputs(data.X, data.task), expected)


@pytest.mark.parametrize(("classes", "rows"), [(0, 100), (3, 100), (2, 1100)])
def test_sweep_equals_separate_fits(classes, rows):
    data = make(classes, rows)
    candidates = [SVM(kernel=kernel, C=C) for C in (0.5, 4) for kernel in ("rbf", "linear")]
    for candidate, swept in zip(candidates, SVM.sweep(candidates, data, data.X), strict=True):
        np.testing.assert_array_equal(swept, candidate.fit(data).outputs(data.X, data.task))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_explanation_adds_up_to_a_decision_value(classes, kernel):
    data = make(classes)
    model = SVM(kernel=kernel).fit(data)
    bars = model.explain(data.X[:1], data)[-1]
    assert np.isclose(model.decision(data.X[:1]), sum(bars.values)).any()
    assert [view.name for view in model.views(data)][-2:] == ["support", "vectors"]


def test_coefficients_are_in_the_users_units():
    age = Feature("age", "age", center=40, scale=10)
    data = Dataset([[-2], [-1], [1], [3]], [0, 0, 1, 1], "classification", features=(age,))
    view, _, marks = SVM(kernel="linear", C=100).fit(data).views(data)
    assert {t.term: t.estimate for t in view.terms} == pytest.approx({"intercept": -4, "age": 0.1})
    assert marks.rows.tolist() == [1, 2]


def test_defaults_on_house_prices():
    houses = pd.read_csv(SAMPLES / "house_prices.csv").dropna()
    y, numbers = houses.pop("sale_price_usd").to_numpy(), houses.select_dtypes("number")
    houses[numbers.columns] = (numbers - numbers.mean()) / numbers.std()
    X = pd.get_dummies(houses).to_numpy(float)
    assert r2_score(y[1::2], SVM().fit(Dataset(X[::2], y[::2])).predict(X[1::2])) > 0.85


def test_defaults_on_social_posts():
    posts = pd.read_csv(SAMPLES / "social_posts.csv")
    y, right = (posts.sentiment == "positive").to_numpy(int), 0
    for train, test in StratifiedKFold(shuffle=True, random_state=0).split(y, y):
        counter = CountVectorizer().fit(posts.text[train])
        words = tuple(Feature(w, "text", "word", w) for w in counter.get_feature_names_out())
        data = Dataset(
            counter.transform(posts.text[train]), y[train], "classification", None, 0, words
        )
        model = SVM().fit(data)
        right += (model.predict(counter.transform(posts.text[test])) == y[test]).sum()
    assert model.settings_used() == {"kernel": "linear", "C": 1}
    assert right / len(y) >= 0.80
    negative, positive = (" ".join(side) for side in zip(*model.views(data)[0].rows, strict=True))
    assert "hate" in negative
    assert "love" in positive


@pytest.mark.parametrize("kernel", KERNELS)
def test_bad_input_is_refused_and_wild_input_is_not(kernel):
    model = SVM(kernel=kernel).fit(make(3))
    assert model.predict_proba(np.empty((0, 2))).shape == (0, 3)
    assert model.predict_proba([[1e200, -1e200]]).sum() == pytest.approx(1)
    with pytest.raises(InputError, match="missing"):
        model.predict([[0, np.nan]])
    with pytest.raises(InputError, match="missing"):
        SVM(kernel=kernel).fit(Dataset([[np.nan]], [1]))
    with pytest.raises(InputError, match="two classes"):
        SVM(kernel=kernel).fit(Dataset([[1]], [0], "classification"))


@pytest.mark.parametrize(
    "tamper",
    [
        lambda m: {"machines": m.machines + 1},
        lambda m: {"dual": m.dual[1:]},
        lambda m: {"degree": -1},
        lambda m: {"n_classes": 4},
        lambda m: {"center": m.center[1:]},
        lambda m: {"vectors": [m.vectors[0], m.vectors[1] + 200, m.vectors[2]]},
        lambda m: {"vectors": [m.vectors[0], m.vectors[1], m.vectors[2][::-1]]},
    ],
)
def test_check_refuses_a_tampered_model(tamper):
    data = make(3, 30)
    model = SVM().fit(Dataset(csr_array(np.tile(data.X, 60)), data.y, data.task))
    model.check()
    with pytest.raises(ValueError, match="is not valid"):
        replace(model, **tamper(model)).check()
