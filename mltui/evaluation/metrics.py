"""Every metric, as a formula over actual and predicted values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Bools, Floats, Ints
from mltui.contract.errors import InputError, unknown
from mltui.contract.wording import counted

_SMALLEST_PROBABILITY = 1e-15


class Undefined(Exception):
    """A metric has no value for these rows; the message says why."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Actual against predicted values: numbers, or codes of `n_classes` classes.

    Precision, recall, F1 and AUC are those of the `positive` class, or without one the plain
    average over the classes that occur.
    """

    actual: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    weights: Floats | None = None
    n_classes: int = 0
    positive: int | None = None

    def take(self, rows: Ints | slice) -> Self:
        parts = (self.actual, self.predicted, self.probabilities, self.weights)
        taken: list[Any] = [None if part is None else part[rows] for part in parts]
        return type(self)(taken[0], taken[1], taken[2], taken[3], self.n_classes, self.positive)

    def mean(self, values: NDArray[Any]) -> float:
        return float(values.mean() if self.weights is None else np.average(values, 0, self.weights))

    @cached_property
    def errors(self) -> Floats:
        errors: Floats = self.actual - self.predicted
        return errors

    @cached_property
    def confusion(self) -> NDArray[Any]:
        """[i, j] counts the rows of class i that were predicted to be class j."""
        k = self.n_classes
        return np.bincount(self.actual * k + self.predicted, self.weights, k * k).reshape(k, k)

    def chances(self) -> Floats:
        if self.probabilities is None:
            raise Undefined("the model gives no probabilities")
        return self.probabilities


def mse(rows: Outcomes) -> float:
    return rows.mean(rows.errors**2)


def rmse(rows: Outcomes) -> float:
    return float(np.sqrt(mse(rows)))


def mae(rows: Outcomes) -> float:
    return rows.mean(np.abs(rows.errors))


def mape(rows: Outcomes) -> float:
    if zeros := int((rows.actual == 0).sum()):
        raise Undefined(f"the target is 0 in {counted(zeros, 'row')}")
    return 100 * rows.mean(np.abs(rows.errors / rows.actual))


def r2(rows: Outcomes) -> float:
    if rows.actual.min() == rows.actual.max():
        raise Undefined("the target does not vary")
    return 1 - mse(rows) / rows.mean((rows.actual - rows.mean(rows.actual)) ** 2)


def accuracy(rows: Outcomes) -> float:
    return float(rows.confusion.trace() / rows.confusion.sum())


def balanced_accuracy(rows: Outcomes) -> float:
    totals = rows.confusion.sum(axis=1)
    return float(np.mean(rows.confusion.diagonal()[totals > 0] / totals[totals > 0]))


def precision(rows: Outcomes) -> float:
    return _hit_rate(rows, rows.confusion.sum(axis=0), "no row was predicted positive")


def recall(rows: Outcomes) -> float:
    return _hit_rate(rows, rows.confusion.sum(axis=1), "no row is positive")


def f1(rows: Outcomes) -> float:
    both = rows.confusion.sum(axis=0) + rows.confusion.sum(axis=1)
    return _hit_rate(rows, both / 2, "no row is, or was predicted, positive")


def _hit_rate(rows: Outcomes, out_of: NDArray[Any], why_not: str) -> float:
    rates = rows.confusion.diagonal() / np.where(out_of > 0, out_of, 1)
    if rows.positive is None:
        occurs = rows.confusion.sum(axis=0) + rows.confusion.sum(axis=1) > 0
        return float(rates[occurs].mean())
    if out_of[rows.positive] == 0:
        raise Undefined(why_not)
    return float(rates[rows.positive])


def roc_auc(rows: Outcomes) -> float:
    chances = rows.chances()
    totals = rows.confusion.sum(axis=1)
    wanted = range(rows.n_classes) if rows.positive is None else [rows.positive]
    areas = []
    for code in wanted:
        if 0 < totals[code] < totals.sum():
            _, hits, alarms = threshold_counts(rows.actual == code, chances[:, code], rows.weights)
            areas.append(np.trapezoid(hits, alarms) / (hits[-1] * alarms[-1]))
    if not areas:
        raise Undefined("no fold holds two classes")
    return float(np.mean(areas))


def threshold_counts(
    is_positive: Bools, chance: Floats, weights: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Thresholds from infinity down, with the true and the false positives at each."""
    order = np.argsort(-chance)
    weight = np.ones(len(order)) if weights is None else weights[order]
    ends = np.append(np.flatnonzero(np.diff(chance[order])), len(order) - 1)
    hits = np.cumsum(weight * is_positive[order])[ends]
    alarms = np.cumsum(weight * ~is_positive[order])[ends]
    return np.append(np.inf, chance[order][ends]), np.append(0.0, hits), np.append(0.0, alarms)


def log_loss(rows: Outcomes) -> float:
    of_actual = rows.chances()[np.arange(len(rows.actual)), rows.actual]
    return -rows.mean(np.log(np.maximum(of_actual, _SMALLEST_PROBABILITY))) + 0.0


@dataclass(frozen=True)
class Metric:
    title: str
    task: str
    formula: Callable[[Outcomes], float]
    higher_is_better: bool = True

    @property
    def name(self) -> str:
        return self.formula.__name__

    @property
    def lesson(self) -> str:
        return self.name if self.task == "regression" else "classification_metrics"

    def of(self, rows: Outcomes) -> float | None:
        try:
            return self.formula(rows)
        except Undefined:
            return None

    def merit(self, score: float) -> float:
        """The score turned so that more is better."""
        return score if self.higher_is_better else -score


# The first of each task is its default.
METRICS = {
    metric.name: metric
    for metric in (
        Metric("R²", "regression", r2),
        Metric("RMSE", "regression", rmse, higher_is_better=False),
        Metric("MAE", "regression", mae, higher_is_better=False),
        Metric("MAPE %", "regression", mape, higher_is_better=False),
        Metric("MSE", "regression", mse, higher_is_better=False),
        Metric("accuracy", "classification", accuracy),
        Metric("balanced acc.", "classification", balanced_accuracy),
        Metric("precision", "classification", precision),
        Metric("recall", "classification", recall),
        Metric("F1", "classification", f1),
        Metric("ROC AUC", "classification", roc_auc),
        Metric("log loss", "classification", log_loss, higher_is_better=False),
    )
}


def metrics_for(task: str) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.task == task]


def choose_metric(name: str | None, task: str) -> Metric:
    suitable = {metric.name: metric for metric in metrics_for(task)}
    if name is None:
        return next(iter(suitable.values()))
    key = name.casefold().replace("-", "_").replace("²", "2")
    if key in METRICS and key not in suitable:
        remedy = f"Choose from {', '.join(suitable)}, or set --task."
        raise InputError(f"{name} is not a metric for {task}. {remedy}")
    if key not in suitable:
        raise unknown("metric", name, suitable)
    return suitable[key]


@dataclass(frozen=True)
class Scores:
    """Metrics by name. One that is None has its reason in `undefined`."""

    values: dict[str, float | None]
    undefined: dict[str, str]

    @classmethod
    def collect(cls, metrics: Iterable[Metric], compute: Callable[[Metric], float]) -> Self:
        scores = cls({}, {})
        for metric in metrics:
            try:
                scores.values[metric.name] = compute(metric)
            except Undefined as reason:
                scores.values[metric.name] = None
                scores.undefined[metric.name] = str(reason)
        return scores

    @classmethod
    def of(cls, rows: Outcomes) -> Self:
        task = "classification" if rows.n_classes else "regression"
        return cls.collect(metrics_for(task), lambda metric: metric.formula(rows))
