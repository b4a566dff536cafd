"""The figure of any algorithm, made from the contract alone: steps, views, marks and explain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mltui.catalog import catalog
from mltui.contract.params import Param
from mltui.contract.views import Marks, Plot, Series, View
from mltui.contract.wording import counted, format_number
from mltui.evaluation.pipeline import blaming
from mltui.workflows.learn.companions import COMPANIONS, outcome
from mltui.workflows.learn.message import MESSAGE, of_text
from mltui.workflows.learn.points import sticks, with_series
from mltui.workflows.learn.rows import Rows, load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage, first_named
from mltui.workflows.learn.training import Trained, error_text, side_by_side, train

_RESIDUALS = Param("residuals", False, "choice", (True, False), help="Draw each row's miss.")
_REFITS = Param("refits", 0, "int", low=0, high=6, help="Faint fits to other draws of the rows.")
_RIVAL_COLOR = 2


def model(stage: Stage) -> Scene:
    rows = load_rows(stage, catalog().algorithm(stage.lesson.model).tasks)
    algorithm = stage.algorithm(rows.task)
    if rows.train.columns[0].kind == "text":
        message = stage.value(MESSAGE)
        training = train(algorithm, rows)
        scene = of_text(stage, training, message)
    else:
        is_plane = rows.sheet.is_plane and not stage.option("main")
        is_curve = is_plane and not rows.train.classes
        extras = (stage.value(_RESIDUALS), stage.value(_REFITS)) if is_curve else (False, 0)
        training = train(algorithm, rows, stepped=True)
        step = stage.step(len(training.steps))
        if is_plane:
            scene = _of_plane(stage, training, step, *extras)
        else:
            scene = _of_columns(stage, training, step)
        readout = side_by_side(*training.outcomes(step), stage.option("score"))
        if (rival := stage.option("against")) and not stage.option("score"):
            readout.append((rival["label"], error_text(_rival(stage, rows).outcomes()[1])))
        readout += scene.readout
        scene = replace(scene, readout=readout, step=step, n_steps=len(training.steps))
    stage.resolve(training.steps[-1].model.settings_used())
    return replace(scene, settings=algorithm.settings)


def _rival(stage: Stage, rows: Rows) -> Trained:
    return train(catalog().algorithm(stage.option("against")["model"])(), rows)


def _of_plane(stage: Stage, training: Trained, step: int, residuals: bool, refits: int) -> Scene:
    """The points, under the model's curve or over its regions."""
    rows, sheet, pipeline = training.rows, training.rows.sheet, training.pipeline(step)
    query = stage.option("query")
    cursor = stage.play.cursor or (sheet.place(query) if query else None)
    wants_reasons = cursor and stage.option("explain", True)
    reasons = training.explain(step, sheet.row_at(cursor)) if cursor and wants_reasons else []
    views = [*reasons, *training.steps[step].views]
    # Two sets of rings would look like one, so those that answer the cursor come first.
    marks = [view for view in views if isinstance(view, Marks)]
    if not marks and len(training.steps) == 1 and stage.option("beside") is None:
        marks = training.own_marks
    plot = sheet.fitted(pipeline, marks[:1])
    caption = training.steps[step].caption or _describe(stage, training, plot)
    if residuals:
        predicted = training.outcomes(step)[0].predicted
        plot = with_series(plot, sticks("residual", sheet.across, rows.train.y, predicted))
    for by in range(1, refits + 1):
        other = train(training.algorithm, rows.resampled(by)).pipeline()
        plot = with_series(plot, replace(sheet.curve(other, "refits" * (by == 1)), style="guide"))
    if (rival := stage.option("against")) and not rows.train.classes:
        curve = sheet.curve(_rival(stage, rows).pipeline(), rival["label"])
        name = training.algorithm.name  # Beside another fit, "fit" would not say which.
        own = [replace(s, label=name) if s.label == "fit" else s for s in plot.series]
        plot = replace(plot, series=[*own, replace(curve, color=_RIVAL_COLOR)])
    if stage.option("held_out") and not rows.train.classes:
        x, y = rows.valid.columns[0].values[:40], rows.valid.y[:40]
        plot = with_series(plot, Series("new rows", x, y, "points", _RIVAL_COLOR))
    readout = [("here", training.verdict(step, sheet.row_at(cursor)))] if cursor else []
    figures = [view for view in views if not isinstance(view, Marks)]
    beside = _choose(stage, training, step, figures, stage.option("beside"))
    shown = [plot, beside] if beside else [plot]
    return sheet.scene(shown, caption=caption, readout=readout, cursor=cursor)


def _of_columns(stage: Stage, training: Trained, step: int) -> Scene:
    """With too many columns to plot, the model's own account of them."""
    figures = [view for view in training.steps[step].views if not isinstance(view, Marks)]
    main = _choose(stage, training, step, figures, stage.option("main"))
    beside = _choose(stage, training, step, figures, stage.option("beside", ["outcome"]))
    if beside is None or (main and main.title == beside.title):
        beside = outcome(stage, training, step)
    caption = training.steps[step].caption or _describe(stage, training)
    return Scene([main, beside] if main else [beside], caption=caption)


def _choose(
    stage: Stage, training: Trained, step: int, at_hand: list[View], names: Sequence[str] | None
) -> View | None:
    """The first named view that exists; with no names, the most telling one."""
    if names is None:
        return at_hand[0] if at_hand else training.own_view(step)
    for name in names:
        if view := first_named(at_hand, [name]):
            return view
        if name in COMPANIONS:
            return COMPANIONS[name](stage, training, step)
        if view := training.own_view(step, name):
            return view
    return None


def _describe(stage: Stage, training: Trained, plot: Plot | None = None) -> str:
    """For a step with no caption: what the model reports, or the equation of a straight fit."""
    rows = training.rows
    with blaming(training.algorithm.name):
        findings = training.steps[-1].model.findings(training.prepared.data)
    if findings:
        return findings[0].message
    if caption := stage.option("caption"):
        return str(caption)
    trained, judged = counted(rows.train.n_rows, "row"), rows.valid.n_rows
    sizes = f"Fitted to {trained}, and validated on {judged:,} others that it never saw."
    lines = [series for series in plot.series if series.style == "line"] if plot else []
    if rows.train.classes or not lines:
        return sizes
    return f"{_equation(rows, lines[0])} {sizes}".strip()


def _equation(rows: Rows, curve: Series) -> str:
    x, y = np.asarray(curve.x), np.asarray(curve.y)
    slope = (y[-1] - y[0]) / (x[-1] - x[0])
    if np.abs(y[0] + slope * (x - x[0]) - y).max() > 1e-9 * np.abs(y).max():
        return ""
    term = f" {'−' if slope < 0 else '+'} {format_number(abs(slope))} × {rows.train.features[0]}"
    return f"{rows.train.target} = {format_number(y[0] - slope * x[0])}{term * bool(slope)}."
