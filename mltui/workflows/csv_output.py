"""Writing CSV in which text stays text, even in a spreadsheet."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from arro3.core import Array, ChunkedArray, Table
from numpy.typing import NDArray

from mltui.data.cells import Cells, text_array
from mltui.store.atomic import replacing

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[-+]\s*[$€£]?[\d.,' \u00a0]*(?:[eE][-+]?\d+)?\s*[%$€£]?\s*")
# The first bytes of the formula signs, and of every kind of space.
_SUSPECT_STARTS = b"=+-@\xc2\xe1\xe2\xe3" + bytes(range(33))


class CsvWriter:
    """`escaped` counts the cells that were given a leading apostrophe."""

    def __init__(self, file: IO[bytes], verbatim: bool) -> None:
        self._file, self._verbatim = file, verbatim
        self.escaped = 0

    def write_columns(self, columns: Iterable[Cells | NDArray[Any]]) -> None:
        from arro3.io import write_csv

        harmless = (self._harmless(_as_cells(column)) for column in columns)
        arrays = [ChunkedArray(cells.chunks).combine_chunks() for cells in harmless]
        rows = io.BytesIO()  # Arrow would hide why a file could not be written.
        write_csv(Table.from_arrays(arrays, names=[""] * len(arrays)), rows, header=False)
        self._file.write(rows.getbuffer())

    def write_header(self, names: Iterable[str]) -> None:
        self.write_columns(Cells([text_array([name])]) for name in names)

    def _harmless(self, cells: Cells) -> Cells:
        if self._verbatim or cells.is_typed:
            return cells
        rows = cells.starting_with(_SUSPECT_STARTS)
        for decimal in ".,":
            rows = rows[~np.isfinite(cells.take(rows).plain_numbers(decimal))]
        suspects = zip(rows.tolist(), cells.take(rows).texts(), strict=True)
        risky = [row for row, text in suspects if _is_formula(text)]
        if not risky:
            return cells
        texts = cells.texts()
        for row in risky:
            texts[row] = "'" + texts[row]
        self.escaped += len(risky)
        return Cells([text_array(texts)])


def _is_formula(text: str) -> bool:
    return bool(_STARTS_A_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)


def _as_cells(column: Cells | NDArray[Any]) -> Cells:
    if isinstance(column, Cells):
        return column
    if column.dtype.kind in "fi":
        return Cells([Array.from_numpy(np.ascontiguousarray(column))])
    return Cells([text_array(column.tolist())])


@contextmanager
def writing_csv(path: Path, verbatim: bool = False) -> Iterator[CsvWriter]:
    with replacing(path) as file:
        yield CsvWriter(file, verbatim)
