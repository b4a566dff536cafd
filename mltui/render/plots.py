"""A `Plot`: legend, axes, background, lines and points."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text

from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Plot, Series
from mltui.render.axes import Axis
from mltui.render.backgrounds import paint_regions, paint_surface
from mltui.render.canvas import Canvas
from mltui.render.frame import Frame, Stroke, Ticks, draw_frame
from mltui.render.layout import Line, clipped, lines_of
from mltui.render.look import Look

_CROWD = 400  # More points than this become a density.
_CELLS_A_POINT = 8  # With fewer, whole-cell glyphs would run together into bands.
_LIT = 1.8
_OWNERS = 200
_ROOMY_HEIGHT = 14


@dataclass(frozen=True)
class Area:
    """Where a plot's inside lies among the drawn lines, so that a click can find its point."""

    left: int
    top: int
    width: int
    height: int
    x: Axis
    y: Axis

    def point_at(self, column: int, row: int) -> tuple[float, float] | None:
        across = (column - self.left + 0.5) / self.width
        up = 1 - (row - self.top + 0.5) / self.height
        return (self.x.value(across), self.y.value(up)) if 0 < across < 1 and 0 < up < 1 else None

    def moved(self, point: tuple[float, float], right: int, up: int) -> tuple[float, float]:
        """The point that many cells away, kept in view."""
        steps = ((self.x, point[0], right, self.width), (self.y, point[1], up, self.height))
        x, y = (
            axis.value(
                float(np.clip(axis.share([at])[0] + by / cells, 0.5 / cells, 1 - 0.5 / cells))
            )
            for axis, at, by, cells in steps
        )
        return x, y


