"""Any view, at any size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.segment import Segment
from rich.text import Text as StyledText

from mltui.contract.findings import Finding
from mltui.contract.views import (
    Bars,
    Coefficients,
    Confusion,
    Heatmap,
    Markdown,
    Plot,
    Table,
    Text,
    Tree,
    View,
)
from mltui.render.bars import draw_bars
from mltui.render.grids import draw_confusion, draw_heatmap
from mltui.render.layout import Line, clipped, in_look, lines_of
from mltui.render.look import Look, style
from mltui.render.markdown import draw_markdown
from mltui.render.plots import Area, draw_plot
from mltui.render.rules import draw_tree
from mltui.render.tables import draw_coefficients, draw_table

_NARROWEST = 16


@dataclass(frozen=True, eq=False)
class Drawing:
    lines: list[Line]
    area: Area | None = None

    @property
    def text(self) -> str:
        return "\n".join("".join(part.text for part in line).rstrip() for line in self.lines)


def draw(view: View, width: int, height: int, look: Look, titled: bool = True) -> Drawing:
    """Plots fill `height`. Views made of text take the lines that they need, more or fewer."""
    width = max(width, _NARROWEST)
    title = clipped(look.text(view.title), width)
    above = [[Segment(title, style(None, bold=True))]] if titled and title else []
    below = lines_of(StyledText(look.text(view.note), look.muted), width) if view.note else []
    if isinstance(view, Plot) and height - len(above) - len(below) < 14:
        short = clipped(look.text(view.note), width)  # The plot needs the room more.
        below = [[Segment(short, look.muted)]] if below and height > 10 else []
    height -= len(above) + len(below)
    area = None
    match view:
        case Plot():
            body, area = draw_plot(view, width, height, look)
            area = replace(area, top=area.top + len(above))
        case Table():
            body = draw_table(view, width, look)
        case Coefficients():
            body = draw_coefficients(view, width, look)
        case Bars():
            body = draw_bars(view, width, height, look)
        case Tree():
            body = draw_tree(view, width, look)
        case Heatmap():
            body = draw_heatmap(view, width, height, look)
        case Confusion():
            body = draw_confusion(view, width, height, look)
        case Text():
            body = lines_of(StyledText(look.text(view.text)), width)
        case Markdown():
            body = draw_markdown(view.source, width, look)
        case _:
            body = []
    return Drawing(in_look([*above, *body, *below], look), area)


def draw_findings(findings: Sequence[Finding], width: int, look: Look) -> list[Line]:
    lines: list[Line] = []
    for finding in findings:
        text = StyledText(look.text(finding.message), look.muted if finding.is_routine else "")
        sign = Segment("· ", look.muted) if finding.is_routine else Segment("! ", look.ink(1))
        if finding.lesson and not finding.is_routine:
            text.append(f" (mltui\u00a0learn\u00a0{look.text(finding.lesson)})", look.muted)
        for place, line in enumerate(lines_of(text, max(width, _NARROWEST) - 2)):
            spaced = [Segment(part.text.replace("\u00a0", " "), part.style) for part in line]
            lines.append([Segment("  ") if place else sign, *spaced])
    return in_look(lines, look)
