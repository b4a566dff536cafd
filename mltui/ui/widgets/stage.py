"""A lesson's figure and its caption. Points can be placed and moved on it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message

from mltui.render.layout import Line, fitted, lines_of
from mltui.render.look import Look, style
from mltui.ui.widgets.figure import Figure
from mltui.workflows.learn.scene import Edit, Point, Scene

_CAPTION_CHARACTERS = 220


class Stage(Figure):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "nudge(-2, 0)", "move", key_display="←↑↓→"),
        Binding("right", "nudge(2, 0)", show=False),
        Binding("up", "nudge(0, 1)", show=False),
        Binding("down", "nudge(0, -1)", show=False),
        Binding("enter", "add", "add a point", key_display="⏎"),
        Binding("escape", "leave", "done", key_display="Esc"),
        Binding("m", "bring", "pick up, put down"),
        Binding("c", "relabel", "class"),
    ]

    @dataclass
    class Pointed(Message):
        cursor: Point | None
        edit: Edit | None = None
        replaces: Edit | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__("The live figure. Press p to place points on it, or click.", **options)
        self._scene, self._label, self._space = Scene(()), 0, "plays"
        self._cursor: Point | None = None
        self._held: Edit | None = None
        self.below = self._caption

    def stage(self, scene: Scene, cursor: Point | None) -> None:
        self._scene = scene
        self._cursor = (self._cursor or cursor) if cursor else None
        self.display_views(scene.views)
        self._relabel_frame()

    def _caption(self, width: int, height: int, look: Look) -> list[Line]:
        """The numbers and the caption, in a steady number of lines so that the plot stays put."""
        scene = self._scene
        numbers: list[Text] = []
        for name, value in scene.readout:
            named = look.text(f"{name} "), look.muted
            entry = Text.assemble(named, (look.text(value), style(look.color(1), bold=True)))
            if numbers and numbers[-1].cell_len + 2 + entry.cell_len <= width:
                entry = Text("  ").join([numbers.pop(), entry])
            numbers.append(entry)
        lines = lines_of(Text(look.text(scene.caption)), width) if scene.caption else []
        room = len(lines) if scene.n_steps == 1 else -(-_CAPTION_CHARACTERS // width)
        room = min(room, max(height // 5, 2))
        if len(lines) > room:  # Its own line breaks give way before its words do.
            lines = lines_of(Text(look.text(scene.caption).replace("\n", " ")), width)
        if len(lines) > room == 2 and height > 10 and scene.step == scene.n_steps - 1:
            room = 3  # The last caption holds the moral, and no frame follows it.
        return [*(lines_of(text, width)[0] for text in numbers), *fitted(lines, room, look)]

    def set_playing(self, is_playing: bool) -> None:
        self._space = "pauses" if is_playing else "plays"
        self._relabel_frame()

    def _relabel_frame(self) -> None:
        scene = self._scene
        frame = f"frame {scene.step + 1} of {scene.n_steps} · space {self._space}"
        hints = [frame] * (scene.n_steps > 1)
        if self._cursor and self._held:
            hints.append("holding the nearest point: m puts it down")
        elif self._cursor and scene.classes:
            hints.append(f"adding {scene.classes[self._label % len(scene.classes)]}")
        self.label(hint=" · ".join(hints))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "relabel":
            return bool(self._cursor and self._scene.classes)
        return bool(self._cursor) if action in ("nudge", "add", "bring", "leave") else True

    def start_pointing(self) -> None:
        if self.area:
            self._cursor = self._scene.cursor or (self.area.x.value(0.5), self.area.y.value(0.5))
            self._held = None
            self.focus()
            self.post_message(self.Pointed(self._cursor))

    def action_nudge(self, right: int, up: int) -> None:
        if self.area and self._cursor:
            self._cursor = self.area.moved(self._cursor, right, up)
            before, self._held = self._held, self._held and replace(self._held, at=self._cursor)
            self.post_message(self.Pointed(self._cursor, self._held, before))

    def action_add(self) -> None:
        if self._held:
            self.action_bring()
        elif self._cursor:
            self._add(self._cursor)

    def action_bring(self) -> None:
        """The first press picks up the nearest point, and the second puts it down."""
        if self._cursor:
            self._held = None if self._held else Edit(self._cursor, origin=self._cursor)
            self.post_message(self.Pointed(self._cursor, self._held))
        self._relabel_frame()

    def action_leave(self) -> None:
        self.app.action_step_back()

    def action_relabel(self) -> None:
        self._label += 1
        self._relabel_frame()

    def on_figure_clicked(self, event: Figure.Clicked) -> None:
        if self._scene.editable:
            self._add(event.point)

    def _add(self, point: Point) -> None:
        label = self._label % max(len(self._scene.classes), 1)
        self.post_message(self.Pointed(self._cursor, Edit(point, label)))
