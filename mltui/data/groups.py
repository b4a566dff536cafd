"""Rows that belong together, and must not be split between training and validation."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Ints
from mltui.contract.errors import listed
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.kinds import names
from mltui.data.request import Request
from mltui.data.table import Column, Table

_FEWEST_KEYS = 20
_PROBE_ROWS = 5_000
_TWINS_BY_CHANCE = 0.2  # For each row, on average.


def fold_groups(
    table: Table, target: Column, request: Request
) -> tuple[Ints | None, list[Finding]]:
    """A number for each row, shared by the rows that must share a fold, and why they must."""
    if request.group:
        return np.unique(table[request.group].values, return_inverse=True)[1], []
    groups, findings = _copies(table)
    for key in table.columns:
        is_key = key.kind == "category" and names.is_key(key.name) and key is not target
        if not is_key or not _FEWEST_KEYS <= key.distinct < 0.9 * table.n_rows:
            continue
        if _settles(key, target):
            message = (
                f"Rows with the same '{key.name}' have the same '{target.name}'. They share a "
                "fold, so that a model gains nothing by recognising them."
            )
            # A row without a key stands alone, with its copies.
            alone = -1 - (np.arange(table.n_rows) if groups is None else groups)
            keyed = np.unique(np.where(key.absent, alone, key.values), return_inverse=True)[1]
            return keyed, [*findings, Finding("grouped", message, (key.name,), "leakage")]
        message = (
            f"Rows share a value of '{key.name}', so they may not be independent. If the model "
            "is for new values of it, keep each in one fold with --group."
        )
        findings.append(Finding("groups", message, (key.name,), "kfold"))
    return groups, findings


def _settles(key: Column, target: Column) -> bool:
    """Whether the target hardly ever changes within a key, though it does from key to key."""
    order = np.argsort(key.values, kind="stable")[int(key.absent.sum()) :]
    repeats, changes = np.diff(key.values[order]) == 0, np.diff(target.values[order]) != 0
    return bool(repeats.any() and changes[repeats].mean() < 0.1 * changes[~repeats].mean())


def _copies(table: Table) -> tuple[Ints | None, list[Finding]]:
    ids = tuple(column.name for column in table.columns if column.kind == "id")
    content = tuple(column for column in table.columns if column.kind != "id")
    copies = _equal_rows(table)
    twins = _equal_rows(replace(table, columns=content)) if ids and len(content) > 1 else None
    findings = []
    if copies is not None:
        message = (
            f"Found {counted(_repeats(copies), 'copy')} of other rows. "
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
    fingerprints = _mixed(column.values for column in table.columns)
    ordered = np.sort(fingerprints)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    if table.n_rows * _chance_of_a_match(table) > _TWINS_BY_CHANCE:
        return None
    _, firsts, groups = np.unique(fingerprints, return_index=True, return_inverse=True)
    # Numbered in file order, so that the folds do not depend on the order of the columns.
    numbered: Ints = np.unique(firsts[groups], return_inverse=True)[1]
    return numbered


def portable_keys(table: Table, features: Iterable[str]) -> NDArray[np.uint64]:
    """A number for each row, which an equal row of another table has too."""

    def values(column: Column) -> NDArray[Any]:
        if column.labels is None:
            return column.values
        return np.take([*(hash(label.casefold()) for label in column.labels), 0], column.values)

    return _mixed(values(table[name]) for name in features)


def _mixed(columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    keys: Any = np.uint64(0)
    for values in columns:
        keys ^= (values + 0.0).astype(np.float64, copy=False).view(np.uint64)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return np.asarray(keys)


def _chance_of_a_match(table: Table) -> float:
    """The chance that two unrelated rows agree in every column."""
    chance = 1.0
    for column in table.columns:
        values = column.values[:: table.n_rows // _PROBE_ROWS + 1]
        counts = np.unique(values, return_counts=True)[1]
        pairs = len(values) * (len(values) - 1)
        chance *= float((counts * (counts - 1)).sum() / pairs) if pairs else 1.0
    return chance
