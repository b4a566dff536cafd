"""Columns that give the target away by themselves."""

import numpy as np

from mltui.contract.arrays import Ints
from mltui.contract.findings import Finding
from mltui.data.encoders import DENSE_WORDS, Words
from mltui.data.problem import Problem
from mltui.data.table import Column

_PROBE_ROWS = 3_000
_FEWEST_ROWS = 20
# A column gives the target away if, alone, it leaves less than this share of the baseline's error.
_ERROR_LEFT = {"classification": 0.02, "regression": 0.002}
_SUSPICIOUS = 0.15


def giveaways(problem: Problem) -> list[Finding]:
    """A lone feature is never named: without it there would be nothing to learn from."""
    if len(problem.features) < 2 or problem.n_rows < _FEWEST_ROWS:
        return []
    rows = np.random.default_rng(0).choice(problem.n_rows, min(problem.n_rows, _PROBE_ROWS), False)
    if problem.groups is not None and not problem.request.group:
        rows = rows[np.sort(np.unique(problem.groups[rows], return_index=True)[1])]
    findings = []
    for column in problem.columns:
        left = _error_left(column, problem, rows)
        if left < _ERROR_LEFT[problem.task]:
            code, does = "leak", f"gives '{problem.target}' away"
        elif left < _SUSPICIOUS and problem.classes:
            code, does = "near_leak", f"nearly settles '{problem.target}'"
        else:
            continue
        message = (
            f"'{column.name}' {does} by itself. If it is not known before the outcome is, the "
            "score is too good to be true: drop it."
        )
        findings.append(Finding(code, message, (column.name,), "leakage"))
    return findings


def _error_left(column: Column, problem: Problem, rows: Ints) -> float:
    """Sort by the column and guess each target from the one before, against a plain guess."""
    if column.kind == "text":
        return _error_left_by_a_word(column, problem, rows)
    values, y = column.values[rows], problem.y[rows]
    order = np.argsort(values, kind="stable")
    values, y = values[order], y[order]
    # Going from one label to the next says nothing; neither does the step between two classes.
    if problem.classes:
        shares = np.bincount(y) / len(y)
        expected = float(1 - shares @ shares) * (len(y) - 1)
        changes = y[1:] != y[:-1]
        needed = int(np.count_nonzero(shares)) - 1
        if column.labels is not None and 4 * len(np.unique(values)) < len(y):
            changes, needed = changes & (values[1:] == values[:-1]), 0
        return max(int(changes.sum()) - needed, 0) / expected if expected > 3 * needed + 5 else 1.0
    steps = np.diff(y) ** 2 / 2
    if column.labels is not None:
        steps = steps[values[1:] == values[:-1]]
        return float(steps.mean() / y.var()) if 2 * len(steps) > len(y) and y.var() else 1.0
    present = ~np.isnan(values)
    if 2 * present.sum() < len(y) or np.ptp(values[present]) == 0 or np.ptp(y[present]) == 0:
        return 1.0
    in_order = np.diff(y[present])
    if len(np.unique(values)) > len(y) / 2 and ((in_order >= 0).all() or (in_order <= 0).all()):
        return 0.0  # The target on another scale, such as its logarithm.
    return float(1 - np.corrcoef(values[present], y[present])[0, 1] ** 2)


def _error_left_by_a_word(column: Column, problem: Problem, rows: Ints) -> float:
    """The same for the one word whose presence best tells two classes apart."""
    y = problem.y[rows]
    if len(problem.classes) != 2 or (rarer := min(y.sum(), len(y) - y.sum())) < 10:
        return 1.0
    present = Words.learn(column, rows, DENSE_WORDS).encode(column, rows).toarray() > 0
    wrong = (present != y[:, None]).sum(axis=0)
    return float(np.minimum(wrong, len(y) - wrong).min(initial=rarer) / rarer)
