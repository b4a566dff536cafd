"""Predict: one editable row, or a whole file, with the current model or a saved one."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from mltui.contract.results import Result
from mltui.data.request import Request
from mltui.render.page import draw_page
from mltui.ui.lanes import Job
from mltui.ui.screens.dialogs import PathPrompt, Prompt
from mltui.ui.screens.tab import DataBoundTab
from mltui.ui.widgets.figure import Figure
from mltui.ui.widgets.form import Form
from mltui.workflows.predict import ModelSource, predict_file
from mltui.workflows.predict_row import RowForm, predict_row, row_form

_HERE = "Here, n maps renamed columns, and the Reading pane of Data sets the order of dates."


class PredictTab(DataBoundTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "f",
            "predict_file",
            "predict a file",
            tooltip="write a CSV with a prediction for each row",
        ),
        Binding("s", "save", "save"),
        Binding("o", "open", "open a model", tooltip="a saved one, in place of the current one"),
        Binding(
            "n",
            "rename",
            "renamed columns",
            tooltip="say which of a file's columns stand for the model's",
        ),
        Binding("u", "use_current", "use the current model"),
    ]

    def __init__(self) -> None:
        super().__init__()
        about = "A row to predict, starting from typical values. Change any of them."
        self.row = Form("Row", about, classes="side")
        self.answer = Figure("The prediction, how sure it is, and why.", classes="main")
        self._saved: Path | None = None
        self._set_aside = Request()
        self._renamed: tuple[tuple[str, str], ...] = ()
        self._model: ModelSource | None = None

    def compose(self) -> ComposeResult:
        yield self.row
        yield Vertical(self.answer, self.findings)

    def take_focus(self) -> None:
        self.row.focus()

    def sync(self) -> None:
        request, before = self.workspace.request, self._set_aside
        if request.data != before.data or (before.model and request != before):
            self._saved = None  # Later work is what the user now means.
        self._use(self._saved) if self._saved else super().sync()

    def sync_with_data(self) -> None:
        self._use(self.workspace.request)

    def show_no_data(self, message: str | None) -> None:
        self._model = None
        self.row.present([], {})
        self.row.label("Row")
        self.answer.say(message or "Stopped. Press u to try again.")

    def _use(self, model: ModelSource) -> None:
        if model != self._model:
            self.show_no_data("Getting the model ready…")
            self._model, self.command = model, ""
            ready = partial(self._ready, model)
            self.workspace.working.submit(Job("form", row_form, (model,), ready, self.show_no_data))

    def _ready(self, model: ModelSource, form: RowForm) -> None:
        if model == self._model:
            self.row.present(form.fields, {})
            self.row.label(form.title + (f" · {model.name}" if isinstance(model, Path) else ""))
            self.on_form_changed()

    def on_form_changed(self) -> None:
        def failed(message: str | None) -> None:
            self.answer.say(message or "Stopped.")

        arguments = (self._model, dict(self.row.values))
        self.workspace.working.submit(Job("row", predict_row, arguments, self._show, failed))

    def _show(self, result: Result) -> None:
        self.command, page = result.command, replace(result, findings=(), command="")
        self.answer.label("Prediction")
        self.answer.show(lambda width, _, look: draw_page(page, width, look))
        self.findings.report(result.findings)
        self.app.refresh_bars()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = {
            "predict_file": bool(self.row.fields),
            "save": bool(self.row.fields) and not self._saved,
            "use_current": self._saved is not None or self._model is None,
        }
        return applies[action] if action in applies else super().check_action(action, parameters)

    def action_open(self) -> None:
        def opened(path: str) -> None:
            self._saved, self._model, self._set_aside = Path(path), None, self.workspace.request
            self.sync()

        self.app.push_screen(PathPrompt("Open a saved model", opened))

    def action_use_current(self) -> None:
        self._saved = None
        self.sync()

    def action_save(self) -> None:
        if isinstance(self._model, Request):
            self.ask_to_save(self._model)

    def action_rename(self) -> None:
        def accept(text: str) -> None:
            pairs = [pair.strip() for pair in text.split(";") if pair.strip()]
            self._renamed = Request.from_keywords(None, {"rename": pairs}).rename

        current = "; ".join(map("=".join, self._renamed))
        hint = "The file's name, then the model's, such as amount=price. Separate several with ;"
        self.app.push_screen(Prompt("Renamed columns", accept, current, hint))

    def action_predict_file(self) -> None:
        def write(source: str, output: str) -> None:
            def done(result: Result) -> None:
                self._show(replace(result, title=f"{result.title}, in {output}"))

            def failed(message: str | None) -> None:
                self.answer.say(f"{message}\n\n{_HERE}" if message else "Stopped.", "Not predicted")

            given = self.workspace.request
            request = Request(source, rename=self._renamed, dates=given.dates)
            arguments = (self._model, request, Path(output))
            job = Job(f"predict {output}", predict_file, arguments, done, failed)
            self.workspace.working.submit(job)

        def ask_where(source: str) -> None:
            name = str(Path(source).with_name(f"{Path(source).stem}_predicted.csv"))
            prompt = PathPrompt(
                "Write the predictions to", partial(write, source), name, writes=True
            )
            self.app.call_after_refresh(self.app.push_screen, prompt)

        self.app.push_screen(PathPrompt("Predict the rows of", ask_where))
