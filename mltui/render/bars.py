"""`Bars`: lengths from zero, or points with a range either side."""

from collections.abc import Iterator

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from mltui.contract.arrays import Floats
from mltui.contract.views import Bars
from mltui.render.layout import Line, clipped, padded
from mltui.render.look import Look
from mltui.render.tables import number_texts


def draw_bars(bars: Bars, width: int, height: int, look: Look) -> list[Line]:
    """Bars from a common zero; negative ones grow to the left, in a second colour."""
    room = max(height - bool(bars.axis), 3)
    count = len(bars.labels) if len(bars.labels) <= room else room - 1
    given = np.asarray(bars.values, dtype=np.float64)[:count]
    known = np.isfinite(given)
    values = np.where(known, given, given[known][0] if known.any() else 0)
    labels = [look.text(label) for label in bars.labels[:count]]
    are_counts = (values == values.round()).all() and bars.spreads is None
    numbers = number_texts([int(v) if are_counts else v for v in values.tolist()])
    left = min(max(map(cell_len, labels), default=0), width // 2)
    right = max(map(len, numbers), default=0)
    cells = max(width - left - right - 3, 2)
    if bars.spreads is None:
        shapes = _bars(values, cells, look)
    else:
        shapes = _ranges(
            values, np.nan_to_num(np.asarray(bars.spreads, float)[:count]), cells, look
        )
    lines = [
        [
            Segment(padded(label, left, ">") + " "),
            Segment(padded(n if is_known else look.text("–"), right, ">") + " ", look.muted),
            *s * is_known,
        ]
        for label, n, s, is_known in zip(labels, numbers, shapes, known.tolist(), strict=True)
    ]
    if 2 * count < room and bars.spreads is not None:
        lines = [line for drawn in lines for line in ([], drawn)]
    hidden = [f"and {len(bars.labels) - count:,} more"] if count < len(bars.labels) else []
    footer = [clipped(look.text(text), width) for text in (*hidden, bars.axis) if text]
    indent = left + right + 2
    return lines + [
        [Segment(" " * min(indent, width - cell_len(t)) + t, look.muted)] for t in footer
    ]


def _bars(values: Floats, cells: int, look: Look) -> Iterator[Line]:
    low, high = values.min(initial=0), values.max(initial=0)
    per_unit = cells / (high - low or 1)
    zero = round(-low * per_unit)
    for value in values.tolist():
        length = round(min(abs(value) * per_unit, zero if value < 0 else cells - zero))
        bar = "▇" * length or "▏" * bool(value)
        yield [Segment(bar.rjust(zero) if value < 0 else " " * zero + bar, look.ink(value < 0))]


def _ranges(values: Floats, spreads: Floats, cells: int, look: Look) -> Iterator[Line]:
    ends = np.stack([values - spreads, values, values + spreads], axis=1)
    places = ((ends - ends.min(initial=np.inf)) / (np.ptp(ends) or 1) * (cells - 1)).round()
    for low, middle, high in places.astype(int).tolist():
        yield [
            Segment(" " * low + "─" * (middle - low), look.ink(0)),
            Segment("●", look.ink(1)),
            Segment("─" * (high - middle), look.ink(0)),
        ]
