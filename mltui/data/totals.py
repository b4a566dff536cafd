"""Rows that sum up other rows. Trained on, they would make noise look predictable."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.cells import Cells
from mltui.data.kinds.numbers import read_numbers
from mltui.data.table import Table

_ROUNDING = 0.002  # Totals are often rounded, or are totals of rounded numbers.
_COLUMNS_TRIED = 6


def proven_totals(
    columns: Mapping[str, Cells], suspects: Mapping[int, str]
) -> tuple[Ints, Finding]:
    """Which rows with a word like Total do hold the sum or the mean of the rows before them.

    `suspects` maps each such row to how a finding would name it.
    """
    rows = np.array(list(suspects))
    numeric = (c for c in columns.values() if np.isnan(read_numbers(c.probe()).values).mean() < 0.5)
    votes = [
        _summarises(read_numbers(cells.texts()).values, rows)
        for cells, _ in zip(numeric, range(_COLUMNS_TRIED), strict=False)
    ]
    agree, disagree = (sum((vote == side for vote in votes), 0 * rows) for side in (1, -1))
    proven = rows[(agree > 0) & (agree >= disagree)]
    example = suspects[int(proven[0])] if len(proven) else ""
    message = f"Skipped {counted(len(proven), 'line')} of totals, such as line {example}."
    return proven, Finding("skipped_lines", message, (), "preprocessing")


def _summarises(values: Floats, rows: Ints) -> Ints:
    """For each row: 1 if it sums up its own block or all rows so far, -1 if not, 0 if empty."""
    stated, data = values[rows], values.copy()
    data[rows] = np.nan
    sums, counts = np.nancumsum(data)[rows], np.cumsum(~np.isnan(data))[rows]
    matches = np.zeros(len(rows), dtype=bool)
    for total, count in ((sums, counts), (np.diff(sums, prepend=0), np.diff(counts, prepend=0))):
        for expected, fewest in ((total, 1), (total / np.maximum(count, 1), 3)):
            matches |= (
                (count >= fewest) & (stated != 0) & np.isclose(stated, expected, _ROUNDING, 0)
            )
    return np.where(matches, 1, np.where(np.isnan(stated) | (stated == 0), 0, -1))


def without_unlabelled_total(table: Table) -> Table:
    """Drop a last row whose numbers are the sums or means of their columns, whatever its name."""
    numbers = [c.values for c in table.columns if c.labels is None and not c.absent[-1]]
    if table.n_rows < 6 or len(table.columns) == 1:
        return table
    sums = 0
    for values in numbers:
        above, last = values[:-1][~np.isnan(values[:-1])], values[-1]
        if np.count_nonzero(above > 0) > 2 and np.isclose(last, above.sum(), 1e-6, 0):
            sums += 1
        elif not (len(above) and np.isclose(last, above.mean(), 10 * _ROUNDING, 0)):
            return table
    message = "Skipped the last row, which holds the totals of the rows above it."
    findings = (*table.findings, Finding("skipped_lines", message, (), "preprocessing"))
    return replace(table.take(slice(-1)), findings=findings) if sums else table
