"""Compare: every suitable model on the same folds, filling in live."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from mltui.contract.params import Param
from mltui.contract.results import Result
from mltui.contract.views import Table
from mltui.data.request import Request
from mltui.ui.lanes import Job
from mltui.ui.screens.fields import changes_for, validation_fields, values_of
from mltui.ui.screens.tab import DataBoundTab
from mltui.ui.widgets.figure import Figure
from mltui.ui.widgets.form import Form
from mltui.ui.widgets.menu import Menu, note, table
from mltui.workflows.compare import BUDGET_SECONDS, compare
from mltui.workflows.history import recorded

_BUDGET = Param(
    "budget", BUDGET_SECONDS, "float", above=0, log=True, help="Seconds for each model."
)
_RULES = ("metric", "cv", "folds", "test_size", "group", "time")
_STARTS_ITSELF_CELLS = 100_000


class CompareTab(DataBoundTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run", tooltip="compare again"),
        Binding("t", "open('train')", "train this", key_display="⏎"),
        Binding("u", "open('tune')", "tune this"),
        Binding("s", "save", "save this"),
        Binding(
            "m",
            "rules",
            "rules and models",
            tooltip="the metric, the folds, the budget and who takes part",
        ),
        Binding("l", "lesson", "lesson"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rules = Form("Rules", "What is measured, and for how long.", steady=False, id="rules")
        self.entrants = Form("Models", "Which models take part.", steady=False, id="entrants")
        about = "Best first. ≈ marks those that the folds cannot tell from the leader."
        self.leaderboard = Menu("Leaderboard", about, id="leaderboard", classes="aside")
        self.figure = Figure("Each model's score, give or take its spread.", classes="main")
        self._budget: float | None = None
        self._left_out: set[str] = set()
        self._asked: Request | None = None
        self._follows_leader = True

    def compose(self) -> ComposeResult:
        yield Vertical(self.rules, self.entrants, classes="side")
        yield Vertical(self.leaderboard, self.figure, self.findings)

    def take_focus(self) -> None:
        self.leaderboard.focus()

    @property
    def _request(self) -> Request:
        suited = [model.name for model in self.workspace.models]
        chosen = tuple(name for name in suited if name not in self._left_out)
        request = self.workspace.request.only("reading", "problem", "validation", "machine")
        models = (chosen or tuple(suited[:1])) if len(chosen) < len(suited) else ()
        return replace(request, models=models, budget=self._budget, test=None)

    def show_no_data(self, message: str) -> None:
        self._asked, self.command = None, ""
        self.leaderboard.fill(note(message))
        self.leaderboard.label("Leaderboard", "")
        self.figure.say("")

    def sync_with_data(self) -> None:
        workspace, request = self.workspace, self._request
        fields = [f for f in validation_fields(request, workspace.facts) if f.name in _RULES]
        self.rules.present([*fields, _BUDGET], values_of(request, [*fields, _BUDGET]))
        switches = [Param(model.name, True, "choice", (False, True)) for model in workspace.models]
        self.entrants.present(switches[1:], dict.fromkeys(self._left_out, False))
        if self._asked and self._asked.only("reading", "problem") == request.only(
            "reading", "problem"
        ):
            self.leaderboard.label(
                hint="" if request == self._asked else "out of date: r runs again"
            )
        elif workspace.facts["rows"] * len(workspace.facts["columns"]) <= _STARTS_ITSELF_CELLS:
            self.action_run()
        else:
            self.findings.report(None)
            self.show_no_data("Press r to compare the models. Esc stops them at any time.")

    def action_run(self) -> None:
        if self.workspace.is_ready:
            self._asked = request = self._request
            self._follows_leader = True
            self.leaderboard.fill(note("Starting…"))
            self.leaderboard.label(hint="")
            show, failed = partial(self._show, request), partial(self._failed, request)
            job = Job("compare", recorded, (compare, request), show, failed, show, request)
            self.workspace.searching.submit(job)

    def _show(self, request: Request, result: Result) -> None:
        board = result.summary[0]
        if request == self._asked and isinstance(board, Table):
            models = [entry["model"] for entry in result.document["leaderboard"]]
            self.command = result.command
            self.leaderboard.fill(table(board, models), models[0] if self._follows_leader else None)
            self.leaderboard.label(board.title)
            self.figure.display_views(result.figures)
            self.findings.report(result.findings)
            self.app.refresh_bars()

    def _failed(self, request: Request, message: str | None) -> None:
        if request == self._asked:
            if message or not self.command:
                self.leaderboard.fill(note(message or "Stopped."))
            self.leaderboard.label(hint="stopped: r runs again")

    @on(Menu.Moved, "#leaderboard")
    def _stop_following(self) -> None:
        self._follows_leader = False

    @on(Form.Changed, "#rules")
    def _change_rule(self, event: Form.Changed) -> None:
        if event.name == "budget" and isinstance(event.value, float | int):
            self._budget = event.value
            self.sync()
        else:
            self.workspace.change(**changes_for(event.name, event.value))

    @on(Form.Changed, "#entrants")
    def _change_entrants(self, event: Form.Changed) -> None:
        self._left_out ^= {event.name}
        self.sync()

    @property
    def _model(self) -> str | None:
        suited = [model.name for model in self.workspace.models]
        return str(self.leaderboard.current) if self.leaderboard.current in suited else None

    @on(Menu.Chosen, "#leaderboard")
    def _train(self) -> None:
        self.action_open("train")

    def action_open(self, tab: str) -> None:
        if self._model:
            self.workspace.choose_model(self._model, {})
            self.app.visit(tab)

    def action_save(self) -> None:
        if self._model:
            self.workspace.choose_model(self._model, {})  # So that Predict uses what was saved.
            self.ask_to_save(self.workspace.request)

    def action_rules(self) -> None:
        (self.leaderboard if self.rules.has_focus else self.rules).focus()

    def action_lesson(self) -> None:
        self.app.open_lesson(self._model)
