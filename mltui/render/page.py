"""A whole result as the lines that a command prints."""

from collections.abc import Iterable

from rich.segment import Segment
from rich.text import Text

from mltui.contract.results import Result
from mltui.contract.views import Plot
from mltui.render.draw import draw, draw_findings
from mltui.render.layout import Line, lines_of
from mltui.render.look import Look, style
from mltui.render.plain import printable

WIDEST = 110
PLOT_HEIGHT = 22
_OTHER_HEIGHT = 32


def draw_page(result: Result, width: int, look: Look) -> list[Line]:
    width = min(width, WIDEST)
    title = Text(look.text(result.title), style(look.color(0), bold=True))
    sections = [lines_of(title, width)] if result.title else []
    for view in (*result.figures, *result.summary):
        height = PLOT_HEIGHT if isinstance(view, Plot) else _OTHER_HEIGHT
        sections.append(draw(view, width, height, look).lines)
    sections.append(draw_findings(result.findings, width, look))
    shown = {view.name for view in result.figures}
    footer: list[Line] = []
    if others := [name for name in result.offered if name not in shown]:
        footer += lines_of(
            Text(f"More with --plot: {look.text(', '.join(others))}", look.muted), width
        )
    if result.command:  # Never wrapped or respelt, so that it can be copied.
        footer.append([Segment(f"$ {printable(result.command)}", look.muted)])
    return stacked([*sections, footer])


def stacked(sections: Iterable[list[Line]]) -> list[Line]:
    """Sections one under another, with a blank line between them."""
    return [line for section in sections if section for line in ([], *section)][1:]
