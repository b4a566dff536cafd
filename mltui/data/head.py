"""Where a table starts among a file's first rows, and which of its columns hold figures."""

import re
from collections import Counter
from itertools import pairwise

from mltui.data import limits
from mltui.data.kinds.missing import NUMBER_TOKENS

_FIGURE = re.compile(r"[\s(+\-−'\"$€£¥₹]*(?:[A-Z]{3} |R\$ ?)?[.,]?\d")
NOTE = re.compile(r"\s*([*#†]|\(\d+ rows?\)|(notes?|source|quelle|generated|exported)\b)", re.I)
_IN_BRACKETS = re.compile(r"\s*[(\[].*[)\]]\s*")
_YEAR = re.compile(r"(19|20)\d\d")
_RULE = re.compile(r"[-=+:| ]*(---|===)[-=+:| ]*")


def filled(row: list[str]) -> list[str]:
    return list(filter(str.strip, row))


def _is_word(cell: str) -> bool:
    return not _FIGURE.match(cell) and cell.strip().casefold() not in NUMBER_TOKENS


class Shape:
    """What the first rows say about the table: its width, and which columns hold figures."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        used = [row for row in rows if filled(row)]
        later = used[max(1, len(used) // 3) :] or used
        self.width = max(Counter(map(len, later)).items(), key=lambda item: item[::-1])[0]
        self.usual_fill = sorted(len(filled(row)) for row in later)[len(later) // 2]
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
        return 2 * len(filled(row)) > self.usual_fill

    def is_units(self, row: list[str], only_if_sure: bool) -> bool:
        ruled = _RULE.fullmatch("".join(row)) is not None
        bracketed = all(_IN_BRACKETS.fullmatch(cell) for cell in filled(row))
        is_wordy = self.words(row) > 0 and not only_if_sure
        return ruled or ((is_wordy or bracketed) and self.numbers(row) == 0)

    def top(self) -> int:
        """The index of the header or, without one, of the first row of data."""
        candidates: dict[int, tuple[int, bool, int]] = {}
        block = data_rows = 0
        after_data = False
        for index, row in enumerate(self.rows):
            if not filled(row):
                block, after_data = block + 1, False
            elif self.is_wide(row) and self.numbers(row) > self.words(row):
                data_rows, after_data = data_rows + 1, True
            elif self.words(row) and not after_data and not _RULE.fullmatch("".join(row)):
                # The fullest row wins, and of equals the first one after a blank line.
                fill = min(len(filled(row)), self.usual_fill)
                if row not in (self.rows[earlier] for earlier in candidates):
                    candidates[index] = (fill, not row[0].startswith("#"), block)
            if data_rows > 3:
                break
        first_wide = next(
            index
            for index, row in enumerate(self.rows)
            if self.is_wide(row) and (len(row) >= self.width or not NOTE.match(row[0]))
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
        return 2 * recurring < len(filled(row))
