"""A table whose columns have been typed."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Bools, Ints
from mltui.contract.errors import InputError, listed, unknown
from mltui.contract.findings import Finding
from mltui.contract.params import spell


@dataclass(frozen=True)
class Reading:
    """How a column's cells were read. A saved model reads new cells in the same way."""

    kind: str
    decimal: str = ""
    dates: str = ""
    missing: tuple[str, ...] = ()
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    """Floats with NaN for missing (a date is seconds since 1970), or codes into `labels` with -1.

    `notes` list the reader's decisions. A `question` is what the cells could not settle, and the
    column cannot be used until it is answered.
    """

    name: str
    reading: Reading
    values: NDArray[Any]
    labels: Sequence[str] | None = None
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    question: str = ""
    unreadable: tuple[int, str] = (0, "")
    """How many cells were not of the column's kind, and one of them."""

    @property
    def kind(self) -> str:
        return self.reading.kind

    @cached_property
    def absent(self) -> Bools:
        absent: Bools = np.isnan(self.values) if self.labels is None else self.values < 0
        return absent

    @cached_property
    def distinct(self) -> int:
        present = np.sort(self.values[~self.absent])
        return int(np.count_nonzero(present[1:] != present[:-1])) + min(len(present), 1)

    def settled(self) -> Self:
        if self.question:
            raise InputError(self.question)
        return self

    def with_kind(self, kind: str) -> Self:
        return replace(self, reading=replace(self.reading, kind=kind))

    def as_category(self) -> Self:
        if self.labels is not None:
            return self.with_kind("category")
        levels, codes = np.unique(self.values, return_inverse=True)
        labels = [self._spell(level) for level in levels[~np.isnan(levels)]]
        codes = np.where(self.absent, -1, codes)
        return replace(self.with_kind("category"), values=codes, labels=labels)

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, values=self.values[rows])

    def cell(self, row: int) -> str:
        """A cell as it was understood; empty if it is missing."""
        value = self.values[row]
        if self.labels is not None:
            return "" if value < 0 else self.labels[value]
        return "" if np.isnan(value) else self._spell(value)

    def _spell(self, value: float) -> str:
        return spell_date(value) if self.kind == "date" else spell(float(value))


@dataclass(frozen=True, eq=False)
class Table:
    """`notes` say how the file was read, and `findings` what was skipped or looks wrong."""

    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        return self._by_name.get(name) or self._by_name[match_name(name, self._by_name)]

    def named(self, lists: Iterable[str]) -> list[Column]:
        """The columns in lists such as 'a,b'. A name that holds a comma may be given alone."""
        names = [
            name
            for text in lists
            for name in ([text] if matching_names(text, self._by_name) else text.split(","))
        ]
        return list(dict.fromkeys(self[name] for name in names if name.strip()))

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))


def spell_date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def tidy(text: str) -> str:
    """Text without stray spaces, in one Unicode spelling."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text).strip("\ufeff\u200b")


def matching_names(wanted: str, names: Iterable[str]) -> list[str]:
    """The names that `wanted` could mean, trying the closest spelling first."""
    known = list(names)
    for key in (str, lambda name: tidy(name).casefold(), _letters):
        if matches := [name for name in known if key(name) == key(wanted) != ""]:
            return matches
    return []


def match_name(wanted: str, names: Iterable[str], what: str = "column") -> str:
    known = list(names)
    matches = matching_names(wanted, known)
    if not matches:
        raise unknown(what, wanted, known)
    if len(matches) > 1:
        raise InputError(f"'{wanted}' could be {listed(matches)}. Type the {what} exactly.")
    return matches[0]


def _letters(name: str) -> str:
    return "".join(c for c in tidy(name).casefold() if c.isprintable() and c not in " _")
