"""The outcome of a workflow as plain data: what is printed, shown, exported and remembered."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from mltui.contract.findings import Finding
from mltui.contract.views import View


@dataclass(frozen=True, eq=False)
class Result:
    """`document` is what --json prints, and `command` repeats the work.

    `summary` holds the numbers and `figures` the pictures that were asked for, of those `offered`.
    """

    kind: str
    title: str
    command: str
    document: Any
    summary: Sequence[View] = ()
    figures: Sequence[View] = ()
    findings: Sequence[Finding] = ()
    offered: Sequence[str] = ()
    headline: str = ""
    finished: bool = True

    def __post_init__(self) -> None:
        vars(self)["findings"] = sorted(self.findings, key=lambda finding: finding.is_routine)


def as_json(value: Any) -> Any:
    """Strict JSON data: dataclasses become objects, and NaN and infinity become null."""
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "tolist"):
        return as_json(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def settings_json(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings keep an infinite value, as the text that would be typed for it."""
    return {
        name: "inf" if value == math.inf else as_json(value) for name, value in settings.items()
    }
