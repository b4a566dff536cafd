"""A lesson's header and the reader's turns, resolved into the values that a figure asks for.

From the weakest claim to the strongest, a value comes from its `Param`, the top of the `figure`
table, its entry in `knobs`, an `on` table, the `fail` table, and the reader.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mltui.catalog import catalog
from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError
from mltui.contract.lessons import Lesson
from mltui.contract.params import Param, Value
from mltui.contract.views import View
from mltui.workflows.learn.scene import Play, Scene


class BadKnob(InputError):
    """A value that its knob does not take: a bad request, where a failed fit is a scene."""


class Stage:
    """A figure asks for each value as it needs it, so only knobs that apply are offered."""

    def __init__(self, lesson: Lesson, figure: Mapping[str, Any], play: Play) -> None:
        self.lesson, self.play = lesson, play
        self.values: dict[str, Value] = {}
        self.backdrop: Scene | None = None
        """What to show if a fit fails: the points alone."""
        self._knobs = {name: _as_table(given) for name, given in figure.get("knobs", {}).items()}
        self._offered: dict[str, Param] = {}
        self._turned = dict(play.knobs)
        # A way to fail is staged on chosen data, and its caption would not hold for any other.
        self._can_fail = "fail" in figure and play.data is None
        failure = dict(figure["fail"]) if self._can_fail and play.failing else {}
        self._failure_caption = failure.pop("caption", "")
        starts = {name: knob["start"] for name, knob in self._knobs.items() if "start" in knob}
        self._options = ChainMap(failure, starts, dict(figure))
        settings = catalog().algorithm(lesson.model).params()
        self._settings = {setting.name: setting for setting in settings}

    def option(self, name: str, default: Any = None) -> Any:
        return self._options.get(name, default)

    def enter(self, case: str) -> None:
        """From now on, apply the header's table `on.<case>`, if there is one."""
        if table := self.option("on", {}).get(case):
            self._options.maps.insert(1, table)

    def value(self, param: Param) -> Any:
        """The value in force. The param becomes a knob if the header lists it."""
        name = param.name
        if self._settings.get(name, param) is not param:
            return param.default  # The algorithm has a setting of this name, which comes first.
        changes = {key: given for key, given in self._knobs.get(name, {}).items() if key != "start"}
        if param.high is not None:  # The data may allow less than the header does.
            changes["high"] = min(param.high, changes.get("high", param.high))
        param = replace(param, **changes)
        value = _within(param, self.option(name, param.default))
        if name in self._knobs and not any(name in t.get("hide", ()) for t in self._options.maps):
            self._offered[name] = replace(param, default=value)
            value = _within(param, self._turned.get(name, value))
        self.values[name] = value
        if isinstance(value, str) and value in param.choices:
            self.enter(value)
        return value

    def algorithm(self, task: str) -> Algorithm:
        """The lesson's algorithm, with its settings as they stand."""
        settings = [s for s in self._settings.values() if s.task in (None, task)]
        return catalog().algorithm(self.lesson.model)(**{s.name: self.value(s) for s in settings})

    def resolve(self, used: Mapping[str, Value]) -> None:
        """Show the number that an untouched `auto` came to, so that an arrow key can move it."""
        for name, number in used.items():
            knob = self._offered.get(name)
            is_auto = isinstance(self.values.get(name), str) and name not in self._turned
            if knob and is_auto and isinstance(number, int | float) and knob.admits(number):
                self.values[name] = number if knob.kind == "int" else float(f"{number:.3g}")

    def step(self, count: int) -> int:
        return count - 1 if self.play.step is None else min(max(self.play.step, 0), count - 1)

    def dressed(self, scene: Scene) -> Scene:
        """The scene with its knobs, and with the failure's caption while that is on show."""
        knobs = [self._offered[name] for name in self._knobs if name in self._offered]
        values = {knob.name: self.values[knob.name] for knob in knobs}
        undone = any(values[knob.name] != knob.default for knob in knobs if knob.name != "seed")
        if self._failure_caption and not undone and scene.step == scene.n_steps - 1:
            scene = replace(scene, caption=self._failure_caption)
        return replace(scene, knobs=knobs, values=values, can_fail=self._can_fail)


def first_named(views: Sequence[View], names: Sequence[str]) -> View | None:
    return next((view for name in names for view in views if view.name == name), None)


def _as_table(given: Any) -> dict[str, Any]:
    """A knob is declared by its starting value, a list of its choices, or a table."""
    if isinstance(given, list):
        given = {"start": given[0], "choices": given, "kind": "choice"}
    table = dict(given) if isinstance(given, Mapping) else {"start": given}
    return table | ({"choices": tuple(table["choices"])} if "choices" in table else {})


def _within(param: Param, given: Any) -> Value:
    """Bounds move with the data, so a number beyond them is brought back rather than refused."""
    if param.kind in ("int", "float") and type(given) in (int, float):
        given = given if param.low is None else max(given, param.low)
        given = given if param.high is None else min(given, param.high)
    try:
        return param.parse(given)
    except InputError as error:
        raise BadKnob(str(error)) from None
