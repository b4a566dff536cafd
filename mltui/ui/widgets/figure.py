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
from mltui.render.layout import Line, fitted, lines_of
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
        if has_plot and height < 16:
            others = []  # Two slivers would show less than one figure does.
        # The first view keeps its share whatever the others hold, so it stays put between steps.
        main = self._draw_first(width, height * 3 // 5 if others else height, look)
        left = height - len(main) - 1
        return stacked([main, *(draw(view, width, max(left, 5), look).lines for view in others)])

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
