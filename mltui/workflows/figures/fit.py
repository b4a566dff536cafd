"""The model itself, drawn over one or two columns while the others are held at typical values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Marks, Plot, Regions, Series, Span, View
from mltui.data.encoders import Number
from mltui.data.kinds.dates import seconds_of_year
from mltui.data.problem import Problem
from mltui.data.table import Column, Table
from mltui.evaluation.pipeline import Pipeline, blaming
from mltui.workflows.figures.framing import busy_span, padded_span, sample_of

_CURVE_POINTS = 160
_GRID_COLUMNS, _GRID_ROWS = 80, 48


def fit_plot(
    pipeline: Pipeline,
    problem: Problem,
    x: str,
    views: Sequence[View] = (),
    limits: tuple[Span, Span] | None = None,
) -> Plot:
    """The prediction along `x`, over the problem's rows. For classes, it is a probability.

    Any `Marks` among `views` must index the problem's rows.
    """
    rows = sample_of(problem.n_rows)
    across = Number.values(problem.table[x], np.arange(problem.n_rows))
    x_limits = limits[0] if limits else padded_span(across)
    grid = np.linspace(*x_limits, _CURVE_POINTS)
    X = pipeline.recipe.matrix(typical_table(problem, {x: grid}))
    outputs = pipeline.of_matrix(X)
    if problem.classes:
        chances = _as_probabilities(outputs, len(problem.classes))
        if (code := problem.positive) is None:
            # A point's height would read as a probability, so several classes get only curves.
            labels = enumerate(problem.classes)
            series = [Series(label, grid, chances[:, k], color=k) for k, label in labels]
        else:
            series = _points(problem, rows, across, (problem.y == code) * 1.0, views)
            series.append(Series("", grid, chances[:, code], color=code))
        named = "" if code is None else f" of {problem.classes[code]}"
        y_label, y_limits = f"probability{named}", (-0.06, 1.06)
    else:
        series = _points(problem, rows, across, problem.y, views)
        if (band := _margin(pipeline, X)) is not None and not pipeline.target.log:
            edges = np.concatenate([outputs - band, [np.nan], outputs + band])
            series.append(Series("margin", np.concatenate([grid, [np.nan], grid]), edges, "guide"))
        series.append(Series("fit", grid, outputs, color=1))
        y_label, y_limits = problem.target, limits[1] if limits else padded_span(problem.y)
    title = f"{problem.target} by {x}"
    note = _note(problem, 1, "at typical values")
    return Plot(title, x, y_label, series, x_limits, y_limits, name="fit", note=note)


def regions_plot(
    pipeline: Pipeline,
    problem: Problem,
    x: str,
    y: str,
    views: Sequence[View] = (),
    limits: tuple[Span, Span] | None = None,
) -> Plot:
    """The predicted class over two columns, under the problem's rows."""
    across, up = (Number.values(problem.table[n], np.arange(problem.n_rows)) for n in (x, y))
    x_limits, y_limits = limits or (busy_span(across), busy_span(up))
    grid = np.meshgrid(np.linspace(*x_limits, _GRID_COLUMNS), np.linspace(*y_limits, _GRID_ROWS))
    slice_ = typical_table(problem, {x: grid[0].ravel(), y: grid[1].ravel()})
    X = pipeline.recipe.matrix(slice_)
    follows = len(pipeline.recipe.features) > 2 and not pipeline.recipe.sparse
    if follows:
        _follow_the_axes(X, pipeline, problem, (x, y))
    chances = _as_probabilities(pipeline.of_matrix(X), len(problem.classes))
    target = pipeline.target
    if target.threshold is not None:  # Reweighted so that the boundary is where the decision is.
        odds = np.where(np.arange(2) == target.positive, 1 - target.threshold, target.threshold)
        chances = chances * odds + 1e-12
        chances /= chances.sum(axis=1, keepdims=True)
    margin = _margin(pipeline, X)
    regions = Regions(
        chances.reshape(_GRID_ROWS, _GRID_COLUMNS, -1),
        None if margin is None else margin.reshape(_GRID_ROWS, _GRID_COLUMNS),
    )
    series = _points(problem, sample_of(problem.n_rows, 1_500), across, up, views)
    title = f"Where each {problem.target} is predicted"
    note = _note(problem, 2, "at values typical for each place" if follows else "at typical values")
    return Plot(title, x, y, series, x_limits, y_limits, regions=regions, name="regions", note=note)


