"""Views that the host can give of any model, which a header names in `main` or `beside`."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats
from mltui.contract.errors import InputError
from mltui.contract.views import Bars, Confusion, Plot, Series, View
from mltui.evaluation.metrics import METRICS, Outcomes
from mltui.evaluation.pipeline import blaming
from mltui.workflows.figures.framing import sample_of
from mltui.workflows.learn.rows import Rows
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import Trained, error_name, error_of, train


def outcome(stage: Stage, training: Trained, step: int) -> View:
    """How the validation rows fare."""
    valid, problem = training.outcomes(step)[1], training.rows.train
    if problem.classes:
        return Confusion("Validation rows", problem.classes, valid.confusion.tolist())
    span, shown = training.rows.sheet.limits[1], valid.take(sample_of(len(valid.actual), 60))
    series = [Series("", span, span, "guide"), Series("", shown.predicted, shown.actual, "points")]
    return Plot("Validation rows", "predicted", "actual", series, span, span)


def effects(stage: Stage, training: Trained, step: int) -> View:
    """What one standard deviation of each column adds. For a linear model, coefficient × SD."""
    data = training.prepared.data
    if data.classes or training.prepared.recipe.sparse:
        return outcome(stage, training, step)
    moves = np.vstack([np.zeros(data.X.shape[1]), np.diag(np.nanstd(data.X, axis=0))])
    predicted = training.pipeline(step).of_matrix(np.nanmean(data.X, axis=0) + moves)
    changes = predicted[1:] - predicted[0]
    changes[np.abs(changes) < 1e-12 * np.abs(data.y).max()] = 0
    return Bars("Coefficient × SD of its column", [f.name for f in data.features], changes)


def explained(stage: Stage, training: Trained, step: int) -> View:
    """The sums of squares behind R²."""
    fit = training.outcomes(step)[0]
    total, left = fit.actual.var() * len(fit.actual), float(fit.errors @ fit.errors)
    labels = "around the mean", "around the fit", "explained"
    return Bars("Sums of squares, on the training rows", labels, [total, left, total - left])


def progress(stage: Stage, training: Trained, step: int) -> View:
    """The errors so far, on axes that will hold them all."""
    errors, count = np.array(training.errors), len(training.steps)
    series = _curves(np.arange(1.0, step + 2), errors[: step + 1], step)
    # On a shorter axis, ticks would fall between steps.
    limits = (1, max(count, 6)), (0, 1.1 * errors.max() or 1)
    return Plot("Error, step by step", "step", error_name(training.rows.task), series, *limits)


def sweep(stage: Stage, training: Trained, step: int) -> View:
    """The errors, or any `score`, at each of the `values` of the setting named in `along`."""
    name, values = stage.option("along"), tuple(stage.option("values"))
    first = training.algorithm.with_settings(training.algorithm.settings | {name: values[0]})
    metric = METRICS.get(stage.option("score"))
    errors = _swept(first, training.rows, name, values, metric.of if metric else error_of)
    top = 1.15 * max(errors[0].max(), errors[:, 0].max(), 2 * errors[:, 1].min()) or 1
    now = training.algorithm.settings[name]
    series = _curves(np.array(values, float), errors, None)
    if isinstance(now, int | float):
        series.insert(0, Series("", [now, now], [0, top], "guide"))
    up = metric.title if metric else error_name(training.rows.task)
    return Plot(f"{up} by {name}", name, up, series, (values[0], values[-1]), (0, top))


@lru_cache(maxsize=2)
def _swept(
    algorithm: Algorithm,
    rows: Rows,
    name: str,
    values: tuple[float, ...],
    judge: Callable[[Outcomes], float | None],
) -> Floats:
    prepared, split = train(algorithm, rows).prepared, rows.train.n_rows
    if prepared.recipe.sparse:
        raise InputError("This figure needs numeric columns.")
    candidates = [algorithm.with_settings(algorithm.settings | {name: value}) for value in values]
    X = np.vstack([prepared.data.X, prepared.recipe.matrix(rows.valid.table)])
    with blaming(algorithm.name):
        swept = list(algorithm.sweep(candidates, prepared.data, X))
    target, errors = prepared.target, []
    for given in swept:
        outputs = np.split(target.decode(given, len(X), algorithm.name), [split])
        pairs = zip((rows.train.y, rows.valid.y), outputs, strict=True)
        errors.append([judge(target.outcomes(*pair)) or 0.0 for pair in pairs])
    return np.array(errors)


def _curves(x: Floats, errors: Floats, now: int | None) -> list[Series]:
    lines = [Series(n, x, errors[:, j], color=j + 2) for j, n in enumerate(("train", "valid"))]
    if now is None:
        return lines
    return [*lines, *(replace(s, label="", x=x[now:], y=s.y[now:], style="marks") for s in lines)]


COMPANIONS: dict[str, Callable[[Stage, Trained, int], View]] = {
    view.__name__: view for view in (outcome, effects, explained, progress, sweep)
}
