"""What all tabs have in common."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container

from mltui.data.request import Request
from mltui.ui.lanes import Job
from mltui.ui.screens.dialogs import PathPrompt
from mltui.ui.widgets.findings import Findings
from mltui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp


class Tab(Container):
    """`command` repeats what the tab shows."""

    app: MltuiApp
    command = ""

    @property
    def workspace(self) -> Workspace:
        return self.app.workspace

    def sync(self) -> None:
        """Catch up with the workspace. Called when the tab opens, and on every change after."""

    def take_focus(self) -> None:
        raise NotImplementedError

    def step_back(self) -> bool:
        """Esc undoes one thing, and says whether there was one."""
        was_zoomed = self.has_class("-zoomed")
        if was_zoomed:
            self.zoom()
        return was_zoomed

    def zoom(self) -> None:
        self.toggle_class("-zoomed")
        if self.has_class("-zoomed"):
            next((pane for pane in self.query(".main") if pane.display), self).focus()
        else:
            self.take_focus()


class DataBoundTab(Tab):
    """A tab that works on the open data."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("x", "drop_leaks", "drop the leak")]

    def __init__(self) -> None:
        super().__init__()
        self.findings = Findings(classes="aside")

    def sync(self) -> None:
        workspace = self.workspace
        workspace.describe()
        if workspace.is_ready:
            self.sync_with_data()
        elif workspace.description is None:
            self.command = ""
            self.findings.report(None)
            self.show_no_data(workspace.trouble or "Reading the data…")

    def sync_with_data(self) -> None:
        raise NotImplementedError

    def show_no_data(self, message: str) -> None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.findings.leaks) if action == "drop_leaks" else True

    def action_drop_leaks(self) -> None:
        request = self.workspace.request
        self.workspace.change(drop=(*request.drop, *self.findings.leaks))

    def ask_to_save(self, request: Request) -> None:
        from mltui.workflows.train import save

        def start(path: str) -> None:
            job = Job(f"save {path}", save, (request, Path(path)), self.app.say, failed)
            self.workspace.working.submit(job)

        def failed(message: str | None) -> None:
            self.app.complain(message or "Stopped.")

        name = f"{Path(self.workspace.facts['name']).stem}_{request.model}.mltui"
        self.app.push_screen(PathPrompt("Save the model as", start, name, writes=True))
