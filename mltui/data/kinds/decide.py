"""Choosing a column's kind from all of its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mltui.contract.arrays import Bools, Floats, Ints
from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.cells import Cells
from mltui.data.kinds import missing, names
from mltui.data.kinds.dates import read_dates
from mltui.data.kinds.hints import Hints
from mltui.data.kinds.labels import merge_spellings
from mltui.data.kinds.numbers import read_numbers
from mltui.data.table import Column, Reading

# With more stray cells than this, a column is not one of numbers or dates.
_READABLE_SHARE = 0.8
_MANY_CODES = 100
# Leading zeros, or more digits than a float can hold.
_CODE = re.compile(r"^\s*(?:0\d+|\d{17,})\s*$", re.M)
_PLAIN = re.compile(r"\s*[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?\s*")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def type_column(name: str, cells: Cells, hints: Hints) -> Column:
    return _Typist(name, cells, hints).column()


class _Typist:
    def __init__(self, name: str, cells: Cells, hints: Hints) -> None:
        self.name, self.cells, self.hints = name, cells, hints

    @cached_property
    def probe(self) -> list[str]:
        return self._present(self.cells.probe(), missing.NUMBER_TOKENS)

    def column(self) -> Column:
        kind = self.hints.kind
        if kind == "number":
            return self._required(self._plain_numbers() or self._numbers(), "numbers")
        if kind == "date":
            return self._required(self._dates(), "dates")
        if kind:
            return self._labels(kind)
        plain = self._plain_numbers() if self._looks_plain() else None
        if (not plain or names.is_date(self.name)) and self._looks_like_dates():
            column = self._dates()
            # Dates in both orders are half unreadable, and still dates.
            enough = 0.5 if column.question or column.reading.dates else _READABLE_SHARE
            if self._readable_share(column) >= enough:
                return column
        if plain or not self.probe or self._probe_share(read_numbers(self.probe).values) > 0.5:
            column = plain or self._numbers()
            if self._readable_share(column) >= _READABLE_SHARE and not self._holds_codes(column):
                column = self._number_or_id(column)
                return column if self.hints.missing else _without_placeholder(column)
        return self._name_stray_words(self._labels(self._kind_of_words()))

    @cached_property
    def _distinct(self) -> tuple[list[str], Ints]:
        return self.cells.distinct()

    def _tokens(self, usual: Sequence[str]) -> tuple[str, ...]:
        tokens = usual if self.hints.missing is None else self.hints.missing
        extra = (token.strip().casefold() for token in self.hints.also_missing)
        return tuple(dict.fromkeys([*tokens, *extra]))

    def _present(self, texts: Sequence[str], usual: Sequence[str]) -> list[str]:
        tokens = set(self._tokens(usual))
        return [text for text in texts if text.strip().casefold() not in tokens]

    @cached_property
    def _blank_spellings(self) -> Bools:
        tokens = set(self._tokens(missing.NUMBER_TOKENS))
        return np.array([text.strip().casefold() in tokens for text in self._distinct[0]])

    @staticmethod
    def _probe_share(values: Floats) -> float:
        return float(np.mean(~np.isnan(values))) if len(values) else 0.0

    def _looks_plain(self) -> bool:
        return self.cells.is_typed or all(map(_PLAIN.fullmatch, self.probe[::10]))

    def _looks_like_dates(self) -> bool:
        """20260308, or a spreadsheet's 46089, is a date only if the column's name says so."""
        some = self.probe[:: len(self.probe) // 40 + 1]
        if all(map(_PLAIN.fullmatch, some)) and not names.is_date(self.name):
            return False
        return self._probe_share(read_dates(some).seconds) > 0.5

    def _plain_numbers(self) -> Column | None:
        """The quick way, for a column in which every cell is a plain number or missing."""
        has_commas = self.hints.decimal == "," and not self.cells.is_typed
        if not (self.hints.point_is_decimal or self.cells.is_typed or has_commas):
            return None
        decimal = "," if has_commas else "."
        values = self.cells.plain_numbers(decimal)
        odd = np.flatnonzero(~np.isfinite(values))
        spellings = self.cells.take(odd).distinct()[0] if len(odd) else []
        if self._present(spellings, missing.NUMBER_TOKENS):
            return None
        if _are_whole(values):  # Then the column has shown no mark.
            decimal = ""
        reading = Reading("number", decimal, missing=self._tokens(missing.NUMBER_TOKENS))
        notes = ("decimal comma",) * (decimal == ",") + _missing_note(spellings)
        return Column(self.name, reading, _without_tokens(values, reading), notes=notes)

    def _numbers(self) -> Column:
        hints = self.hints
        point_is_decimal = hints.point_is_decimal and hints.decimal != ","
        numbers = read_numbers(self._spellings(), hints.decimal, point_is_decimal, hints.unit)
        reading = Reading(
            "number", numbers.decimal, "", self._tokens(missing.NUMBER_TOKENS), numbers.unit
        )
        notes = ["decimal comma"] if numbers.decimal == "," else []
        if numbers.unit:
            notes.append("percent, so 50% is 0.5" if numbers.unit == "%" else f"in {numbers.unit}")
        question = numbers.doubt and (
            f"In '{self.name}', {numbers.doubt} could have a decimal mark or a thousands mark. "
            "Name the decimal mark with --decimal point or --decimal comma."
        )
        return self._measured(reading, _without_tokens(numbers.values, reading), notes, question)

    def _dates(self) -> Column:
        dates = read_dates(self._spellings(), self.hints.dates)
        # 01.02.2024 says nothing of how a later file means 01/02/2024.
        order = "" if dates.are_dotted and dates.order == "dmy" else dates.order
        reading = Reading("date", dates=order, missing=self._tokens(missing.NUMBER_TOKENS))
        question = dates.doubt and (
            f"In '{self.name}', {dates.doubt}. Say which with --dates dmy or --dates mdy."
        )
        notes = [_ORDERS[dates.order]] if dates.order else []
        return self._measured(reading, dates.seconds, notes, question)

    def _spellings(self) -> list[str]:
        pairs = zip(self._distinct[0], self._blank_spellings.tolist(), strict=True)
        return ["" if blank else text for text, blank in pairs]

    def _measured(
        self, reading: Reading, values: Floats, notes: list[str], question: str
    ) -> Column:
        spellings, codes = self._distinct
        notes += _missing_note([spellings[i] for i in np.flatnonzero(self._blank_spellings)])
        stray = np.isnan(values) & ~self._blank_spellings
        # A token given as a number, such as -999, is missing in any spelling.
        stray &= np.isnan(read_numbers(spellings).values) if self.hints.also_missing else True
        findings, count = [], int(stray[codes].sum())
        example = spellings[int(stray.argmax())][:30]
        if count:
            message = (
                f"'{self.name}' has {counted(count, 'cell')} that cannot be read as a "
                f"{reading.kind}, such as '{example}'; "
                "such cells count as missing."
            )
            findings.append(Finding("unreadable_cells", message, (self.name,), "preprocessing"))
        remarks = (*notes,), (*findings,), question, (count, example)
        return Column(self.name, reading, values[codes], None, *remarks)

    def _readable_share(self, column: Column) -> float:
        if not column.findings:
            return 1.0
        return int((~column.absent).sum()) / int((~self._blank_spellings)[self._distinct[1]].sum())

    def _required(self, column: Column, what: str) -> Column:
        # A saved model reads whatever it is given, and reports the cells that it could not.
        if self.hints.missing is None and self._readable_share(column) == 0:
            example = self._present(self._distinct[0], missing.NUMBER_TOKENS)[0][:30]
            raise InputError(f"'{self.name}' holds no {what}: its cells are like '{example}'.")
        return column

    def _holds_codes(self, column: Column) -> bool:
        if self.cells.is_typed or not _are_whole(column.values):
            return False
        spellings = self.probe if column.distinct > 100_000 else self._distinct[0]
        return any(len(code.strip()) > 2 for code in _CODE.findall("\n".join(spellings)))

    def _number_or_id(self, column: Column) -> Column:
        if not _are_whole(column.values) or len(values := column.values[~column.absent]) < 5:
            return column
        if values[0] in (0, 1) and (np.diff(values) == 1).all():
            return replace(column.with_kind("id"), notes=("counts the rows",))
        if names.might_identify(self.name) and column.distinct >= 0.95 * len(values):
            return replace(column.with_kind("id"), notes=("unique, and named like an identifier",))
        if names.is_id(self.name) or (names.is_key(self.name) and column.distinct > _MANY_CODES):
            return replace(self._labels("category"), notes=("codes, as its name says",))
        return column

    def _kind_of_words(self) -> str:
        spellings, codes = self._distinct
        rows = int((~self._blank_spellings)[codes].sum())
        distinct = len(spellings) - int(self._blank_spellings.sum())
        words = float(np.mean([len(text.split()) for text in self.probe or [""]]))
        if words >= 3 and (distinct > 100 or distinct > max(rows / 2, 5)):
            return "text"
        return "id" if distinct >= max(0.95 * rows, 8) else "category"

    def _labels(self, kind: str) -> Column:
        spellings, codes = self._distinct
        usual = missing.label_tokens(spellings[:500]) if kind == "category" else missing.TEXT_TOKENS
        reading = Reading(kind, missing=self._tokens(usual))
        labels, positions, merged = merge_spellings(
            spellings, np.bincount(codes), set(reading.missing)
        )
        notes = _missing_note([spellings[i] for i in np.flatnonzero(positions < 0)])
        if merged and kind == "category":
            notes += (f"'{merged[0]}' read as '{merged[1]}'",)
        return Column(self.name, reading, positions[codes].astype(np.int32), labels, notes)

    def _name_stray_words(self, column: Column) -> Column:
        """Say so when a column of many numbers was kept from being one by its other cells."""
        values = read_numbers(self.probe).values
        if column.distinct <= 10 or not 0.4 < self._probe_share(values) < 1:
            return column
        message = (
            f"'{self.name}' mixes numbers with cells such as "
            f"'{self.probe[int(np.isnan(values).argmax())][:30]}', so it is not read as numbers. "
            "Set its kind to number (--kind) to count those cells as missing."
        )
        finding = Finding("mixed_column", message, (self.name,), "preprocessing")
        return replace(column, findings=(finding,))


def _without_placeholder(column: Column) -> Column:
    if column.kind != "number" or not (found := missing.placeholder(column.values)):
        return column
    value, is_sure = found
    cells = counted(int((column.values == value).sum()), "cell")
    message = f"'{column.name}' has {cells} of {value:.0f}, far from all the rest. "
    if is_sure:
        reading = replace(column.reading, missing=(*column.reading.missing, f"{value:.0f}"))
        column = replace(column, reading=reading, values=_without_tokens(column.values, reading))
        message += "They count as missing; to keep them, set its kind to number (--kind)."
    else:
        message += "If that stands for no value, name it as missing (--missing)."
    finding = Finding("placeholder", message, (column.name,), "preprocessing")
    return replace(column, findings=(*column.findings, finding))


def _are_whole(values: Floats) -> bool:
    return not any((part > np.floor(part)).any() for part in (values[:100], values))


def _without_tokens(values: Floats, reading: Reading) -> Floats:
    numeric = [token for token in reading.missing if any(map(str.isdigit, token[-1:]))]
    if not numeric:
        return values
    return np.where(np.isin(values, read_numbers(numeric, reading.decimal).values), np.nan, values)


def _missing_note(spellings: Sequence[str]) -> tuple[str, ...]:
    tokens = sorted({text.strip() for text in spellings} - {""})
    return (f"{', '.join(map(repr, tokens[:3]))} read as missing",) if tokens else ()
