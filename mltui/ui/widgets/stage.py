"""A lesson's figure, on which points can be placed and moved."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from mltui.ui.widgets.figure import Figure
from mltui.workflows.learn.scene import Edit, Point, Scene


class Stage(Figure):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "nudge(-2, 0)", "move", key_display="←↑↓→"),
        Binding("right", "nudge(2, 0)", show=False),
        Binding("up", "nudge(0, 1)", show=False),
        Binding("down", "nudge(0, -1)", show=False),
        Binding("enter", "add", "add a point", key_display="⏎"),
        Binding("m", "bring", "pick up, put down"),
        Binding("c", "relabel", "class"),
    ]

    @dataclass
    class Pointed(Message):
        cursor: Point | None
        edit: Edit | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__("The live figure. Press p to place points on it, or click.", **options)
        self._scene, self._label = Scene(()), 0
        self._cursor: Point | None = None
        self._held: Point | None = None

    def stage(self, scene: Scene, cursor: Point | None) -> None:
        self._scene = scene
        self._cursor = (self._cursor or cursor) if cursor else None
        self.display_views(scene.views)
        self._relabel_frame()

    def _relabel_frame(self) -> None:
        scene = self._scene
        hints = [f"frame {scene.step + 1} of {scene.n_steps} · space plays"] * (scene.n_steps > 1)
        if self._cursor and self._held:
            hints.append("holding the nearest point: m puts it down")
        elif self._cursor and scene.classes:
            hints.append(f"adding {scene.classes[self._label % len(scene.classes)]}")
        self.label(hint=" · ".join(hints))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "relabel":
            return bool(self._cursor and self._scene.classes)
        return bool(self._cursor) if action in ("nudge", "add", "bring") else True

    def start_pointing(self) -> None:
        if self.area:
            self._cursor = self._scene.cursor or (self.area.x.value(0.5), self.area.y.value(0.5))
            self._held = None
            self.focus()
            self.post_message(self.Pointed(self._cursor))

    def action_nudge(self, right: int, up: int) -> None:
        if self.area and self._cursor:
            self._cursor = self.area.moved(self._cursor, right, up)
            self.post_message(self.Pointed(self._cursor))

    def action_add(self) -> None:
        if self._cursor:
            self._add(self._cursor)

    def action_bring(self) -> None:
        """The first press picks up the nearest point, and the second puts it down."""
        held, self._held = self._held, None if self._held else self._cursor
        if held and self._cursor:
            self.post_message(self.Pointed(self._cursor, Edit(self._cursor, origin=held)))
        self._relabel_frame()

    def action_relabel(self) -> None:
        self._label += 1
        self._relabel_frame()

    def on_figure_clicked(self, event: Figure.Clicked) -> None:
        if self._scene.editable:
            self._add(event.point)

    def _add(self, point: Point) -> None:
        label = self._label % max(len(self._scene.classes), 1)
        self.post_message(self.Pointed(self._cursor, Edit(point, label)))
