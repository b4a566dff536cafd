"""One short file, with no lesson and no packaging, is a whole plugin."""

import pytest

from tests.plugins.commands import Shell

SOURCE = '''
import numpy as np
from mltui import Algorithm, Dataset, Floats, Model, hookimpl, param


class Level(Model):
    height: float

    def predict(self, X: Floats) -> Floats:
        return np.full(len(X), self.height)


class Between(Algorithm):
    """Predict a point between the least target and the greatest."""

    name = "between"
    tasks = ("regression",)
    share: float = param(0.5, low=0, high=1, help="How far up the range to go.")

    def fit(self, data: Dataset) -> Level:
        return Level(float(data.y.min() + self.share * np.ptp(data.y)))


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [Between]
'''


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "between.py").write_text(SOURCE)
    return Shell(tmp_path)


def test_it_trains_and_predicts_through_the_flag_or_the_variable(shell):
    shell.mltui("train auto_mpg -m between -p share=0 --save least.mltui --plugin between.py")
    result = shell.json("predict least.mltui auto_mpg", MLTUI_PLUGIN_FILES="between.py")
    assert {float(row["predicted_mpg"]) for row in result["predictions"]} == {9.0}


def test_its_docstring_and_a_figure_are_its_lesson(shell):
    lesson = shell.json("--plugin between.py learn between")
    assert lesson["text"] == "Predict a point between the least target and the greatest."
    assert {"points", "line"} <= {series["style"] for series in lesson["figures"][0]["series"]}
    assert "share=0.5" in lesson["figures"][-1]["text"]
