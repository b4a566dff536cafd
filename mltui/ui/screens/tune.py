"""Tune: a grid of settings, searched on the folds and tested on rows kept apart."""

import math
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from mltui.contract.params import Param
from mltui.contract.results import Result
from mltui.data.request import Request
from mltui.ui.lanes import Job
from mltui.ui.screens.tab import DataBoundTab
from mltui.ui.widgets.figure import Figure
from mltui.ui.widgets.form import Form
from mltui.ui.widgets.menu import Menu, names
from mltui.workflows.history import recorded
from mltui.workflows.tune import preview, tune, winning_request


class TuneTab(DataBoundTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run", tooltip="search the grid"),
        Binding("a", "adopt", "adopt the best", tooltip="open it in Train"),
        Binding("s", "save", "save the best"),
        Binding("l", "app.open_lesson('grid_search')", "lesson"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.models = Menu("Models", "The model to tune. Enter runs the search.", id="models")
        about = "The values to try, separated by commas. An empty setting is left as it is."
        self.grid = Form("Grid", about, steady=False)
        self.figure = Figure("The validation score at each point of the grid.", classes="main")
        self.outcome = Figure(
            "The winner, on rows kept out of the search.", id="tuned", classes="aside"
        )
        self._base: Request | None = None
        self._asked: Request | None = None
        self._folds = 0
        self._winner: Request | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self.models, self.grid, classes="side")
        yield Vertical(self.figure, self.outcome, self.findings)

    def take_focus(self) -> None:
        self.models.focus()

    def show_no_data(self, message: str) -> None:
        self._base = None
        self._clear(message)

    def _clear(self, message: str) -> None:
        self._asked, self._winner, self.command = None, None, ""
        self.figure.say(message, "Grid search")
        self.outcome.display = False
        self.findings.report(None)
        self.app.refresh_bars()

    def sync_with_data(self) -> None:
        workspace, request = self.workspace, self.workspace.request
        self.models.fill(
            names((model.name, model.name) for model in workspace.models), request.model
        )
        if request not in (self._base, self._winner):
            self._base = request
            self._clear("")
            self.grid.present([], {})
            prefill = partial(self._prefill, request)
            failed = partial(self._no_grid, request)
            workspace.working.submit(Job("grid", preview, (request,), prefill, failed))

    def _prefill(self, request: Request, suggestion: tuple[dict[str, str], int]) -> None:
        if request == self._base:
            typed, self._folds = suggestion
            declared = self.workspace.shelf.algorithms[request.model or ""].params
            fields = [
                Param(s.name, typed.get(s.name, ""), "text", help=f"{s.help} Each is {s.allowed}.")
                for s in sorted(declared, key=lambda s: s.name not in typed)
                if s.task in (None, self.workspace.facts.get("task"))
            ]
            self.grid.current = None  # Start on what is searched, not on the last model's row.
            self.grid.present(fields, {})
            if self._asked is None:  # The search may have been started already.
                self.on_form_changed()

    def _no_grid(self, request: Request, message: str | None) -> None:
        if request == self._base:
            self._prefill(request, ({}, 0))
            self._clear(message or "Stopped. Press r to search.")

    @property
    def _typed(self) -> dict[str, str]:
        return {name: str(values) for name, values in self.grid.values.items() if values}

    def on_form_changed(self) -> None:
        points = math.prod(len(values.split(",")) for values in self._typed.values())
        fits = f"{points:,} × {self._folds} = {points * self._folds:,} fits"
        self.grid.label(hint=fits if self._folds and self._typed else "")
        listing = "".join(
            f"\n  {name}: {values.replace(',', ', ')}" for name, values in self._typed.items()
        )
        self._clear(f"Press r to search:\n{listing}\n\nOr pick another model, or Tab to the grid.")

    @on(Menu.Moved, "#models")
    def _choose_model(self, event: Menu.Moved) -> None:
        self.workspace.choose_model(event.key)

    @on(Menu.Chosen, "#models")
    def action_run(self) -> None:
        if not self.workspace.is_ready:
            self.app.complain("The data is still being read. Press r again when it is.")
            return
        if self.models.current != self.workspace.request.model:  # Keys can outrun their messages.
            self.workspace.choose_model(str(self.models.current))
        if self._base:
            is_default = all(self.grid.values[n] == f.default for n, f in self.grid.fields.items())
            request = replace(self._base, grid=() if is_default else tuple(self._typed.items()))
            self._clear("Searching…")
            self._asked = request
            show, failed = partial(self._show, request), partial(self._failed, request)
            job = Job("tune", recorded, (tune, request), show, failed, show, request)
            self.workspace.searching.submit(job)

    def _show(self, request: Request, result: Result) -> None:
        if request == self._asked:
            self.command = result.command
            self._winner = winning_request(request, result) if result.document["best"] else None
            self.figure.display_views(result.figures)
            self.outcome.display = True
            self.outcome.display_views(result.summary)
            self.outcome.label("Winner" if result.finished else "So far")
            self.findings.report(result.findings)
            self.app.refresh_bars()

    def _failed(self, request: Request, message: str | None) -> None:
        if request == self._asked and (message or not self.command):
            self._clear(message or "Stopped. Press r to search again.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("adopt", "save"):
            return self._winner is not None
        return super().check_action(action, parameters)

    def action_adopt(self) -> None:
        if winner := self._winner:
            self.workspace.choose_model(winner.model or "", dict(winner.params))
            self.app.action_tab("train")

    def action_save(self) -> None:
        if self._winner:
            self.ask_to_save(self._winner)
