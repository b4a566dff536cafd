"""The one adapter to plotext, which draws a plot's axes, ticks and lines.

plotext aborts the process on a NaN and exhausts memory on a line far out of view, so it is given
only shares of the axes, already clipped. Its figure is global: draw from one thread.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotext

from mltui.contract.arrays import Floats, Ints

Ticks = tuple[list[float], list[str]]

_FIRST_CODE = 16  # Colour codes are only used to tell afterwards which line a cell belongs to.
_RUN = re.compile(r"(?:\x1b\[0m)?(?:\x1b\[38;5;(\d+)m)?([^\x1b]*)")
_MOST_VERTICES = 1_500


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through shares of the axes, broken at NaN. `owner` is from 1 to 200."""

    x: Floats
    y: Floats
    marker: str
    owner: int


@dataclass(frozen=True, eq=False)
class Frame:
    """Each row's `gutter` of y labels; the cells inside, with their owners; the x axis's rows."""

    gutter: list[str]
    chars: Ints
    owners: Ints
    below: list[str]


def draw_frame(
    width: int, height: int, x_ticks: Ticks, y_ticks: Ticks, strokes: Sequence[Stroke]
) -> Frame:
    """`width` and `height` count the cells inside the axes."""
    gutter = max(map(len, y_ticks[1])) + 1
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.theme("simple")
    figure.plot_size(gutter + width, height + 2)
    figure.axes(False, side=1)
    for axis, ticks in (("x", x_ticks), ("y", y_ticks)):
        figure.ruler(axis).lim(0, 1).alignment(lim="edge").ticks(*ticks)
    for stroke in strokes:
        x, y, breaks = clip(stroke.x, stroke.y)
        if len(x):
            marker = plotext.marker(stroke.marker, _FIRST_CODE + stroke.owner)
            signal = figure.signal(x.tolist(), y.tolist(), marker=marker).lines()
            for index in breaks.tolist():
                signal.line(index, False)
            figure.draw(signal)

    rows, owners = [], []
    for line in figure.build().string().split("\n")[: height + 2]:
        runs = _RUN.findall(line)
        rows.append("".join(text for _, text in runs))
        codes = [int(code) - _FIRST_CODE if code else 0 for code, _ in runs]
        owners.append(np.repeat(codes, [len(text) for _, text in runs])[gutter:])
    inside = np.array([row[gutter:] for row in rows[:height]]).view(np.uint32)
    return Frame(
        [row[:gutter] for row in rows[:height]],
        inside.reshape(height, width).astype(np.int64),
        np.array(owners[:height]),
        rows[height:],
    )


def clip(x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
    """The parts of a line inside the unit square, and the vertices at which a new part starts."""
    points = np.column_stack([x, y])
    if len(points) > _MOST_VERTICES and np.isfinite(points).all():
        points = points[np.linspace(0, len(points) - 1, _MOST_VERTICES).astype(np.int64)]
    if len(points) == 1:
        points = points[[0, 0]]
    start, step = points[:-1], np.diff(points, axis=0)
    with np.errstate(all="ignore"):
        # Liang-Barsky: how far along each segment it crosses each pair of sides.
        crossings = np.stack([(-1e-9 - start) / step, (1 + 1e-9 - start) / step])
        enter = np.maximum(crossings.min(axis=0).max(axis=1), 0)
        leave = np.minimum(crossings.max(axis=0).min(axis=1), 1)
    visible = enter <= leave
    start, step = start[visible], step[visible]
    first, last = start + enter[visible, None] * step, start + leave[visible, None] * step
    fresh = np.ones(len(first), dtype=bool)
    fresh[1:] = np.abs(first[1:] - last[:-1]).max(axis=1) > 1e-9
    wanted = np.column_stack([fresh, np.ones_like(fresh)])
    vertices = np.stack([first, last], axis=1)[wanted].clip(0, 1)
    starts = np.column_stack([fresh, np.zeros_like(fresh)])[wanted]
    return vertices[:, 0], vertices[:, 1], np.flatnonzero(starts)[1:]
