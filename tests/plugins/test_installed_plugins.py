"""Plugins installed with pip into a throwaway environment, outside the checkout."""

import json
import os
import site
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.plugins.commands import SKLEARN_PLUGIN, Shell, by

INSTALL = ("install", "--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir")

TRAIN_AND_SAVE = """
import json, mltui
from mltui.workflows.learn.pages import illustrated
predicted = {}
for data, model in [("auto_mpg", "neural_network"), ("penguins", "discriminant")]:
    report = mltui.train(data, model=model, cv="none", save=f"{model}.mltui")
    predicted[model] = report.predict(data).tolist()
    lesson = illustrated(model).document
    assert "## How it works" in lesson["text"] and lesson["figures"][0]["series"], lesson
print(json.dumps(predicted))
"""
LOAD_WITHOUT_PICKLE = """
import json, sys, mltui
def forbid(event, arguments):
    assert event != "pickle.find_class", arguments
sys.addaudithook(forbid)
pairs = [("auto_mpg", "neural_network"), ("penguins", "discriminant")]
print(json.dumps({m: mltui.load_model(f"{m}.mltui").predict(data).tolist() for data, m in pairs}))
"""


@pytest.fixture
def shell(tmp_path):
    """An environment of its own, which also sees the packages of the one running the tests."""
    root = tmp_path / "environment"
    venv.create(root, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": str(root), "platbase": str(root)})
    lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
    Path(paths["purelib"], "outer.pth").write_text("".join(lines))
    return Shell(tmp_path, str(Path(paths["scripts"], "python")))


def pip(shell, *arguments):
    options = ("--python", shell.python, "--disable-pip-version-check")
    Shell(shell.folder).run("-m", "pip", *options, *arguments)


def test_a_scaffolded_plugin_from_install_to_uninstall(shell):
    shell.mltui("plugins new near_by")
    pip(shell, *INSTALL, "./mltui-near-by")
    shell.run("-m", "pytest", "mltui-near-by", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    lesson = shell.json("learn near_by")
    assert "## Try it" in lesson["text"]
    assert lesson["figures"][0]["series"]

    trained = shell.json("train penguins -m near_by -p width=0.8")
    assert trained["params"] == {"width": 0.8}
    assert trained["metrics"]["validation"]["accuracy"] > 0.9
    board = shell.json("compare auto_mpg -m near_by")["leaderboard"]
    assert [(row["model"], row["status"]) for row in board] == [
        ("near_by", "ok"),
        ("baseline", "ok"),
    ]
    tuned = shell.json("tune penguins -m near_by --save tuned.mltui")
    assert {result["params"]["width"] for result in tuned["results"]} == {0.1, 0.2, 0.5, 1, 2}
    rows = shell.json("predict tuned.mltui penguins")["predictions"]
    assert len(rows) == 344
    assert sum(row["predicted_species"] == row["species"] for row in rows) > 330

    pip(shell, "uninstall", "--yes", "mltui-near-by")
    assert "near_by" not in by("name", shell.json("plugins list"))
    message = shell.mltui("predict tuned.mltui penguins", status=2).stderr
    assert "Install or enable its plugin, near_by 0.1.0" in message


def test_the_sklearn_plugin_lists_cheaply_and_saves_exactly(shell):
    pip(shell, *INSTALL, SKLEARN_PLUGIN)
    listing = shell.mltui("algorithms --json", PYTHONPROFILEIMPORTTIME="1")
    added = {one["name"] for one in json.loads(listing.stdout) if one["plugin"] == "sklearn"}
    assert added == {"neural_network", "discriminant"}
    imported = {line.rpartition("|")[2].strip() for line in listing.stderr.splitlines()}
    assert "mltui_sklearn.wrapper" in imported
    assert not {name.partition(".")[0] for name in imported} & {"sklearn", "skops", "scipy"}

    before = json.loads(shell.run("-c", TRAIN_AND_SAVE).stdout)
    assert json.loads(shell.run("-c", LOAD_WITHOUT_PICKLE).stdout) == before
    assert [len(predicted) for predicted in before.values()] == [392, 344]
