from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import norm
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

from mltui import Dataset, Feature, InputError
from mltui_builtin.bayes import tally
from mltui_builtin.bayes.naive_bayes import NaiveBayes

SAMPLES = Path(__file__).parents[3] / "sample_data"
RNG = np.random.default_rng(0)
Y = RNG.integers(0, 3, 400)
WEIGHTS = RNG.uniform(0.2, 3, 400)
NUMBERS = RNG.normal(Y[:, None] * [1, 0, -2], 1 + Y[:, None] / 2)
CODES = np.column_stack([RNG.binomial(2, 0.2 + Y / 4), RNG.binomial(1, 0.7 - Y / 5)])
WORDS = RNG.poisson(RNG.uniform(0, 2, (3, 9))[Y])
MIXED = np.hstack([np.eye(3)[CODES[:, 0]], NUMBERS, WORDS, np.eye(2)[CODES[:, 1]]])
FEATURES = (
    *(Feature(f"a={i}", "a", "level", str(i)) for i in range(3)),
    *(Feature(f"x{i}", f"x{i}") for i in range(3)),
    *(Feature(f"text:w{i}", "text", "word", f"w{i}") for i in range(9)),
    *(Feature(f"b={i}", "b", "level", str(i)) for i in range(2)),
)


def classes(X, y=Y, **rest):
    return Dataset(X, y, "classification", **rest)


def fitted(X):
    return NaiveBayes().fit(classes(X)).predict_proba(X)


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(tally, "_CACHED_CELLS", 450)
    monkeypatch.setattr(tally, "_SPARSE_CELLS", 900)


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_mixed_columns_multiply_scikit_learns_three_models(layout, weights):
    peers = [
        (GaussianNB(var_smoothing=0), NUMBERS),
        (CategoricalNB(alpha=0.5), CODES),
        (MultinomialNB(alpha=0.5), WORDS),
    ]
    joint = sum(peer.fit(X, Y, weights).predict_joint_log_proba(X) for peer, X in peers)
    expected = softmax(joint - 2 * peers[1][0].class_log_prior_, axis=1)
    model = NaiveBayes(alpha=0.5).fit(classes(layout(MIXED), weights=weights, features=FEATURES))
    np.testing.assert_allclose(model.predict_proba(layout(MIXED)), expected, atol=1e-12)


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_a_missing_number_is_left_out(layout):
    X = np.where(np.random.default_rng(1).random(NUMBERS.shape) < 0.4, np.nan, NUMBERS)
    X[:200, 1] = np.nan
    joint = [
        np.log(np.mean(c == Y))
        + np.nansum(norm.logpdf(X, np.nanmean(X[c == Y], 0), np.nanstd(X[c == Y], 0)), axis=1)
        for c in range(3)
    ]
    np.testing.assert_allclose(fitted(layout(X)), softmax(joint, axis=0).T, atol=1e-12)


def test_units_offsets_and_empty_columns_change_nothing():
    X = np.column_stack([NUMBERS, np.where(Y == 0, 0, NUMBERS[:, 1])])
    rounding = np.where(Y == 0, 0.1 + 0.2, 0.3)
    other = np.column_stack([X * [1e-40, 1, 1e40, 7] + [0, 1e7, 0, 0], rounding, Y * np.nan])
    np.testing.assert_allclose(fitted(other), fitted(X), atol=1e-7)


def test_wild_rows_get_probabilities_and_disturb_no_other():
    model = NaiveBayes(alpha=0).fit(classes(MIXED, features=FEATURES))
    wild = np.vstack([MIXED[:5], *(np.full(17, value) for value in (np.inf, -1e300, np.nan))])
    probabilities = model.predict_proba(wild)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(probabilities[:5], model.predict_proba(MIXED[:5]), atol=1e-12)
    np.testing.assert_allclose(probabilities[-1], np.bincount(Y) / len(Y))


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="infinite"):
        NaiveBayes().fit(classes([[np.inf], [np.inf]], [0, 1]))
    with pytest.raises(InputError, match="classes"):
        NaiveBayes().fit(Dataset(NUMBERS, Y))
    with pytest.raises(InputError, match="negative"):
        NaiveBayes().fit(classes(-MIXED, features=FEATURES))


def test_sweep_equals_separate_fits_and_the_grid_fits_the_columns():
    data = classes(MIXED, features=FEATURES)
    candidates = [NaiveBayes(alpha=9), NaiveBayes(variance_floor=0.9)]
    for candidate, swept in zip(candidates, NaiveBayes.sweep(candidates, data, MIXED), strict=True):
        np.testing.assert_array_equal(swept, candidate.fit(data).predict_proba(MIXED))
    assert list(NaiveBayes().grid(classes(NUMBERS))) == ["variance_floor"]


def test_the_explanation_ends_at_the_predicted_probability():
    data = classes(MIXED, features=FEATURES)
    model = NaiveBayes().fit(data)
    for row in MIXED[:20, None]:
        (table,) = model.explain(row, data)
        expected = model.predict_proba(row)[0]
        product = np.prod([line[1:4] for line in table.rows], axis=0)
        np.testing.assert_allclose(product / product.sum(), expected)
        assert table.rows[-1][-1] == f"{expected.max():.1%}"


def test_the_summary_is_in_the_users_units():
    feature = Feature("age", "age", center=40, scale=10)
    data = classes([[-1], [1], [2], [6]], [0, 0, 1, 1], features=(feature,))
    (table,) = NaiveBayes().fit(data).views(data)
    assert table.rows == [["prior", "50.0%", "50.0%"], ["age", "40 ± 10", "80 ± 20"]]


def test_social_posts():
    posts = pd.read_csv(SAMPLES / "social_posts.csv")
    y, right = (posts.sentiment == "positive").to_numpy(int), 0
    for train, test in StratifiedKFold(shuffle=True, random_state=0).split(y, y):
        counter = CountVectorizer().fit(posts.text[train])
        words = tuple(Feature(w, "text", "word", w) for w in counter.get_feature_names_out())
        data = classes(counter.transform(posts.text[train]), y[train], features=words)
        model = NaiveBayes().fit(data)
        right += (model.predict(counter.transform(posts.text[test])) == y[test]).sum()
    assert right / len(y) >= 0.80
    negative, positive = (" ".join(side) for side in zip(*model.views(data)[0].rows, strict=True))
    assert "hate" in negative
    assert "awesome" in positive or "amazing" in positive


@pytest.mark.parametrize(
    "change",
    [
        {"width": 4},
        {"numbers": np.array([3, 4, -1])},
        {"deviations": np.zeros((3, 3))},
        {"log_prior": np.zeros(2)},
        {"log_rates": "text"},
    ],
)
def test_check_refuses_a_tampered_model(change):
    model = NaiveBayes().fit(classes(MIXED, features=FEATURES))
    model.check()
    with pytest.raises(ValueError, match="is not valid"):
        replace(model, **change).check()
