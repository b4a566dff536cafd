"""The engine: third parties' lessons, bad requests, failed fits and what is cached."""

import subprocess
import sys

import numpy as np
import pytest

from mltui import InputError
from mltui.contract.environment import PLUGIN_FILES
from mltui.contract.errors import ModelError
from mltui.data.request import Request
from mltui.data.shapes import SHAPES
from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Edit, Play
from tests.lessons.syllabus import scene

PLUGIN = '''
import numpy as np
from mltui import Algorithm, Lesson, Marks, Model, Step, hookimpl, param

class Level(Model):
    value: float

    def predict(self, X):
        return np.full(len(X), self.value)

class Quantile(Algorithm):
    """Predict one quantile."""

    name = "some_quantile"
    tasks = ("regression",)
    q: float = param(0.5, low=0, high=1)
    noise: str = param("loud")
    runs = []

    def fit(self, data):
        return Level(float(np.quantile(data.y, self.q)) + 0 * (1 / self.q))

    def steps(self, data):
        self.runs.append(self.q)
        yield Step(Level(0.0), "Start.")
        yield Step(self.fit(data), "Done.")

class Marked(Level):
    def views(self, data):
        return [Marks("first", np.array([0]))]

class Ringed(Algorithm):
    """Ring one row."""

    name, tasks = "ringed", ("regression",)

    def fit(self, data):
        return Marked(0.0)

@hookimpl
def mltui_algorithms():
    return [Quantile, Ringed]

@hookimpl
def mltui_lessons():
    figures = {
        "bare": ("logistic", {"knobs": {"C": {}}}),
        "wavy": ("ringed", {"data": "wave"}),
        "broken": ("ringed", {"beside": ["sweep"]}),
    }
    lessons = [Lesson(name, name, "", model=m, figure=f) for name, (m, f) in figures.items()]
    return [Lesson("notes", "Notes", "Only words."), *lessons]
'''


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    path = tmp_path / "quantiles.py"
    path.write_text(PLUGIN)
    monkeypatch.setenv(PLUGIN_FILES, str(path))


@pytest.mark.usefixtures("plugin")
def test_an_algorithm_without_a_lesson_file_gets_a_figure():
    shown = scene("some_quantile", q=0.9)
    assert list(shown.values) == ["q", "noise", "data", "rows", "seed"]
    assert shown.settings == {"q": 0.9, "noise": "loud"}
    assert (shown.n_steps, shown.editable, shown.can_fail) == (2, True, False)
    assert not scene("notes").views


@pytest.mark.usefixtures("plugin")
def test_a_short_header_is_obeyed_and_a_wrong_one_is_a_message():
    assert scene("bare").views[0].regions
    assert scene("wavy").values["data"] == "wave"
    assert "marks" in [series.style for series in scene("wavy").views[0].series]
    with pytest.raises(ModelError, match="The figure of broken"):
        scene("broken")


@pytest.mark.usefixtures("plugin")
def test_stepping_and_pointing_do_not_retrain():
    for step in (0, 1, None):
        play(Play("some_quantile", step=step, cursor=(1.0, step or 2.0)))
    assert sys.modules["mltui_file_quantiles"].Quantile.runs == [0.5]


@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize(
    ("lesson", "knobs", "reason"),
    [
        ("some_quantile", {"q": 0}, "ZeroDivisionError"),
        ("nonlinear", {"formula": "b1*("}, "formula"),
    ],
)
def test_a_failed_fit_keeps_its_knobs_and_points(lesson, knobs, reason):
    shown = scene(lesson, **knobs)
    assert reason in shown.caption and shown.values.items() >= knobs.items()
    assert [series.style for series in shown.views[0].series] == ["points"]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (Play("lasoo"), "lasso"),
        (Play("ridge", (("alpha", "much"),)), "alpha must be"),
        (Play("linear", data=Request("penguins")), "'species' holds classes"),
        (Play("logistic", data=Request("auto_mpg")), "'mpg' holds numbers"),
        (Play("grid_search", data=Request("car_evaluation")), "numeric column"),
        (Play("knn", data=Request("no_such.csv", target="y")), "no file or sample"),
    ],
)
def test_a_bad_request_is_an_input_error(state, message):
    with pytest.raises(InputError, match=message):
        play(state)


def test_what_no_longer_applies_is_ignored():
    usual = scene("linear")
    stale = play(Play("linear", (("noise", 1.0), ("depth", 3)), edits=(Edit((5.0, 5.0)),)))
    assert (stale.values, stale.readout) == (usual.values, usual.readout)
    assert scene("multiple_linear", data="auto_mpg", columns=6).values["columns"] == 5
    assert scene("svm", data="social_posts", kernel="rbf").settings["kernel"] == "linear"


@pytest.mark.parametrize("lesson", ["linear", "polynomial", "knn", "svm"])
def test_the_axes_stand_still(lesson):
    plots = [scene(lesson, seed=seed, rows=rows).views[0] for seed, rows in ((0, 20), (1, 90))]
    assert len({(plot.x_limits, plot.y_limits) for plot in plots}) == 1


@pytest.mark.parametrize(
    ("lesson", "data"),
    [
        ("decision_tree", "car_evaluation"),
        ("naive_bayes", "social_posts"),
        ("logistic", "social_posts"),
        ("lasso", "apartment_prices"),
        ("linear", {"x": [1.0, 2, 3, 4], "y": [1.5, 2.5, 2.9, 4.4]}),
    ],
)
def test_own_data_of_every_kind(lesson, data):
    shown = play(Play(lesson, data=Request(data, target=None if isinstance(data, str) else "y")))
    assert shown.views and len(shown.readout) >= 2


def test_knobs_and_captions_suit_the_readers_data():
    few = Request({"x": np.arange(24.0) % 7, "y": np.arange(24.0) ** 0.5}, target="y")
    assert play(Play("gradient_descent", data=few)).values["rows"] == 18
    assert "0000" not in play(Play("decision_tree", data=Request("penguins"))).caption


@pytest.mark.parametrize("name", SHAPES)
def test_more_rows_add_to_the_same_points(name):
    few, many, other = (
        SHAPES[name].draw(*given) for given in ((20, 0.3, 0), (50, 0.3, 0), (20, 0.3, 1))
    )
    assert all(np.array_equal(part, whole[:20]) for part, whole in zip(few, many, strict=True))
    assert not all(map(np.array_equal, few, other))


def test_the_first_lesson_needs_no_compiler_and_no_scipy():
    script = (
        "import sys; from mltui.workflows.learn.play import Play, play;"
        "play(Play('linear', cursor=(1500.0, 2e5)));"
        "print(sorted({'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
