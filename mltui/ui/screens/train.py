"""Train: one model, its settings, and everything that can be seen of its fit."""

import time
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from mltui.contract.params import Param
from mltui.contract.results import Result
from mltui.contract.views import Table, Text, View
from mltui.data.request import Request
from mltui.evaluation.metrics import METRICS, metrics_for
from mltui.evaluation.splits import LESSONS
from mltui.ui.lanes import Job
from mltui.ui.screens.dialogs import Picker
from mltui.ui.screens.fields import changes_for, validation_fields, values_of
from mltui.ui.screens.tab import DataBoundTab
from mltui.ui.widgets.form import Form
from mltui.ui.widgets.gallery import Gallery
from mltui.ui.widgets.menu import Menu, names, note, table
from mltui.workflows.history import recorded
from mltui.workflows.train import figure, train_and_show

_QUICK_SECONDS = 4.0


class TrainTab(DataBoundTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right_square_bracket", "turn(1)", "figures", key_display="[ ]"),
        Binding("left_square_bracket", "turn(-1)", show=False),
        Binding("a", "axes", "axes", tooltip="choose the columns that the figure shows"),
        Binding("s", "save", "save", tooltip="write the model, fitted to all rows"),
        Binding("l", "lesson", "lesson", tooltip="on whatever has the focus"),
        Binding(
            "plus,equals_sign",
            "threshold(1)",
            "threshold",
            key_display="+ -",
            tooltip="the probability from which a row counts as positive",
        ),
        Binding("minus", "threshold(-1)", show=False),
        Binding("r", "run", "run", tooltip="fit again"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.models = Menu("Models", "The models that suit the target.", id="models")
        about = "The model's own settings. A change refits at once, if the last fit was quick."
        self.settings = Form("Settings", about, steady=False, id="settings")
        about = "How the model is judged, and how rows and the target are treated."
        self.validation = Form("Validation", about, steady=False, id="validation")
        self.gallery = Gallery(classes="main")
        about = "Trust the validation column: it is measured on rows that the model never saw."
        self.metrics = Menu("Metrics", about, steady=False, id="metrics")
        self.result: Result | None = None
        self._asked: Request | None = None
        self._fitted: Request | None = None
        self._slow: set[tuple[object, str | None]] = set()
        self._axes, self._subject = "", object()

    def compose(self) -> ComposeResult:
        yield Vertical(self.models, self.settings, self.validation, classes="side")
        yield self.gallery
        yield Horizontal(self.metrics, self.findings, id="verdict", classes="aside")

    def on_descendant_focus(self) -> None:
        self.set_class(self.metrics.has_focus or self.findings.has_focus, "-judging")

    def take_focus(self) -> None:
        self.models.focus()
        self._slow.clear()  # Whoever comes here with other settings has come to see them fitted.

    def action_drop_leaks(self) -> None:
        self._slow.clear()
        super().action_drop_leaks()

    def show_no_data(self, message: str) -> None:
        self._asked = None
        self._clear(message)

    def sync_with_data(self) -> None:
        workspace, request = self.workspace, self.workspace.request
        self.models.fill(
            names((model.name, model.name) for model in workspace.models), request.model
        )
        declared = workspace.shelf.algorithms[request.model or ""].params
        settings = [s for s in declared if s.task in (None, workspace.facts["task"])]
        self.settings.present(settings, dict(request.params))
        fields = validation_fields(request, workspace.facts)
        self.validation.present(fields, values_of(request, fields))
        if (subject := (request.data, request.target, workspace.facts["task"])) != self._subject:
            self._subject, self._axes, self.gallery.current = subject, "", ""
            self._clear("")
        if request == self._asked:
            return
        # Moving the threshold, or going back to the last fit, needs no new one.
        is_fitted = self._fitted and request == replace(self._fitted, threshold=request.threshold)
        if (request.data, request.model) in self._slow and not is_fitted:
            self._asked, self.command = None, ""
            self.gallery.label(hint="out of date: r refits")
            self.metrics.label("OUT OF DATE: r refits with the new settings")
        else:
            self.action_run()

    def action_run(self) -> None:
        if not self.workspace.is_ready:
            self.workspace.reread()
            return
        self._asked = request = self.workspace.request
        self.gallery.label(hint="")
        if self.result is None:
            self.gallery.say("Training…")
        self.workspace.working.submit(
            Job(
                "train",
                recorded,
                (train_and_show, request, self._wanted),
                partial(self._trained, request, time.monotonic()),
                partial(self._failed, request),
                subject=request.model,
            )
        )

    @property
    def _wanted(self) -> str:
        name = self.gallery.current
        return f"{name}:{self._axes}" if name in ("fit", "regions") else name

    def _trained(self, request: Request, started: float, result: Result) -> None:
        if request.data != self.workspace.request.data:
            return
        if not self._fitted or request.threshold == self._fitted.threshold:
            self._slow.discard((request.data, request.model))
        if time.monotonic() - max(started, self.workspace.working.compiled_at) > _QUICK_SECONDS:
            self._slow.add((request.data, request.model))
        self.result, self._fitted, self.command = result, request, result.command
        self.gallery.offered, self.gallery.current = result.offered, result.figures[0].name
        self.gallery.display_views(result.figures)
        scores, *remarks = result.summary
        assert isinstance(scores, Table)
        notes = [scores.note, *(remark.text for remark in remarks if isinstance(remark, Text))]
        keys = [metric.name for metric in metrics_for(result.document["task"])]
        self.metrics.fill(table(replace(scores, note=" ".join(notes).strip()), keys))
        self.metrics.label(scores.title)
        self.findings.report(result.findings)
        self.app.refresh_bars()

    def _failed(self, request: Request, message: str | None) -> None:
        if request == self._asked:
            self._clear(message or "Stopped. Press r to run it again.")

    def _clear(self, message: str) -> None:
        self.result, self._fitted, self.command, self.gallery.offered = None, None, "", ()
        self.gallery.say(message)
        self.metrics.fill(note(""))
        self.metrics.label("Metrics")
        self.findings.report(None)
        self.app.refresh_bars()

    def on_gallery_turned(self) -> None:
        def arrived(view: View) -> None:
            if view.name == self.gallery.current:
                self.gallery.display_views([view])

        def failed(message: str | None) -> None:
            self.gallery.say(message or "Stopped.")

        if self._fitted:
            self.gallery.repaint()
            self.app.refresh_bars()
            job = Job("figure", figure, (self._fitted, self._wanted), arrived, failed)
            self.workspace.working.submit(job)

    @on(Menu.Moved, "#models")
    def _choose_model(self, event: Menu.Moved) -> None:
        self.workspace.choose_model(event.key)

    @on(Menu.Chosen, "#models")
    def _go_to_settings(self) -> None:
        self.settings.focus()

    @on(Form.Changed, "#settings")
    def _change_setting(self) -> None:
        form = self.settings
        changed = {name: v for name, v in form.values.items() if v != form.fields[name].default}
        self.workspace.choose_model(self.workspace.request.model or "", changed)

    @on(Form.Changed, "#validation")
    def _change_option(self, event: Form.Changed) -> None:
        self.workspace.change(**changes_for(event.name, event.value))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        figure_name = self.gallery.current if self.result else ""
        applies = {
            "axes": figure_name in ("fit", "regions"),
            "threshold": "threshold" in self.validation.fields and bool(figure_name),
            "save": self.result is not None,
        }
        return applies[action] if action in applies else super().check_action(action, parameters)

    def action_turn(self, by: int) -> None:
        self.gallery.action_turn(by)

    def action_threshold(self, direction: int) -> None:
        field: Param = self.validation.fields["threshold"]
        self.validation.set_value(
            "threshold", field.stepped(self.validation.values["threshold"], direction)
        )

    def action_axes(self) -> None:
        options = [(name, name) for name in self.result.document["axes"]] if self.result else []

        def chosen(*axes: str) -> None:
            if self.gallery.current == "regions" and len(axes) == 1:
                self.app.push_screen(Picker("Up", options, partial(chosen, *axes)))
            else:
                self._axes = ",".join(axes)
                self.on_gallery_turned()

        self.app.push_screen(Picker("Across", options, chosen))

    def action_save(self) -> None:
        """What is saved has the settings on screen, even if the figure is older than they are."""
        self.ask_to_save(self.workspace.request)

    @on(Menu.Chosen, "#metrics")
    def action_lesson(self) -> None:
        """The lesson on whatever has the focus."""
        if self.findings.has_focus:
            self.findings.action_choose()
        elif self.metrics.has_focus and self.metrics.current in METRICS:
            self.app.open_lesson(METRICS[str(self.metrics.current)].lesson)
        elif self.validation.has_focus:
            self.app.open_lesson(self._lesson_on_option())
        elif self.gallery.has_focus and self.gallery.current == "assumptions":
            self.app.open_lesson("assumptions")
        else:
            self.app.open_lesson(self.workspace.request.model)

    def _lesson_on_option(self) -> str:
        option = self.validation.current
        if option == "metric":
            return METRICS[str(self.validation.values["metric"])].lesson
        if option in ("balance", "positive", "threshold"):
            return "classification_metrics"
        if option in ("weight", "log_target", "no_scale"):
            return "preprocessing" if option == "no_scale" else "assumptions"
        return LESSONS[self.result.document["cv"]] if self.result else "kfold"
