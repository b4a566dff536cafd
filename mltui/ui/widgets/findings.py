"""Findings, each one key away from its lesson and, for a leak, from its cure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from mltui.contract.findings import Finding
from mltui.render.draw import draw_findings
from mltui.ui.widgets.menu import Menu, note

_IN_THE_APP = {
    **dict.fromkeys(("leak", "near_leak"), " Press x to drop it."),
    "ambiguous": " Here, set it in the Reading pane of Data.",
    "placeholder": " In Data, k sets the kind and m names what is missing.",
    "mixed_dates": " Here, set time in Train or Compare.",
    "groups": " Here, set group in Train or Compare.",
}


class Findings(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "lesson", key_display="⏎")]

    def __init__(self, **options: Any) -> None:
        about = "What could make the result untrustworthy. Enter opens the lesson on it."
        super().__init__("Findings", about, steady=False, **options)
        self.findings: Sequence[Finding] = ()

    @property
    def leaks(self) -> list[str]:
        return [name for f in self.findings if f.code.endswith("leak") for name in f.columns]

    def report(self, findings: Sequence[Finding] | None) -> None:
        """None means that there is nothing to judge yet."""
        self.findings = findings or ()
        shown = [
            replace(f, lesson=None, message=f.message + _IN_THE_APP.get(f.code, ""))
            for f in self.findings
        ]
        serious = sum(not finding.is_routine for finding in shown)
        self.label(f"Findings: {serious}" if serious else "Findings")
        self.set_class(not shown, "-empty")
        if shown:
            self.fill(
                lambda width, look: [
                    (i, draw_findings([f], width, look)) for i, f in enumerate(shown)
                ]
            )
        else:
            self.fill(note("" if findings is None else "✓ No findings."))

    def action_choose(self) -> None:
        chosen = self.current
        if isinstance(chosen, int) and chosen < len(self.findings):
            self.app.open_lesson(self.findings[chosen].lesson)
