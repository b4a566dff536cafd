import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mltui
from mltui.catalog import catalog
from mltui.contract.progress import listening
from mltui.contract.results import Result
from mltui.data.request import Request
from mltui.evaluation.metrics import METRICS
from mltui.workflows.leaderboard import Entry, ranked
from mltui.workflows.tune import Search


def test_every_suitable_model_is_ranked_on_the_folds_that_train_uses():
    partial = []
    with listening(lambda event: isinstance(event, Result) and partial.append(event)):
        report = mltui.compare("auto_mpg", metric="rmse")
    board = report.leaderboard
    suited = [model for model in catalog().algorithms.values() if "regression" in model.tasks]
    assert {entry["model"] for entry in board} == {model.name for model in suited}
    assert [entry["score"] for entry in board] == sorted(entry["score"] for entry in board)
    assert board[-1]["model"] == "baseline"
    alone = mltui.train("auto_mpg", model=board[0]["model"], metric="rmse")
    assert (board[0]["score"], board[0]["spread"]) == (
        alone.metrics["validation"]["rmse"],
        alone.spread,
    )
    running = [
        catalog().algorithms[entry["model"]].cost
        for result in partial
        for entry in result.document["leaderboard"]
        if entry["status"] == "running"
    ]
    assert running == sorted(model.cost for model in suited)


def test_an_impractical_model_runs_on_a_sample_and_is_not_ranked(write, monkeypatch):
    plugin = """
from mltui import hookimpl
from mltui_builtin.linear.ridge import Ridge
class Fussy(Ridge):
    name = "fussy"
    def practical_rows(self): return 100
@hookimpl
def mltui_algorithms(): return [Fussy]
"""
    monkeypatch.setenv("MLTUI_PLUGIN_FILES", str(write(plugin, "fussy.py")))
    first, second, last = mltui.compare("auto_mpg", models=["fussy", "logistic"]).leaderboard
    assert (first["model"], first["rank"]) == ("baseline", 1)
    assert (second["status"], second["rank"]) == ("sampled", None)
    assert "100 rows" in second["note"]
    assert (last["model"], last["status"]) == ("logistic", "skipped")


@pytest.mark.parametrize("k", [3, 5, 10, 12])
def test_too_close_to_call_is_a_corrected_paired_t_test(k):
    noise = np.random.default_rng(k).normal(0, 0.01, k)
    noise -= noise.mean()
    critical = stats.t.ppf(0.95, k - 1) * np.sqrt(noise.var(ddof=1) * (1 / k + 1 / (k - 1)))
    shared = np.linspace(0.5, 0.9, k)  # Folds differ far more than the models do.
    entries = [
        Entry(name, "ok", 0.7 - gap, folds=list(shared - gap + noise * (gap > 0)))
        for name, gap in (("leader", 0), ("near", 0.97 * critical), ("far", 1.03 * critical))
    ]
    assert [e.too_close_to_call for e in ranked(entries, METRICS["r2"])] == [False, True, False]


def test_a_search_matches_grid_search_cv():
    frame = pd.read_csv(catalog().samples["auto_mpg"].path).drop(columns="origin")
    grid = {"n_neighbors": [1, 4, 9, 30], "weights": ["uniform", "distance"]}
    options = {
        "target": "mpg",
        "model": "knn",
        "grid": grid,
        "metric": "mae",
        "folds": 4,
        "test_size": 0.204,
    }
    report, job = mltui.tune(frame, **options), Search.plan(Request.from_keywords(frame, options))
    searched, kept_out = (frame.iloc[part.file_rows] for part in (job.searched, job.kept_out))
    assert len(searched) % 4 == 0  # Equal folds, so that the pooled error is the mean one.
    assert not set(searched.index) & set(kept_out.index)
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {f"kneighborsregressor__{name}": values for name, values in grid.items()},
        scoring="neg_mean_absolute_error",
        cv=PredefinedSplit(job.validation.fold),
    ).fit(searched.iloc[:, :-1], searched["mpg"])
    scores = [trial["score"] for trial in report.results]
    assert scores == pytest.approx(-theirs.cv_results_["mean_test_score"])
    assert report.test["mae"] == pytest.approx(
        -theirs.score(kept_out.iloc[:, :-1], kept_out["mpg"])
    )


@pytest.mark.parametrize(
    "model", [m for m in catalog().algorithms.values() if m.params()], ids=lambda m: m.name
)
def test_every_default_grid_runs_and_holds_the_defaults(model):
    random = np.random.default_rng(0)
    x = random.uniform(1, 5, 60)
    y = x + random.normal(size=60)
    data = {"x": x, "y": y if "regression" in model.tasks else y > 3}
    report = mltui.tune(data, "y", model.name, cv="holdout")
    defaults = {name: model().settings[name] for name in report.best["params"]}
    assert defaults in [trial["params"] for trial in report.results]
    assert report.best["score"] == max(
        trial["score"] for trial in report.results if not trial["error"]
    )
    assert "Best of" in str(report)


@pytest.mark.parametrize(
    "options", [{"cv": "loo"}, {"group": "model_year"}, {"time": "model_year"}]
)
def test_a_search_takes_any_validation(options):
    assert mltui.tune("auto_mpg", model="ridge", grid={"alpha": [1, 1e5]}, **options).best[
        "params"
    ] == {"alpha": 1}


def test_a_best_value_on_the_edge_is_named():
    def edges(values):
        report = mltui.tune("auto_mpg", model="knn", grid={"n_neighbors": values})
        return [finding.message for finding in report.findings if finding.code == "grid_edge"]

    assert "Try smaller" in edges([60, 100, 200])[0]
    assert not edges([1, 7, 200])


def test_a_failing_point_keeps_its_place_with_the_reason():
    report = mltui.tune("auto_mpg", model="gradient_descent", grid={"learning_rate": [5, 0.05]})
    assert "learning_rate" in report.results[0]["error"]
    assert report.best["params"] == {"learning_rate": 0.05}


def test_an_enormous_grid_is_refused():
    with pytest.raises(mltui.InputError, match="Too many grid points"):
        mltui.tune("auto_mpg", model="xgboost", grid={"gamma": range(100), "reg_alpha": range(100)})
