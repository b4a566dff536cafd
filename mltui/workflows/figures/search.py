"""A grid search as a picture: a curve for one setting, and a heat map for more."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.params import Value
from mltui.contract.views import Bars, Heatmap, Plot, Series, View
from mltui.evaluation.metrics import Metric
from mltui.evaluation.search import Trial
from mltui.workflows.summaries import briefly


def best_trial(trials: Sequence[Trial], metric: Metric) -> Trial | None:
    scored = [trial for trial in trials if trial.score is not None]
    return max(scored, key=lambda trial: metric.merit(trial.score or 0), default=None)


def search_figure(
    algorithm: Algorithm,
    grid: Mapping[str, Sequence[Value]],
    trials: Sequence[Trial],
    metric: Metric,
) -> View:
    varied = [name for name, values in grid.items() if len(values) > 1] or list(grid)[:1]
    if len(varied) > 1:
        return _heatmap(varied, grid, trials, metric)
    (name,) = varied
    if sum(_is_number(value) for value in grid[name]) > 2:
        is_log = next(setting.log for setting in algorithm.params() if setting.name == name)
        return _curve(name, trials, metric, is_log)
    labels = [briefly(trial.params[name]) for trial in trials]
    return Bars(f"Score by {name}", labels, _scores(trials), metric.title, name="grid")


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _scores(trials: Sequence[Trial]) -> list[float]:
    return [np.nan if trial.score is None else trial.score for trial in trials]


def _curve(name: str, trials: Sequence[Trial], metric: Metric, is_log: bool) -> Plot:
    placed = [trial for trial in trials if _is_number(trial.params[name])]
    x = np.array([trial.params[name] for trial in placed], dtype=np.float64)
    order = np.argsort(x)
    x, y = x[order], np.array(_scores(placed))[order]
    spread = np.array([trial.spread or np.nan for trial in placed])[order]
    gap = [np.nan]
    series = [
        Series(
            "± spread",
            np.concatenate([x, gap, x]),
            np.concatenate([y - spread, gap, y + spread]),
            "guide",
        ),
        Series("", x, y, color=0),
        Series("validation", x, y, "points", 0),
    ]
    for color, trial in enumerate((trial for trial in trials if trial not in placed), 2):
        series.append(
            Series(briefly(trial.params[name]), x[[0, -1]], _scores([trial]) * 2, color=color)
        )
    if (best := best_trial(trials, metric)) in placed and best:
        at = np.array([best.params[name]], dtype=np.float64)
        series.append(Series("best", at, _scores([best]), "marks", 1))
    log_x = bool(is_log and x.min() > 0)
    return Plot("Validation curve", name, metric.title, series, log_x=log_x, name="grid")


def _heatmap(
    varied: list[str], grid: Mapping[str, Sequence[Value]], trials: Sequence[Trial], metric: Metric
) -> Heatmap:
    down, across = sorted(varied[:2], key=lambda name: -len(grid[name]))
    rows, columns = list(grid[down]), list(grid[across])
    values = np.full((len(rows), len(columns)), np.nan)
    best, best_cell = best_trial(trials, metric), None
    scored = [trial for trial in trials if trial.score is not None]
    for trial in sorted(scored, key=lambda trial: metric.merit(trial.score or 0)):
        if trial.params[down] in rows and trial.params[across] in columns:
            cell = rows.index(trial.params[down]), columns.index(trial.params[across])
            values[cell] = trial.score
            best_cell = cell if trial is best else best_cell
    note = f"Each cell is the best over {', '.join(varied[2:])}." if varied[2:] else ""
    if best and best_cell is None:
        note += " The defaults beat every cell."
    labels = [briefly(value) for value in columns], [briefly(value) for value in rows]
    lower, title = not metric.higher_is_better, f"Validation {metric.title}"
    return Heatmap(
        title, across, down, *labels, values, best_cell, lower, name="grid", note=note.strip()
    )
