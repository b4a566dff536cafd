"""Reading new rows the way that a model's training rows were read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.data.cells import Cells, RawTable, text_array
from mltui.data.kinds.decide import type_column
from mltui.data.kinds.hints import hints_for
from mltui.data.reader import unique_names
from mltui.data.request import Request, shell_words
from mltui.data.table import Column, Reading, Table, match_name, matching_names, tidy

_BATCH_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows: every cell as it was, and the wanted columns typed under the model's names."""

    cells: list[Cells]
    table: Table


def batches(
    raw: RawTable, readings: Mapping[str, Reading], optional: str, request: Request
) -> Iterator[Batch]:
    """The rows of `raw` in bounded batches. Only the column `optional` may be absent."""
    names = unique_names(raw.names)
    for given, needed in request.rename:
        position, needed = names.index(match_name(given, names)), match_name(needed, readings)
        names = ["" if name == needed else name for name in names]
        names[position] = needed
    lacking = [name for name in readings if not matching_names(name, names) and name != optional]
    if lacking:
        spare = [name for name in names if not matching_names(name, readings)]
        nearest = get_close_matches(lacking[0], spare, n=1) or ["COL"]
        flag = shell_words(["--rename", f"{nearest[0]}={lacking[0]}"])
        needed = listed(f"'{name}'" for name in lacking)
        raise InputError(f"The model needs {needed}, which this table lacks. If renamed: {flag}")
    place = {
        name: names.index(match_name(name, names))
        for name in readings
        if matching_names(name, names)
    }
    header = [tidy(name) for name in raw.names]
    for name in (n for n in place if header.count(n) > 1 and f"{n}_2" not in readings):
        message = f"Several columns are called '{name}'. The first was used."
        raw.findings.append(Finding("repeated_name", message, (name,), "preprocessing"))
    known = {name: readings[name] for name in place}
    for cells in _regrouped(raw):
        # Columns that the model does not use may still show the decimal mark.
        columns = {f"\0{j}": column for j, column in enumerate(cells) if j not in place.values()}
        columns |= {name: cells[j] for name, j in place.items()}
        table = _typed(columns, known, raw.separator, request)
        yield Batch(cells, table)
        known = {column.name: _keeping(known[column.name], column) for column in table.columns}


def typed_row(cells: Mapping[str, Any], readings: Mapping[str, Reading]) -> Table:
    """One row from typed-in text. What is not given is missing."""
    columns = {name: Cells([text_array([str(cells.get(name, ""))])]) for name in readings}
    return _typed(columns, readings, ",", Request())


def _typed(
    columns: Mapping[str, Cells], readings: Mapping[str, Reading], separator: str, request: Request
) -> Table:
    hints = hints_for(columns, separator, request, readings)
    return Table("", tuple(type_column(n, columns[n], hints[n]).settled() for n in readings))


def _keeping(saved: Reading, column: Column) -> Reading:
    """What one batch has shown about the file's spelling holds for the next."""
    found = column.reading
    return replace(saved, decimal=found.decimal or saved.decimal, dates=found.dates or saved.dates)


def _regrouped(raw: RawTable) -> Iterator[list[Cells]]:
    waiting: list[Any] = []
    for batch in raw.batches:
        if len(batch[0]):
            waiting.append(batch)
        if sum(len(part) * len(part[0]) for part in waiting) >= _BATCH_CELLS:
            yield [Cells(chunks) for chunks in zip(*waiting, strict=True)]
            waiting = []
    if waiting:
        yield [Cells(chunks) for chunks in zip(*waiting, strict=True)]
