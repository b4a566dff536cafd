"""Every lesson's figure draws, whatever the reader does to it."""

from dataclasses import replace

import numpy as np
import pytest

from mltui import InputError, Plot
from mltui.catalog import catalog
from mltui.data.request import Request
from mltui.render.draw import draw
from mltui.render.look import Look
from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Edit, Play
from tests.lessons.syllabus import IDS

each_lesson = pytest.mark.parametrize("name", IDS)
PLAIN = Look(ascii=True)


def drawn(state, must_fit=True):
    """The scene, once its views have been drawn at 80 columns. A failed fit has no readout."""
    scene = play(state)
    assert 1 <= len(scene.views) <= 2 and scene.caption, state
    assert len(scene.readout) >= 2 or not must_fit, (state, scene.caption)
    assert 0 <= scene.step < scene.n_steps
    for view in scene.views:
        lines = draw(view, 80, 12, PLAIN).text.splitlines()
        assert len(lines) > 1 and max(map(len, lines)) <= 80 and "".join(lines).isascii(), state
    assert PLAIN.text(scene.caption).isascii(), scene.caption
    assert {knob.name: knob.parse(scene.values[knob.name]) for knob in scene.knobs} == scene.values
    return scene


@each_lesson
def test_at_its_defaults_and_failing_from_first_step_to_last(name):
    scene = drawn(Play(name))
    assert 3 <= len(scene.knobs) <= 7 and all(knob.help for knob in scene.knobs)
    assert len(scene.caption) <= 220 and scene.step == scene.n_steps - 1
    assert len("  ".join(map(" ".join, scene.readout))) <= 47
    for failing in {False, scene.can_fail}:
        first, last = (drawn(Play(name, step=step, failing=failing)) for step in (-5, 10**6))
        assert (first.step, last.step) == (0, last.n_steps - 1)
        if isinstance(plot := first.views[0], Plot):
            assert (plot.x_limits, plot.y_limits) == (
                last.views[0].x_limits,
                last.views[0].y_limits,
            )
        if failing:
            assert last.caption == catalog().lessons[name].figure["fail"]["caption"]


@each_lesson
def test_with_a_cursor_and_edits(name):
    before = play(Play(name))
    if not before.editable:
        drawn(Play(name, edits=(Edit((1.0, 1.0)),), cursor=(1.0, 1.0)))
        return
    plot = before.views[0]
    (left, right), (bottom, top) = plot.x_limits, plot.y_limits
    here, there = ((left + s * (right - left), top - s * (top - bottom)) for s in (0.31, 0.87))
    edits = Edit(here, label=1), Edit(there, origin=here), Edit(here)
    after = drawn(Play(name, edits=edits, cursor=here)).views[0]

    def across(view):
        return np.concatenate([series.x for series in view.series if series.style == "points"])

    assert len(across(after)) == len(across(plot)) + 2
    assert {here[0], there[0]} <= set(across(after))
    assert [(*s.x, *s.y) for s in after.series if s.style == "cursor"] == [here]


@each_lesson
def test_with_each_knob_at_its_ends(name):
    scene, offered = play(Play(name)), set()
    for knob in scene.knobs:
        ends = [end for end in (knob.low, knob.high) if end is not None and knob.kind != "choice"]
        for value in (*knob.choices, *ends) if knob.name != "seed" else (1,):
            # A formula, or a start, may not suit the data; the scene then says why.
            turned = drawn(Play(name, ((knob.name, value),)), must_fit=knob.kind != "text")
            assert turned.values[knob.name] == value and len(turned.knobs) <= 7
            offered |= set(turned.values)
    assert offered == set(catalog().lessons[name].figure["knobs"])


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    """Gaps, a date, a category and an ID, with a number and a class to predict."""
    random = np.random.default_rng(0)
    lines = ["id,day,size,weight,town,price,kind"]
    for row in range(90):
        size, weight = random.normal(50, 10), random.normal(3000, 500)
        day, town = np.datetime64("2020-01-01") + 9 * row, "abc"[row % 3]
        price, kind = (
            2000 * size + random.normal(0, 9000),
            "xyz"[int(size > 45) + int(weight > 3200)],
        )
        shown = "" if row % 11 == 0 else f"{size:.1f}"
        lines.append(f"r{row},{day},{shown},{weight:.0f},{town},{price:.0f},{kind}")
    path = tmp_path_factory.mktemp("own") / "own.csv"
    path.write_text("\n".join(lines))
    return [Request(str(path), target=target) for target in ("price", "kind")]


@each_lesson
def test_on_the_readers_own_data(name, own_files):
    used = 0
    for request in own_files:
        try:
            scene = drawn(Play(name, data=request))
        except InputError as error:
            assert "Choose another target" in str(error) or name == "leakage"
        else:
            assert "data" not in scene.values and not scene.can_fail
            assert not scene.values.get("outliers")
            drawn(replace(Play(name, data=request), step=0))
            used += 1
    assert used or name == "leakage"
