"""Drawn lines as text for a stream."""

from rich.color import ColorSystem

from mltui.render.layout import Line
from mltui.render.look import Look

_SYSTEMS = {
    "truecolor": ColorSystem.TRUECOLOR,
    "256": ColorSystem.EIGHT_BIT,
    "16": ColorSystem.STANDARD,
}


def as_ansi(lines: list[Line], look: Look | None) -> str:
    """With escape codes for `look`, or with none for a file or a pipe."""
    system = _SYSTEMS.get(look.depth) if look else None
    texts = (
        "".join(p.style.render(p.text, color_system=system) if p.style else p.text for p in line)
        for line in lines
    )
    return "".join(f"{text.rstrip(' ')}\n" for text in texts)
