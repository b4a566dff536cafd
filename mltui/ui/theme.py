"""The app's colours and characters, for each kind of terminal."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from mltui.render.look import Look
from mltui.render.plain import ascii_cells


def theme_for(look: Look) -> Theme:
    name = "mltui-light" if look.light else "mltui-dark"
    if not look.fills:
        base = BUILTIN_THEMES["ansi-light" if look.light else "ansi-dark"]
        variables = {**base.variables, "frame": "ansi_default", "quiet": "ansi_default"}
        primary = "ansi_blue" if look.light else "ansi_cyan"
        return Theme(**{**vars(base), "name": name, "primary": primary, "variables": variables})
    return Theme(
        name,
        primary=look.color(0) or "",
        foreground=look.shade("text"),
        background=look.shade("background"),
        surface=look.shade("background"),
        dark=not look.light,
        variables={"frame": look.shade("faint") or "", "quiet": look.shade("muted") or ""},
    )


class AsciiOnly(LineFilter):
    """Catches what Textual draws by itself, such as borders and scroll bars."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(ascii_cells(text), style, control) for text, style, control in segments]
