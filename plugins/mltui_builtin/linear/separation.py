"""Separation: a boundary that no row is on the wrong side of.

The likelihood then rises for ever as the coefficients grow, so without a penalty it has no maximum.
"""

import numpy as np

from mltui import Dataset, Finding, Floats, listed
from mltui_builtin.linear.likelihood import class_scores
from mltui_builtin.linear.logit_problem import LogitProblem
from mltui_builtin.linear.minimize import newton


def is_separated(
    problem: LogitProblem, coef: Floats, intercept: Floats, converged: bool, data: Dataset
) -> bool:
    scores = class_scores(data.X, coef, intercept)
    own = scores[data.y, np.arange(data.n_rows)]
    if ((scores < own).sum(axis=0) == data.n_classes - 1).all() or _separating_columns(data):
        return True
    if not (converged and problem.by_newton):
        return False
    # At a true maximum a further step moves nothing. Here it moves some log-odds by about 1.
    further = next(newton(problem.likelihood, problem.theta(coef, intercept), 0.0))
    moved = class_scores(data.X, *problem.coefficients(further.theta)) - scores
    return bool(np.abs(moved).max() > 0.3)


def separation_finding(coef: Floats, data: Dataset) -> Finding:
    columns, how = _separating_columns(data), "by"
    if not columns:
        pulls = np.ptp(coef, axis=0) * np.ptp(np.vstack(_extremes(data.X)), axis=0)
        columns = [j for j in np.argsort(-pulls)[:4].tolist() if pulls[j] >= pulls.max() / 4]
        how = "by a combination of columns, chiefly"
    message = (
        f"Some or all rows are perfectly separated into their classes {how} "
        f"{listed((data.features[j].name for j in columns), 5)}. The coefficients can grow without "
        "limit, so their sizes mean nothing and there are no p-values. Add a penalty, such as C=1."
    )
    sources = dict.fromkeys(data.features[j].source for j in columns)
    return Finding("separation", message, tuple(sources), "logistic")


def _separating_columns(data: Dataset) -> list[int]:
    """The columns in which some class does not overlap the rest, except perhaps at one value."""
    extremes = np.array([_extremes(data.X[data.y == k]) for k in range(data.n_classes)])
    lows, highs = extremes[:, 0], extremes[:, 1]
    separates = np.zeros(lows.shape[1], dtype=bool)
    for k in range(data.n_classes):
        rest = np.arange(data.n_classes) != k
        separates |= (highs[k] <= lows[rest].min(axis=0)) | (lows[k] >= highs[rest].max(axis=0))
    return np.flatnonzero(separates & (lows.min(axis=0) < highs.max(axis=0))).tolist()


def _extremes(X: Floats) -> list[Floats]:
    ends = X.min(axis=0), X.max(axis=0)
    return [end.toarray().ravel() if hasattr(end, "toarray") else end for end in ends]
