"""A column against the target, before any model."""

from dataclasses import replace

import numpy as np

from mltui.contract.arrays import Floats
from mltui.contract.views import Bars, Plot, Series, Text, View
from mltui.data.encoders import Number
from mltui.data.problem import guess_task
from mltui.data.request import Request
from mltui.data.table import Column
from mltui.workflows.figures.fit import sample_of
from mltui.workflows.sources import open_table


def column_figure(request: Request, name: str) -> View:
    """A column against the target or, for the target itself, how its values are spread."""
    table = open_table(request)
    column = table[name]
    target = table[request.target] if request.target else column
    rows = np.flatnonzero(~column.absent & ~target.absent)
    if len(rows) == 0:
        return Text(name, "No row has both this column and the target.")
    rows = rows[sample_of(len(rows), 200_000)]
    has_classes = (
        request.task or guess_task(target)
    ) == "classification" or target.labels is not None
    x, y = column.take(rows), target.take(rows)
    if column.labels is not None or (column is target and has_classes):
        return _by_level(x.as_category(), None if column is target else y, has_classes)
    values = Number.values(x, np.arange(len(rows)))
    if column is target:
        return _spread(name, {"": values}, values)
    if has_classes:
        y = y.as_category()
        commonest = sorted(np.argsort(-np.bincount(y.values))[:6].tolist())
        groups = {(y.labels or ())[code]: values[y.values == code] for code in commonest}
        return replace(_spread(name, groups, values), title=f"{name} for each {target.name}")
    some = sample_of(len(rows))
    series = [Series("", values[some], y.values[some], "points")]
    return Plot(f"{target.name} by {name}", name, target.name, series)


def _spread(name: str, groups: dict[str, Floats], values: Floats) -> Plot:
    edges = np.linspace(values.min(), values.max() + 1e-9 * (abs(values.max()) or 1), 21)
    series = [
        Series(
            label, np.repeat(edges, 2), np.pad(np.repeat(np.histogram(some, edges)[0], 2), 1) * 1.0
        )
        for label, some in groups.items()
    ]
    return Plot(f"The spread of {name}", name, "rows", series)


def _by_level(column: Column, target: Column | None, has_classes: bool) -> Bars:
    counts = np.bincount(column.values)
    levels = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), 30)]
    axis, values = "rows", counts.astype(np.float64)
    if target is not None and column.kind == "category":
        axis, y = f"mean {target.name}", target.values
        if has_classes:
            target = target.as_category()
            sizes = np.bincount(target.values)
            code = int(sizes.argmax() if len(sizes) > 2 else sizes.argmin())
            axis, y = f"share that is {(target.labels or ())[code]}", target.values == code
        values = np.bincount(column.values, y) / np.maximum(counts, 1)
        levels = levels[np.argsort(-values[levels], kind="stable")]
    labels = [(column.labels or ())[code][:60] for code in levels.tolist()]
    return Bars(f"{axis[0].upper()}{axis[1:]} by {column.name}", labels, values[levels])
