"""From the state of a lesson's figure to the figure. docs/lessons.md describes the header."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mltui.catalog import catalog
from mltui.contract.errors import InputError, ModelError, unknown
from mltui.contract.lessons import Lesson
from mltui.contract.views import Plot, Series
from mltui.evaluation.pipeline import blaming
from mltui.workflows.learn.demos.assumption import assumption
from mltui.workflows.learn.demos.folds import folds
from mltui.workflows.learn.demos.grid import grid
from mltui.workflows.learn.demos.leak import leak
from mltui.workflows.learn.demos.one_miss import one_miss
from mltui.workflows.learn.demos.own_line import own_line
from mltui.workflows.learn.demos.pair import two_models, two_tasks
from mltui.workflows.learn.demos.threshold import threshold
from mltui.workflows.learn.model import model
from mltui.workflows.learn.points import with_series
from mltui.workflows.learn.scene import Play, Scene
from mltui.workflows.learn.stage import BadKnob, Stage

DEMOS: dict[str, Callable[[Stage], Scene]] = {
    demo.__name__: demo
    for demo in (
        model,
        assumption,
        folds,
        grid,
        leak,
        one_miss,
        own_line,
        threshold,
        two_models,
        two_tasks,
    )
}
_USUAL_DATA = {
    "classification": ["moons", "blobs", "circles", "spiral", "xor", "penguins"],
    "regression": ["curve", "line", "wave", "auto_mpg"],
}


def play(play: Play) -> Scene:
    """Raises InputError for a bad request. A fit that fails is a scene, with the reason."""
    lesson = catalog().lesson(play.lesson)
    if not lesson.model:
        if lesson.figure:
            raise InputError(f"The lesson {lesson.id} has a figure, so it must name a model.")
        return Scene(())
    with blaming(f"The figure of {lesson.id}"):  # A plugin's header may hold anything.
        return _played(lesson, play)


def _played(lesson: Lesson, play: Play) -> Scene:
    figure = {**_usual_figure(lesson), **lesson.figure}
    if figure["demo"] not in DEMOS:
        raise unknown("demonstration", figure["demo"], DEMOS)
    stage = Stage(lesson, figure, play)
    try:
        with np.errstate(all="ignore"):
            scene = DEMOS[figure["demo"]](stage)
    except (InputError, ModelError) as error:
        if stage.backdrop is None or isinstance(error, BadKnob):
            raise
        scene = replace(stage.backdrop, caption=str(error))
    return _with_cursor(stage.dressed(scene), play)


def _usual_figure(lesson: Lesson) -> Mapping[str, Any]:
    """For an algorithm whose lesson declares none: its settings, on shapes that suit its tasks."""
    algorithm = catalog().algorithm(lesson.model)
    shapes = [
        name for task, names in _USUAL_DATA.items() if task in algorithm.tasks for name in names
    ]
    if "data" in lesson.figure:
        shapes = list(dict.fromkeys([lesson.figure["data"], *shapes]))
    knobs: dict[str, Any] = {setting.name: {} for setting in algorithm.params()}
    for name, knob in {"data": shapes, "noise": {}, "rows": {}, "seed": {}}.items():
        knobs.setdefault(name, knob)
    data = "line" if "regression" in algorithm.tasks else shapes[0]
    return {"demo": "model", "data": data, "knobs": knobs}


def _with_cursor(scene: Scene, play: Play) -> Scene:
    cursor = play.cursor or scene.cursor
    if cursor is None or not scene.views or not isinstance(plot := scene.views[0], Plot):
        return scene
    cross = Series("", [cursor[0]], [cursor[1]], "cursor")
    return replace(scene, views=[with_series(plot, cross), *scene.views[1:]], cursor=cursor)
