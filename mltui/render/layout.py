"""Laying text out in lines of cells."""

import io
import re

from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.segment import Segment

from mltui.render.look import Look
from mltui.render.plain import ascii_cells

Line = list[Segment]

_COMPARISON = re.compile(r" [≤<>=]=? -?\d\S*$")
_CONSOLE = Console(file=io.StringIO(), color_system="truecolor", markup=False, highlight=False)


def lines_of(renderable: RenderableType, width: int) -> list[Line]:
    return _CONSOLE.render_lines(renderable, _CONSOLE.options.update_width(width), pad=False)


def clipped(text: str, width: int) -> str:
    """One line of at most `width` cells. Of `name > 42`, the name gives way and not the number."""
    text = text.replace("\n", " ")
    if cell_len(text) <= width:
        return text
    end = found[0] if (found := _COMPARISON.search(text)) and len(found[0]) + 4 < width else ""
    return set_cell_size(text, max(width - 1 - len(end), 0)) + "…" + end


def padded(text: str, width: int, align: str = "<") -> str:
    """Exactly `width` cells. Unlike str.format, it knows that some characters are two wide."""
    text = clipped(text, width)
    gap = width - cell_len(text)
    left = {"<": 0, "^": gap // 2, ">": gap}[align]
    return " " * left + text + " " * (gap - left)


def fitted(lines: list[Line], height: int, look: Look) -> list[Line]:
    """Exactly `height` lines. If some had to go, the last says so."""
    if len(lines) <= height or height <= 0:
        return [*lines, *[[]] * height][: max(height, 0)]
    sign = Segment(look.text(" … z shows more"), look.muted)
    widest = max(map(Segment.get_line_length, lines))
    room = min(Segment.get_line_length(lines[height - 1]), widest - sign.cell_length)
    return [
        *lines[: height - 1],
        [*Segment.adjust_line_length(lines[height - 1], max(room, 0)), sign],
    ]


def in_look(lines: list[Line], look: Look) -> list[Line]:
    """Finished lines, with any glyph that the terminal lacks replaced by a plain one."""
    if not look.ascii:
        return lines
    return [[Segment(ascii_cells(part.text), part.style) for part in line] for line in lines]
