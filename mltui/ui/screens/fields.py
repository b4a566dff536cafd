"""A request's options as the fields of a form."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mltui.contract.params import Param, Value
from mltui.data.request import SCHEMES, Request, options
from mltui.evaluation.metrics import metrics_for

AUTO = "auto"
_OPTIONS = {entry.name: option for entry, option in options()}
_SEPARATORS = ("comma", "semicolon", "tab", "bar", "space")


def _field(name: str, default: Value, *choices: Value, **details: Any) -> Param:
    option = _OPTIONS[name]
    base = option.valid or Param(name, None, "choice")
    if details.get("kind", base.kind) == "choice":
        choices = (default, *(choices or base.choices))
    return replace(base, name=name, default=default, choices=choices, help=option.help, **details)


def reading_fields() -> list[Param]:
    return [
        _field("task", AUTO),
        _field("sep", AUTO, *_SEPARATORS),
        _field("decimal", AUTO),
        _field("dates", AUTO),
        _field("header", AUTO, True, False),
        _field("sheet", AUTO, kind="text"),
        _field("encoding", AUTO, kind="text"),
    ]


def validation_fields(request: Request, facts: dict[str, Any]) -> list[Param]:
    classes = facts["classes"]
    others = [column for column in facts["columns"] if column["role"] != "target"]

    def columns(*kinds: str) -> list[str]:
        return [column["name"] for column in others if column["kind"] in kinds]

    metrics = [metric.name for metric in metrics_for(facts["task"])]
    schemes = [scheme for scheme in SCHEMES if classes or scheme != "stratified"]
    fields = [
        _field("cv", AUTO, *schemes),
        _field("test_size", 0.2, step=0.05) if request.cv == "holdout" else _field("folds", 5),
        _field("metric", *metrics),
        _field("group", None, *columns("category", "id", "number", "date")),
        _field("time", None, *columns("date", "number", "id")),
        _field("seed", 0),
        _field("weight", None, *columns("number")),
    ]
    if classes:
        fields += [_field("balance", False, True), _field("positive", AUTO, *classes)]
        fields += [_field("threshold", 0.5, step=0.05)] * (len(classes) == 2)
    else:
        fields.append(_field("log_target", False, True))
    return [*fields, _field("no_scale", False, True)]


def values_of(request: Request, fields: Sequence[Param]) -> dict[str, Value]:
    given = {f.name: getattr(request, f.name) for f in fields}
    given["header"] = request.header or (False if request.no_header else None)
    return {name: value for name, value in given.items() if value is not None}


def changes_for(name: str, value: Value) -> dict[str, Any]:
    """The changes to a request when a field takes a value."""
    if name == "header":
        return {"header": value is True, "no_header": value is False}
    is_default = value in (AUTO, "") or (name, value) == ("threshold", 0.5)
    changes: dict[str, Any] = {name: None if is_default else value}
    if name == "task":  # These belong to one kind of target.
        of_target = ("positive", "threshold", "balance", "log_target", "metric", "cv")
        changes |= {option: getattr(Request, option) for option in of_target}
    return changes
