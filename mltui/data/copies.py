"""Finding rows that were copied, which must not be split between training and validation."""

import numpy as np

from mltui.contract.arrays import Ints
from mltui.data.table import Table

_PROBE_ROWS = 5_000
_TWINS_BY_CHANCE = 0.2  # For each row, on average.


def copy_groups(table: Table) -> Ints | None:
    """A number for each row that its copies share, or None if there are no copies.

    Where few different rows are possible, repeats happen by chance and are not copies.
    """
    fingerprints = np.zeros(table.n_rows, dtype=np.uint64)
    for column in table.columns:
        fingerprints ^= (column.values + 0.0).astype(np.float64, copy=False).view(np.uint64)
        fingerprints *= np.uint64(0x9E3779B97F4A7C15)
        fingerprints ^= fingerprints >> np.uint64(32)
    ordered = np.sort(fingerprints)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    if table.n_rows * _chance_of_a_match(table) > _TWINS_BY_CHANCE:
        return None
    _, firsts, groups = np.unique(fingerprints, return_index=True, return_inverse=True)
    # Numbered in file order, so that the folds do not depend on the order of the columns.
    numbered: Ints = np.unique(firsts[groups], return_inverse=True)[1]
    return numbered


def _chance_of_a_match(table: Table) -> float:
    """The chance that two unrelated rows agree in every column."""
    chance = 1.0
    for column in table.columns:
        values = column.values[:: table.n_rows // _PROBE_ROWS + 1]
        counts = np.unique(values, return_counts=True)[1]
        pairs = len(values) * (len(values) - 1)
        chance *= float((counts * (counts - 1)).sum() / pairs) if pairs else 1.0
    return chance
