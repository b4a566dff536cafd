"""Training rows as points on two axes, where the reader can add and move them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mltui.contract.arrays import Floats
from mltui.contract.views import Marks, Plot, Series, Span, View
from mltui.data.problem import Problem
from mltui.data.table import Table
from mltui.evaluation.pipeline import Pipeline
from mltui.workflows.figures.fit import fit_plot, regions_plot, typical_table
from mltui.workflows.learn.scene import Edit, Point, Scene

PROBABILITY = (-0.06, 1.06)


@dataclass(frozen=True, eq=False)
class Sheet:
    """The first column runs across. Up runs the target or, for classes, any second column."""

    problem: Problem
    limits: tuple[Span, Span]

    @property
    def is_plane(self) -> bool:
        """Whether the two axes hold all that there is to a row."""
        columns = self.problem.columns
        are_numbers = all(column.labels is None for column in columns)
        return are_numbers and len(columns) <= 1 + bool(self.problem.classes)

    @property
    def has_regions(self) -> bool:
        return bool(self.problem.classes) and len(self.problem.features) == 2

    @property
    def across(self) -> Floats:
        return self.problem.columns[0].values

    @property
    def up(self) -> Floats:
        problem = self.problem
        if self.has_regions:
            return problem.columns[1].values
        return self._heights[problem.y] if problem.classes else problem.y

    @property
    def _heights(self) -> Floats:
        """Where each class's rows lie on a plot of probability."""
        codes, positive = np.arange(len(self.problem.classes)), self.problem.positive
        return codes / codes[-1] if positive is None else np.where(codes == positive, 1.0, 0.0)

    def place(self, shares: Sequence[float]) -> Point:
        """The point that lies these shares of the way along the axes."""
        (left, right), (bottom, top) = self.limits
        return left + shares[0] * (right - left), bottom + shares[1] * (top - bottom)

    def row_at(self, point: Point) -> Table:
        varied = zip(self.problem.features, np.array(point)[:, None], strict=False)
        return typical_table(self.problem, dict(varied))

    def with_outliers(self, count: int) -> Self:
        """Wrong labels, or for a number, the rightmost rows thrown to the far edge."""
        problem, y = self.problem, self.problem.y.copy()
        count = min(count, problem.n_rows // 2)
        if problem.classes:
            y[:count] = (y[:count] + 1) % len(problem.classes)
        elif count:
            rows = np.argsort(-self.across, kind="stable")[:count]
            is_high = y[rows].mean() > y.mean()
            y[rows] = self.place((0, 0.06 if is_high else 0.94))[1]
        return replace(self, problem=replace(problem, y=y))

    def edited(self, edit: Edit) -> Self:
        """An edit beyond the axes was made on other data, and is left out."""
        if not all(low <= at <= high for at, (low, high) in zip(edit.at, self.limits, strict=True)):
            return self
        problem, rows = self.problem, np.arange(self.problem.n_rows)
        row = -1 if edit.origin is None else self._nearest(edit.origin)
        problem = problem.take(np.append(rows, 0) if edit.origin is None else rows)
        for column, value in zip(problem.columns, edit.at, strict=False):
            column.values[row] = value
        if not problem.classes:
            problem.y[row] = edit.at[1]
        elif not self.has_regions:
            problem.y[row] = np.abs(self._heights - edit.at[1]).argmin()
        elif edit.origin is None:
            problem.y[row] = edit.label % len(problem.classes)
        return replace(self, problem=problem)

    def _nearest(self, point: Point) -> int:
        gaps = (np.column_stack([self.across, self.up]) - point) / np.ptp(self.limits, axis=1)
        return int(np.nan_to_num(np.hypot(*gaps.T), nan=np.inf).argmin())

    def scatter(self, title: str = "") -> Plot:
        problem, x, y = self.problem, self.across, self.up
        series = [
            Series(label, x[problem.y == code], y[problem.y == code], "points", code)
            for code, label in enumerate(problem.classes)
        ] or [Series("actual", x, y, "points", 0)]
        up = problem.features[1] if self.has_regions else problem.target
        title = title or f"{problem.target} by {' and '.join(problem.features)}"
        return Plot(title, problem.features[0], up, series, *self.limits, name="points")

    def fitted(self, pipeline: Pipeline, marks: Sequence[Marks] = ()) -> Plot:
        """The points under the model's curve, or over its regions."""
        problem, names = self.problem, self.problem.features
        if self.has_regions:
            return regions_plot(pipeline, problem, names[0], names[1], marks, self.limits)
        return fit_plot(pipeline, problem, names[0], marks, self.limits)

    def curve(self, pipeline: Pipeline, label: str) -> Series:
        """A predicted number, all the way across."""
        x = np.linspace(*self.limits[0], 100)
        along = typical_table(self.problem, {self.problem.features[0]: x})
        return Series(label, x, pipeline.outputs(along))

    def scene(self, views: Sequence[View], **parts: Any) -> Scene:
        """A scene whose first view shows these points. On a curve, height sets the class."""
        classes = self.problem.classes if self.has_regions else ()
        return Scene(views, editable=True, classes=classes, **parts)


def with_series(plot: Plot, *series: Series) -> Plot:
    return replace(plot, series=[*plot.series, *series])


def sticks(label: str, x: Floats, start: Floats, end: Floats) -> Series:
    """Upright lines, such as residuals."""
    gap = np.full(len(x), np.nan)
    ends = np.column_stack([start, end, gap]).ravel()
    return Series(label, np.column_stack([x, x, gap]).ravel(), ends, "guide")
