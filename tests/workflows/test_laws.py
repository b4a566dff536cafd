"""What must hold for every algorithm in the catalog."""

import numpy as np
import pandas as pd
import pytest

import mltui
from mltui.catalog import catalog
from mltui.data.problem import pose
from mltui.data.request import Request
from mltui.evaluation.pipeline import Prepared
from mltui.evaluation.splits import plan
from mltui.workflows.sources import open_table

CASES = [(name, task) for name, model in catalog().algorithms.items() for task in model.tasks]
every_model = pytest.mark.parametrize(("model", "task"), CASES)


def table(task, rows=120, seed=0, signal=1.0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    city = random.choice(["Oslo", "Lima", "Pune"], rows, p=[0.5, 0.3, 0.2])
    y = signal * (2 * a - b + (city == "Oslo")) + random.normal(size=rows)
    b[::17] = np.nan
    target = 20 + y if task == "regression" else np.where(y > np.median(y), "high", "low")
    return pd.DataFrame({"a": a + 5, "b": b, "city": city, "y": target})


def outputs(trained_on, new, model, **options):
    report = mltui.train(trained_on, "y", model, cv="holdout", **options)
    saved = mltui.SavedModel(report._training.predictor)
    return saved.predict_proba(new) if saved.classes else saved.predict(new)


@every_model
def test_column_order_and_other_rows_change_no_prediction(model, task):
    data, new = table(task), table(task, 30, seed=1).drop(columns="y")
    saved = mltui.SavedModel(mltui.train(data, "y", model, cv="holdout")._training.predictor)
    whole = saved.predict_columns(new)
    part = saved.predict_columns(new.iloc[[7, 3], ::-1])
    for name, column in part.items():
        expected = whole[name][[7, 3]].tolist()
        assert column.tolist() == (
            expected if column.dtype == object else pytest.approx(expected, rel=1e-9)
        )
    if task == "classification":
        likeliest = np.array(saved.classes)[saved.predict_proba(new).argmax(axis=1)]
        assert whole["predicted_y"].tolist() == likeliest.tolist()


@every_model
def test_column_order_and_label_spelling_change_only_tie_breaks(model, task):
    data, new = table(task, 400), table(task, 200, seed=1)

    def respelt(rows):
        return rows.assign(city=rows["city"].map({"Oslo": "z", "Lima": "m", "Pune": "a"})).iloc[
            :, ::-1
        ]

    before, after = outputs(data, new, model), outputs(respelt(data), respelt(new), model)
    # Trees meet ties between columns in their smallest nodes.
    has_ties = "tree" in catalog().plugin_of(model).name
    assert np.abs(after - before).mean() < (0.15 if has_ties else 1e-3) * (before.std() + 1e-9)


@every_model
def test_units_change_no_prediction(model, task):
    data, new = table(task), table(task, 30, seed=1)
    factor = 4096 if task == "regression" else 1

    def rescaled(rows):
        rows = rows.assign(a=rows["a"] * 2**20, b=rows["b"] / 2**12)
        return rows.assign(y=rows["y"] * factor)

    after = outputs(rescaled(data), rescaled(new), model) / factor
    np.testing.assert_allclose(after, outputs(data, new, model), rtol=1e-5, atol=1e-7)


@every_model
def test_noise_scores_at_chance(model, task):
    scores = mltui.train(table(task, 300, signal=0), "y", model).metrics["validation"]
    assert scores["r2"] < 0.05 if task == "regression" else abs(scores["accuracy"] - 0.5) < 0.15


@every_model
def test_threads_change_nothing(model, task):
    one, many = (mltui.train(table(task), "y", model, jobs=jobs).metrics for jobs in (1, 4))
    assert one == many


@every_model
@pytest.mark.parametrize("rows", [2, 3, 7])
def test_very_few_rows_give_a_result_or_a_reason(model, task, rows):
    try:
        report = mltui.train(table(task, rows), "y", model)
    except mltui.InputError as error:
        assert "row" in str(error)
    else:
        assert np.isfinite(
            report.metrics["validation"]["mse" if task == "regression" else "accuracy"]
        )
        assert rows > 4 or any(finding.code == "adjusted" for finding in report.findings)
        assert report.plot("all")


@pytest.mark.parametrize("target", [["yes"] * 9, [2.5] * 9])
def test_a_target_that_never_varies_is_named(target):
    with pytest.raises(mltui.InputError, match="'y' is always"):
        mltui.train({"x": np.arange(9) * 1.5, "y": target}, "y", "knn")


def test_a_diverging_step_is_named():
    with pytest.raises(mltui.InputError, match="learning_rate"):
        mltui.train("auto_mpg", model="gradient_descent", params={"learning_rate": 5})


@pytest.mark.parametrize("model", ["knn", "logistic", "random_forest"])
def test_nothing_from_held_out_rows_reaches_a_fit(model):
    data = table("classification").assign(
        note=[f"word{i % 40} and then some {i}" for i in range(120)]
    )

    def first_fold(rows):
        request = Request(rows, target="y")
        problem = pose(open_table(request), request)
        train, held = plan(problem).split(0)
        return Prepared.of(problem, mltui.algorithm(model), train), held

    before, held = first_fold(data)
    data.loc[held, "a"] = np.arange(len(held)) * 1e6
    data.loc[held, "b"] = np.nan
    data.loc[held, "city"] = "Accra"
    data.loc[held, "note"] = [f"aardvark aardvark word39 {i}x" for i in held]
    after, _ = first_fold(data)
    assert after.recipe == before.recipe
    np.testing.assert_array_equal(mltui.as_dense(after.data.X), mltui.as_dense(before.data.X))


@pytest.mark.parametrize(
    ("model", "sample"),
    [
        (name, sample.name)
        for name, algorithm in catalog().algorithms.items()
        for sample in catalog().samples.values()
        if sample.task in algorithm.tasks
    ],
)
def test_defaults_beat_the_baseline_on_every_sample(model, sample):
    report = mltui.train(sample, model=model, cv="holdout")
    metric = "r2" if report.task == "regression" else "roc_auc"
    gain = report.metrics["validation"][metric] - report.metrics["baseline"][metric]
    assert gain == 0 if model == "baseline" else gain > 0.1


@pytest.mark.parametrize(("model", "params"), [("naive_bayes", {}), ("svm", {"kernel": "linear"})])
def test_raw_text_is_classified_well(model, params):
    report = mltui.train("social_posts", model=model, params=params)
    assert report.metrics["validation"]["accuracy"] >= 0.80