def draw_plot(plot: Plot, width: int, height: int, look: Look) -> tuple[list[Line], Area]:
    x = Axis.covering([series.x for series in plot.series], plot.x_limits, plot.log_x)
    y = Axis.covering([series.y for series in plot.series], plot.y_limits, plot.log_y)
    painter = _Painter(plot, look, x, y)
    heading = painter.heading(width, most_lines=1 + height // 8)
    is_short = height < _ROOMY_HEIGHT
    rows = max(height - len(heading) - 3 + is_short, 2)
    y_ticks = y.ticks(min(max(rows // 3 + 1, rows * 2 // 3 if is_short else 0), 7))
    y_ticks = _centred(y_ticks, rows)
    gutter = max(map(len, y_ticks[1])) + 1
    columns = max(width - gutter, 4)
    longest = max(map(len, x.ticks(5)[1]), default=1)
    x_ticks = x.ticks(min(columns // (longest + 5) + 1, 8))
    frame = draw_frame(columns, rows, _centred(x_ticks, columns), y_ticks, painter.strokes())

    canvas = Canvas(columns, rows)
    painter.paint(canvas, frame)
    body = [
        [Segment(labels[:-1], look.muted), Segment(labels[-1], look.faint), *line]
        for labels, line in zip(frame.gutter, canvas.lines(), strict=True)
    ]
    name = clipped(look.text(plot.x_label), columns)
    axis = [
        [Segment(frame.below[0], look.faint)],
        [Segment(frame.below[1], look.muted)],
        [Segment(" " * (gutter + (columns - cell_len(name)) // 2) + name, look.muted)],
    ]
    if is_short:  # The axis's name moves onto its line, to give the plot one more row.
        name = f" {clipped(name, columns * 3 // 4)} "
        rule = Segment(frame.below[0][: -cell_len(name)], look.faint)
        axis = [[rule, Segment(name, look.muted)], axis[1]]
    return [*heading, *body, *axis], Area(gutter, len(heading), columns, rows, x, y)


def _centred(ticks: Ticks, cells: int) -> Ticks:
    """A tick on the edge of two cells goes to the one that a point of its value does."""
    shares, labels = ticks if ticks[0] else ([0.5], [" "])
    pairs = zip(shares, labels, strict=True)
    # Two labels in one cell would be printed over each other.
    named = {min(int(share * cells), cells - 1): label for share, label in pairs}
    return [(cell + 0.5) / cells for cell in named], list(named.values())


class _Painter:
    def __init__(self, plot: Plot, look: Look, x: Axis, y: Axis) -> None:
        self.plot, self.look = plot, look
        self.placed = [(series, x.share(series.x), y.share(series.y)) for series in plot.series]
        coloured = [series for series in plot.series if series.style in ("points", "line")]
        self.hue = {s: place if s.color is None else s.color for place, s in enumerate(coloured)}
        self.scatters = [series for series in coloured if series.style == "points"]
        self.lines = [series for series in coloured if series.style == "line"]
        self.is_crowded = sum(len(series.x) for series in self.scatters) > _CROWD

    def color(self, series: Series) -> str | None:
        if series in self.hue or series.color is not None:
            return self.look.color(self.hue.get(series, series.color or 0))
        return self.look.shade("muted" if series.style == "guide" else "text")

    def glyph(self, series: Series) -> str:
        """Colour is never the only signal: series differ in shape too, wherever they can."""
        plain = self.look.ascii
        if series.style == "points":
            alone = len(self.scatters) == 1 and self.plot.regions is None
            return "•" if alone and not plain else self.look.glyph(self.hue[series])
        if series.style == "line":
            needs_shape = plain or (
                self.look.depth == "none" and (len(self.lines) > 1 or self.is_crowded)
            )
            return "*~=:^'"[self.lines.index(series) % 6] if needs_shape else "━"
        glyphs = {"guide": ".┄", "marks": "O◉", "cursor": "X╋"}
        return glyphs[series.style][not plain]

    def heading(self, width: int, most_lines: int) -> list[Line]:
        """The y axis's name and then the legend, above the plot so that they hide nothing."""
        look = self.look
        lines = [Text(clipped(look.text(self.plot.y_label), width), look.muted)]
        for series in self.plot.series:
            if series.label:
                entry = Text.assemble(
                    (self.glyph(series), self.color(series) or ""),
                    " " + clipped(look.text(series.label), max(width // 2, 8)),
                )
                if lines[-1].cell_len + 2 + entry.cell_len <= width:
                    lines[-1] = Text.assemble(lines[-1], "  ", entry)
                elif len(lines) < most_lines:
                    lines.append(entry)
                else:
                    lines[-1].append(" …")
                    break
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return [lines_of(line, width)[0] for line in lines]

    def strokes(self) -> list[Stroke]:
        strokes = []
        # Guides first and the first named line last, so that what matters is on top.
        ranked = sorted(self.placed, key=lambda p: (p[0].style != "line", not p[0].label))
        for series, x, y in reversed(ranked):
            if series.style in ("line", "guide"):
                marker = "braille" if self.glyph(series) in "━┄" else self.glyph(series)
                owner = self.plot.series.index(series) % _OWNERS + 1
                strokes.append(Stroke(x, y, marker, owner))
        return strokes

    def paint(self, canvas: Canvas, frame: Frame) -> None:
        if self.plot.surface is not None:
            paint_surface(canvas, self.plot.surface, self.look)
        if self.plot.regions is not None:
            paint_regions(canvas, self.plot.regions, self.look)
        # A few points stay on top of a line; a crowd would bury it.
        self._copy_strokes(canvas, frame, ("guide", "line"))
        if self._is_density(canvas):
            self._density(canvas)
        else:
            self._points(canvas)
        if self.is_crowded:
            self._copy_strokes(canvas, frame, ("line",) if self.lines else ("guide",))
        else:
            self._unbury(canvas, frame)
        for series, x, y in self.placed:
            if series.style in ("marks", "cursor"):
                self._single_out(canvas, series, canvas.locate(x, y)[1:])

    def _is_density(self, canvas: Canvas) -> bool:
        if len(self.scatters) != 1 or self.plot.regions is not None:
            return False
        is_tight = len(self.scatters[0].x) * _CELLS_A_POINT > canvas.chars.size
        return self.is_crowded or (is_tight and not self.lines and self.scatters[0].sizes is None)

    def _single_out(self, canvas: Canvas, series: Series, cells: tuple[Ints, Ints]) -> None:
        """A point under a cross, or a class under a ring, shows as a lit cell or as its colour."""
        under = canvas.ink[cells]
        canvas.put(cells, self.glyph(series), self.color(series))
        if series.color is not None or (series.style == "marks" and len(self.scatters) < 2):
            return
        if not self.look.fills:
            canvas.ink[cells] = under
        for points in self.scatters:
            own = under == canvas.index_of(self.color(points))
            lit = self.look.tint(self.hue[points], _LIT)
            canvas.paper[cells[0][own], cells[1][own]] = canvas.index_of(lit)

    def _unbury(self, canvas: Canvas, frame: Frame) -> None:
        """Where points hide half of a line, it takes back every other cell."""
        for series in self.lines:
            cells = frame.owners == self.plot.series.index(series) % _OWNERS + 1
            if 2 * (canvas.chars[cells] != frame.chars[cells]).sum() >= cells.sum():
                cells &= np.indices(cells.shape).sum(axis=0) % 2 == 0
                canvas.chars[cells] = frame.chars[cells]
                canvas.ink[cells] = canvas.index_of(self.color(series))

    def _copy_strokes(self, canvas: Canvas, frame: Frame, styles: tuple[str, ...]) -> None:
        for place, series in enumerate(self.plot.series):
            if series.style in styles:
                cells = frame.owners == place % _OWNERS + 1
                canvas.chars[cells] = frame.chars[cells]
                canvas.ink[cells] = canvas.index_of(self.color(series))

    def _points(self, canvas: Canvas) -> None:
        """Where series share a cell, the one with the most weight in it is shown."""
        best = np.zeros(canvas.chars.shape)
        weights = [np.asarray(s.sizes, float) for s in self.scatters if s.sizes is not None]
        usual = float(np.concatenate(weights).mean()) if weights else 1.0
        for series, x, y in self.placed:
            if series.style != "points":
                continue
            inside, rows, columns = canvas.locate(x, y)
            sizes = np.ones(len(x)) if series.sizes is None else np.asarray(series.sizes) / usual
            weight = np.zeros(best.shape)
            np.add.at(weight, (rows, columns), sizes[inside] + 1e-9)
            canvas.put(weight > best, self.glyph(series), self.color(series))
            if series.sizes is not None:
                canvas.put((weight > best) & (weight < 0.75), "·", self.color(series))
                heavy = (weight > best) & (weight > 2)
                canvas.paper[heavy] = canvas.index_of(self.look.tint(self.hue[series], _LIT))
                if not self.look.fills:
                    canvas.chars[heavy] = ord("O" if self.look.ascii else "◉")
            best = np.maximum(best, weight)

    def _density(self, canvas: Canvas) -> None:
        series, x, y = next(placed for placed in self.placed if placed[0].style == "points")
        _, rows, columns = canvas.locate(x, y, dots=True)
        dots = np.zeros((canvas.height * 4, canvas.width * 2), dtype=bool)
        dots[rows, columns] = True
        counts = np.zeros(canvas.chars.shape)
        np.add.at(counts, (rows // 4, columns // 2), 1)
        cells = canvas.stipple(dots, self.color(series), self.look.ascii)
        if not self.is_crowded:
            return
        level = _levels(counts[cells])
        shades = [self.look.faded(self.hue[series], step / 3) for step in range(4)]
        canvas.ink[cells] = canvas.indices_of(shades)[level]
        if self.look.depth == "truecolor":
            glow = [None, *(self.look.tint(self.hue[series], part) for part in (0, 0.3, 0.7))]
            canvas.paper[cells] = canvas.indices_of(glow)[level]
        if self.look.ascii:
            canvas.chars[cells] = np.array([ord(char) for char in ".:o#"])[level]


def _levels(counts: Floats) -> Ints:
    shares: Floats = np.log(counts) / np.log(max(counts.max(initial=0), 4))
    return (3.99 * shares).astype(np.int64)
