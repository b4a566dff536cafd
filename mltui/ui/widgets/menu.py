"""A pane whose rows can be chosen."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message

from mltui.contract.views import Table
from mltui.render.layout import Line, clipped, lines_of
from mltui.render.look import Look, style
from mltui.render.tables import table_rows
from mltui.ui.widgets.pane import Pane

Row = tuple[Any, list[Line]]
"""A key and its lines. A row whose key is None is only a heading or a note."""

Rows = Callable[[int, Look], Sequence[Row]]


class Menu(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("home", "move(-99999)", show=False),
        Binding("end", "move(99999)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Event(Message):
        menu: "Menu"
        key: Any

        @property
        def control(self) -> "Menu":
            return self.menu

    class Moved(Event):
        pass

    class Chosen(Event):
        pass

    def __init__(self, title: str = "", about: str = "", steady: bool = True, **options: Any):
        """A `steady` menu marks its current row even when the focus is elsewhere."""
        super().__init__(title, about, **options)
        self.current: Hashable = None
        self._steady = steady
        self._rows: Rows = lambda *_: []
        self._spans: dict[Hashable, range] = {}
        self._drawn: tuple[object, Sequence[Row]] = (None, [])
        self._painter = self._paint

    def fill(self, rows: Rows, current: Hashable = None) -> None:
        self._rows, self._drawn = rows, (None, [])
        self.point_at(self.current if current is None else current)

    def point_at(self, key: Hashable) -> None:
        self.current = key
        self.repaint()
        self._reveal()

    def _paint(self, width: int, _: int, look: Look) -> list[Line]:
        if self._drawn[0] != (width, look):
            self._drawn = (width, look), self._rows(width - 2, look)
        keys = [key for key, _ in self._drawn[1] if key is not None]
        if self.current not in keys:
            self.current = next(iter(keys), self.current)
        lines: list[Line] = []
        self._spans = {}
        for key, own in self._drawn[1]:
            if key is not None:
                self._spans[key] = range(len(lines), len(lines) + len(own))
            is_marked = key is not None and key == self.current and (self._steady or self.has_focus)
            for place, line in enumerate(own):
                pointer = look.text("▸ ") if is_marked and place == 0 else "  "
                line = [Segment(pointer, look.ink(0)), *line]
                if is_marked and self.has_focus:
                    line = Segment.adjust_line_length(line, width)
                    line = list(Segment.apply_style(line, post_style=look.selected))
                lines.append(line)
        return lines

    def _reveal(self) -> None:
        if span := self._spans.get(self.current):
            is_first = self.current == next(iter(self._spans))
            top = 0 if is_first and span.stop <= self.size.height else span.start
            self.scroll_to_region(Region(0, top, 1, span.stop - top), animate=False, immediate=True)

    def on_resize(self) -> None:
        self.scroll_to(y=0, animate=False, immediate=True)
        self.call_after_refresh(self._reveal)

    def on_focus(self) -> None:
        self.call_later(self.repaint)

    def on_blur(self) -> None:
        self.call_later(self.repaint)

    def action_move(self, by: int) -> None:
        keys = list(self._spans)
        place = keys.index(self.current) if self.current in keys else 0
        moved = min(max(place + by, 0), len(keys) - 1)
        if not keys or moved == place:
            self.action_scroll_by(by)  # Headings and notes lie beyond the first and last rows.
        else:
            self.point_at(keys[moved])
            self.post_message(self.Moved(self, self.current))

    def action_choose(self) -> None:
        if self.current in self._spans:
            self.post_message(self.Chosen(self, self.current))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for key, span in self._spans.items():
                if offset.y + round(self.scroll_y) in span:
                    if key == self.current:
                        self.action_choose()
                    else:
                        self.point_at(key)
                        self.post_message(self.Moved(self, key))
                    return


def names(entries: Iterable[tuple[Hashable, str]]) -> Rows:
    """Rows of one line each. An entry with the key None is a heading."""
    listed = list(entries)
    return lambda width, look: [
        (key, [[Segment(clipped(look.text(text), width), _ink(key, look))]]) for key, text in listed
    ]


def _ink(key: Hashable, look: Look) -> Any:
    return style(look.color(1), bold=True) if key is None else None


def table(view: Table, keys: Sequence[Hashable], wrap: bool = True) -> Rows:
    return lambda width, look: [
        *zip([None, *keys], table_rows(view, width, look, wrap), strict=True),
        *note(view.note)(width, look),
    ]


def note(text: str) -> Rows:
    return lambda width, look: (
        [(None, lines_of(Text(look.text(text), look.muted), width))] if text else []
    )
