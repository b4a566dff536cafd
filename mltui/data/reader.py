"""From any source to a typed table."""

import gc
import lzma
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from arro3.core import Array

from mltui.contract.errors import InputError, listed
from mltui.contract.progress import Progress, announce
from mltui.data import limits
from mltui.data.cells import Cells, RawTable
from mltui.data.formats.columnar import read_columns, read_parquet
from mltui.data.formats.delimited import read_text
from mltui.data.formats.packed import ZIP, is_zipped_workbook
from mltui.data.formats.workbook import read_workbook
from mltui.data.kinds.decide import type_column
from mltui.data.kinds.hints import hints_for
from mltui.data.request import Piped, Request
from mltui.data.table import Table, tidy
from mltui.data.totals import proven_totals, without_unlabelled_total


def read_table(source: Any, request: Request, name: str = "") -> Table:
    """The whole table in a file, a dict of columns or a data frame."""
    with opened(source, request) as raw:
        names = unique_names(raw.names)
        chunks: list[list[Array]] = [[] for _ in names]
        cells = 0
        for batch in raw.batches:
            cells += sum(map(len, batch))
            limits.require_within(cells, limits.CELLS, "cells", "Use a sample of the rows.")
            for column, chunk in zip(chunks, batch, strict=True):
                column.append(chunk)
        if cells == 0:
            raise InputError("The table is empty: it has no rows.")
    waiting = {name: Cells(column) for name, column in zip(names, chunks, strict=True)}
    del chunks
    if raw.suspects:
        totals, finding = proven_totals(waiting, raw.suspects)
        if len(totals):
            kept = np.delete(np.arange(cells // len(names)), totals)
            waiting = {name: waiting.pop(name).take(kept) for name in names}
            raw.findings.append(finding)
    hints = hints_for(waiting, raw.separator, request)
    columns = []
    for done, column_name in enumerate(names):
        announce(Progress("Typing the columns", done, len(names)))
        # Each column's text is freed as soon as it is typed.
        columns.append(type_column(column_name, waiting.pop(column_name), hints[column_name]))
    table = Table(name, tuple(columns), tuple(raw.notes), tuple(raw.findings))
    return without_unlabelled_total(_without_blank_columns(table, raw.names))


@contextmanager
def opened(source: Any, request: Request) -> Iterator[RawTable]:
    """The raw table in a source. What goes wrong while it is read becomes a message."""
    if not isinstance(source, Piped | os.PathLike):
        yield read_columns(source)
        return
    path = source.path if isinstance(source, Piped) else Path(source)
    # Millions of short-lived rows would set off the collector again and again, to no purpose.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            yield read_parquet(path)
        elif magic == b"\xd0\xcf\x11\xe0" or (magic == ZIP and is_zipped_workbook(path)):
            yield read_workbook(path, request)
        else:
            yield read_text(path, request)
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{source} is damaged or cut short: {error}.") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from None
    finally:
        if collecting:
            gc.enable()


def unique_names(header: Sequence[str]) -> list[str]:
    """Unnamed columns become c1, c2, … by position, and a second x becomes x_2."""
    given = [tidy(name).strip('"') for name in header]
    taken = set(given)
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(given, 1):
        stem = unique = name or f"c{position}"
        seen[stem] += 1
        copy = seen[stem] - 1
        while (seen[stem] > 1 or not name) and unique in taken:
            copy += 1
            unique = f"{stem}_{copy}"
        taken.add(unique)
        names.append(unique)
    return names


def _without_blank_columns(table: Table, header: Sequence[str]) -> Table:
    pairs = list(zip(table.columns, map(tidy, header), strict=True))
    kept = [(column, given) for column, given in pairs if given or not column.absent.all()]
    if not kept:
        raise InputError("The table is empty: none of its cells holds a value.")
    notes = list(table.notes)
    if len(kept) < len(pairs):
        notes.append(f"blank columns skipped: {len(pairs) - len(kept)}")
    renamed = [column.name for column, given in kept if column.name != given.strip('"')]
    if renamed and any(given for _, given in kept):
        notes.append(f"unnamed or repeated names became {listed(renamed)}")
    return replace(table, columns=tuple(column for column, _ in kept), notes=tuple(notes))
