"""The rows of the open table, fetched a page at a time as they scroll into view."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mltui.data.request import Request
from mltui.render.layout import padded
from mltui.render.look import style
from mltui.ui.lanes import Job
from mltui.workflows.describe import page_of_rows

if TYPE_CHECKING:
    from mltui.ui.app import MltuiApp

_PAGE = 100
_PAGES_KEPT = 20
_WIDEST = 30


class Rows(ScrollView, can_focus=True):
    app: MltuiApp
    about = "The rows as they were understood. Arrows, Page Up and Down, Home and End move."
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "shift(-1)", "columns", key_display="←→"),
        Binding("right", "shift(1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="main")
        self.border_title = "Rows"
        self.point_to(Request(), 0, [])

    def point_to(self, request: Request, n_rows: int, columns: Sequence[tuple[str, str]]) -> None:
        """`columns` gives each one's name and kind."""
        self._request, self._n_rows, self._columns = request, n_rows, columns
        self._widths = [min(cell_len(name), _WIDEST) for name, _ in columns]
        self._pages: dict[int, list[list[str]]] = {}
        self._asked: int | None = None
        self._first_column = 0
        self.virtual_size = Size(0, n_rows + 1)
        self.refresh()

    def action_shift(self, by: int) -> None:
        self._first_column = max(min(self._first_column + by, len(self._columns) - 1), 0)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        look, row = self.app.look, y - 1 + round(self.scroll_y)
        cells: Sequence[str] = [name for name, _ in self._columns]
        if y:
            cells = self._cells(row) if row < self._n_rows else []
        number = f"{row + 1:,}" if y and row < self._n_rows else ""
        line = [Segment(number.rjust(len(f"{self._n_rows:,}")), look.muted)]
        room = self.size.width - len(line[0].text) - 2
        for j in range(self._first_column, len(cells)):
            room -= self._widths[j] + 2
            if room < 0 and j > self._first_column:  # Part of a number would read as another.
                line.append(Segment(look.text(" ›") * (y == 0), look.muted))
                break
            align = ">" if self._columns[j][1] == "number" else "<"
            ink = style(look.color(0), bold=True) if y == 0 else None
            line.append(
                Segment("  " + padded(look.text(cells[j] or "·"), self._widths[j], align), ink)
            )
        return Strip(line).adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _cells(self, row: int) -> list[str]:
        page, place = divmod(row, _PAGE)
        if page in self._pages:
            return next(iter(self._pages[page][place : place + 1]), [])
        if self._asked is None:
            self._asked = page
            arguments = (self._request, page * _PAGE, _PAGE)
            arrived = partial(self._arrived, self._request, page)
            job = Job("rows", page_of_rows, arguments, arrived, lambda _: arrived([]))
            self.app.workspace.working.submit(job)
        return []

    def _arrived(self, request: Request, page: int, rows: list[list[str]]) -> None:
        if request == self._request:
            self._pages = {**dict(list(self._pages.items())[-_PAGES_KEPT:]), page: rows}
            for row in rows:
                pairs = zip(self._widths, row, strict=False)
                self._widths = [max(width, min(cell_len(cell), _WIDEST)) for width, cell in pairs]
            self._asked = None
            self.refresh()
