"""A column against the target, before any model."""

from dataclasses import replace

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Bars, Heatmap, Plot, Series, Text, View
from mltui.data.encoders import Number
from mltui.data.problem import guess_task
from mltui.data.request import Request
from mltui.data.table import Column
from mltui.workflows.figures.framing import sample_of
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
        return _by_level(
            x.as_category(), None if column is target or x.kind != "category" else y, has_classes
        )
    values = Number.values(x, np.arange(len(rows)))
    if column is target:
        return _spread(name, {"": values}, values)
    if has_classes:
        y = y.as_category()
        commonest = sorted(_commonest(y, 6).tolist())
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


def _by_level(column: Column, target: Column | None, has_classes: bool) -> View:
    counts = np.bincount(column.values)
    levels = _commonest(column, 30)
    if target is None:
        if counts.max() == 1:
            return Text(column.name, "Every row has a value of its own.")
        note = f"The commonest of {column.distinct:,} values." * (column.distinct > len(levels))
        labels, rows = _labels(column, levels), counts[levels].tolist()
        return Bars(f"Rows by {column.name}", labels, rows, note=note)
    if has_classes:
        target = target.as_category()
        classes = np.sort(_commonest(target, 8))
        table = [np.bincount(column.values, target.values == code) for code in classes]
        shares = np.round(100 * np.transpose(table)[levels] / counts[levels, None])
        axes = (target.name, column.name, _labels(target, classes), _labels(column, levels))
        return Heatmap(f"{target.name}, in percent of each {column.name}", *axes, shares)
    means = np.bincount(column.values, target.values) / np.maximum(counts, 1)
    levels = levels[np.argsort(-means[levels], kind="stable")]
    return Bars(f"Mean {target.name} by {column.name}", _labels(column, levels), means[levels])


def _commonest(column: Column, most: int) -> Ints:
    counts = np.bincount(column.values)
    return np.argsort(-counts, kind="stable")[: min(int(np.count_nonzero(counts)), most)]


def _labels(column: Column, codes: Ints) -> list[str]:
    return [(column.labels or ())[code][:60] for code in codes.tolist()]
