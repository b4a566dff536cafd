"""Rows that sum up other rows. Trained on, they would make noise look predictable."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from mltui.contract.arrays import Bools, Floats, Ints
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.cells import Cells
from mltui.data.kinds.numbers import read_numbers
from mltui.data.table import Table

_ROUNDING = 0.002  # Totals are often rounded, or are totals of rounded numbers.
_COLUMNS_TRIED = 6


def proven_totals(
    columns: Mapping[str, Cells], suspects: Mapping[int, tuple[int, str]]
) -> tuple[Ints, Finding]:
    """Which rows with a word like Total do hold the sums or the means of the rows before them.

    `suspects` gives each such row's line number and label. A real row may match by chance, so a
    label is believed only if all of its rows match.
    """
    rows = np.array(list(suspects))
    numeric = (c for c in columns.values() if np.isnan(read_numbers(c.probe()).values).mean() < 0.5)
    sums, means, misses = np.zeros((3, len(rows)), dtype=np.int64)
    for cells in islice(numeric, _COLUMNS_TRIED):
        values = read_numbers(cells.texts()).values
        is_sum, is_mean = _summarises(values, rows)
        sums, means = sums + is_sum, means + (is_mean & ~is_sum)
        misses = misses + (~is_sum & ~is_mean & (np.nan_to_num(values[rows]) != 0))
    matches = ((sums > 0) & (sums + means >= misses)) | ((means > 1) & (misses == 0))
    disproved = {suspects[row][1] for row in rows[~matches].tolist()}
    proven = [row for row, (_, label) in suspects.items() if label not in disproved]
    line, label = suspects[proven[0]] if proven else (0, "")
    message = f"Skipped {counted(len(proven), 'line')} of totals, such as line {line} ('{label}')."
    return np.array(proven, dtype=np.int64), Finding("skipped_lines", message, (), "preprocessing")


def _summarises(values: Floats, rows: Ints) -> tuple[Bools, Bools]:
    """Whether each row holds the sum, and the mean, of its own block or of all rows so far."""
    stated, data = np.where(values[rows] == 0, np.nan, values[rows]), values.copy()
    data[rows] = np.nan
    so_far = np.stack([np.nancumsum(data)[rows], np.cumsum(~np.isnan(data))[rows]])
    totals, counts = np.stack([so_far, np.diff(so_far, prepend=0)], axis=1)
    is_sum = np.isclose(stated, totals, _ROUNDING, 0)
    is_mean = np.isclose(stated, totals / np.maximum(counts, 1), _ROUNDING, 0) & (counts > 2)
    return np.asarray(is_sum.any(axis=0)), np.asarray(is_mean.any(axis=0))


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
