"""Every number in every lesson, against what the product computes.

The function named after a lesson gives all the numbers of its worked example, in reading order.
`ELSEWHERE` gives those of the other sections, except for the 0, 1 and 2 of formulas.
"""

import math
import re
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from mltui import Dataset, Feature
from mltui.catalog import catalog
from mltui.data.encoders import Number
from mltui.evaluation import splits
from mltui.evaluation.crossval import cross_validate
from mltui.evaluation.metrics import METRICS, Outcomes
from mltui.workflows.learn.rows import column_of, problem_of
from tests.lessons.syllabus import IDS, scene, scores

NUMBER = re.compile(r"(?<![\w.])−?\d+(?:\.\d+)?")
ACTUAL, PREDICTED = np.array([10.0, 20, 50, 100]), np.array([13.0, 19, 49, 93])
INCOME, REPAID = [20, 30, 40, 50, 60], [0, 0, 1, 0, 1]
STEPS, HEIGHTS = [1, 2, 3, 4], np.array([10.0, 20, 50, 60])


def dataset(X, y, task="regression", **more):
    return Dataset(np.reshape(X, (len(y), -1)), y, task, **more)


def algorithm(name, **settings):
    return catalog().algorithm(name)(**settings)


def fit(name, X, y, task="regression", **settings):
    return algorithm(name, **settings).fit(dataset(X, y, task))


def at(model, *x):
    return model.predict(np.array(x, float)[:, None])


def table(*columns):
    return np.column_stack(columns).ravel().tolist()


def score(name, actual, predicted):
    return METRICS[name].formula(Outcomes(np.array(actual, float), np.array(predicted, float)))


def problem(x, y, classes=(), **request):
    made = problem_of({"x": np.array(x, float)}, np.array(y), "y", classes)
    return replace(made, request=replace(made.request, **request))


def said(caption):
    return [float(text) for text in re.findall(r"-?\d+(?:\.\d+)?", caption)]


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


def baseline():
    y, ill = np.array([10, 20, 60]), [0] * 9 + [1]
    guess = at(fit("baseline", [0] * 3, y), 0, 0, 0)
    mae, calls = score("mae", y, guess), at(fit("baseline", ill, ill, "classification"), *ill)
    return [*y, guess[0], *abs(y - guess), mae, mae - 1, 10, 9, 100 * np.mean(calls == ill)]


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


def linear():
    x, y = np.array([1, 2, 3]), np.array([120, 220, 260])
    line, dx = fit("linear", x, y), x - x.mean()
    slope = [*(dx * (y - y.mean())), dx @ dx, *line.coef]
    intercept = [y.mean(), *line.coef, x.mean(), line.intercept]
    return [*table(x, y, at(line, *x)), x.mean(), y.mean(), *slope, *intercept, 2.5, *at(line, 2.5)]


def multiple_linear():
    area, beds, price = [1, 1, 2, 2, 3], [1, 2, 3, 4, 4], [140, 130, 220, 210, 310]
    both, alone = fit("linear", np.c_[area, beds], price), fit("linear", beds, price)
    a, b = both.coef
    return [*table(area, beds, price), both.intercept, a, -b, -b, *alone.coef]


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


ELSEWHERE = {
    "baseline": [90],  # The accuracy in its worked example.
    "gradient_boosting": [8, 32],  # Leaves; checked below.
    "rmse": [100 * (2 * NormalDist().cdf(2) - 1)],
    "mape": [100, 100],  # Per cent.
    "r2": [0.8, 100 * 0.8],
    "classification_metrics": [100 * (2 + 88) / 100],
    "kfold": [splits.FOLDS],
}


def assert_shown(texts, values):
    assert len(texts) == len(values), (texts, values)
    for text, value in zip(texts, values, strict=True):
        half = 0.5 * 10.0 ** -len(text.partition(".")[2])
        assert float(text.replace("−", "-")) == pytest.approx(value, abs=half + 1e-9), texts


@pytest.mark.parametrize("name", IDS)
def test_every_number(name):
    text = re.sub(r"^\d\. ", "", catalog().lessons[name].text, flags=re.M)
    before, worked, after = re.split(r"## Worked example\n(.*?)\n## ", text, flags=re.S)
    assert_shown(NUMBER.findall(worked), globals()[name]())
    others = [n for n in NUMBER.findall(f"{before} {after}") if n not in ("0", "1", "2", "−1")]
    assert_shown(others, ELSEWHERE.get(name, []))


def test_the_usual_sizes_of_a_boosted_tree_are_on_its_grid():
    grid = algorithm("gradient_boosting").grid(dataset(STEPS, HEIGHTS))["max_leaf_nodes"]
    assert set(ELSEWHERE["gradient_boosting"]) <= set(grid)
