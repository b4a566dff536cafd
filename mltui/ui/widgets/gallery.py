"""A figure with a row of names, one for each figure that a result offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from mltui.render.layout import Line
from mltui.render.look import Look
from mltui.ui.widgets.figure import Figure


class Gallery(Figure):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
    ]

    @dataclass
    class Turned(Message):
        name: str

    def __init__(self, **options: Any) -> None:
        super().__init__("The figures of this fit. [ and ] go through them.", **options)
        self.offered: Sequence[str] = ()
        self.current = ""
        self.above = self._names

    def action_turn(self, by: int) -> None:
        if self.current in self.offered:
            place = self.offered.index(self.current) + by
            self._turn_to(self.offered[place % len(self.offered)])

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("figure"):
            self._turn_to(name)

    def _turn_to(self, name: str) -> None:
        self.current = name
        self.post_message(self.Turned(name))

    def _names(self, width: int, _: int, look: Look) -> list[Line]:
        if self.current not in self.offered:
            return []
        pages: list[list[str]] = [[]]
        for name in self.offered:
            if pages[-1] and len("  ".join([*pages[-1], name])) + 4 > width:
                pages.append([])
            pages[-1].append(name)
        place, page = next((i, page) for i, page in enumerate(pages) if self.current in page)
        line = [Segment(look.text("‹ ") * (place > 0), look.muted)]
        for name in page:
            is_open = name == self.current
            ink = look.ink(0) + Style(bold=True, underline=True) if is_open else look.muted
            line += [
                Segment(look.text(name), ink + Style.from_meta({"figure": name})),
                Segment("  "),
            ]
        return [[*line[:-1], Segment(look.text(" ›") * (place < len(pages) - 1), look.muted)]]
