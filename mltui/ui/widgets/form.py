"""A form made from declared settings: arrows step a value, and Enter types one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message

from mltui.contract.params import Param, Value, spell
from mltui.render.layout import clipped, lines_of, padded
from mltui.render.look import Look, style
from mltui.ui.screens.dialogs import Picker, Prompt
from mltui.ui.widgets.menu import Menu, Row

_CYCLED = 4  # With more choices than this, Enter lists them.


class Form(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "adjust", key_display="←→"),
        Binding("right", "turn(1)", show=False),
        Binding("enter", "choose", "type a value", key_display="⏎", show=False),
        Binding(
            "backspace,delete", "reset", "back to the default", show=False, key_display="Backspace"
        ),
    ]

    @dataclass
    class Changed(Message):
        form: "Form"
        name: str
        value: Value

        @property
        def control(self) -> "Form":
            return self.form

    def __init__(self, title: str, about: str, **options: Any) -> None:
        super().__init__(title, about, **options)
        self.fields: dict[str, Param] = {}
        self.values: dict[str, Value] = {}

    @property
    def field(self) -> Param | None:
        return self.fields.get(str(self.current))

    def present(self, fields: Sequence[Param], values: Mapping[str, Value]) -> None:
        """A field without a value shows its default."""
        self.fields = {field.name: field for field in fields}
        self.values = {name: values.get(name, f.default) for name, f in self.fields.items()}
        self.fill(self._draw)

    def _draw(self, width: int, look: Look) -> list[Row]:
        labels = {name: look.text(_label(field, look)) for name, field in self.fields.items()}
        shown = {name: look.text(_shown(value)) for name, value in self.values.items()}
        widest = max(map(cell_len, labels.values()), default=0)
        rows: list[Row] = []
        for entry in self.fields.values():
            label, value = labels[entry.name], shown[entry.name]
            ink = style(look.color(0))
            if self.values[entry.name] != entry.default:
                ink = style(look.color(1), bold=True)
            if entry.kind == "text" and cell_len(label + value) + 5 > width and not entry.choices:
                below = lines_of(Text(re.sub(",(?! )", ", ", value), ink), width - 2)
                below[2:] = [[Segment(look.text("…"), ink)]] if len(below) > 3 else below[2:]
                indented = ([Segment("  "), *line] for line in below)
                rows.append((entry.name, [[Segment(clipped(label, width))], *indented]))
                continue
            # The value gives way to its label only past the middle.
            room = max(width - cell_len(label) - 5, width // 2 - 4)
            value = clipped(value, room)
            gap = min(widest, width - cell_len(value) - 5)
            arrows = "  " if entry.kind == "text" and not entry.choices else look.text("◂▸")
            line = [
                Segment(padded(label, gap) + " "),
                Segment(arrows[0] + " ", look.faint),
                Segment(value, ink),
                Segment(" " + arrows[1], look.faint),
            ]
            rows.append((entry.name, [line]))
        return rows

    def set_value(self, name: str, value: Value) -> None:
        if name in self.values and value != self.values[name]:
            self.values[name] = value
            self.fill(self._draw)
            self.post_message(self.Changed(self, name, value))

    def action_turn(self, direction: int) -> None:
        if field := self.field:
            self.set_value(field.name, field.stepped(self.values[field.name], direction))

    def action_reset(self) -> None:
        if field := self.field:
            self.set_value(field.name, field.default)

    def action_choose(self) -> None:
        if (field := self.field) is None:
            return
        if field.kind != "choice":
            hint = f"{field.help} " + f"Takes {field.allowed}." * (field.kind != "text")
            value = self.values[field.name]
            prompt = Prompt(
                field.name,
                lambda text: self.set_value(field.name, field.parse(text)),
                "" if value is None else spell(value),
                hint.strip(),
            )
            self.app.push_screen(prompt)
        elif len(field.choices) <= _CYCLED:
            self.action_turn(1)
        else:
            options = [(place, _shown(choice)) for place, choice in enumerate(field.choices)]
            now = next(
                (i for i, one in enumerate(field.choices) if one == self.values[field.name]), 0
            )
            options = options[now:] + options[:now]  # So that Enter alone changes nothing.
            picker = Picker(
                field.name, options, lambda i: self.set_value(field.name, field.choices[i])
            )
            self.app.push_screen(picker)


def _label(field: Param, look: Look) -> str:
    return (
        f"{field.name} {field.symbol}"
        if field.symbol not in ("", field.name) and not look.ascii
        else field.name
    )


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e6 else spell(value)
