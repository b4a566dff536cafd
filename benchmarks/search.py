"""`mltui.tune`, from columns to the tested winner, against scikit-learn on the same folds."""

import warnings

import numpy as np
from sklearn import ensemble, linear_model, neighbors
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mltui
from benchmarks.measuring import best_of, duration, heading, is_wanted, marked, ratio
from benchmarks.tables import made_up
from mltui.data.request import Request
from mltui.workflows.tune import Search

ALPHAS = np.geomspace(1e-3, 10, 30).tolist()
TREES = {"n_estimators": [10, 25, 50, 100, 150, 200]}
_BOOSTER = ensemble.HistGradientBoostingRegressor(early_stopping=False)
_FOREST = ensemble.RandomForestRegressor(max_features=0.5)
_LEAVES = {"max_leaf_nodes": 31, "min_samples_leaf": 20, "max_bins": 255}

# Our model, its settings and grid; the peer; its specialised search; the sizes.
SEARCHES = [
    (
        "knn",
        {},
        {"n_neighbors": list(range(1, 40, 2))},
        neighbors.KNeighborsRegressor(),
        None,
        (1_000, 20_000),
    ),
    ("ridge", {}, {"alpha": ALPHAS}, linear_model.Ridge(), linear_model.RidgeCV, (1_000, 100_000)),
    ("lasso", {}, {"alpha": ALPHAS}, linear_model.Lasso(), linear_model.LassoCV, (1_000, 100_000)),
    (
        "elastic_net",
        {},
        {"alpha": ALPHAS},
        linear_model.ElasticNet(),
        linear_model.ElasticNetCV,
        (1_000, 100_000),
    ),
    ("gradient_boosting", _LEAVES, TREES, _BOOSTER, None, (1_000, 20_000)),
    ("random_forest", {}, TREES, _FOREST, None, (1_000,)),
]


def columns(X, y):
    return {**{f"x{j}": X[:, j].copy() for j in range(X.shape[1])}, "y": y}


def rows(words):
    warnings.simplefilter("ignore")
    yield from heading("search", "rows", "ours", "peer", "ratio", "score", "peer's")
    for model, params, grid, estimator, special, sizes in SEARCHES:
        for size in (size for size in sizes if is_wanted(words, model, f"{size:,}")):
            yield from _search(model, params, grid, estimator, special, size)
    if is_wanted(words, "loo"):
        yield _leave_one_out(2_000)


def _search(model, params, grid, estimator, special, size):
    X, y = made_up(size, 20, 0)
    data, options = columns(X, y), {"target": "y", "model": model, "params": params, "grid": grid}
    mltui.tune(columns(X[:200], y[:200]), **options)
    ours, report = best_of(lambda: mltui.tune(data, **options), 2)
    job = Search.plan(Request.from_keywords(data, options))
    train, test = job.searched.file_rows, job.kept_out.file_rows
    folds = PredefinedSplit(job.validation.fold)
    ((name, values),) = grid.items()
    name = "max_iter" if model == "gradient_boosting" else name
    pipeline = make_pipeline(StandardScaler(), estimator)
    their_grid = {f"{pipeline.steps[-1][0]}__{name}": values}
    peers = {"GridSearchCV": (GridSearchCV(pipeline, their_grid, cv=folds, n_jobs=-1), 10)}
    if special:
        peers[special.__name__] = (
            make_pipeline(StandardScaler(), special(alphas=values, cv=folds)),
            1,
        )
    clone(peers["GridSearchCV"][0]).set_params(cv=2).fit(X[:99], y[:99])  # Starts its processes.
    for peer, (search, target) in peers.items():
        theirs, score = best_of(
            lambda s=search: s.fit(X[train], y[train]).score(X[test], y[test]), 3
        )
        yield _row(
            f"{model}, {len(values)} values",
            size,
            ours,
            peer,
            theirs,
            target,
            report.test["r2"],
            score,
        )


def _leave_one_out(size):
    X, y = made_up(size, 20, 0)
    ours, report = best_of(lambda: mltui.train(columns(X, y), "y", "linear", cv="loo"))
    refit = linear_model.LinearRegression()
    theirs, predicted = best_of(
        lambda: cross_val_predict(refit, X, y, cv=LeaveOneOut(), n_jobs=-1), 3
    )
    scores = report.metrics["validation"]["r2"], r2_score(y, predicted)
    return _row("linear, leave-one-out", size, ours, "refitting", theirs, 100, *scores)


def _row(title, size, ours, peer, theirs, target, score, their_score):
    quality = marked(f"{score:.3f}", score >= their_score - 0.005)
    return [
        title,
        f"{size:,}",
        duration(ours),
        peer,
        ratio(theirs, ours, target),
        quality,
        f"{their_score:.3f}",
    ]
