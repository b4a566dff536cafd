"""What the terminal can show, and the colours and glyphs that suit it."""

import locale
import os
import sys
from dataclasses import dataclass
from functools import cache
from typing import Literal, Self

from rich.color import Color, blend_rgb
from rich.style import Style

from mltui.render.plain import printable, spelled_in_ascii

Depth = Literal["truecolor", "256", "16", "none"]

# Hues that stay apart under the common forms of colour blindness.
_ON_DARK = ("#5ab4f0", "#f5a531", "#e87ac4", "#4fce93", "#a995fa", "#e6d95c", "#f5756e", "#4fd0d6")
_ON_LIGHT = ("#0b69b0", "#b85f00", "#b5338a", "#0d7d4d", "#6543d1", "#7d7000", "#c22f27", "#087c82")
_ANSI_ON_LIGHT = ("blue", "red", "magenta", "green", "cyan", "black", "bright_red", "bright_black")
_ANSI = ("cyan", "yellow", "magenta", "green", "bright_blue", "white", "red", "bright_cyan")
# Rounding a tint to 256 colours would merge classes, so these come from that palette itself.
_TINTS_256 = {
    False: ("#005f87", "#875f00", "#5f005f", "#005f00", "#5f5faf", "#5f5f00", "#5f0000", "#005f5f"),
    True: ("#afd7ff", "#ffd7af", "#ffd7ff", "#afffd7", "#d7d7ff", "#ffffaf", "#ffafaf", "#d7ffff"),
}
# For each role: on dark, on light, and the same two from the palette of 256.
_SHADES = {
    "background": ("#14171f", "#fbfaf7", "#121212", "#ffffff"),
    "text": ("#dfe3ec", "#23262e", "#e4e4e4", "#262626"),
    "muted": ("#8890a4", "#686e7c", "#8a8a8a", "#6c6c6c"),
    "faint": ("#4a5266", "#b4b8c2", "#4e4e4e", "#b2b2b2"),
    "selected": ("#26344d", "#dce8f5", "#303030", "#e4e4e4"),
}
BANDS = 3


@dataclass(frozen=True)
class Look:
    depth: Depth = "truecolor"
    light: bool = False
    ascii: bool = False

    @classmethod
    def detect(cls, ascii: bool = False, light: bool = False) -> Self:
        """The best look for this terminal. The arguments are the user's own choices."""
        environment = os.environ
        term = environment.get("TERM", "xterm-256color")
        depth: Depth = "256" if "256" in term else "16"
        if environment.get("COLORTERM") in ("truecolor", "24bit") or "direct" in term:
            depth = "truecolor"
        if environment.get("NO_COLOR") or term == "dumb" or term.startswith("vt"):
            depth = "none"
        light = light or environment.get("COLORFGBG", "").endswith((";7", ";15"))
        return cls(depth, light, ascii or not _shows_unicode(term))

    @property
    def fills(self) -> bool:
        """Whether there are enough colours to tint a background."""
        return self.depth in ("truecolor", "256")

    def text(self, text: str) -> str:
        """Any text, made safe to show."""
        return spelled_in_ascii(printable(text)) if self.ascii else printable(text)

    def color(self, index: int) -> str | None:
        if not self.fills:
            names = _ANSI_ON_LIGHT if self.light else _ANSI
            return names[index % len(names)] if self.depth == "16" else None
        return (_ON_LIGHT if self.light else _ON_DARK)[index % len(_ON_DARK)]

    def shade(self, role: str) -> str | None:
        """A neutral colour, or None for the terminal's own."""
        return _SHADES[role][self.light + 2 * (self.depth == "256")] if self.fills else None

    def glyph(self, index: int) -> str:
        glyphs = "ox#+%&@=" if self.ascii else "●▲■◆▼✚★✖"
        return glyphs[(index + index // len(glyphs)) % len(glyphs)]

    def tint(self, index: int, strength: float) -> str | None:
        """A background in the colour `index`, from barely there (0) to as strong as text allows."""
        if self.depth == "truecolor":
            return _blend(
                self.shade("background") or "", self.color(index) or "", 0.08 + 0.28 * strength
            )
        if self.depth == "256" and strength > 0.25:
            return _TINTS_256[self.light][index % len(_ON_DARK)]
        return None

    def faded(self, index: int, strength: float) -> str | None:
        """The colour `index`, closer to the background as `strength` falls from 1."""
        if self.depth != "truecolor":
            return self.color(index)
        return _blend(self.shade("background") or "", self.color(index) or "", 0.7 + 0.3 * strength)

    def ink(self, index: int) -> Style:
        return style(self.color(index))

    @property
    def muted(self) -> Style:
        return style(self.shade("muted"))

    @property
    def faint(self) -> Style:
        return style(self.shade("faint"))

    @property
    def selected(self) -> Style:
        return (
            style(None, self.shade("selected"))
            if self.fills
            else Style(color="default", reverse=True)
        )

    def verdict(self, word: str) -> Style:
        hues = {"ok": 3, "warn": 1, "fail": 6}
        return self.ink(hues[word]) if word in hues else self.muted


@cache
def style(color: str | None, background: str | None = None, bold: bool = False) -> Style:
    return Style(color=color, bgcolor=background, bold=bold or None)


@cache
def _blend(start: str, end: str, share: float) -> str:
    ends = (Color.parse(color).get_truecolor() for color in (start, end))
    return blend_rgb(next(ends), next(ends), share).hex


def _shows_unicode(term: str) -> bool:
    # Python writes UTF-8 even under LANG=C, where the terminal may not understand it.
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
    was_coerced = sys.flags.utf8_mode and os.environ.get("LANG") in ("C", "POSIX")
    encodings = (getattr(sys.stdout, "encoding", None) or "utf-8", locale.getencoding())
    is_utf = all("utf" in encoding.lower() for encoding in encodings[: 1 if os.name == "nt" else 2])
    is_poor = term == "linux" or term.startswith("vt")
    return is_utf and not is_poor and not was_coerced and named not in ("C", "POSIX")
