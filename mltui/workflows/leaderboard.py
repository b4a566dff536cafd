"""Ranking models, and saying which are too close to the leader to call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mltui.contract.views import Bars, Cell, Table, View
from mltui.evaluation.metrics import Metric

_NEGLIGIBLE, _LARGE = 0.002, 0.05  # As shares of the leader's score.
_STATUS_ORDER = ("ok", "sampled", "running", "waiting", "timeout", "failed", "skipped")
# The 95th percentile of Student's t, by degrees of freedom. Importing scipy would take longer
# than many a comparison does.
_CRITICAL_T = {1: 6.314, 2: 2.920, 3: 2.353, 4: 2.132, 5: 2.015, 6: 1.943, 7: 1.895, 9: 1.833}
_CRITICAL_T |= {14: 1.761, 19: 1.729, 29: 1.699, 60: 1.671, 1000: 1.646}


@dataclass(frozen=True)
class Entry:
    model: str
    status: str
    score: float | None = None
    spread: float | None = None
    seconds: float | None = None
    note: str = ""
    folds: Sequence[float | None] = ()
    rank: int | None = None
    too_close_to_call: bool = False


def ranked(entries: list[Entry], metric: Metric) -> list[Entry]:
    """Best first. Only models that were scored on all the rows get a rank."""

    def standing(entry: Entry) -> tuple[int, float]:
        merit = -np.inf if entry.score is None else metric.merit(entry.score)
        return _STATUS_ORDER.index(entry.status), -merit

    ordered = sorted(entries, key=standing)
    return [
        replace(entry, rank=place, too_close_to_call=place > 1 and _is_close(entry, ordered[0]))
        if entry.status == "ok" and entry.score is not None
        else entry
        for place, entry in enumerate(ordered, 1)
    ]


def _is_close(entry: Entry, leader: Entry) -> bool:
    """A one-sided paired t-test over the folds at 5%, with Nadeau and Bengio's correction.

    Folds share most of their training rows, so their differences vary less than fresh ones would.
    """
    pairs = zip(entry.folds, leader.folds, strict=True)
    differences = [a - b for a, b in pairs if a is not None and b is not None]
    if (k := len(differences)) < 2:
        return entry.score == leader.score
    gap = abs(np.mean(differences)) / (abs(leader.score or 0) or 1)
    if gap < _NEGLIGIBLE:
        return True
    if gap > _LARGE and k >= 5 and min(differences) * max(differences) > 0:  # It lost every fold.
        return False
    error = np.sqrt(np.var(differences, ddof=1) * (1 / k + 1 / (k - 1)))
    critical = np.interp(k - 1, list(_CRITICAL_T), list(_CRITICAL_T.values()))
    return bool(abs(np.mean(differences)) <= critical * error)


def leaderboard_table(entries: list[Entry], metric: Metric, validation: str, note: str) -> Table:
    rows: list[list[Cell]] = [
        [
            "" if entry.rank is None else entry.rank,
            entry.model,
            "" if entry.score is None else entry.score,
            "" if entry.spread is None else entry.spread,
            "" if entry.seconds is None else round(entry.seconds, 3),
            _remark(entry),
        ]
        for entry in entries
    ]
    columns = ("", "model", metric.title, "spread", "seconds", "")
    leaders = [0] if entries[0].rank else []
    return Table(
        f"Leaderboard, {validation}", columns, rows, leaders, name="leaderboard", note=note
    )


def leaderboard_figure(entries: list[Entry], metric: Metric) -> list[View]:
    """The ranked models, less those so far behind that they would squeeze the rest together."""
    scored = [
        (e.model, e.score, e.spread or 0.0) for e in entries if e.rank and e.score is not None
    ]
    if not scored:
        return []
    behind = [abs(score - scored[0][1]) for _, score, _ in scored]
    reach = 4 * max(float(np.median(behind)), scored[0][2])
    near = [row for row, gap in zip(scored, behind, strict=True) if gap <= reach]
    labels, scores, spreads = zip(*near, strict=True)
    return [Bars(f"{metric.title} ± its spread over folds", labels, scores, spreads=spreads)]


def _remark(entry: Entry) -> str:
    if entry.status == "ok":
        return "≈ too close to call" if entry.too_close_to_call else entry.note
    if entry.status in ("failed", "skipped"):
        return f"{entry.status}: {entry.note}"
    return entry.note or entry.status
