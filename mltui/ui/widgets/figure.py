"""A pane that draws views."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.segment import Segment
from rich.text import Text as StyledText
from textual import events
from textual.message import Message

from mltui.contract.views import Plot, Text, View
from mltui.render.draw import draw
from mltui.render.layout import Line, clipped, fitted, lines_of
from mltui.render.look import Look
from mltui.render.page import stacked
from mltui.render.plots import Area
from mltui.ui.widgets.pane import Painter, Pane


class Figure(Pane):
    """The first view gives the pane its title. `above` and `below` draw around the views."""

    @dataclass
    class Clicked(Message):
        point: tuple[float, float]

    def __init__(self, about: str, **options: Any) -> None:
        super().__init__("", about, **options)
        self.views: Sequence[View] = ()
        self.area: Area | None = None
        self.above: Painter = lambda *_: []
        self.below: Painter = lambda *_: []
        self._first_row = 0
        self._tallest: tuple[object, int] = (None, 0)

    def display_views(self, views: Sequence[View]) -> None:
        self.views = views
        self.label(views[0].title if views else "")
        self.show(self._paint, from_top=True)

    def say(self, message: str, title: str = "") -> None:
        self.display_views([Text(title, message)])

    def _paint(self, width: int, height: int, look: Look) -> list[Line]:
        above, below = self.above(width, height, look), self.below(width, height, look)
        self._first_row, self.area = len(above), None
        height -= len(above) + len(below)
        try:
            body = self._arranged(width, height, look)
        except Exception as error:  # A plugin's view may hold anything.
            body = lines_of(StyledText(look.text(f"This view cannot be drawn: {error!r}")), width)
        if below:  # Captions stay in sight, whatever the views would like.
            body = fitted(body, height, look)
        return [*above, *body, *below]

    def _arranged(self, width: int, height: int, look: Look) -> list[Line]:
        if not self.views:
            return []
        others = self.views[1:]
        has_plot = any(isinstance(view, Plot) for view in self.views)
        if len(others) == 1 and has_plot and width > max(4 * height, 60):
            left = (width - 2) * 11 // 20
            beside = draw(others[0], width - left - 2, height, look).lines
            main = self._draw_first(left, height, look)
            return [
                [*Segment.adjust_line_length(main[y] if y < len(main) else [], left + 2)]
                + (beside[y] if y < len(beside) else [])
                for y in range(max(len(main), len(beside)))
            ]
        if has_plot and others and height < 16:  # Two slivers would show less than one figure.
            sign = clipped(look.text(f"z also shows: {others[0].title}"), width)
            signs = [[Segment(sign, look.muted)]] * (height > 9)
            return [*self._draw_first(width, height - len(signs), look), *signs]
        if len(others) == 1 and isinstance(self.views[0], Plot):
            return self._over(others[0], width, height, look)
        main = self._draw_first(width, height * 3 // 5 if others else height, look)
        left = height - len(main) - 1
        return stacked([main, *(draw(view, width, max(left, 5), look).lines for view in others)])

    def _over(self, other: View, width: int, height: int, look: Look) -> list[Line]:
        """A plot takes three fifths of the height, and whatever the view under it does not need."""
        room = height - height * 3 // 5 - 1
        under = draw(other, width, room, look).lines
        # It gives room back but does not take it again, so that it stays put between steps.
        pair = self.views[0].title, type(other), other.name, width, height
        needed = max(len(under) + 1, self._tallest[1] if self._tallest[0] == pair else 0)
        self._tallest = pair, needed
        return stacked([self._draw_first(width, height - min(needed, room) - 1, look), under])

    def _draw_first(self, width: int, height: int, look: Look) -> list[Line]:
        drawing = draw(self.views[0], width, height, look, titled=False)
        self.area = drawing.area
        return drawing.lines

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and self.area:
            row = offset.y + round(self.scroll_y) - self._first_row
            if point := self.area.point_at(offset.x, row):
                self.post_message(self.Clicked(point))
