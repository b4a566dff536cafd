"""Recording results as they finish, and `mltui runs`."""

from collections.abc import Callable
from dataclasses import replace

from mltui.contract.errors import MltuiError
from mltui.contract.findings import Finding
from mltui.contract.progress import listening
from mltui.contract.results import Result, as_json
from mltui.contract.views import Cell, Table, Text, View
from mltui.store.runs import Run, list_runs


def recorded(workflow: Callable[..., Result], *arguments: object) -> Result:
    """Run a workflow, keeping each result that it announces, so that a cut loses none of them."""
    run = Run()
    trouble: list[Finding] = []

    def keep(event: object) -> None:
        if isinstance(event, Result) and event.headline and not trouble:
            try:
                run.record(event)
            except (MltuiError, TypeError) as error:
                trouble.append(Finding("not_recorded", f"This run is not in the history. {error}"))

    with listening(keep):
        result = workflow(*arguments)
    keep(replace(result, headline=result.headline or "no score"))
    in_json = [*result.document.get("findings", ()), *as_json(trouble)]
    document = result.document | {"findings": in_json}
    return replace(result, document=document, findings=[*result.findings, *trouble])


def runs(most: int) -> Result:
    entries = list_runs(most)
    rows: list[list[Cell]] = [[entry.id, entry.when, entry.what] for entry in entries]
    view: View = Table("", ("id", "when", "what"), rows, note="`mltui runs ID` shows one in full.")
    if not entries:
        view = Text("", "No runs yet. Each train, compare and tune will be listed here.")
    return Result("runs", "", "", as_json(entries), [view])
