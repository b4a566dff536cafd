"""Blocks of delimited text as rows.

The csv module defines what a row is. Arrow is ten times quicker, so it gets the blocks on which
the two cannot differ: those with one full row on each line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from arro3.core import Array, Buffer, DataType, Field, Schema

from mltui.contract.errors import InputError
from mltui.data import limits
from mltui.data.cells import Block, Line


def split_rows(blocks: Iterator[str], separator: str) -> Iterator[Line | Block]:
    """Each block must end at the end of a line."""
    csv.field_size_limit(limits.CELL_CHARACTERS)
    in_runs = separator == " "
    waiting: deque[str] = deque()
    latest = ""

    def lines() -> Iterator[str]:
        nonlocal latest
        while True:
            if not waiting:  # A quoted cell runs on into the next block.
                waiting.extend(io.StringIO(next(blocks, ""), newline=""))
            if not waiting:
                return
            latest = waiting.popleft()
            latest = latest.replace("\t", " ").strip() + "\n" if in_runs else latest
            yield latest

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=in_runs, strict=True)
    by_arrow = width = 0
    for block in blocks:
        number = by_arrow + reader.line_num + 1
        if width > 1 and not in_runs and (columns := _regular(block, separator, width)):
            by_arrow += len(columns[0])
            yield Block(number, columns)
            continue
        waiting.extend(io.StringIO(block, newline=""))
        while waiting:
            try:
                row = next(reader)
            except csv.Error as error:
                is_one_line = number == by_arrow + reader.line_num
                row = _loosely_quoted(latest, reader.dialect) if is_one_line else []
                if not row or len(row) < width:
                    raise _bad_line(number, error) from None
            yield number, row
            number, width = by_arrow + reader.line_num + 1, len(row)


def _loosely_quoted(line: str, dialect: Any) -> list[str]:
    """A line with a cell like `"Best" tv`, as a spreadsheet reads it. Every quote must close."""
    is_closed = line.count('"') % 2 == 0 and len(line) <= limits.CELL_CHARACTERS
    return next(csv.reader([line], dialect, strict=False)) if is_closed else []


def _bad_line(number: int, error: csv.Error) -> InputError:
    cause = f"a cell over the limit of {limits.CELL_CHARACTERS:,} characters, or "
    return InputError(
        f"Line {number} has {cause * ('field limit' in str(error))}"
        "a quote that is not closed at the end of its cell."
    )


def _regular(block: str, separator: str, width: int) -> list[Array] | None:
    from arro3.io import read_csv

    if not separator.isascii() or block[0] == "\ufeff":
        return None
    mark = re.escape(separator)
    # Take away the cells that are quoted properly and within a line; no quote may remain.
    quoted = rf'"(?<![^{mark}\r\n]")[^"\r\n]*+(?:""[^"\r\n]*+)*+"(?![^{mark}\r\n])'
    if '"' in block and '"' in re.sub(quoted, "", block):
        return None
    content = block.encode()
    # A cell over the limit would leave one of these stretches without a line end.
    step = limits.CELL_CHARACTERS // 2
    if any(block.find("\n", at, at + step) < 0 for at in range(0, len(block), step)):
        return None
    lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    schema = Schema([Field(str(j), DataType.string()) for j in range(width)])
    try:
        source = Buffer(content)
        batches = list(read_csv(source, schema, delimiter=separator, batch_size=lines + 1))
    except Exception:  # A row of another width. Arrow raises nothing narrower.
        return None
    return list(batches[0].columns) if len(batches) == 1 and batches[0].num_rows == lines else None
