"""Raw cells, packed in Arrow arrays so that a large file is never held as Python strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from arro3.core import (
    Array,
    ChunkedArray,
    DataType,
    dictionary_dictionary,
    dictionary_indices,
)
from numpy.typing import NDArray

from mltui.contract.arrays import Floats, Ints
from mltui.contract.findings import Finding

_TEXT = DataType.large_string()
_IS_FIGURE = np.isin(np.arange(256), list(b"-0123456789"))
_CODED = DataType.dictionary(DataType.int32(), _TEXT)


@dataclass(frozen=True)
class Cells:
    """A column's cells in chunks, each of text or, from a typed source, of numbers."""

    chunks: Sequence[Array]

    def __len__(self) -> int:
        return sum(map(len, self.chunks))

    @property
    def is_typed(self) -> bool:
        return all(DataType.is_numeric(chunk.type) for chunk in self.chunks)

    def plain_numbers(self, decimal: str = ".") -> Floats:
        """Each cell as a number, or NaN where it is not written as a program would write it."""
        values, start = np.empty(len(self)), 0
        for chunk in self.chunks if decimal == "." else map(_with_decimal_points, self.chunks):
            values[start : start + len(chunk)] = floats_of(chunk)
            start += len(chunk)
        return values

    def not_figures(self) -> Ints:
        """The cells that do not both start and end as a number does."""
        first, last = self._end_bytes()
        return np.flatnonzero(~(_IS_FIGURE[first] & _IS_FIGURE[last]))

    def starting_with(self, starts: bytes) -> Ints:
        """The cells whose first byte is one of these."""
        return np.flatnonzero(np.isin(np.arange(256), list(starts))[self._end_bytes()[0]])

    def _end_bytes(self) -> Ints:
        """Each cell's first and last byte. An empty cell gets 255, which UTF-8 never uses."""
        ends = []
        for edges, text in map(_edges_and_text, self.chunks):
            places = np.where(edges[1:] > edges[:-1], [edges[:-1], edges[1:] - 1], -1)
            ends.append(np.append(text, np.uint8(255))[places])
        return np.hstack(ends)

    def texts(self) -> list[str]:
        texts: list[str] = []
        for chunk in self.chunks:
            cells = chunk.cast(_TEXT).to_pylist()
            texts += [cell or "" for cell in cells] if chunk.null_count else cells
        return texts

    def take(self, rows: Ints) -> "Cells":
        """The cells of these rows, which must be in order."""
        ends = np.cumsum([len(chunk) for chunk in self.chunks])
        parts = np.split(rows, np.searchsorted(rows, ends[:-1]))
        return Cells(
            [
                chunk.take(Array.from_numpy(part - (end - len(chunk))))
                for chunk, part, end in zip(self.chunks, parts, ends, strict=True)
                if len(part)
            ]
        )

    def probe(self, count: int = 300) -> list[str]:
        """Cells from all over the column."""
        some = Cells(self.chunks[:: len(self.chunks) // 10 + 1])
        return some.take(np.unique(np.linspace(0, len(some) - 1, count).astype(np.int64))).texts()

    def distinct(self) -> tuple[list[str], Ints]:
        """The different spellings, and each cell's index among them."""
        index: dict[str, int] = {}
        codes = []
        for chunk in self.chunks:
            text = chunk.cast(_TEXT)
            coded = (text_array(Cells([text]).texts()) if text.null_count else text).cast(_CODED)
            spellings = dictionary_dictionary(coded).to_pylist()
            known = np.array([index.setdefault(s, len(index)) for s in spellings], dtype=np.int64)
            codes.append(known[dictionary_indices(coded).to_numpy()])
        return list(index), np.concatenate(codes)


Line = tuple[int, list[str]]
"""A row's line number, and its cells."""


@dataclass(frozen=True, eq=False)
class Block:
    """Rows of one width on consecutive lines from `number`, already in columns."""

    number: int
    columns: list[Array]

    def __len__(self) -> int:
        return len(self.columns[0])

    def cut(self, at: int) -> tuple["Block", "Block"]:
        before = [column.slice(0, at) for column in self.columns]
        after = [column.slice(at, len(self) - at) for column in self.columns]
        return Block(self.number, before), Block(self.number + at, after)

    def lines(self, rows: Ints) -> list[Line]:
        cells = zip(*(Cells([column]).take(rows).texts() for column in self.columns), strict=True)
        return list(zip((self.number + rows).tolist(), map(list, cells), strict=True))


def as_lines(item: Line | Block) -> list[Line]:
    return item.lines(np.arange(len(item))) if isinstance(item, Block) else [item]


@dataclass
class RawTable:
    """A table that was found in a source, to be read a batch of rows at a time.

    `findings` is complete only when the batches have run out. `separator` is empty for formats
    that store numbers as numbers.
    """

    names: list[str]
    batches: Iterator[list[Array]]
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    separator: str = ""
    suspects: dict[int, tuple[int, str]] = field(default_factory=dict)
    """Rows that may be totals, by position, each with its line number and label."""


def text_array(texts: Sequence[str]) -> Array:
    return Array(texts, DataType.string())


def floats_of(numbers: Array) -> Floats:
    """With NaN for null. It may be a read-only view."""
    floats = numbers.cast(DataType.float64())
    if not floats.null_count:
        return np.asarray(floats.to_numpy())
    view = _view(floats)
    cells = slice(view.offset, view.offset + len(floats))
    present = np.unpackbits(np.frombuffer(view.buffer(0), np.uint8), bitorder="little")
    return np.where(present[cells], np.frombuffer(view.buffer(1))[cells], np.nan)


def readable(column: Array | ChunkedArray) -> Array:
    """A typed column as numbers if it holds those, and otherwise as text."""
    array = column.combine_chunks() if isinstance(column, ChunkedArray) else column
    return array if DataType.is_numeric(array.type) else array.cast(_TEXT)


def _view(chunk: Array) -> Any:
    """A chunk's own buffers. Working on these beats making a Python object for each cell."""
    import nanoarrow  # arro3 has no functions for text, and does not show its buffers.

    return nanoarrow.c_array(chunk).view()


def _edges_and_text(chunk: Array) -> tuple[Ints, NDArray[np.uint8]]:
    view = _view(chunk.cast(DataType.string()))
    edges: Any = np.frombuffer(view.buffer(1), np.int32)[view.offset :][: len(chunk) + 1]
    return edges, np.frombuffer(view.buffer(2), np.uint8)


def _with_decimal_points(chunk: Array) -> Array:
    """Commas and points change places, so a cell that had a point is no plain number."""
    import nanoarrow

    edges, text = _edges_and_text(chunk)
    is_mark = (text == ord(",")) | (text == ord("."))
    buffers = [None, edges, text ^ is_mark * np.uint8(ord(",") ^ ord("."))]
    return Array.from_arrow(nanoarrow.c_array_from_buffers(nanoarrow.string(), len(chunk), buffers))
