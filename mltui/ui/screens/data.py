"""Data: choose a file, see how it was read, and change any decision in place."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from mltui.contract.errors import InputError
from mltui.contract.results import Result
from mltui.data.request import KINDS, Request
from mltui.ui.lanes import Job
from mltui.ui.screens.dialogs import PathPrompt, Picker, Prompt
from mltui.ui.screens.fields import changes_for, reading_fields, values_of
from mltui.ui.screens.tab import DataBoundTab
from mltui.ui.widgets.figure import Figure
from mltui.ui.widgets.form import Form
from mltui.ui.widgets.menu import Menu, names, note, table
from mltui.ui.widgets.rows import Rows
from mltui.workflows.describe import columns_table
from mltui.workflows.figures.columns import column_figure


class DataTab(DataBoundTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "open", "open", tooltip="a file of yours"),
        Binding("t", "target", "target", tooltip="predict this column"),
        Binding("space", "use", "use, drop", tooltip="use this column, or leave it out"),
        Binding("k", "kind", "kind", tooltip="read this column as another kind"),
        Binding("m", "missing", "missing", tooltip="name cells of this column that mean no value"),
        Binding("v", "rows", "rows", tooltip="show the rows as they were read"),
        Binding("s", "samples", "samples"),
        Binding("r", "reread", "read the file again", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.samples = Menu("Data sets", "Enter opens one, and o a file of yours.", id="samples")
        about = "How the file is read, and whether the target is a number or a class."
        self.reading = Form("Reading", about, steady=False)
        about = "Each column, as it was understood. Change its role or its kind in place."
        self.columns = Menu("Columns", about, id="columns", classes="aside")
        self.figure = Figure("The chosen column against the target.", classes="main")
        self.rows = Rows()
        self._shown: Result | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self.samples, self.reading, classes="side")
        yield Vertical(self.columns, self.figure, self.rows, self.findings)

    def on_mount(self) -> None:
        self.rows.display = False

    def take_focus(self) -> None:
        is_sample = self.workspace.request.data in self.workspace.shelf.samples
        (self.samples if is_sample else self.columns).focus()

    def sync(self) -> None:
        workspace = self.workspace
        sources = dict.fromkeys([*workspace.own_files, *workspace.shelf.samples])
        self.samples.fill(
            names((data, Path(str(data)).name) for data in sources), workspace.request.data
        )
        fields = reading_fields()
        self.reading.present(fields, values_of(self.workspace.request, fields))
        super().sync()

    def show_no_data(self, message: str) -> None:
        self._shown = None
        self.columns.label("Columns", "")
        self.columns.fill(note(message))
        self.figure.say("")
        self.rows.point_to(Request(), 0, [])

    def sync_with_data(self) -> None:
        description, facts = self.workspace.description, self.workspace.facts
        if description is None or description is self._shown:
            return
        self._shown, self.command = description, description.command
        view = replace(
            columns_table(facts["columns"]), note=f"Read as {'; '.join(facts['notes'])}."
        )
        self.columns.fill(table(view, [column["name"] for column in facts["columns"]], wrap=False))
        self.columns.label(description.title)
        self.findings.report(description.findings)
        kinds = [(column["name"], column["kind"]) for column in facts["columns"]]
        self.rows.point_to(self.workspace.request.only("reading"), facts["rows"], kinds)
        self._show_column()

    @property
    def column(self) -> dict[str, Any] | None:
        columns = self.workspace.facts.get("columns", [])
        found = (column for column in columns if column["name"] == self.columns.current)
        return next(found, next(iter(columns), None))

    @on(Menu.Moved, "#columns")
    def _show_column(self) -> None:
        if column := self.column:
            self.columns.label(hint="; ".join([*column["notes"], column["values"]]))
            self.workspace.working.submit(
                Job(
                    "column",
                    column_figure,
                    (self.workspace.request, column["name"]),
                    lambda view: self.figure.display_views([view]),
                    lambda message: self.figure.say(message or ""),
                )
            )

    @on(Menu.Moved, "#samples")
    def _preview(self, event: Menu.Moved) -> None:
        if sample := self.workspace.shelf.samples.get(event.key):
            self.app.say(f"{sample.about} · {sample.rows:,} rows · {sample.task}. Enter opens it.")

    @on(Menu.Chosen, "#samples")
    def _open_sample(self, event: Menu.Chosen) -> None:
        self.workspace.open(self.workspace.own_files.get(event.key, Request(event.key)))
        self.columns.focus()

    def on_form_changed(self, event: Form.Changed) -> None:
        self.workspace.change(**changes_for(event.name, event.value))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("target", "use", "kind", "missing"):
            return self.column is not None
        return super().check_action(action, parameters)

    def action_open(self) -> None:
        def opened(path: str) -> None:
            self.workspace.open(Request(path))
            self.columns.focus()

        self.app.push_screen(PathPrompt("Open a file", opened))

    def action_samples(self) -> None:
        self.samples.focus()

    def action_reread(self) -> None:
        self.workspace.reread()

    def action_rows(self) -> None:
        self.rows.display, self.figure.display = self.figure.display, self.rows.display
        (self.rows if self.rows.display else self.columns).focus()

    def action_target(self) -> None:
        if column := self.column:
            features = tuple(f for f in self.workspace.request.features if f != column["name"])
            self.workspace.change(
                **changes_for("task", None), target=column["name"], features=features
            )

    def action_use(self) -> None:
        """A column that was left out unasked comes back only by being named, with the others."""
        column, request = self.column, self.workspace.request
        if column is None or column["role"] not in ("feature", "unused"):
            self.app.complain("That column has another role, so it is not a feature.")
        elif column["role"] == "feature":
            self.workspace.change(drop=(*request.drop, column["name"]))
        elif column["name"] in request.drop:
            self.workspace.change(drop=tuple(n for n in request.drop if n != column["name"]))
        else:
            used = [c["name"] for c in self.workspace.facts["columns"] if c["role"] == "feature"]
            self.workspace.change(features=(*used, column["name"]), drop=())

    def action_kind(self) -> None:
        name = self.column["name"] if self.column else ""

        def chosen(kind: str) -> None:
            kinds = dict(self.workspace.request.kind) | {name: kind}
            self.workspace.try_change(kind=tuple(p for p in kinds.items() if p[1] in KINDS))

        now = self.column["kind"] if self.column else ""
        options = [(kind, kind) for kind in dict.fromkeys([now, *KINDS, "as the reader decides"])]
        self.app.push_screen(Picker(f"Read {name} as", options, chosen))

    def action_missing(self) -> None:
        own = f"{self.column['name'] if self.column else ''}="
        tokens = self.workspace.request.missing

        def accept(text: str) -> None:
            if "=" in text:
                raise InputError("A token cannot hold =.")
            kept = [token for token in tokens if not token.startswith(own)]
            typed = (token.strip().strip('"') for token in text.split(";") if token.strip())
            self.workspace.change(missing=(*kept, *(own + token for token in typed)))

        current = ";".join(t.removeprefix(own) or '""' for t in tokens if t.startswith(own))
        hint = 'Cells to read as missing, such as -999;none. With "", NA and the like are kept.'
        self.app.push_screen(Prompt(f"Missing in {own[:-1]}", accept, current, hint))
