"""How new rows differ from those that a model was trained on."""

from collections import Counter

import numpy as np

from mltui.contract.arrays import Ints
from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.wording import counted, format_number
from mltui.data.encoders import MISSING, OTHER, Levels, Number
from mltui.data.table import Column, Table
from mltui.store.models import Predictor

_NEW_LABEL = "a label not seen in training, such as '{}', and taken for "
_PLACEHOLDERS = 1 - 10.0 ** np.arange(2, 10)
_OF_A_WHOLE_COLUMN = {
    "out_of_range": "If its unit has changed, the predictions are wrong.",
    "unseen_category": "Scores and intervals from training may not hold.",
    "missing_values": "Scores and intervals from training may not hold.",
}


class Oddities:
    """Counts them a batch at a time. Each is keyed by its code, its column and what it is."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.rows = predictor, 0
        self._counts: Counter[tuple[str, str, str]] = Counter()
        self._examples: dict[tuple[str, str, str], str] = {}

    def note(self, table: Table) -> None:
        self.rows += table.n_rows
        target = self.predictor.pipeline.target
        for encoder in self.predictor.pipeline.recipe.encoders:
            column = table[encoder.source]
            if isinstance(encoder, Number):
                self._note_numbers(column, encoder)
            elif isinstance(encoder, Levels) and not encoder.part:
                what = _NEW_LABEL + ("a rare one" if OTHER in encoder.levels else "the commonest")
                self._count("unseen_category", column, what, encoder.unseen(column))
                if MISSING not in encoder.levels or column.absent.all():
                    self._count("missing_values", column, "no value", np.flatnonzero(column.absent))
        for column in table.columns:
            what = "a cell of another kind or unit, such as '{}', taken for missing"
            self._tally(("unreadable_cells", column.name, what), *column.unreadable)
            if len({column.reading.dates, self.predictor.readings[column.name].dates} - {""}) > 1:
                what = "dates in the order {}, unlike those in training"
                self._tally(("date_order", column.name, what), table.n_rows, column.reading.dates)
            if column.name == target.name and target.classes:
                what = "a class that the model does not know, such as '{}'"
                self._count("unseen_class", column, what, Levels("", target.classes).unseen(column))

    def _note_numbers(self, column: Column, known: Number) -> None:
        values = Number.values(column, np.arange(len(column.values)))
        outside = np.flatnonzero((values < known.low) | (values > known.high))
        span = f"{format_number(known.low)} to {format_number(known.high)}"
        if column.kind == "date":
            self._count("new_dates", column, "a date beyond those in training, such as {}", outside)
        else:
            what = f"a value such as {{}}, where training saw {span}"
            self._count("out_of_range", column, what, outside)
            nines = np.isin(values, _PLACEHOLDERS) & (values < 2 * known.low - known.high)
            what = "{}, far below all that training saw"
            self._count("placeholder", column, what, np.flatnonzero(nines))
        if self.predictor.readings[column.name].unit == "%":
            too_large = np.abs(values) > max(1, 5 * known.high, -5 * known.low)
            what = f"a number such as {{}}, where training saw percentages, {span} as fractions"
            self._count("lost_percent", column, what, np.flatnonzero(too_large))
        what = "no value; the prediction there rests on the other columns"
        self._count("missing_values", column, what, np.flatnonzero(column.absent))

    def _count(self, code: str, column: Column, what: str, rows: Ints) -> None:
        if len(rows):
            self._tally((code, column.name, what), len(rows), column.cell(int(rows[0]))[:30])

    def _tally(self, key: tuple[str, str, str], count: int, example: str) -> None:
        if count:
            self._counts[key] += count
            self._examples.setdefault(key, example)

    def _sentence(self, key: tuple[str, str, str]) -> str:
        (_, name, what), count = key, self._counts[key]
        rows = f"all {count:,} rows" if count == self.rows > 1 else counted(count, "row")
        return f"In {rows}, '{name}' has {what.format(self._examples[key])}"

    def refuse_misread_columns(self) -> None:
        """A few odd cells are a finding. Most of a column would make every prediction wrong."""
        remedies = {
            "unreadable_cells": "Convert that column to what training saw, or empty it",
            "lost_percent": "Write them with % signs, or as fractions",
            "placeholder": "If that stands for no value, name it with --missing",
        }
        for key, count in self._counts.items():
            code, name, _ = key
            is_grave = 2 * count > self.rows or (code == "placeholder" and count > 2)
            if code in remedies and is_grave and name in self.predictor.features:
                problem = self._sentence(key).removesuffix(", taken for missing")
                raise InputError(f"{problem}. {remedies[code]}.")

    @property
    def findings(self) -> list[Finding]:
        """Those that touch the most rows come first."""
        found = []
        for key, count in self._counts.most_common():
            code, name, _ = key
            message = f"{self._sentence(key)}."
            if code in _OF_A_WHOLE_COLUMN and 2 * count > self.rows > 2:
                code, message = "unlike_training", f"{message} {_OF_A_WHOLE_COLUMN[code]}"
            if code not in ("lost_percent", "placeholder"):  # Those cells are out of range as well.
                found.append(Finding(code, message, (name,), "preprocessing"))
        return sorted(found, key=lambda finding: finding.code != "unlike_training")
