"""The app's wiring: its tabs, its keys, and the lines above and below them.

Only what the first frame needs is imported here. Tabs load when they are first opened.
"""

from __future__ import annotations

import asyncio
import signal
import traceback
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.events import Event, Key
from textual.filter import LineFilter
from textual.widget import Widget
from textual.widgets import Static

from mltui.data.request import Request
from mltui.jobs.worker import Worker
from mltui.render.layout import lines_of
from mltui.render.look import Look
from mltui.ui.lanes import Job
from mltui.ui.theme import AsciiOnly, theme_for
from mltui.ui.typeahead import TypeAhead
from mltui.ui.widgets.bars import Bar, KeyBar, StatusBar, TopBar
from mltui.ui.widgets.pane import Pane
from mltui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mltui.ui.screens.tab import Tab
    from mltui.workflows.listings import Shelf

# The classes that app.tcss lays the tabs out by.
_WIDTHS = [(0, "-tiny"), (60, "-narrow"), (100, "-middling"), (118, "-roomy"), (170, "-wide")]
_HEIGHTS = [(0, "-flat"), (18, "-short"), (32, "-tall")]


class MltuiApp(App[None], inherit_bindings=False):
    TABS = ("learn", "data", "train", "compare", "tune", "predict")
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Dialog Input, Dialog Pane"
    HORIZONTAL_BREAKPOINTS = _WIDTHS
    VERTICAL_BREAKPOINTS = _HEIGHTS
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n), f"tab('{name}')", show=False) for n, name in enumerate(TABS, 1)),
        Binding("escape", "step_back", "stop, or go back", show=False),
        Binding("z", "zoom", "zoom"),
        Binding("ctrl+p", "menu('palette')", "find anything", key_display="^p"),
        Binding("y", "copy", "copy the command"),
        Binding("h", "menu('runs')", "past runs"),
        Binding("P", "menu('plugins')", "plugins", show=False),
        Binding("T", "switch_theme", "light or dark", show=False),
        Binding("question_mark", "menu('help')", show=False),
        Binding("q", "quit", "quit", show=False),
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, request: Request | None, look: Look, worker: Worker | None = None) -> None:
        self.look = look
        super().__init__(ansi_color=not look.fills)
        self.animation_level = "none"
        self._apply_look(look)
        self.workspace = Workspace(
            worker or Worker(), self.call_later, self.refresh_bars, self._sync, self.complain
        )
        self._opening, self.message = request, Text()
        self.tab_name = "learn" if request is None else "train" if request.model else "data"
        self._came_from: str | None = None
        self._left_focus: Widget | None = None
        self._tabs: dict[str, Tab] = {}
        self._bars: tuple[Bar, ...] = (TopBar(), StatusBar(), KeyBar())
        self._pages = Container(id="tabs")
        self._type_ahead = TypeAhead(self, super().on_event)

    def compose(self) -> ComposeResult:
        top, status, keys = self._bars
        yield from (top, self._pages)
        yield Static("This window is too small.\nmltui needs 60 by 18.", id="too-small")
        yield from (status, keys)

    def get_line_filters(self) -> list[LineFilter]:
        return [*super().get_line_filters(), *([_ASCII] if self.look.ascii else [])]

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key) and not event.is_forwarded:
            await self._type_ahead.take(event)
        else:
            await super().on_event(event)

    def on_mount(self) -> None:
        for name in ("SIGTERM", "SIGHUP"):  # Leave in good order, so that the terminal is restored.
            with suppress(AttributeError, NotImplementedError, RuntimeError):
                number = getattr(signal, name)
                asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh_bars())
        self.call_after_refresh(self._load_catalog)

    def on_unmount(self) -> None:
        self.workspace.close()

    def _fatal_error(self) -> None:
        """Textual's own report would print local variables, which hold the user's data."""
        report = "mltui: an internal error. Finished runs are in `mltui runs`."
        self.panic(Text(self.look.text(f"{traceback.format_exc()}\n{report}")))

    def _load_catalog(self) -> None:
        from mltui.workflows.listings import shelf

        def failed(message: str | None) -> None:
            self.exit(None, 1, Text(self.look.text(f"mltui: {message or 'Stopped.'}")))

        self.workspace.learning.submit(Job("catalog", shelf, (), self._start, failed))

    def _start(self, shelf: Shelf) -> None:
        from mltui.store.bookmark import is_compiled, mark_compiled
        from mltui.workflows.warm_up import warm_up

        self.workspace.shelf = shelf
        self.workspace.open(self._opening or Request(next(iter(shelf.samples), "")))
        self._open_tab(self.tab_name)
        if broken := [plugin.name for plugin in shelf.plugins if plugin.error]:
            self.complain(f"The plugin {', '.join(broken)} failed to load. Press P for the reason.")
        if not is_compiled():
            job = Job("compile", warm_up, (), lambda _: mark_compiled(), lambda _: None)
            self.workspace.compiling.submit(job)

    @property
    def tab(self) -> Tab | None:
        return self._tabs.get(self.tab_name)

    def action_tab(self, name: str) -> None:
        self._came_from, self.message = None, Text()
        self.tab_name = name
        if self._tabs:
            self._open_tab(name)

    def _open_tab(self, name: str) -> Any:
        self.tab_name = name
        if name not in self._tabs:
            module = import_module(f"mltui.ui.screens.{name}")
            self._tabs[name] = getattr(module, f"{name.capitalize()}Tab")()
            self._pages.mount(self._tabs[name])
        for other, tab in self._tabs.items():
            tab.display = other == name
        self._tabs[name].call_later(self._enter_tab)
        return self._tabs[name]

    def _enter_tab(self) -> None:
        if self.tab and self.tab.is_mounted:
            self.tab.remove_class("-zoomed")
            self.tab.take_focus()
            self._sync()

    def _sync(self) -> None:
        if self.tab and self.tab.is_mounted:
            self.tab.sync()
        self.refresh_bars()

    def open_lesson(self, lesson: str | None) -> None:
        """Esc comes back: to the lesson before, or to the tab that led here."""
        if lesson in self.workspace.shelf.lessons:
            is_reading = self.tab_name == "learn"
            if not is_reading:
                self._came_from, self._left_focus = self.tab_name, self.focused
            learn = self._open_tab("learn")
            learn.call_later(learn.open, lesson, is_reading)

    def visit(self, name: str) -> None:
        """Open a tab, from which Esc comes back to this one."""
        origin, self._left_focus = self.tab_name, self.focused
        self.action_tab(name)
        self._came_from = origin

    def action_open_lesson(self, lesson: str) -> None:
        self.open_lesson(lesson)

    def action_step_back(self) -> None:
        workspace = self.workspace
        lanes = [workspace.learning] if self.tab_name == "learn" else workspace.lanes[:2]
        if running := [lane for lane in lanes if lane.progress]:
            for lane in running:
                lane.stop()
        elif self.tab and not self.tab.step_back() and self._came_from:
            focus = self._left_focus
            self.action_tab(self._came_from)
            self.call_after_refresh(lambda: focus and focus.focus())

    def action_menu(self, name: str) -> None:
        if self.tab:
            getattr(import_module("mltui.ui.menus"), f"show_{name}")(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.tab and self.tab.command) if action == "copy" else True

    def action_zoom(self) -> None:
        if self.tab:
            self.tab.zoom()

    def action_copy(self) -> None:
        if self.tab and self.tab.command:
            self.copy_to_clipboard(self.tab.command)
            self.say("Copied the command, if this terminal allows it.")
            if len(self.tab.command) > self.size.width - 4:  # The status line cuts it short.
                from mltui.ui.screens.dialogs import Reader

                text = Text(self.look.text(self.tab.command))
                self.push_screen(Reader("Command", lambda width, *_: lines_of(text, width)))

    def action_switch_theme(self) -> None:
        self._apply_look(replace(self.look, light=not self.look.light))
        for pane in self.query(Pane):
            pane.repaint()
        self.refresh_bars()

    def _apply_look(self, look: Look) -> None:
        self.look, theme = look, theme_for(look)
        self.register_theme(theme)
        self.theme = theme.name

    def say(self, message: str) -> None:
        """Show a message until the next key."""
        self.message = Text(self.look.text(message), self.look.ink(3))
        self.refresh_bars()

    def complain(self, message: str) -> None:
        self.message = Text(self.look.text(f"! {message}"), self.look.ink(1))
        self.refresh_bars()

    def on_key(self) -> None:
        if self.message:
            self.message = Text()
            self.refresh_bars()

    def refresh_bars(self) -> None:
        for bar in self._bars:
            bar.update()

    def key_hints(self, only_shown: bool) -> list[tuple[str, str]]:
        bindings = (active.binding for active in self.screen_stack[0].active_bindings.values())
        hints = {
            binding.description: self.get_key_display(binding)
            for binding in bindings
            if binding.description and (binding.show or not only_shown) and _is_ours(binding)
        }
        return [(key, action) for action, key in hints.items()]


_ASCII = AsciiOnly()


def _is_ours(binding: Binding) -> bool:
    """Textual's own bindings are described with a capital letter."""
    return binding.description[0].islower()
