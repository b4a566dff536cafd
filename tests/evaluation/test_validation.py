import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mltui
from mltui.catalog import catalog
from mltui.data.problem import pose
from mltui.data.request import Request
from mltui.evaluation.splits import plan
from mltui.workflows.sources import open_table
from mltui.workflows.training import Training, training_for


def planned(data, **options):
    request = Request.from_keywords(data, {"target": "y", **options})
    problem = pose(open_table(request), request)
    return problem, plan(problem)


def rows_of(seed, rows):
    random = np.random.default_rng(seed)
    return {
        "x": random.normal(size=rows),
        "site": random.integers(0, 12, rows) * 1.5,
        "y": np.where(np.arange(rows) % 4 == 0, "rare", "usual"),
    }


@given(st.integers(0, 99), st.integers(30, 200), st.integers(2, 7))
def test_stratified_folds_are_even_in_size_and_in_each_class(seed, rows, folds):
    problem, validation = planned(rows_of(seed, rows), folds=folds, seed=seed)
    for some in (problem.y >= 0, problem.y == 0, problem.y == 1):
        assert np.ptp(np.bincount(validation.fold[some], minlength=folds)) <= 1


@given(st.integers(0, 99), st.sampled_from(["group", "holdout", "loo", "stratified"]))
def test_a_group_is_never_on_both_sides(seed, cv):
    data = rows_of(seed, 100)
    problem, validation = planned(data, group="site", cv=cv, seed=seed)
    assert problem.features == ("x",)
    for fold in range(validation.n_folds):
        train, held = validation.split(fold)
        assert len(held)
        assert not set(data["site"][train]) & set(data["site"][held])


@given(st.integers(0, 99), st.sampled_from(["time", "holdout"]))
def test_validation_in_time_trains_only_on_the_past(seed, cv):
    data = rows_of(seed, 100)
    _, validation = planned(data, time="site", cv=cv)
    for fold in range(validation.n_folds):
        train, held = validation.split(fold)
        assert data["site"][train].max() < data["site"][held].min()


def test_a_holdout_has_the_asked_size_and_keeps_the_classes_in_proportion():
    problem, validation = planned(rows_of(0, 200), cv="holdout", test_size=0.3)
    assert np.bincount(problem.y[validation.held_out]).tolist() == [15, 45]


def out_of_fold(tmp_path, sample, model, **options):
    report = mltui.train(sample, model=model, out_of_fold=tmp_path / "rows.csv", **options)
    frame = pd.read_csv(catalog().samples[sample].path)
    return report, frame.iloc[:, :-1], frame.iloc[:, -1], pd.read_csv(tmp_path / "rows.csv")


def like_ours(X, estimator):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    labels = X.columns.difference(X.select_dtypes("number").columns)
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), labels), remainder=numbers
    )
    return make_pipeline(encode, estimator)


def test_a_whole_regression_matches_a_scikit_learn_pipeline(tmp_path):
    report, X, y, ours = out_of_fold(tmp_path, "auto_mpg", "ridge", params={"alpha": 3})
    theirs = cross_val_predict(like_ours(X, Ridge(3)), X, y, cv=PredefinedSplit(ours["fold"]))
    np.testing.assert_allclose(ours["predicted_mpg"], theirs, rtol=1e-8)
    assert report.metrics["validation"]["r2"] == pytest.approx(r2_score(y, theirs))


@pytest.mark.parametrize("balance", [False, True])
def test_a_whole_classification_matches_a_scikit_learn_pipeline(tmp_path, balance):
    report, X, y, ours = out_of_fold(tmp_path, "credit_risk", "logistic", balance=balance)
    estimator = LogisticRegression(
        tol=1e-10, max_iter=9999, class_weight="balanced" if balance else None
    )
    split = PredefinedSplit(ours["fold"])
    theirs = cross_val_predict(like_ours(X, estimator), X, y, cv=split, method="predict_proba")
    np.testing.assert_allclose(ours["probability_bad"], theirs[:, 0], atol=1e-5)
    by_fold = [roc_auc_score(y[held] == "bad", theirs[held, 0]) for _, held in split.split()]
    assert report.positive == "bad"
    assert report.metrics["validation"]["roc_auc"] == pytest.approx(np.mean(by_fold), abs=1e-4)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_leave_one_out_equals_refits_with_and_without_a_closed_form(has_gaps):
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = X @ [1, 2] + np.random.default_rng(1).normal(size=40)
    X[::9, 0] = np.nan if has_gaps else X[::9, 0]
    report = mltui.train({"a": X[:, 0], "b": X[:, 1], "y": y}, "y", "linear", cv="loo")
    pipeline = make_pipeline(SimpleImputer(strategy="median"), LinearRegression())
    expected = r2_score(y, cross_val_predict(pipeline, X, y, cv=LeaveOneOut()))
    assert report.metrics["validation"]["r2"] == pytest.approx(expected)
    assert report.spread is None


