"""A grid of character cells to paint on."""

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment

from mltui.contract.arrays import Bools, Floats, Ints
from mltui.render.layout import Line
from mltui.render.look import style

_BRAILLE = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Canvas:
    """Row 0 is the top. `ink` and `paper` index `colors`, where 0 is the terminal's own."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.chars = np.full((height, width), ord(" "), dtype=np.uint32)
        self.ink = np.zeros((height, width), dtype=np.int64)
        self.paper = np.zeros((height, width), dtype=np.int64)
        self.colors: list[str | None] = [None]

    def index_of(self, color: str | None) -> int:
        if color not in self.colors:
            self.colors.append(color)
        return self.colors.index(color)

    def indices_of(self, colors: list[str | None]) -> Ints:
        return np.array([self.index_of(color) for color in colors])

    def locate(self, x: Floats, y: Floats, dots: bool = False) -> tuple[Bools, Ints, Ints]:
        """Which points, given as shares of the axes, are in view; and their rows and columns."""
        width, height = (self.width * 2, self.height * 4) if dots else (self.width, self.height)
        inside = (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)
        columns = np.minimum(x[inside] * width, width - 1).astype(np.int64)
        rows = height - 1 - np.minimum(y[inside] * height, height - 1).astype(np.int64)
        return inside, rows, columns

    def put(self, where: Bools | tuple[Ints, Ints], char: str, color: str | None) -> None:
        self.chars[where] = ord(char)
        self.ink[where] = self.index_of(color)

    def stipple(self, dots: Bools, color: str | None, ascii: bool) -> Bools:
        """Draw a picture of 2 by 4 dots a cell as braille, and return the cells that it touched."""
        cells = dots.reshape(self.height, 4, self.width, 2)
        patterns: NDArray[np.int64] = np.einsum("hawb,ab->hw", cells, _DOT_BITS)
        touched: Bools = patterns > 0
        self.put(touched, ".", color)
        if not ascii:
            self.chars[touched] = _BRAILLE + patterns[touched]
        return touched

    def lines(self) -> list[Line]:
        # A space has no ink to show, so it joins whichever run it follows.
        carried = np.maximum.accumulate(
            np.where(self.chars != ord(" "), np.arange(self.width), 0), axis=1
        )
        ink = np.take_along_axis(self.ink, carried, axis=1)
        changes = np.diff(ink * len(self.colors) + self.paper, axis=1, prepend=-1) != 0
        lines = []
        for row, text in enumerate(self.chars.view(f"U{self.width}")[:, 0].tolist()):
            starts = np.flatnonzero(changes[row])
            inks, papers = ink[row, starts].tolist(), self.paper[row, starts].tolist()
            runs = zip(
                starts.tolist(), [*starts[1:].tolist(), self.width], inks, papers, strict=True
            )
            lines.append(
                [Segment(text[a:b], style(self.colors[i], self.colors[p])) for a, b, i, p in runs]
            )
        return lines
