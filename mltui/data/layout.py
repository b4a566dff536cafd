"""Finding the table among a file's rows: past titles and blank lines, up to totals and notes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, starmap
from typing import cast

import numpy as np
from arro3.core import Array

from mltui.contract.arrays import Ints
from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data import limits
from mltui.data.cells import Block, Cells, Line, RawTable, as_lines, text_array
from mltui.data.head import NOTE, Shape, filled
from mltui.data.request import Request
from mltui.data.table import tidy

_HEAD_ROWS = 300
_TAIL_ROWS = 40
_BATCH_CELLS = 100_000
_TOTAL_WORDS = (
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt\w*|ergebnis|suma|somme|итого|合計|合计"
    r"|小計|小计|average|mean)"
)
_TOTAL = re.compile(rf"\W*{_TOTAL_WORDS}\b( ?\(.*\))?\W*", re.IGNORECASE)
_MAYBE_TOTAL = re.compile(rf"\b{_TOTAL_WORDS}\b")
_STATISTIC = re.compile(r"\W*(median|min|max|minimum|maximum|count|std)\W*", re.IGNORECASE)
_SUBTOTALS = {"Subtotal", "subtotal", "SUBTOTAL", "Sub-total", "Zwischensumme", "Sous-total"}


def find_table(lines: Iterable[Line | Block], request: Request) -> RawTable:
    """The table in numbered rows. Everything that is passed over is reported in its findings."""
    rest = iter(lines)
    head: list[Line] = []
    is_blank = True
    while (len(head) < _HEAD_ROWS or is_blank) and (item := next(rest, None)):
        if isinstance(item, Block) and len(item) > _HEAD_ROWS and not is_blank:
            item, later = item.cut(_HEAD_ROWS)
            rest = chain([later], rest)
        is_blank = is_blank and not any(filled(row) for _, row in as_lines(item))
        head += as_lines(item) if len(head) < _HEAD_ROWS or not is_blank else []
    if is_blank:
        raise InputError("The table is empty: it has no header and no rows.")
    shape = Shape([row for _, row in head])
    top = shape.top()
    has_header = request.header or (not request.no_header and shape.is_header(top))
    names = head[top][1] if has_header else [""] * max(shape.width, len(head[top][1]))
    limits.require_within(len(names), limits.COLUMNS, "columns", "Is the separator right?")

    body = _Body(shape, names, request)
    for line in head[:top]:
        body.skip("above the table", line)
    start = top + has_header
    while (
        has_header and start < len(head) - 1 and shape.is_units(head[start][1], request.every_row)
    ):
        body.skip("under the header", head[start])
        start += 1
    table = RawTable(names, iter(()), suspects=body.suspects)
    table.batches = body.batches(chain(head[start:], rest), table.findings)
    if not has_header:
        table.notes.append("no header, so the columns are c1, c2, …")
    return table


def _may_be_total(label: str) -> bool:
    return len(label) < 50 and _MAYBE_TOTAL.search(label.lower()) is not None


class _Body:
    """The rows under the header, evened out to its width."""

    def __init__(self, shape: Shape, header: list[str], request: Request) -> None:
        self.shape, self.header, self.width = shape, header, len(header)
        self.separator_hint = "" if request.sep else " or set the separator with --sep"
        self.every_row, self.suspects = request.every_row, dict[int, tuple[int, str]]()
        self.unusual = {"", *(name.strip() for name in filled(header)[:1]), *_SUBTOTALS}
        self.kept = 0
        self.skipped: dict[str, list[str]] = {}
        self.counts: Counter[str] = Counter()

    def skip(self, reason: str, line: Line) -> None:
        number, row = line
        text = tidy(" ".join(row))
        self.note(reason if text else "that hold nothing", number, text)

    def note(self, reason: str, number: int, text: str = "") -> None:
        self.counts[reason] += 1
        examples = self.skipped.setdefault(reason, [])
        if len(examples) < 3:
            shortened = text if len(text) <= 30 else text[:29] + "…"
            examples.append(f"{number} ('{shortened}')" if text else str(number))

    def batches(
        self, items: Iterator[Line | Block], findings: list[Finding]
    ) -> Iterator[list[Array]]:
        for are_blocks, run in groupby(self._without_tail(items), lambda i: isinstance(i, Block)):
            if are_blocks:
                yield from map(self._sifted, cast(Iterator[Block], run))
                continue
            rows = filter(None, starmap(self._evened, cast(Iterator[Line], run)))
            while batch := list(islice(rows, max(_BATCH_CELLS // self.width, 500))):
                yield [text_array(column) for column in zip(*batch, strict=True)]
        for reason, examples in self.skipped.items():
            count = self.counts[reason]
            more = [f"{count - len(examples):,} more"] if count > len(examples) else []
            where = f"line{'s' * (count > 1)} {listed(examples + more)}"
            if reason == "short":
                message = f"{counted(count, 'row')} ended early, so the last cells are missing"
                findings.append(Finding("short_rows", f"{message}: {where}.", (), "preprocessing"))
            else:
                reason = reason.replace("hold ", "holds ") if count == 1 else reason
                message = f"Skipped {counted(count, 'line')} {reason}: {where}."
                findings.append(Finding("skipped_lines", message, (), "preprocessing"))

    def _sifted(self, block: Block) -> list[Array]:
        """A block's columns, less the rows that are no data. Only odd rows are looked at."""
        start, dropped = self.kept, list[int]()
        for number, row in block.lines(self._odd_rows(block)):
            self.kept = start + number - block.number - len(dropped)
            dropped += [number - block.number] * (self._evened(number, row) is None)
        self.kept = start + len(block) - len(dropped)
        if not dropped:
            return block.columns
        rows = Array.from_numpy(np.delete(np.arange(len(block)), dropped))
        return [column.take(rows) for column in block.columns]

    def _odd_rows(self, block: Block) -> Ints:
        """The rows whose first filled cell might make them blank, a header or a total."""
        odd, blank = [], np.arange(len(block))
        for column in block.columns:
            cells = Cells([column]).take(blank) if len(blank) < len(block) else Cells([column])
            worded = cells.not_figures() if len(blank) else blank
            if len(worded) == 0:
                blank = worded
                break
            spellings, codes = cells.take(worded).distinct()
            labels = [text.strip() for text in spellings]
            joined = "\n".join(labels).lower()
            has_totals = (joined.islower() or not joined.isascii()) and _MAYBE_TOTAL.search(joined)
            is_odd = [
                text in self.unusual or (has_totals and _may_be_total(text)) for text in labels
            ]
            is_blank = np.array([not text for text in labels])[codes]
            odd.append(blank[worded][np.array(is_odd, dtype=bool)[codes] & ~is_blank])
            blank = blank[worded][is_blank]
        return np.sort(np.concatenate([*odd, blank]))

    def _evened(self, number: int, row: list[str]) -> list[str] | None:
        """A row at the table's width, or None if it is no data."""
        width, first = self.width, row[0].strip() if row else ""
        if len(row) != width or first in self.unusual:
            if reason := self._why_no_data(row):
                self.skip(reason, (number, row))
                return None
            if filled(row[width:]):
                raise InputError(
                    f"Line {number} has {len(row)} cells, but the table has {width} columns: "
                    f"{tidy(' | '.join(row))[:120]}\n"
                    f"Put quotes around a cell that holds the separator{self.separator_hint}."
                )
            if len(row) < width and filled(self.header[len(row) :]):
                self.note("short", number)
            row, first = row[:width] + [""] * (width - len(row)), filled(row)[0].strip()
        if _may_be_total(first):
            if self.every_row and not self.shape.is_wide(row):  # Prediction sees no sums to check.
                self.skip("of totals", (number, row))
                return None
            self.suspects[self.kept] = number, first
        self.kept += 1
        return row

    def _why_no_data(self, row: list[str]) -> str:
        if not filled(row):
            return "that hold nothing"
        if row == self.header and self.width > 1:
            return "repeating the header"
        if row[0].strip() in _SUBTOTALS:
            return "of totals"
        return "of notes" if len(row) == 1 < self.width and row[0].startswith("#") else ""

    def _without_tail(self, items: Iterator[Line | Block]) -> Iterator[Line | Block]:
        tail: deque[Line | Block] = deque()
        for item in items:
            is_misfit = isinstance(item, Block) and len(item.columns) != self.width
            tail += as_lines(item) if is_misfit else [item]
            is_enough = isinstance(tail[-1], Block) and len(tail[-1]) > _TAIL_ROWS
            while len(tail) > (1 if is_enough else _TAIL_ROWS):
                yield tail.popleft()
        kept: list[Line] = []
        while tail and len(kept) < _TAIL_ROWS:
            item = tail.pop()
            if isinstance(item, Block) and len(item) > _TAIL_ROWS:
                earlier, item = item.cut(len(item) - _TAIL_ROWS)
                tail.append(earlier)
            kept[:0] = as_lines(item)
        yield from tail
        trailing = []
        while len(kept) > 1 and (reason := self._trailing(kept[-_TAIL_ROWS:])):
            trailing.append((reason, kept.pop()))
        yield from kept
        for reason, line in reversed(trailing):
            self.skip(reason, line)

    def _trailing(self, kept: list[Line]) -> str:
        """Why the last of these rows is not data, if it is not."""
        row = kept[-1][1]
        cells = filled(row)
        if not cells:
            return "that hold nothing"
        is_label = any(cells[0] in earlier for _, earlier in kept[:-1])
        set_apart = any(not filled(earlier) for _, earlier in kept[-6:-1])
        is_odd = set_apart or self.shape.words(row) or len(cells) < self.shape.usual_fill
        # Max is also a name, so a statistic counts only below a total or a gap.
        below_a_total = any(_TOTAL.fullmatch(c) for _, above in kept[-6:-1] for c in above[:1])
        is_statistic = _STATISTIC.fullmatch(cells[0]) and (set_apart or below_a_total)
        if (
            (_TOTAL.fullmatch(cells[0]) or is_statistic)
            and self.shape.numbers(row)
            and not is_label
        ):
            return "of totals" if is_odd or not self.every_row else ""
        if self.width == 1 or self.shape.numbers(row[:1]) or self.shape.numbers(row) > 1:
            return ""
        marked = NOTE.match(cells[0]) and not self.shape.numbers(row)
        if len(cells) > 1:
            return "of notes" if marked and len(row) != self.width else ""
        is_sentence = " " in cells[0].strip() or not self.every_row
        stands_out = len(row) == 1 or (is_sentence and (set_apart or self.shape.words(row)))
        alone = self.shape.usual_fill > 1 and row[0].strip()
        return "of notes" if marked or (alone and stands_out) else ""
