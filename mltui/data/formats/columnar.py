"""Sources that already have named, typed columns: Parquet files, dicts and data frames."""

import os
from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from arro3.core import Array

from mltui.contract.errors import InputError
from mltui.data.cells import RawTable, readable, text_array


def read_parquet(path: Path) -> RawTable:
    from arro3.io import read_parquet

    def batches() -> Iterator[list[Array]]:
        with _blaming_the_file():
            for batch in reader:
                yield [readable(column) for column in batch.columns]

    with path.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        if file.read() != b"PAR1":
            raise InputError("The Parquet file is damaged or cut short: it has no footer.")
    with _blaming_the_file():
        reader = read_parquet(str(path), batch_size=20_000)
    return RawTable(list(reader.schema.names), batches(), ["Parquet"])


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # Arrow panics on a damaged file, and a panic is no Exception.
        raise InputError(f"The Parquet file cannot be read: {error}") from None


def read_columns(data: Any) -> RawTable:
    """A mapping of names to columns, a data frame, a list of records, or one record."""
    if isinstance(data, Mapping) and data and not any(map(_is_column, data.values())):
        data = [data]
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        data = {key: [row.get(key) for row in data] for key in keys}
    if not isinstance(data, Mapping) and not hasattr(data, "columns"):
        raise InputError(
            f"Data is a path, a sample's name, a dict of columns or a data frame, "
            f"not {type(data).__name__}."
        )
    names = list(data if isinstance(data, Mapping) else getattr(data, "column_names", data.columns))
    columns = [_array(name, data[name]) for name in names]
    for name, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise InputError(
                f"'{name}' has {len(column):,} rows, but '{names[0]}' has {len(columns[0]):,}."
            )
    return RawTable([str(name) for name in names], iter([columns]), ["columns in memory"])


def _array(name: object, column: Any) -> Array:
    values = np.asarray(column) if hasattr(column, "dtype") else np.array(column, dtype=object)
    if values.ndim != 1:
        raise InputError(f"'{name}' must be one list of values, with one for each row.")
    if values.dtype.kind in "fiu":
        return Array.from_numpy(np.ascontiguousarray(values))
    if values.dtype.kind == "M":
        values = values.astype("datetime64[s]").astype(str)
    return text_array(["" if _is_null(value) else str(value) for value in values.tolist()])


def _is_null(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")


def _is_column(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)
