import numpy as np
import pytest

import mltui
from mltui.catalog import catalog

RANDOM = np.random.default_rng(0)
X, OTHER, NOISE = RANDOM.normal(size=(3, 300))
LABEL = np.where(X + NOISE > 0, "yes", "no")


def codes(y, model, extra=None, **options):
    report = mltui.train({"x": X, "other": OTHER, **(extra or {}), "y": y}, "y", model, **options)
    assert all(finding.lesson in catalog().lessons for finding in report.findings)
    return {finding.code for finding in report.findings}


def test_a_healthy_fit_has_no_findings():
    assert codes(2 * X + NOISE, "linear") == codes(LABEL, "logistic") == set()
    assert not mltui.train("penguins", model="logistic").findings


@pytest.mark.parametrize(
    ("code", "y", "model", "options"),
    [
        ("overfitting", X + NOISE, "knn", {"params": {"n_neighbors": 1}}),
        ("underfitting", X**2 + 0.3 * X, "linear", {}),
        ("no_better_than_baseline", NOISE, "linear", {}),
        ("no_better_than_baseline", np.where(NOISE > 0, "a", "b"), "logistic", {}),
        ("unstable_folds", X + 40 * (np.arange(300) == 7), "linear", {}),
        ("rare_class_missed", np.where(X + 2 * NOISE > 3, "a", "b"), "logistic", {}),
        ("not_converged", LABEL, "logistic", {"params": {"max_iter": 1}}),
        ("rows_set_aside", np.where(NOISE > 2, np.nan, X + NOISE), "linear", {}),
    ],
)
def test_each_finding(code, y, model, options):
    assert code in codes(y, model, **options)


@pytest.mark.parametrize(
    ("y", "giveaway"),
    [
        (X + NOISE, 1.19 * (X + NOISE).round(3)),
        (X + NOISE, np.exp(X + NOISE)),
        (LABEL, np.where(LABEL == "yes", RANDOM.choice(["refund", "churn"], 300), "stayed")),
        (LABEL, np.where(LABEL == "yes", RANDOM.uniform(1, 9, 300), np.nan)),
        (LABEL, np.where(LABEL == "yes", RANDOM.uniform(1, 9, 300), 0)),
    ],
)
def test_a_column_that_gives_the_target_away_is_named_first(y, giveaway):
    report = mltui.train({"x": X, "after": giveaway, "y": y}, "y", "decision_tree")
    assert (report.findings[0].code, report.findings[0].columns) == ("leak", ("after",))


def test_a_file_sorted_by_its_target_gives_nothing_away():
    order = np.argsort(LABEL)
    data = {"few": (OTHER[order] > 0) * 1.5, "rare": np.arange(300) == 5, "y": LABEL[order]}
    assert "leak" not in {finding.code for finding in mltui.train(data, "y", "logistic").findings}


@pytest.mark.parametrize("sample", catalog().samples)
def test_no_sample_has_a_leak(sample):
    assert "leak" not in {finding.code for finding in mltui.describe(sample).findings}


def test_a_word_that_gives_the_target_away_is_named():
    notes = [
        f"account {'cancelled' if y == 'yes' else 'fine'} ticket {i}" for i, y in enumerate(LABEL)
    ]
    assert "leak" in codes(LABEL, "logistic", {"note": notes})


def test_rows_that_differ_only_in_their_identifier_are_named_and_share_a_fold():
    data = {"id": np.arange(600), "a": X.repeat(2), "b": OTHER.repeat(2), "y": NOISE.repeat(2)}
    report = mltui.train(data, "y", "knn", params={"n_neighbors": 1})
    assert "repeated_rows" in {finding.code for finding in report.findings}
    assert report.metrics["validation"]["r2"] < 0


def test_a_target_that_belongs_to_the_customer_keeps_each_customer_in_one_fold():
    jitter = np.random.default_rng(1).normal(0, 1e-4, 1800)
    data = {"Customer No": np.arange(5000, 5300).repeat(6), "a": X.repeat(6) + jitter}
    report = mltui.train(data | {"y": (NOISE > 0).repeat(6)}, "y", "decision_tree")
    assert "grouped" in {finding.code for finding in report.findings}
    assert report.metrics["validation"]["accuracy"] < 0.6
    report = mltui.train(data | {"y": jitter > 0}, "y", "decision_tree")
    assert "groups" in {finding.code for finding in report.findings}


def test_a_column_that_nearly_settles_the_target_is_named():
    y = X > 0.8
    data = {"refund": y * (np.arange(300) % 20 > 0), "other": OTHER, "y": y}
    assert [f.columns for f in mltui.train(data, "y", "logistic").findings] == [("refund",)]


def test_a_model_that_ranks_a_rare_class_is_not_called_useless():
    random = np.random.default_rng(0)
    x = random.normal(size=3000)
    data = {"x": x, "y": random.random(3000) < 1 / (1 + np.exp(2 - 0.8 * x))}
    codes = {finding.code for finding in mltui.train(data, "y", "logistic").findings}
    assert codes == {"only_ranks", "rare_class_missed"}


def test_a_test_file_of_training_rows_is_named():
    data = {"x": X, "y": X + NOISE}
    for test, is_named in ((data, True), ({"x": OTHER, "y": OTHER}, False)):
        findings = mltui.train(data, "y", "linear", test=test).findings
        assert ("test_overlap" in {finding.code for finding in findings}) == is_named


@pytest.mark.parametrize("trend", [0, 3])
def test_shuffled_dates_are_named_only_if_the_target_drifts(trend):
    days = np.datetime64("2024-01-01") + np.arange(300)
    data = {"day": days, "x": X, "y": 5 * X + trend * np.arange(300) / 50}
    findings = mltui.train(data, "y", "linear").findings
    assert ("mixed_dates" in {finding.code for finding in findings}) == bool(trend)
