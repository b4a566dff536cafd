"""`mltui describe`: how a file was read, and what each column holds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mltui.checks.leakage import giveaways
from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.results import Result, as_json
from mltui.contract.views import Cell, Table, Text
from mltui.contract.wording import counted, format_number
from mltui.data.problem import choose_features, guess_task, pose
from mltui.data.request import Request
from mltui.data.table import Column, Table as DataTable, spell_date
from mltui.store.models import MODEL_FORMAT
from mltui.workflows.describe_model import describe_model
from mltui.workflows.figures.framing import sample_of
from mltui.workflows.sources import command_for, locate, open_table, with_target

_BARS = "▁▂▃▄▅▆"
_BINS = 8


def describe(request: Request) -> Result:
    source = locate(request.data)
    if isinstance(source, Path) and MODEL_FORMAT.holds(source):
        return describe_model(source)
    request = with_target(request)
    table = open_table(request)
    target = table[request.target] if request.target else None
    features, findings, task, classes = _judged(table, target, request)
    roles = dict.fromkeys(features, "feature")
    for role in ("weight", "group", "target"):
        if name := getattr(request, role):
            roles[table[name].name] = role
    columns = [_summary(column, roles.get(column.name, "unused")) for column in table.columns]
    document = {
        "name": table.name,
        "rows": table.n_rows,
        "target": target and target.name,
        "task": task,
        "classes": classes,
        "notes": table.notes,
        "columns": columns,
        "findings": findings,
    }
    title = f"{table.name} · {counted(table.n_rows, 'row')}, {counted(len(columns), 'column')}"
    summary = [columns_table(columns), Text("", f"Read as {'; '.join(table.notes)}.")]
    command = command_for("describe", request)
    return Result("describe", title, command, as_json(document), summary, (), findings)


def overview(request: Request) -> Result:
    """The description that the app works from. Without a target, it takes the last column."""
    request = with_target(request)
    return describe(replace(request, target=request.target or open_table(request).columns[-1].name))


def _judged(
    table: DataTable, target: Column | None, request: Request
) -> tuple[list[str], list[Finding], str | None, tuple[str, ...]]:
    """Features, findings, task and classes. What would stop training is only a finding here."""
    features, left_out = choose_features(table, target.name if target else None, request)
    findings = [*table.findings, *left_out]
    for column in table.columns:
        findings += column.findings
        if column.question:
            findings.append(Finding("ambiguous", column.question, (column.name,), "preprocessing"))
    task = request.task or (guess_task(target) if target else None)
    classes: tuple[str, ...] = ()
    if target:
        try:
            problem = pose(table, request)
            findings = [*giveaways(problem), *findings, *problem.findings]
            features, classes = problem.columns, problem.classes
        except InputError as error:
            if all(finding.message != str(error) for finding in findings):
                findings.insert(
                    0, Finding("cannot_train", str(error), (target.name,), "supervised_learning")
                )
    return [column.name for column in features], list(dict.fromkeys(findings)), task, classes


def _summary(column: Column, role: str) -> dict[str, Any]:
    values = column.values[~column.absent]
    summary: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind,
        "missing": int(column.absent.sum()),
        "distinct": column.distinct,
        "role": role,
        "notes": column.notes,
    }
    if len(values) == 0:
        return summary | {"histogram": [], "values": ""}
    if column.labels is not None:
        counts = np.bincount(values)
        commonest = np.argsort(-counts, kind="stable")[: min(_BINS, column.distinct)].tolist()
        shown = ", ".join(column.labels[code][:40] for code in commonest[:4])
        return summary | {
            "histogram": counts[commonest],
            "values": shown + ", …" * (len(commonest) > 4),
        }
    low, high = float(values.min()), float(values.max())
    if column.kind == "number":
        summary |= {"mean": float(values.mean()), "min": low, "max": high}
    spell = spell_date if column.kind == "date" else _plainly
    shares = (values[sample_of(len(values), 100_000)] - low) / (high - low or 1)
    histogram = np.histogram(shares, _BINS, (0, 1))[0]
    return summary | {"histogram": histogram, "values": f"{spell(low)} to {spell(high)}"}


def _plainly(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 10_000 else format_number(value)


def columns_table(columns: list[dict[str, Any]]) -> Table:
    rows: list[list[Cell]] = [
        [
            column["name"],
            column["kind"],
            {"feature": "use", "unused": "–"}.get(column["role"], column["role"]),
            column["missing"],
            column["distinct"],
            _sparkline(column["histogram"]),
            "; ".join([column["values"], *column["notes"]]),
        ]
        for column in columns
    ]
    names = ("column", "kind", "role", "missing", "distinct", "shape", "values")
    targets = [place for place, column in enumerate(columns) if column["role"] == "target"]
    return Table("", names, rows, targets, name="columns")


def _sparkline(counts: list[int]) -> str:
    most = max(counts, default=1)
    return "".join(_BARS[count * (len(_BARS) - 1) // most] if count else " " for count in counts)


def page_of_rows(request: Request, first: int, count: int) -> list[list[str]]:
    """Some rows as they were understood, for the app to scroll through."""
    table = open_table(request)
    rows = range(first, min(first + count, table.n_rows))
    return [[column.cell(row)[:80] for column in table.columns] for row in rows]
