"""For each concept, the numbers of its lesson's worked example, in reading order."""

import math
from dataclasses import replace

import numpy as np

from mltui.data.encoders import Number
from mltui.evaluation import splits
from mltui.evaluation.crossval import cross_validate
from mltui.evaluation.metrics import METRICS, Outcomes
from mltui.workflows.learn.rows import column_of
from tests.lessons.arithmetic import algorithm, at, dataset, fit, problem, score, table
from tests.lessons.syllabus import scene, scores

ACTUAL, PREDICTED = np.array([10.0, 20, 50, 100]), np.array([13.0, 19, 49, 93])


def supervised_learning():
    hours, marks = [1, 3, 5], [40, 60, 80]
    assert at(fit("logistic", hours, [0, 1, 1], "classification"), 4) == 1
    return [*table(hours, marks), *at(fit("linear", hours, marks), 4), 4]


def least_squares():
    x, y = np.array([1, 2, 3]), np.array([2, 5, 5])
    line = fit("linear", x, y)
    guess, best = y - 2 * x, y - at(line, *x)
    sums = [*guess**2, guess @ guess, *best**2, best @ best]
    return [2, line.intercept, *line.coef, *table(x, y, guess, best), *sums]


def overfitting():
    rows = [[degree, *scores(scene("overfitting", degree=degree))] for degree in (1, 4, 12)]
    return [scene("overfitting").values["rows"], *np.ravel(rows)]


def preprocessing():
    ages, rows = column_of("age", np.array([20, 30, 40, np.nan])), np.arange(4)
    plain, scaled = (Number.learn(ages, rows, scale) for scale in (False, True))
    cells = table(ages.values, plain.encode(ages, rows, False), scaled.encode(ages, rows, False))
    return [*(c for c in cells if not math.isnan(c)), scaled.median, scaled.center, scaled.scale]


def leakage():
    alone = problem([1, 1, 5, 5], [0, 0, 1, 1], ("heads", "tails"), cv="loo")
    both = alone, replace(alone, groups=np.array([0, 0, 1, 1]))
    found = [cross_validate(p, algorithm("knn", n_neighbors=1), splits.plan(p)) for p in both]
    return [1, 1, 5, 5, *(100 * one.score(METRICS["accuracy"]) for one in found)]


def multiple_linear():
    area, beds, price = [1, 1, 2, 2, 3], [1, 2, 3, 4, 4], [140, 130, 220, 210, 310]
    both, alone = fit("linear", np.c_[area, beds], price), fit("linear", beds, price)
    a, b = both.coef
    return [*table(area, beds, price), both.intercept, a, -b, -b, *alone.coef]


def assumptions():
    x = np.arange(-2, 3)
    line = fit("linear", x, x**2)
    left = x**2 - at(line, *x)
    return [line.intercept, *table(x, x**2, left), left.sum()]


def regularization():
    rows = [
        [alpha, *(fit(name, [-1, 1], [-3, 3], alpha=alpha).coef[0] for name in ("ridge", "lasso"))]
        for alpha in (0, 1, 4)
    ]
    return [-1, -3, 1, 3, *np.ravel(rows)]


def _errors(power):
    errors = ACTUAL - PREDICTED
    terms = abs(errors) ** power
    return [*table(ACTUAL, PREDICTED, errors, terms), terms.sum(), 4], 100 * terms[-1] / terms.sum()


def mse():
    working, share = _errors(2)
    return [*working, score("mse", ACTUAL, PREDICTED), share]


def rmse():
    return [*_errors(2)[0], *(score(name, ACTUAL, PREDICTED) for name in ("rmse", "mae"))]


def mae():
    working, share = _errors(1)
    return [*working, score("mae", ACTUAL, PREDICTED), share, _errors(2)[1]]


def mape():
    both = PREDICTED, np.array([10.0, 20, 50, 80])
    sums = [[*100 * abs(1 - p / ACTUAL), 4, score("mape", ACTUAL, p)] for p in both]
    return [*table(ACTUAL, *both), *np.ravel(sums), *(score("mae", ACTUAL, p) for p in both)]


def r2():
    x, y = [0, 0, 1, 1], np.array([1, 3, 5, 7])
    line = fit("linear", x, y)
    total, left = (y - y.mean()) ** 2, (y - at(line, *x)) ** 2
    sums = [*total, total.sum(), *left, left.sum(), 1, left.sum(), total.sum()]
    adjusted = line.views(dataset(x, y))[0].statistics["adjusted_r2"]
    return [*table(x, y, at(line, *x)), y.mean(), *sums, score("r2", y, at(line, *x)), adjusted]


def classification_metrics():
    counts = tp, fn, fp, tn = 6, 4, 2, 88
    rows = Outcomes(
        np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts), None, None, 2, 1
    )
    fractions = {
        "accuracy": (tp + tn, sum(counts)),
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "f1": (2 * tp, 2 * tp + fp + fn),
    }
    lines = [[*pair, METRICS[name].formula(rows)] for name, pair in fractions.items()]
    return [sum(counts), *counts, *np.ravel(lines)]


def holdout():
    share = splits.TEST_SIZE
    kept, held = map(len, splits.plan(problem(range(100), range(100), cv="holdout")).split(0))
    right = 16 / held
    error = math.sqrt(right * (1 - right) / held)
    return [
        100,
        share,
        kept,
        held,
        16,
        100 * right,
        100 / held,
        right,
        1 - right,
        held,
        error,
        100 * error,
    ]


def kfold():
    y = np.array([2.0, 4, 6, 12, 8, 10])
    folds = splits.Validation("kfold", np.arange(6) // 2, "")
    found = cross_validate(problem(range(6), y), algorithm("baseline"), folds)
    each = found.by_fold(METRICS["mae"])
    rows = table(y[::2], y[1::2], found.outcomes.predicted[::2], each)
    return [len(y), folds.n_folds, *rows, found.score(METRICS["mae"]), max(each), min(each)]


def stratified_kfold():
    y = np.repeat([0, 1], [45, 5])
    folds = splits.plan(problem(range(50), y, ("healthy", "ill")))
    ((healthy, ill),) = {tuple(np.bincount(y[folds.fold == k])) for k in range(folds.n_folds)}
    one_in_each = 10**5 / math.comb(50, 5)
    return [len(y), y.sum(), folds.n_folds, ill, healthy, 100 * (1 - one_in_each)]


def loocv():
    x, y = [1, 2, 3], [2.0, 4, 9]
    rows = problem(x, y, cv="loo")
    found = cross_validate(rows, algorithm("linear"), splits.plan(rows))
    claimed = score("mae", y, at(fit("linear", x, y), *x))
    return [
        *table(x, y, found.outcomes.predicted, found.outcomes.errors),
        found.score(METRICS["mae"]),
        claimed,
    ]


def grid_search():
    shown = scene("grid_search")
    cells, folds = shown.views[1].values, shown.values["folds"]
    return [*cells.shape, cells.size, folds, cells.size * folds, *scores(shown)[1:]]
