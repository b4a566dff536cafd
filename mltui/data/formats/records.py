"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from arro3.core import Array

from mltui.contract.errors import InputError
from mltui.data import limits
from mltui.data.cells import RawTable, text_array
from mltui.data.layout import find_table
from mltui.data.request import Request

# Numbers stay as they were written, so that long codes keep every digit.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_BETWEEN = re.compile(r"\s*")
_BATCH_ROWS = 5_000


def read_json(lines: Iterator[str], request: Request) -> RawTable:
    """A list of records or of rows, an object of columns, or one record a line."""
    values = _values(_whole(lines))
    first_two = list(islice(values, 2))
    records = iter(_unwrapped(first_two[0])) if len(first_two) == 1 else chain(first_two, values)
    first = next(records, None)
    if first is None:
        raise InputError("The table is empty: the JSON holds no records.")
    records = chain([first], records)
    if isinstance(first, list):
        rows = ([_text(cell) for cell in _expect(list, row)] for row in records)
        table = find_table(enumerate(rows, 1), request)
    else:
        table = _from_records(records)
    table.notes.insert(0, "JSON")
    return table


def _whole(lines: Iterator[str]) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        limits.require_within(size, limits.IN_MEMORY_BYTES, "bytes of JSON", "Use CSV or Parquet.")
    return "".join(parts)


def _values(text: str) -> Iterator[Any]:
    position = 0
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise InputError("The JSON is nested too deeply to be a table.") from None
        yield value


def _unwrapped(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    parts = list(document.values())
    tables = [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict | list)]
    if len(tables) == 1:
        return tables[0]
    if parts and all(isinstance(part, list) for part in parts):
        if len(set(map(len, parts))) > 1:
            raise InputError("The JSON's columns differ in length.")
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdecimal() for key in document):
            return parts
        keys = dict.fromkeys(chain.from_iterable(parts))
        return [{name: part.get(key) for name, part in document.items()} for key in keys]
    return [document]


def _from_records(records: Iterator[Any]) -> RawTable:
    names: dict[str, None] = {}
    batches: list[tuple[int, dict[str, Array]]] = []
    while batch := [dict(_flat(_expect(dict, r))) for r in islice(records, _BATCH_ROWS)]:
        present = dict.fromkeys(chain.from_iterable(batch))
        names |= present
        limits.require_within(len(names), limits.COLUMNS, "columns", "Give records the same keys.")
        columns = {name: text_array([row.get(name, "") for row in batch]) for name in present}
        batches.append((len(batch), columns))
    filled = (
        [columns[name] if name in columns else text_array([""] * rows) for name in names]
        for rows, columns in batches
    )
    return RawTable(list(names), filled)


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    return "" if value is None else json.dumps(value)


def _expect(shape: type, record: Any) -> Any:
    if not isinstance(record, shape):
        raise InputError("The JSON is not a table: it should be a list of objects, one a row.")
    return record
