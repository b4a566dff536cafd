"""The lines above and below the tabs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

from mltui.data.request import source_name
from mltui.render.layout import clipped
from mltui.render.look import style
from mltui.render.status import status_line

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp


class Bar(Widget):
    app: MltuiApp
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.line = Text()

    def draw(self, width: int) -> Text:
        raise NotImplementedError

    def update(self) -> None:
        line = self.draw(self.size.width)
        line.truncate(self.size.width, overflow="ellipsis")
        if line != self.line:
            self.line = line
            self.refresh()

    def render(self) -> Text:
        return self.line

    def on_resize(self) -> None:
        self.update()


class TopBar(Bar):
    """The tabs, and the open data."""

    def draw(self, width: int) -> Text:
        look, gap = self.app.look, " " * (1 + (width > 100))
        line = Text()
        if width > 90:
            line.append("mltui ", style(look.color(1), bold=True))
        for number, name in enumerate(self.app.TABS, 1):
            is_open = name == self.app.tab_name
            tab = Text.assemble((f"{number} ", "" if is_open else look.muted), name.capitalize())
            tab.stylize(Style.from_meta({"tab": name}))
            if is_open:
                tab.stylize(look.ink(0) + Style(bold=True, underline=True))
            line += Text(gap * bool(line)) + tab
        parts = self._open_data()
        while len(parts) > 2 and line.cell_len + Text(" · ".join(parts)).cell_len + 2 > width:
            parts.pop()
        if len(parts) == 2:  # Then the file's name gives way to the target.
            parts[0] = clipped(parts[0], max(width - line.cell_len - len(parts[1]) - 5, 8))
        summary = Text(look.text(" · ".join(parts)), look.muted)
        return line + " " * max(width - line.cell_len - summary.cell_len, 2) + summary

    def _open_data(self) -> list[str]:
        workspace = self.app.workspace
        data, facts = workspace.request.data, workspace.facts
        if facts:
            return [facts["name"], facts["target"], f"{facts['rows']:,} rows"]
        if not data:
            return []
        sample = workspace.shelf.samples.get(data)
        return [data, sample.target, f"{sample.rows:,} rows"] if sample else [source_name(data)]

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("tab"):
            self.app.action_tab(name)


class StatusBar(Bar):
    """What is running, or what just happened, or else the command that repeats the result."""

    def draw(self, width: int) -> Text:
        app, look = self.app, self.app.look
        if app.message:
            return app.message.copy()
        for lane in app.workspace.lanes:
            if lane.progress:
                is_background = lane is app.workspace.compiling
                line = status_line(lane.progress, lane.compiling or is_background, look)
                return line + Text("" if is_background else "  Esc stops it", look.muted)
        command = app.tab.command if app.tab else ""
        return Text(look.text(command and f"$ {command}"), look.muted)


class KeyBar(Bar):
    """As many of the keys that apply now as fit."""

    def draw(self, width: int) -> Text:
        look = self.app.look

        def hint(key: str, action: str) -> Text:
            named = look.text(key), style(look.color(1), bold=True)
            return Text.assemble(named, (look.text(f" {action}  "), look.muted))

        line, last = Text(), hint("?", "help") + hint("q", "quit")
        last.rstrip()
        for key, action in self.app.key_hints(only_shown=True):
            if line.cell_len + hint(key, action).cell_len + last.cell_len <= width:
                line += hint(key, action)
        return line + last
