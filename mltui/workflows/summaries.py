"""The pieces that several results share: the table of metrics, titles and settings in words."""

from collections.abc import Mapping

from mltui.contract.errors import listed
from mltui.contract.params import spell
from mltui.contract.views import Cell, Table
from mltui.contract.wording import counted, format_number
from mltui.data.problem import Problem
from mltui.evaluation.metrics import METRICS, Scores
from mltui.evaluation.pipeline import Target


def metrics_table(title: str, columns: Mapping[str, Scores], target: Target, main: str) -> Table:
    """Metrics down, and the rows that they were measured on across."""
    names = list(next(iter(columns.values())).values)
    rows: list[list[Cell]] = [
        [METRICS[name].title, *(s.values[name] for s in columns.values())] for name in names
    ]
    notes = [averaging(target)] if target.classes else []
    undefined: dict[tuple[str, str], list[str]] = {}
    for heading, scores in columns.items():
        for name, why in scores.undefined.items():
            undefined.setdefault((METRICS[name].title, why), []).append(heading)
    for (metric, why), where in undefined.items():
        whose = f" for {listed(where)}" * (len(where) < len(columns))
        notes.append(f"No {metric}{whose}: {why}.")
    highlight = [names.index(main)] if main in names else []
    return Table(title, ["", *columns], rows, highlight, name="metrics", note=" ".join(notes))


def averaging(target: Target) -> str:
    if target.positive is None:
        return "Precision, recall, F1 and AUC are macro averages: each class counts alike."
    threshold = "" if target.threshold is None else f", from probability {target.threshold:g}"
    return f"The positive class is '{target.classes[target.positive]}'{threshold}."


def describe_problem(problem: Problem) -> str:
    size = f"{counted(problem.n_rows, 'row')}, {counted(len(problem.features), 'feature')}"
    return f"{problem.target} in {problem.table.name} · {size}"


def describe_settings(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={briefly(value)}" for name, value in settings.items())


def briefly(value: object) -> str:
    return format_number(value).replace(",", "") if isinstance(value, float) else spell(value)