def typical_table(problem: Problem, varied: Mapping[str, Floats]) -> Table:
    """Rows in which the `varied` columns take the given values, and the rest a typical one."""
    count = len(next(iter(varied.values())))
    columns = []
    for column in problem.columns:
        values = varied.get(column.name)
        if values is None:
            values = np.full(count, typical_value(column))
        elif column.kind == "date":
            values = seconds_of_year(values)
        columns.append(replace(column, values=values))
    return Table("", tuple(columns))


def typical_value(column: Column) -> float | int:
    """The median, or the code of the commonest label; for text, that of no text."""
    values = column.values[sample_of(len(column.values))]
    if column.labels is not None:
        return -1 if column.kind == "text" else int(np.bincount(values + 1).argmax()) - 1
    present = values[~np.isnan(values)]
    return float(np.quantile(present, 0.5, method="lower")) if len(present) else np.nan


def _points(
    problem: Problem, rows: Ints, across: Floats, up: Floats, views: Sequence[View]
) -> list[Series]:
    marks = [view for view in views if isinstance(view, Marks)]
    sizes = None
    for mark in marks:
        if mark.sizes is not None:
            sizes = np.zeros(problem.n_rows)
            sizes[mark.rows] = mark.sizes
    groups = [(label, rows[problem.y[rows] == code]) for code, label in enumerate(problem.classes)]
    series = [
        Series(
            label, across[some], up[some], "points", code, None if sizes is None else sizes[some]
        )
        for code, (label, some) in enumerate(groups or [("actual", rows)])
    ]
    # Rings on hundreds of points would single out nothing.
    ringed = [mark for mark in marks if mark.sizes is None and len(mark.rows) <= 250]
    return series + [Series(m.title, across[m.rows], up[m.rows], "marks") for m in ringed]


def _as_probabilities(outputs: Floats, n_classes: int) -> Floats:
    return outputs if outputs.ndim == 2 else np.eye(n_classes)[outputs.astype(np.int64)]


def _follow_the_axes(X: Floats, pipeline: Pipeline, problem: Problem, axes: Sequence[str]) -> None:
    """Put the other columns of `X` on the plane that fits the rows best.

    Held at one value, they would describe rows that do not exist, and a good model would seem to
    get most of the drawn points wrong. On a plane, a linear model's boundary stays straight.
    """
    rows = pipeline.recipe.matrix(problem.table, sample_of(problem.n_rows, 2_000))
    means = np.nansum(rows, axis=0) / np.maximum((~np.isnan(rows)).sum(axis=0), 1)
    centred = np.nan_to_num(rows - means)
    is_axis = np.array([f.kind == "number" and f.source in axes for f in pipeline.recipe.features])
    spread = np.maximum(centred[:, is_axis].std(axis=0), 1e-300)
    slopes = np.linalg.lstsq(centred[:, is_axis] / spread, centred[:, ~is_axis], rcond=1e-6)[0]
    X[:, ~is_axis] = means[~is_axis] + (X[:, is_axis] - means[is_axis]) / spread @ slopes


def _margin(pipeline: Pipeline, X: Floats) -> Floats | None:
    with blaming(pipeline.algorithm):
        return pipeline.model.margin(X)


def _note(problem: Problem, shown: int, where: str) -> str:
    others = len(problem.features) - shown
    which = "The other column is" if others == 1 else f"The other {others:,} columns are"
    return f"{which} held {where}." if others else ""
