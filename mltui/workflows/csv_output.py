"""Writing CSV in which text stays text, even in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from mltui.store.atomic import replacing

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[-+]\s*[$€£]?[\d.,' \u00a0]*(?:[eE][-+]?\d+)?\s*[%$€£]?\s*")
_SUSPECT = re.compile(r"\0(?:\s*[=@]|[\t\r]|\s*[-+](?![\d.,]*(?:[eE][-+]?\d+)?\0))")


class CsvWriter:
    """`escaped` counts the cells that were given a leading apostrophe."""

    def __init__(self, text: IO[str], verbatim: bool) -> None:
        self._text, self._verbatim = text, verbatim
        self.escaped = 0

    def write_columns(self, columns: Iterable[Sequence[Any]]) -> None:
        # With CR in the terminator, the csv module also quotes a cell that holds a bare CR.
        rows = zip(*map(self._harmless, columns), strict=True)
        csv.writer(_UnixLines(self._text), lineterminator="\r\n").writerows(rows)

    def write_header(self, names: Iterable[str]) -> None:
        self.write_columns([name] for name in names)

    def _harmless(self, cells: Sequence[Any]) -> Sequence[Any]:
        is_text = len(cells) and isinstance(cells[0], str)
        if self._verbatim or not is_text or not _SUSPECT.search("\0".join(["", *cells, ""])):
            return cells
        risky = [
            bool(_STARTS_A_FORMULA.match(c)) and not _SIGNED_NUMBER.fullmatch(c) for c in cells
        ]
        self.escaped += sum(risky)
        return ["'" * is_risky + cell for cell, is_risky in zip(cells, risky, strict=True)]


class _UnixLines:
    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def write(self, row: str) -> int:
        return self._text.write(row[:-2] + "\n")


@contextmanager
def writing_csv(path: Path, verbatim: bool = False) -> Iterator[CsvWriter]:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        yield CsvWriter(text, verbatim)
        text.detach()
