import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from mltui import Dataset, Feature, thread_limit
from mltui_builtin.linear import Logistic
from tests.builtin.linear import tables as t

PLAIN = Logistic(C=np.inf)


def classes(count, rows=200, width=4, weighted=False):
    rng = np.random.default_rng(count)
    X = rng.normal(size=(rows, width)) + 1
    y = ((X[:, :3] - 1) @ rng.normal(size=(3, count)) + rng.gumbel(size=(rows, count))).argmax(1)
    return Dataset(X, y, "classification", rng.integers(1, 4, rows) if weighted else None)


def oracle(data, C=1.0, solver="newton-cholesky"):
    theirs = LogisticRegression(C=C, solver=solver, tol=1e-10, max_iter=1000)
    return theirs.fit(data.X, data.y, sample_weight=data.weights)


def assert_same_tests(model, data, theirs):
    ours = [
        [x.estimate, x.std_error, x.statistic, x.p_value] for x in t.terms(model, data).values()
    ]
    expected = theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues
    assert_allclose(ours, np.column_stack([np.ravel(x, "F") for x in expected]), rtol=1e-5)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("rows", [200, 25_000])
def test_newton_matches_scikit_learn_on_any_number_of_threads(count, rows):
    data = classes(count, rows, 11, weighted=True)
    with thread_limit(1):
        model = Logistic(C=0.3).fit(data)
    assert_allclose(model.predict_proba(data.X), oracle(data, 0.3).predict_proba(data.X), atol=1e-6)
    with thread_limit(3):
        assert np.array_equal(Logistic(C=0.3).fit(data).coef, model.coef)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_lbfgs_matches_scikit_learn(count, form):
    base = classes(count, rows=150, width=900, weighted=True)
    data = Dataset(form(base.X), base.y, base.task, base.weights)
    model, theirs = Logistic().fit(data), oracle(base, solver="newton-cg")
    assert_allclose(model.predict_proba(data.X), theirs.predict_proba(base.X), atol=1e-4)
    assert model.converged


def test_tests_match_statsmodels_in_the_users_units():
    raw = t.sample("heart_disease", "classification")
    data = t.sample("heart_disease", "classification", scaled=True)
    model = PLAIN.fit(data)
    kept = [j for j, feature in enumerate(raw.features) if feature.name in t.terms(model, data)]
    assert_same_tests(model, data, sm.Logit(raw.y, sm.add_constant(raw.X[:, kept])).fit(disp=0))
    assert not model.findings(data)


def test_many_class_tests_match_statsmodels():
    data = classes(3)
    model = PLAIN.fit(data)
    assert_same_tests(model, data, sm.MNLogit(data.y, sm.add_constant(data.X)).fit(disp=0))
    assert list(t.terms(model, data))[4:6] == ["1: x4", "2: intercept"]


def test_a_penalised_fit_has_no_p_values():
    data = classes(3)
    terms = t.terms(Logistic().fit(data), data)
    assert len(terms) == 15 and all(term.p_value is None for term in terms.values())


@pytest.mark.parametrize("how", ["dose", "level", "sum", "tied sum"])
def test_separation_is_named_and_has_no_p_values(how):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.integers(0, 9, 120) for name in ("noise", "dose", "age")})
    frame["site"] = rng.choice(["a", "b", "c"], 120)
    coin, total = rng.random(120) < 0.5, frame.dose + frame.age
    frame["y"], columns = {
        "dose": (frame.dose > 4, {"dose"}),
        "level": (coin | (frame.site == "c"), {"site"}),
        "sum": (total > 8, {"dose", "age"}),
        "tied sum": ((total > 8) | ((total == 8) & coin), {"dose", "age"}),
    }[how]
    data = t.encode(frame, "classification", scaled=True)
    model = PLAIN.fit(data)
    assert set(t.findings(model, data)["separation"].columns) == columns
    assert all(term.p_value is None for term in t.terms(model, data).values())
    assert not Logistic().fit(data).findings(data)


def test_a_timestamp_needs_no_scaling():
    base = classes(2)
    data = Dataset(base.X + np.array([1.7e9, 0, 0, 0]), base.y, base.task)
    expected = Logistic().fit(base).predict_proba(base.X)
    assert_allclose(Logistic().fit(data).predict_proba(data.X), expected, atol=1e-5)


@pytest.mark.parametrize("count", [2, 3])
def test_sweep_equals_separate_fits(count):
    data = classes(count)
    candidates = [Logistic(C=C) for C in (10, np.inf, 0.01, 1, 1)] + [Logistic(C=2, max_iter=1)]
    for candidate, swept in zip(candidates, Logistic.sweep(candidates, data, data.X), strict=True):
        assert_allclose(swept, candidate.fit(data).predict_proba(data.X), atol=1e-6)
    assert "not_converged" in t.findings(candidate.fit(data), data)


def test_steps_plot_the_real_likelihood_as_it_rises():
    data = classes(2, width=3)
    steps = list(PLAIN.steps(data))
    heights = [np.log(s.model.predict_proba(data.X)[np.arange(200), data.y]).sum() for s in steps]
    assert_allclose(steps[-1].views[0].series[0].y, heights)
    assert len(steps) >= 10 and (np.diff(heights) > -1e-9).all()


def test_contributions_add_up_to_the_log_odds():
    data = t.sample("credit_risk", "classification", scaled=True)
    model, row = Logistic().fit(data), data.X[:1]
    (bars,) = model.explain(row, data)
    best = model.predict(row)[0]
    p = model.predict_proba(np.vstack([row, data.X.mean(axis=0)]))[:, best]
    assert sum(bars.values) == pytest.approx(-np.diff(np.log(p / (1 - p)))[0])
    assert "duration_months = 6" in bars.labels


def test_telling_words_on_real_posts():
    posts, counter = t.read("social_posts"), CountVectorizer()
    X = counter.fit_transform(posts.text)
    features = tuple(Feature(w, "text", "word", w) for w in counter.get_feature_names_out())
    labels, y = np.unique(posts.sentiment, return_inverse=True)
    data = Dataset(X, y, "classification", features=features, classes=tuple(labels))
    model = Logistic().fit(data)
    theirs = oracle(data, solver="newton-cg")
    assert_allclose(model.predict_proba(X), theirs.predict_proba(X), atol=1e-3)
    table = t.view(model, data, "words")
    assert "love" in [row[table.columns.index("positive")] for row in table.rows]
    assert "separation" in t.findings(PLAIN.fit(data), data)