def test_under_leave_one_out_the_baseline_is_fitted_on_all_rows():
    report = mltui.train({"x": np.arange(20) * 1.5, "y": ["a", "b"] * 10}, "y", "knn", cv="loo")
    assert report.metrics["baseline"]["accuracy"] == 0.5
    assert report.metrics["validation"]["roc_auc"] is None


def test_r2_over_time_takes_no_credit_for_drift():
    t = np.arange(300) * 1.5
    y = t + np.random.default_rng(0).normal(0, 30, 300)
    report = mltui.train({"t": t, "y": y}, "y", "linear", time="t")
    assert report.metrics["validation"]["r2"] == pytest.approx(np.mean(report.folds))
    assert report.metrics["validation"]["r2"] < 0.6


def test_a_log_target_is_scored_in_its_own_units(tmp_path):
    report, _, y, ours = out_of_fold(tmp_path, "house_prices", "linear", log_target=True)
    assert report.metrics["validation"]["mae"] == pytest.approx((y - ours.iloc[:, -1]).abs().mean())
    assert 10_000 < report.metrics["validation"]["mae"] < 20_000


def test_weights_count_as_repeated_rows():
    x, y, w = np.arange(9) * 1.5, np.arange(9) ** 2 / 7, np.arange(9) % 3
    weighted = mltui.train({"x": x, "y": y, "w": w}, "y", "linear", weight="w", cv="none")
    repeated = mltui.train({"x": x.repeat(w), "y": y.repeat(w)}, "y", "linear", cv="none")
    assert weighted.metrics["train"] == pytest.approx(repeated.metrics["train"])


def test_a_test_file_is_scored_by_the_model_of_all_rows():
    frame = pd.read_csv(catalog().samples["penguins"].path)
    known, test = frame[frame["species"] != "Chinstrap"].iloc[::2], frame.iloc[1::2]
    report = mltui.train(known, "species", "logistic", test=test)
    assert report.metrics["test"]["accuracy"] == np.mean(report.predict(test) == test["species"])
    assert "unseen_class" in {finding.code for finding in report.findings}


@pytest.mark.parametrize("model", ["linear", "xgboost"])
def test_intervals_cover_nine_in_ten_in_every_band(model):
    def houses(seed):
        random = np.random.default_rng(seed)
        size = random.uniform(1, 10, 6000)
        return {"size": size, "y": 100 * size * random.lognormal(0, 0.25, 6000)}

    new = houses(1)
    predictor = mltui.train(houses(0), "y", model)._training.predictor
    predicted = mltui.SavedModel(predictor).predict_columns(new)
    inside = (predicted["lower"] <= new["y"]) & (new["y"] <= predicted["upper"])
    for band in np.array_split(np.argsort(predicted["predicted_y"]), 5):
        assert inside[band].mean() == pytest.approx(0.9, abs=0.04)


def test_intervals_cover_the_dearest_houses_too():
    frame = pd.read_csv(catalog().samples["house_prices"].path).sample(frac=1, random_state=0)
    known, new = frame.iloc[:1700], frame.iloc[1700:]
    predictor = mltui.train(known, "sale_price_usd", "linear")._training.predictor
    predicted, price = (
        mltui.SavedModel(predictor).predict_columns(new),
        new["sale_price_usd"].to_numpy(),
    )
    inside = (predicted["lower"] <= price) & (price <= predicted["upper"])
    for band in np.array_split(np.argsort(predicted["predicted_sale_price_usd"]), 5):
        assert inside[band].mean() == pytest.approx(0.9, abs=0.06)


def test_moving_the_threshold_equals_training_with_it():
    request = Request("heart_disease", model="logistic", threshold=0.2)
    moved, trained = training_for(request), Training.run(request)
    assert moved.held_out.scores == trained.held_out.scores
    assert (moved.train_scores, moved.findings) == (trained.train_scores, trained.findings)
    assert moved.predictor.pipeline.target.threshold == 0.2
