"""What a figure shows of a table: which rows, which columns, and between which limits."""

from itertools import combinations

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Span
from mltui.data.encoders import Number
from mltui.data.problem import Problem

MOST_POINTS = 5_000


def sample_of(count: int, most: int = MOST_POINTS) -> Ints:
    """Which of `count` rows to draw."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def axis_columns(problem: Problem) -> list[str]:
    """The features that can be an axis, with the most telling one or two first."""
    columns = [column for column in problem.columns if column.labels is None]
    if len(columns) <= 1 + bool(problem.classes):
        return [column.name for column in columns]
    rows = sample_of(problem.n_rows, 2_000)
    X = np.column_stack([Number.values(column, rows) for column in columns])
    with np.errstate(all="ignore"):
        X = np.nan_to_num(X - np.nansum(X, axis=0) / (~np.isnan(X)).sum(axis=0))
        X = np.nan_to_num(X / X.std(axis=0))
    y = problem.y[rows]
    if problem.classes:
        indicators = np.eye(len(problem.classes))[y]
        within = X - indicators @ (indicators.T @ X / np.maximum(indicators.sum(0), 1)[:, None])
        merit = X.var(axis=0) - within.var(axis=0)
    else:
        merit = np.abs((y - y.mean()) @ X)
    # A column with a handful of values makes a poor axis, however telling it is.
    merit *= [1 if len(np.unique(values)) > 12 else 0.3 for values in X.T]
    order = np.argsort(-merit, kind="stable").tolist()
    if problem.classes:
        order = list(dict.fromkeys([*_best_pair(X, within, order[:8]), *order]))
    return [columns[j].name for j in order]


def _best_pair(X: Floats, within: Floats, candidates: list[int]) -> tuple[int, ...]:
    """The two columns in which the classes overlap least, by Wilks' lambda."""

    def overlap(pair: tuple[int, ...]) -> float:
        left, total = (np.linalg.det(A[:, pair].T @ A[:, pair]) for A in (within, X))
        is_rich = all(len(np.unique(X[:, j])) > 12 for j in pair)
        return float(left / total) + (not is_rich) if total > 1e-6 * len(X) ** 2 else 3.0

    return min(combinations(candidates, 2), key=overlap)


def padded_span(values: Floats) -> Span:
    low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
    margin = 0.04 * (high - low) or 1.0
    return low - margin, high + margin


def busy_span(values: Floats) -> Span:
    """The same, less the outer hundredth of the rows if they would take most of the axis."""
    whole = padded_span(values)
    if np.count_nonzero(~np.isnan(values)) < 200:
        return whole
    low, high = np.nanquantile(values, [0.005, 0.995])
    return padded_span(np.array([low, high])) if 0 < 2 * (high - low) < np.ptp(whole) else whole
