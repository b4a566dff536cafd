"""What can be opened from any tab: the palette, the help, past runs and the plugins."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mltui.contract.errors import MltuiError
from mltui.contract.params import spell
from mltui.contract.results import Result
from mltui.contract.views import Table, Text, View
from mltui.data.request import Request
from mltui.render.page import draw_page
from mltui.store.runs import list_runs, load_run
from mltui.ui.screens.dialogs import Picker, Reader
from mltui.ui.widgets.form import Form
from mltui.workflows.listings import plugins_table

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp

_RUNS_LISTED = 200


def show_palette(app: MltuiApp) -> None:
    workspace, shelf = app.workspace, app.workspace.shelf

    def train(model: str) -> None:
        workspace.choose_model(model)
        app.action_tab("train")

    def open_sample(name: str) -> None:
        workspace.open(Request(name))
        app.action_tab("data")

    actions: dict[str, Callable[[], object]] = {}
    for node, binding, *_ in app.screen.active_bindings.values():
        if binding.description[:1].islower() and "palette" not in binding.action:
            name = f"{binding.description.capitalize()}  ({app.get_key_display(binding)})"
            actions[name] = partial(app.run_action, binding.action, node)
    actions |= {f"Go to {name.capitalize()}": partial(app.action_tab, name) for name in app.TABS}
    actions |= {f"Train {name}": partial(train, name) for name in shelf.algorithms}
    actions |= {f"Open the sample {name}": partial(open_sample, name) for name in shelf.samples}
    for lesson in shelf.lessons.values():
        also = f"  ({', '.join(lesson.synonyms)})" if lesson.synonyms else ""
        actions[f"Learn {lesson.title}{also}"] = partial(app.open_lesson, lesson.id)
    options = [(name, name) for name in actions]
    app.push_screen(Picker("Find anything", options, lambda name: actions[name]()))


def show_help(app: MltuiApp) -> None:
    focused = app.focused
    views: list[View] = [Text("", about)] if (about := getattr(focused, "about", "")) else []
    if isinstance(focused, Form) and (field := focused.field):
        takes = f"It takes {field.allowed}. Its default is {spell(field.default) or 'empty'}."
        views.append(Text(field.name, f"{field.help} {takes}".strip()))
    elif model := app.workspace.shelf.algorithms.get(str(getattr(focused, "current", ""))):
        views.append(Text(model.title, model.summary))
    bindings = (active.binding for active in app.screen.active_bindings.values())
    longer = {
        one.description: f"{one.description}: {one.tooltip}" for one in bindings if one.tooltip
    }
    keys = [("1 to 6", "open a tab"), ("Tab", "go to the next pane"), *app.key_hints(False)]
    views.append(Table("Keys", ("", ""), [(key, longer.get(does, does)) for key, does in keys]))
    _read(app, "Help", Result("help", "", "", None, views))


def show_plugins(app: MltuiApp) -> None:
    table = plugins_table(app.workspace.shelf.plugins)
    _read(app, "Plugins", Result("plugins", "", "", None, [table]))


def show_runs(app: MltuiApp) -> None:
    def reopen(run_id: int) -> None:
        try:
            _read(app, f"Run {run_id}", load_run(run_id))
        except MltuiError as error:
            app.complain(str(error))

    options = [(run.id, f"{run.id}  {run.when}  {run.what}") for run in list_runs(_RUNS_LISTED)]
    app.push_screen(Picker("Past runs", options, reopen))


def _read(app: MltuiApp, heading: str, result: Result) -> None:
    app.push_screen(Reader(heading, lambda width, _, look: draw_page(result, width, look)))
