"""For each algorithm, the numbers of its lesson's worked example, in reading order."""

import math
import re

import numpy as np
import pytest

from mltui import Feature
from tests.lessons.arithmetic import algorithm, at, dataset, fit, said, score, table
from tests.lessons.syllabus import scene

INCOME, REPAID = [20, 30, 40, 50, 60], [0, 0, 1, 0, 1]
STEPS, HEIGHTS = [1, 2, 3, 4], np.array([10.0, 20, 50, 60])


def baseline():
    y, ill = np.array([10, 20, 60]), [0] * 9 + [1]
    guess = at(fit("baseline", [0] * 3, y), 0, 0, 0)
    mae, calls = score("mae", y, guess), at(fit("baseline", ill, ill, "classification"), *ill)
    return [*y, guess[0], *abs(y - guess), mae, mae - 1, 10, 9, 100 * np.mean(calls == ill)]


def linear():
    x, y = np.array([1, 2, 3]), np.array([120, 220, 260])
    line, dx = fit("linear", x, y), x - x.mean()
    slope = [*(dx * (y - y.mean())), dx @ dx, *line.coef]
    intercept = [y.mean(), *line.coef, x.mean(), line.intercept]
    return [*table(x, y, at(line, *x)), x.mean(), y.mean(), *slope, *intercept, 2.5, *at(line, 2.5)]


def polynomial():
    x, y = np.arange(4), np.array([1, 0, 1, 4])
    curve, left = fit("polynomial", x, y, degree=2), y - at(fit("linear", x, y), *x)
    b0, b1, b2 = (term.estimate for term in curve.views(dataset(x, y))[0].terms)
    assert b2 == pytest.approx(1)
    return [*table(x, x**2, y), left @ left, b0, -b1, 4, *at(curve, 4)]


def nonlinear():
    x, y = [0, 1, 2], np.array([3, 6, 12])
    method = algorithm("nonlinear", formula="b1*exp(b2*x)", start="b1=1,b2=1")
    first, *_, last = (s.model for s in method.steps(dataset(x, y, features=(Feature("x", "x"),))))
    squares = [np.sum((y - at(model, *x)) ** 2) for model in (first, last)]
    return [*table(x, y, at(first, *x)), 1, *squares, *last.parameters]


def gradient_descent():
    def slopes(rate):
        method = algorithm("gradient_descent", learning_rate=rate, max_iter=3)
        return np.array([step.model.coef[0] for step in method.steps(dataset([-1, 1], [1, 5]))])

    calm, wild, best = slopes(0.5), slopes(2.5), fit("linear", [-1, 1], [1, 5]).coef
    steps = table(calm[:-1], -np.diff(calm) / 0.5, calm[1:])
    return [-1, 1, 1, 5, *best, 0.5, *steps, 2.5, *wild[1:3]]


def ridge():
    x, y = np.array([-1, -1, 1, 1]), np.array([1, 3, 5, 7])
    lines = {alpha: fit("ridge", x, y, alpha=alpha) for alpha in (0, 4, 12)}
    rows = [[alpha, *line.coef, line.intercept] for alpha, line in lines.items()]
    return [*x, *y, x @ y, x @ x, *np.ravel(rows)]


def lasso():
    X = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    return [3, *np.ravel([[a, *fit("lasso", X, X @ [3, 1], alpha=a).coef] for a in (0, 0.5, 2)])]


def elastic_net():
    X, y = [[-1, -1], [1, 1]], [-4, 4]
    rows = [[mix, *fit("elastic_net", X, y, alpha=1, l1_ratio=mix).coef] for mix in (1, 0.5, 0)]
    return [4, 1, *np.ravel(rows)]


def logistic():
    model = fit(
        "logistic", [0] * 4 + [1] * 4, [1, 0, 0, 0, 1, 1, 1, 0], "classification", C=math.inf
    )
    p = model.predict_proba(np.array([[0.0], [1.0]]))[:, 1]
    before, after = np.log(p / (1 - p))
    slope = after - before
    return [*table([0, 1], [1, 3], [3, 1], p), before, slope, slope, math.exp(slope)]


