"""Finding the table among a file's rows: past titles and blank lines, up to totals and notes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from arro3.core import Array

from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data import limits
from mltui.data.cells import RawTable, text_array
from mltui.data.kinds.missing import NUMBER_TOKENS
from mltui.data.request import Request
from mltui.data.table import tidy

Line = tuple[int, list[str]]

_HEAD_ROWS = 300
_TAIL_ROWS = 40
_BATCH_CELLS = 100_000
_FIGURE = re.compile(r"[\s(+\-−'\"$€£¥₹]*(?:[A-Z]{3} |R\$ ?)?[.,]?\d")
_TOTAL = re.compile(
    r"\W*(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt(summe)?|suma|somme|итого|合計|合计"
    r"|average|mean|median|min|max|minimum|maximum|count|std)\b( ?\(.*\))?\W*",
    re.IGNORECASE,
)
_MAYBE_TOTAL = re.compile(r"total|\bsum|gesamt|ergebnis|\ball\b|итог|[合小][計计]|average|mean")
_SUBTOTALS = {"Subtotal", "subtotal", "SUBTOTAL", "Sub-total", "Zwischensumme", "Sous-total"}
_NOTE = re.compile(r"\s*([*#†]|\(\d+ rows?\)|(notes?|source|quelle|generated|exported)\b)", re.I)
_IN_BRACKETS = re.compile(r"\s*[(\[].*[)\]]\s*")
_YEAR = re.compile(r"(19|20)\d\d")
_RULE = re.compile(r"[-=+:| ]*(---|===)[-=+:| ]*")


def find_table(lines: Iterable[Line], request: Request) -> RawTable:
    """The table in numbered rows. Everything that is passed over is reported in its findings."""
    rest = iter(lines)
    head = list(islice(rest, _HEAD_ROWS))
    if not any(_filled(row) for _, row in head):
        head += islice((line for line in rest if _filled(line[1])), _HEAD_ROWS)
    if not any(_filled(row) for _, row in head):
        raise InputError("The table is empty: it has no header and no rows.")
    shape = _Shape([row for _, row in head])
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


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _is_word(cell: str) -> bool:
    return not _FIGURE.match(cell) and cell.strip().casefold() not in NUMBER_TOKENS


class _Shape:
    """What the first rows say about the table: its width, and which columns hold figures."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        filled = [row for row in rows if _filled(row)]
        later = filled[max(1, len(filled) // 3) :] or filled
        self.width = max(Counter(map(len, later)).items(), key=lambda item: item[::-1])[0]
        self.usual_fill = sorted(len(_filled(row)) for row in later)[len(later) // 2]
        later = later[:60]
        self.figures = [
            j
            for j in range(min(self.width, limits.COLUMNS))
            if sum(bool(_FIGURE.match(row[j])) for row in later if j < len(row))
            > sum(_is_word(row[j]) for row in later if j < len(row))
        ]

    def words(self, row: list[str]) -> int:
        """How many cells hold words where figures belong."""
        return sum(_is_word(row[j]) for j in self.figures if j < len(row))

    def numbers(self, row: list[str]) -> int:
        return sum(bool(_FIGURE.match(row[j])) for j in self.figures if j < len(row))

    def is_wide(self, row: list[str]) -> bool:
        return 2 * len(_filled(row)) > self.usual_fill

    def is_units(self, row: list[str], only_if_sure: bool) -> bool:
        ruled = _RULE.fullmatch("".join(row)) is not None
        bracketed = all(_IN_BRACKETS.fullmatch(cell) for cell in _filled(row))
        is_wordy = self.words(row) > 0 and not only_if_sure
        return ruled or ((is_wordy or bracketed) and self.numbers(row) == 0)

    def top(self) -> int:
        """The index of the header or, without one, of the first row of data."""
        candidates: dict[int, tuple[int, bool, int]] = {}
        block = data_rows = 0
        after_data = False
        for index, row in enumerate(self.rows):
            if not _filled(row):
                block, after_data = block + 1, False
            elif self.is_wide(row) and self.numbers(row) > self.words(row):
                data_rows, after_data = data_rows + 1, True
            elif self.words(row) and not after_data and not _RULE.fullmatch("".join(row)):
                # The fullest row wins, and of equals the first one after a blank line.
                fill = min(len(_filled(row)), self.usual_fill)
                if row not in (self.rows[earlier] for earlier in candidates):
                    candidates[index] = (fill, not row[0].startswith("#"), block)
            if data_rows > 3:
                break
        first_wide = next(
            index
            for index, row in enumerate(self.rows)
            if self.is_wide(row) and (len(row) >= self.width or not _NOTE.match(row[0]))
        )
        best = max(candidates, key=lambda index: candidates[index], default=first_wide)
        is_title = not self.is_wide(self.rows[best]) and self.rows[best][0].strip()
        return first_wide if is_title else best

    def is_header(self, index: int) -> bool:
        row, below = self.rows[index], self.rows[index + 1 :]
        if self.words(row):
            return True
        if self.figures:
            # Names may be numbers too: years in a row, or 0, 1, 2.
            numbers = [row[j].strip() for j in self.figures if j < len(row) and row[j].strip()]
            if len(numbers) < 3 or not all(number.isdecimal() for number in numbers):
                return False
            steps = {int(b) - int(a) for a, b in pairwise(numbers)}
            return steps == {1} or (min(steps) > 0 and all(map(_YEAR.fullmatch, numbers)))
        recurring = sum(
            any(other[j : j + 1] == [cell] for other in below)
            for j, cell in enumerate(row)
            if cell.strip()
        )
        return 2 * recurring < len(_filled(row))


class _Body:
    """The rows under the header, evened out to its width."""

    def __init__(self, shape: _Shape, header: list[str], request: Request) -> None:
        self.shape, self.header, self.width = shape, header, len(header)
        self.separator_hint = "" if request.sep else " or set the separator with --sep"
        self.every_row, self.suspects = request.every_row, dict[int, str]()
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

    def batches(self, lines: Iterator[Line], findings: list[Finding]) -> Iterator[list[Array]]:
        rows = self._even(self._without_tail(lines))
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

    def _even(self, lines: Iterator[Line]) -> Iterator[list[str]]:
        width = self.width
        unusual = {"", self.header[0].strip(), *_SUBTOTALS}
        kept = 0
        for number, row in lines:
            first = row[0].strip() if row else ""
            if len(row) == width and first not in unusual and first[0] in "-0123456789":
                kept += 1
                yield row
                continue
            label = first or next(iter(_filled(row)), "")
            if len(label) < 50 and _MAYBE_TOTAL.search(label.lower()):
                self.suspects[kept] = f"{number} ('{label}')"
            if len(row) == width and first not in unusual:
                kept += 1
                yield row
            elif not _filled(row):
                self.skip("", (number, row))
            elif row == self.header and width > 1:
                self.skip("repeating the header", (number, row))
            elif row[0].strip() in _SUBTOTALS:
                self.skip("of totals", (number, row))
            elif len(row) == 1 < width and row[0].startswith("#"):
                self.skip("of notes", (number, row))
            elif _filled(row[width:]):
                raise InputError(
                    f"Line {number} has {len(row)} cells, but the table has {width} columns. "
                    f"Put quotes around a cell that holds the separator{self.separator_hint}."
                )
            else:
                if len(row) < width and _filled(self.header[len(row) :]):
                    self.note("short", number)
                kept += 1
                yield row[:width] + [""] * (width - len(row))

    def _without_tail(self, lines: Iterator[Line]) -> Iterator[Line]:
        tail = deque(islice(lines, _TAIL_ROWS))
        for line in lines:
            yield tail.popleft()
            tail.append(line)
        kept = list(tail)
        trailing = []
        while len(kept) > 1 and (reason := self._trailing(kept)):
            trailing.append((reason, kept.pop()))
        yield from kept
        for reason, line in reversed(trailing):
            self.skip(reason, line)

    def _trailing(self, kept: list[Line]) -> str:
        """Why the last of these rows is not data, if it is not."""
        row = kept[-1][1]
        cells = _filled(row)
        if not cells:
            return "that hold nothing"
        is_label = any(cells[0] in earlier for _, earlier in kept[:-1])
        set_apart = any(not _filled(earlier) for _, earlier in kept[-6:-1])
        is_odd = set_apart or self.shape.words(row) or len(cells) < self.shape.usual_fill
        if _TOTAL.fullmatch(cells[0]) and self.shape.numbers(row) and not is_label:
            return "of totals" if is_odd or not self.every_row else ""
        if self.width == 1 or self.shape.numbers(row[:1]) or self.shape.numbers(row) > 1:
            return ""
        marked = _NOTE.match(cells[0]) and not self.shape.numbers(row)
        if len(cells) > 1:
            return "of notes" if marked and len(row) != self.width else ""
        is_sentence = " " in cells[0].strip() or not self.every_row
        stands_out = len(row) == 1 or (is_sentence and (set_apart or self.shape.words(row)))
        alone = self.shape.usual_fill > 1 and row[0].strip()
        return "of notes" if marked or (alone and stands_out) else ""
