"""A grid search over two settings, one cell at a time."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.params import Param, Value, spell
from mltui.contract.views import Heatmap, View
from mltui.contract.wording import format_number
from mltui.evaluation.metrics import choose_metric
from mltui.evaluation.search import Trial, grid_points, search
from mltui.evaluation.splits import plan
from mltui.workflows.learn.rows import Rows, load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import train

_FOLDS = Param("folds", 5, "int", low=2, high=8, symbol="k", help="The folds behind each cell.")

Axes = tuple[tuple[str, tuple[Value, ...]], ...]


def grid(stage: Stage) -> Scene:
    rows = load_rows(stage, plane=True)
    algorithm, folds = stage.algorithm(rows.task), stage.value(_FOLDS)
    axes = tuple((name, tuple(values)) for name, values in stage.option("grid").items())
    trials, metric = _trials(algorithm, rows, axes, folds), choose_metric(None, rows.task)
    step = stage.step(len(trials) + 1)
    scores = np.full(len(trials), np.nan)
    scores[: step + 1] = [np.nan if t.score is None else t.score for t in trials[: step + 1]]
    best = int(np.nan_to_num(scores, nan=-np.inf).argmax())
    trial = trials[best if step == len(trials) else step]
    training = train(algorithm.with_settings(algorithm.settings | trial.params), rows)

    (down, downs), (across, acrosses) = axes
    heatmap = Heatmap(
        f"Cross-validated {metric.title}",
        across,
        down,
        [*map(spell, acrosses)],
        [*map(spell, downs)],
        scores.reshape(len(downs), -1),
        divmod(best, len(acrosses)),
    )
    named = ", ".join(f"{name}={spell(value)}" for name, value in trial.params.items())
    views: list[View] = [replace(rows.sheet.fitted(training.pipeline()), title=named), heatmap]
    fitted, tested = (format_number(metric.of(part), 3) for part in training.outcomes())
    score = format_number(trial.score, 3)
    readout = [("train", fitted), ("cross-validated", score)]
    caption = trial.error or (
        f"Cell {step + 1} of {len(trials)}: {named} scores {score}, give or take "
        f"{format_number(trial.spread, 2)} from fold to fold."
    )
    if step == len(trials):
        readout.append(("test", tested))
        caption = (
            f"After {len(trials)} × {folds} = {len(trials) * folds} fits, {named} wins with "
            f"{metric.title} {score}. On {rows.valid.n_rows} test rows that had no say, "
            f"it scores {tested}."
        )
    scene = rows.sheet.scene(views, readout=readout, caption=caption, step=step)
    return replace(scene, n_steps=len(trials) + 1, settings=training.algorithm.settings)


@lru_cache(maxsize=2)
def _trials(algorithm: Algorithm, rows: Rows, axes: Axes, folds: int) -> list[Trial]:
    problem = replace(rows.train, request=replace(rows.train.request, folds=folds))
    metric = choose_metric(None, rows.task)
    return search(problem, algorithm, grid_points(dict(axes)), plan(problem), metric)
