"""Tables of cells, and of coefficients."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text

from mltui.contract.views import Cell, Coefficients, Table
from mltui.contract.wording import format_number
from mltui.render.layout import Line, lines_of, padded
from mltui.render.look import Look, style

_GAP = 2
_NARROWEST = 17  # Text is clipped to this before a column is left out.
_VERDICTS = {"ok": "✓ ok", "warn": "! warn", "fail": "✗ fail"}
_ESTIMATES = "estimate", "std error", "95% from", "to"
_STATISTICS = {
    "adjusted_r2": "adjusted R²",
    "f_statistic": "F",
    "f_p_value": "p",
    "residual_sd": "residual SD",
}


def draw_table(table: Table, width: int, look: Look, narrowest: int = _NARROWEST) -> list[Line]:
    rows = table_rows(table, width, look, narrowest=narrowest)
    return [line for row in rows[not any(table.columns) :] for line in row]


def table_rows(
    table: Table, width: int, look: Look, wrap: bool = True, narrowest: int = _NARROWEST
) -> list[list[Line]]:
    """The lines of the heading, and then those of each row.

    Numbers keep their width. Text gives way: the last column wraps, and others are clipped.
    """
    columns = [[row[j] for row in table.rows] for j in range(len(table.columns))]
    numeric = [not any(isinstance(cell, str) and cell for cell in column) for column in columns]
    cells = [
        [look.text(name), *(look.text(text) for text in _formatted(name, column))]
        for name, column in zip(table.columns, columns, strict=True)
    ]
    widths = [max(map(cell_len, column)) for column in cells]
    widths = _fitted(widths, numeric, width, 24 if wrap else 8, narrowest)
    lines = []
    for index, row in enumerate(zip(*cells, strict=True)):
        shade = look.muted if index == 0 else style(None)
        if index - 1 in table.highlight:
            shade = style(None, bold=True)  # A hue would read as that of a class.
        line, rest = [], []
        for j, (text, size) in enumerate(zip(row, widths, strict=False)):
            if wrap and 0 < j == len(row) - 1 and not numeric[j] and cell_len(text) > size >= 16:
                wrapped = lines_of(Text(text), size)
                text, *rest = ("".join(part.text for part in parts).rstrip() for parts in wrapped)
            is_verdict = index and table.columns[j] == "verdict"
            ink = look.verdict(text.split()[-1]) if is_verdict else shade
            ink = look.ink(0) if index and table.columns[j] == "shape" else ink
            line.append(Segment(" " * _GAP * bool(j) + padded(text, size, "<>"[numeric[j]]), ink))
        indent = " " * (sum(widths[:-1]) + _GAP * (len(widths) - 1))
        lines.append([line, *([Segment(indent + text, shade)] for text in rest)])
    return lines


def _formatted(name: str, column: Sequence[Cell]) -> list[str]:
    if name == "verdict":
        return [_VERDICTS.get(str(cell), str(cell)) for cell in column]
    if name == "p":
        return [_p_value(cell) for cell in column]
    # A small coefficient may be a large effect in other units, so it keeps its digits.
    is_small = any(isinstance(cell, float) and 0 < abs(cell) < 0.01 for cell in column)
    return number_texts(column, aligned=not (is_small and name in _ESTIMATES))


def _p_value(value: Cell) -> str:
    if not isinstance(value, float):
        return "–" if value is None else str(value)
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def number_texts(cells: Sequence[Cell], aligned: bool = True) -> list[str]:
    """Written alike, to line up: all get three decimals if around 1, or commas if any needs one."""
    largest = max((abs(cell) for cell in cells if isinstance(cell, float)), default=0)
    is_grouped = largest >= 1000 or any(isinstance(c, int) and abs(c) >= 10_000 for c in cells)

    def text(cell: Cell) -> str:
        if isinstance(cell, str | int):
            return f"{cell:,}" if is_grouped and isinstance(cell, int) else str(cell)
        if aligned and cell is not None and 0.01 <= largest < 10 and abs(cell) < 10:
            return "<0.001" if 0 < cell < 0.0005 else f"{round(cell, 3) + 0.0:.3f}"
        return format_number(cell, 4 if cell is None or abs(cell) >= 0.001 else 2)

    return [text(cell) for cell in cells]


def _fitted(
    wanted: list[int], numeric: list[bool], room: int, least: int, narrowest: int
) -> list[int]:
    widths = list(wanted)
    while len(widths) > 1 and sum(widths) + _GAP * (len(widths) - 1) > room:
        # The last column matters least or can wrap, so it shrinks first.
        if not numeric[len(widths) - 1] and widths[-1] > least:
            widths[-1] = max(least, room - sum(widths[:-1]) - _GAP * (len(widths) - 1))
            continue
        widest = max(range(len(widths)), key=lambda j: 0 if numeric[j] else widths[j])
        if numeric[widest] or widths[widest] <= narrowest:
            widths = wanted[: len(widths) - 1]
        else:
            widths[widest] -= 1
    return [min(size, room) for size in widths]


def draw_coefficients(view: Coefficients, width: int, look: Look) -> list[Line]:
    headings = {"estimate": "estimate", "std_error": "std error", "statistic": "t or z"}
    headings |= {"p_value": "p", "lower": "95% from", "upper": "to"}
    if width < 90:
        test = "p_value" if any(term.p_value is not None for term in view.terms) else "statistic"
        headings = {field: headings[field] for field in ("estimate", "std_error", test)}
    used = [f for f in headings if any(getattr(term, f) is not None for term in view.terms)]
    rows = [[term.term, *(getattr(term, field) for field in used)] for term in view.terms[:300]]
    table = Table("", ["term", *map(headings.__getitem__, used)], rows)
    lines = draw_table(table, width, look, narrowest=10)
    facts = [
        f"{_STATISTICS.get(k, k)} {_p_value(v) if k.endswith('p_value') else format_number(v)}"
        for k, v in view.statistics.items()
    ]
    if len(view.terms) > len(rows):
        facts.append(f"{len(view.terms) - len(rows):,} more terms are in --json")
    return [
        *lines,
        *(lines_of(Text(look.text(" · ".join(facts)), look.muted), width) if facts else []),
    ]
