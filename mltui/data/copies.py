"""Finding rows that were copied, which must not be split between training and validation."""

from dataclasses import replace

import numpy as np

from mltui.contract.arrays import Ints
from mltui.contract.errors import listed
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.table import Table

_PROBE_ROWS = 5_000
_TWINS_BY_CHANCE = 0.2  # For each row, on average.


def find_copies(table: Table) -> tuple[Ints | None, list[Finding]]:
    """A number for each row, shared by the rows that must share a fold, and why they must."""
    ids = tuple(column.name for column in table.columns if column.kind == "id")
    content = tuple(column for column in table.columns if column.kind != "id")
    copies = _equal_rows(table)
    twins = _equal_rows(replace(table, columns=content)) if ids and len(content) > 1 else None
    findings = []
    if copies is not None:
        message = (
            f"Found {counted(_repeats(copies), 'copy', 'copies')} of other rows. "
            "Copies share a fold, so that they cannot flatter the score."
        )
        findings.append(Finding("copied_rows", message, (), "leakage"))
    if count := max(_repeats(twins) - _repeats(copies), 0):
        message = (
            f"Found {counted(count, 'row')} that only {listed(ids)} can tell from another. "
            "Such rows share a fold, in case they were entered twice."
        )
        findings.append(Finding("repeated_rows", message, ids, "leakage"))
    return (twins if count else copies), findings


def _repeats(groups: Ints | None) -> int:
    return 0 if groups is None else len(groups) - int(groups.max()) - 1


def _equal_rows(table: Table) -> Ints | None:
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
