"""A framed, scrolling pane of lines that are drawn for its size."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mltui.render.layout import Line, clipped
from mltui.render.look import Look

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp

Painter = Callable[[int, int, Look], list[Line]]
"""Draws lines for a width and a height."""


class Pane(ScrollView, can_focus=True):
    """`about` is what the help says of it."""

    app: MltuiApp
    ALLOW_SELECT = False
    MORE = "more ↓"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll_by(-1)", show=False),
        Binding("down", "scroll_by(1)", show=False),
    ]

    def __init__(self, title: str = "", about: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.about, self._title, self._hint = about, title, ""
        self._painter: Painter = lambda *_: []
        self._labels: dict[str, str] = {}
        self.lines: list[Line] = []

    @property
    def text(self) -> str:
        return "\n".join("".join(part.text for part in line) for line in self.lines)

    def show(self, painter: Painter, from_top: bool = False) -> None:
        self._painter = painter
        self.repaint()
        if from_top:
            self.scroll_to(y=0, animate=False, immediate=True)

    def label(self, title: str | None = None, hint: str | None = None) -> None:
        """Set what the frame says at its top and at its bottom."""
        self._title = self._title if title is None else title
        self._hint = self._hint if hint is None else hint
        look, room = self.app.look, max(self.outer_size.width - 6, 4)
        below = len(self.lines) - self.size.height - round(self.scroll_y)
        hint = self._hint or (self.MORE if below > 0 and self.size.height else "")
        for name, text in (("border_title", self._title), ("border_subtitle", hint)):
            shown = clipped(look.text(text), room)
            if self._labels.get(name) != shown:  # Setting it again would redraw the pane.
                self._labels[name] = shown
                setattr(self, name, Content(shown))

    def repaint(self) -> None:
        width, height = self.size
        before, self.lines = (
            self.lines,
            self._painter(width, height, self.app.look) if width else [],
        )
        if len(self.lines) != len(before) or self.virtual_size.width != width:
            self.virtual_size = Size(width, len(self.lines))
            self.refresh(layout=True)
        else:
            self._refresh_changes(before)
        self.label()

    def _refresh_changes(self, before: list[Line]) -> None:
        """Send only the cells that changed, which matters over a slow connection."""
        top = round(self.scroll_y)
        for y in range(top, min(top + self.size.height, len(before))):
            old, new = before[y], self.lines[y]
            if old != new:
                left = _shared_cells(old, new)
                length, other = Segment.get_line_length(new), Segment.get_line_length(old)
                tail = _shared_cells(_mirrored(old), _mirrored(new)) if length == other else 0
                right = max(length, other) - tail
                self.refresh(Region(left, y - top, max(right - left, 1), 1))

    def render_line(self, y: int) -> Strip:
        row = y + round(self.scroll_y)
        line = self.lines[row] if row < len(self.lines) else []
        return Strip(line).adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def on_resize(self) -> None:
        self.repaint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.label()

    def action_scroll_by(self, lines: int) -> None:
        self.scroll_relative(y=lines, animate=False, immediate=True)


def _shared_cells(old: Line, new: Line) -> int:
    cells = 0
    for before, after in zip(old, new, strict=False):
        if before != after:
            pairs = enumerate(zip(before.text, after.text, strict=False))
            same = next((i for i, (a, b) in pairs if a != b), 0)
            return cells + (cell_len(before.text[:same]) if before.style == after.style else 0)
        cells += before.cell_length
    return cells


def _mirrored(line: Line) -> Line:
    return [Segment(part.text[::-1], part.style) for part in reversed(line)]