def knn():
    ages, ill = np.array([48, 53, 45, 60]), [1, 0, 0, 1]
    one, three = (fit("knn", ages, ill, "classification", n_neighbors=k) for k in (1, 3))
    assert (at(one, 50), at(three, 50)) == (1, 0)
    return [50, *table(ages, abs(ages - 50)), 1, 3, *3 * three.predict_proba(np.array([[50.0]]))[0]]


def naive_bayes():
    words = tuple(Feature(w, "text", "word", w) for w in ("free", "prize", "lunch", "team"))
    counts = [[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 1]]
    model = algorithm("naive_bayes").fit(
        dataset(counts, [0, 0, 1], "classification", features=words)
    )
    factors = np.exp([model.log_prior, model.log_rates[:, 0], model.log_rates[:, 2]])
    assert factors[1, 0] == pytest.approx((2 + 1) / (4 + 4))
    spam = model.predict_proba(np.array([[1.0, 0, 1, 0]]))[0, 0]
    return [1, len(words), 2, 1, 4, 4, *factors.ravel(), *factors.prod(axis=0), 100 * spam]


def svm():
    x = np.array([1, 2, 6, 9])
    model = fit("svm", x, [0, 0, 1, 1], "classification", kernel="linear", C=1000)
    b, at_one = model.margin(np.array([[0.0], [1.0]]))
    w = at_one - b
    return [*x, -b / w, *x[model.support], w, -b, 2, w, 2 / w]


def decision_tree():
    method = algorithm("decision_tree", max_depth=1, min_samples_leaf=1)
    step = list(method.steps(dataset(INCOME, REPAID, "classification")))[-1]
    *_, cut, before, left, pure, right, mixed, after = said(step.caption)
    shares = np.bincount(REPAID) / 5
    return [
        *INCOME,
        1,
        *shares,
        before,
        cut,
        5 * left,
        5 * right,
        mixed,
        left,
        pure,
        right,
        mixed,
        after,
    ]


def random_forest():
    shown = scene("random_forest")
    rows, trees = shown.values["rows"], shown.values["n_estimators"]
    missed, (share,) = (1 - 1 / rows) ** rows, said(dict(shown.readout)["here"])
    agreeing = trees - len(shown.views[1].highlight)
    return [rows, 1, 1, rows, rows, missed, 100 * (1 - missed), agreeing, trees, share]


def adaboost():
    step = next(algorithm("adaboost").steps(dataset(INCOME, REPAID, "classification")))
    error = np.mean(at(step.model, *INCOME) != REPAID)
    assert list(at(step.model, 34.9, 35.1)) == [0, 1]
    weights = table(INCOME, [1 / 5] * 5, step.views[0].sizes / 5)
    return [35, *weights, 1 - error, error, step.model.says[0]]


def gradient_boosting():
    method = algorithm("gradient_boosting", n_estimators=1, learning_rate=0.5, max_leaf_nodes=2)
    start, then = (at(step.model, *STEPS) for step in method.steps(dataset(STEPS, HEIGHTS)))
    leaves, errors = (then - start)[1:3] / 0.5, [score("mse", HEIGHTS, p) for p in (start, then)]
    return [start[0], *leaves, 0.5, *table(STEPS, HEIGHTS, HEIGHTS - start, then), *errors]


def xgboost():
    def steps(**settings):
        method = algorithm("xgboost", n_estimators=1, learning_rate=1, max_depth=1, **settings)
        return list(method.steps(dataset(STEPS, HEIGHTS)))

    start, split = steps(reg_lambda=1)
    mean, gradients = at(start.model, 1)[0], at(start.model, *STEPS) - HEIGHTS
    found = re.search(
        r"Similarities (\S+) \+ (\S+) − (\S+) give a gain of ([\d,.]+),", split.caption
    )
    left, right, parent, gain = (float(text.replace(",", "")) for text in found.groups())
    assert np.ptp(at(steps(gamma=gain + 1)[-1].model, *STEPS)) == 0
    sums = [gradients[:2].sum(), 2, 1, left, gradients[2:].sum(), 2, 1, right, 0, 4, 1, parent]
    leaves = [at(last.model, 1)[0] - mean for last in (split, steps(reg_lambda=0)[-1])]
    return [mean, 1, *table(STEPS, HEIGHTS, gradients), *sums, gain, *leaves]
