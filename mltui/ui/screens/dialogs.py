"""Small windows over a tab: one to type in, one to pick from, and one to read."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from glob import escape, glob
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from mltui.contract.errors import InputError, listed
from mltui.render.plain import printable
from mltui.ui.widgets.menu import Menu, names, note
from mltui.ui.widgets.pane import Painter, Pane

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp

Options = Sequence[tuple[Hashable, str]]


class Dialog(ModalScreen[None]):
    app: MltuiApp
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def __init__(self, heading: str, keys: str, *contents: Widget) -> None:
        super().__init__()
        self._heading, self._keys, self._contents = heading, keys, contents

    def compose(self) -> ComposeResult:
        frame = Vertical(*self._contents)
        frame.border_title = Content(self.app.look.text(self._heading))
        frame.border_subtitle = Content(self.app.look.text(self._keys))
        yield frame

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()


def _entry(text: str = "", placeholder: str = "") -> Input:
    entry = Input(text, placeholder)
    entry.cursor_blink = False  # An idle app writes nothing.
    return entry


class Prompt(Dialog):
    """Stays open, with the reason, for as long as `accept` raises an InputError."""

    def __init__(
        self, heading: str, accept: Callable[[str], object], text: str = "", hint: str = ""
    ) -> None:
        self._accept, self._text, self._hint = accept, text, hint
        self.entry, self._remark = _entry(), Static()
        super().__init__(heading, "Enter accepts · Esc cancels", self.entry, self._remark)

    def on_mount(self) -> None:
        self.entry.value = printable(self._text)
        self.entry.select_all()
        self.remark(self._hint)

    def remark(self, text: str) -> None:
        self._remark.update(Content(self.app.look.text(text)))

    def on_input_submitted(self) -> None:
        try:
            if self.is_active:
                self._accept(self.entry.value)
        except InputError as error:
            self.remark(str(error))
        else:
            self.action_close()


class PathPrompt(Prompt):
    """With `writes`, an existing file is replaced only after a second Enter."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", priority=True)]

    def __init__(
        self, heading: str, accept: Callable[[str], object], text: str = "", writes: bool = False
    ) -> None:
        super().__init__(heading, self._checked, text, "Tab completes a name.")
        self._accept_path, self._writes, self._confirmed = accept, writes, ""

    def _checked(self, text: str) -> None:
        path = os.path.expanduser(text.strip())
        if not path or os.path.isdir(path):
            raise InputError("Name a file. Tab completes a name.")
        if (
            not self._writes
            and not os.path.isfile(path)
            and path not in self.app.workspace.shelf.samples
        ):
            raise InputError(f"There is no file {path}.")
        if self._writes and os.path.exists(path) and path != self._confirmed:
            self._confirmed = path
            raise InputError(f"{path} exists. Press Enter again to replace it.")
        self._accept_path(path)

    def action_complete(self) -> None:
        found = sorted(glob(f"{escape(os.path.expanduser(self.entry.value))}*"))
        found = [path + os.sep * os.path.isdir(path) for path in found]
        if found:
            shared = os.path.commonprefix(found)  # noqa: RUF071 (letter by letter is meant)
            self.entry.value = printable(shared)
            self.entry.action_end()
        shown = (os.path.basename(path.rstrip(os.sep)) for path in found)
        self.remark(listed(shown, 14) if found else "No file starts like that.")


class Picker(Dialog):
    """A list that narrows as the user types. `search` replaces the plain matching of words."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
    ]

    def __init__(
        self,
        heading: str,
        options: Options,
        pick: Callable[[Any], object],
        search: Callable[[str], Options] | None = None,
    ) -> None:
        self._options, self._pick, self._search = options, pick, search or self._matching
        self._menu = Menu()
        self._menu.can_focus = False
        keys = "Enter picks · Esc cancels"
        super().__init__(heading, keys, _entry(placeholder="Type to search"), self._menu)

    def on_mount(self) -> None:
        self._list(self._options)

    def _matching(self, query: str) -> Options:
        words = query.casefold().split()
        return [o for o in self._options if all(word in o[1].casefold() for word in words)]

    def _list(self, options: Options) -> None:
        self._menu.current = None
        self._menu.fill(names(options) if options else note("Nothing matches."))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(self._search(event.value) if event.value.strip() else self._options)

    def action_move(self, by: int) -> None:
        self._menu.action_move(by)

    def on_input_submitted(self) -> None:
        self._menu.action_choose()

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if self.is_active:
            self.dismiss()
            self.app.call_later(self._pick, event.key)


class Reader(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark,enter", "close")]

    def __init__(self, heading: str, painter: Painter) -> None:
        self._pane, self._painter = Pane(), painter
        super().__init__(heading, "↑↓ scroll · Esc closes", self._pane)

    def on_mount(self) -> None:
        self._pane.show(self._painter)
