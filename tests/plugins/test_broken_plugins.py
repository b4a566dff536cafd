"""Broken plugins, installed side by side, harm neither each other nor the command."""

import pytest

from tests.plugins.commands import Shell, by

MODEL = """
import os, sys, time
import numpy as np
from mltui import Algorithm, Model, hookimpl

{on_import}

class Guess(Model):
    def predict(self, X):
        return {predicted}

class Guesser(Algorithm):
    name = "{name}"
    tasks = ("regression",)
    cost = {cost}

    def fit(self, data):
        {in_fit}
        return Guess()

@hookimpl
def {hook}():
    {in_hook}
    return [Guesser]
"""
SOUND = {
    "on_import": "",
    "in_hook": "",
    "in_fit": "",
    "hook": "mltui_algorithms",
    "predicted": "np.zeros(len(X))",
    "cost": 5,
}
NOISE = "print('noise'); print('noise', file=sys.stderr)"
PLUGINS = {
    "importing": {"on_import": "import a_missing_library"},
    "exiting": {"on_import": "sys.exit(3)"},
    "misspelt": {"hook": "mltui_algoritms"},
    "raising": {"in_hook": "raise RuntimeError('out of order')"},
    "clashing": {"name": "ridge"},
    "misshapen": {"predicted": "np.zeros((len(X), 2))"},
    "undefined": {"predicted": "np.full(len(X), np.nan)"},
    "throwing": {"in_fit": "1 / 0"},
    "endless": {"in_fit": "while True: time.sleep(1)"},
    "crashing": {"in_fit": "os._exit(7)"},
    # Its cost puts it last, after the worker has been lost twice.
    "printing": {
        "on_import": NOISE,
        "in_hook": NOISE,
        "in_fit": f"{NOISE}; os.write(1, b'noise')",
        "cost": 9,
    },
    "touching": {"on_import": "open(os.environ.get('WITNESS', os.devnull), 'w').close()"},
}
LOAD_ERRORS = {
    "importing": "No module named 'a_missing_library'",
    "exiting": "sys.exit(3)",
    "misspelt": "Did you mean 'mltui_algorithms'?",
    "raising": "RuntimeError: out of order",
    "clashing": "'ridge' is already taken",
}
FIT_ERRORS = {
    "misshapen": "predicted the shape",
    "undefined": "NaN",
    "throwing": "ZeroDivisionError",
    "crashing": "crashed (exit status 7)",
}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for name, changes in PLUGINS.items():
        package = f"mltui_{name}"
        (site / f"{package}.py").write_text(MODEL.format_map(SOUND | {"name": name} | changes))
        about = site / f"{package}-4.5.6.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 4.5.6\n")
        (about / "entry_points.txt").write_text(f"[mltui]\n{name} = {package}\n")
    return Shell(tmp_path_factory.mktemp("work"), variables={"PYTHONPATH": str(site)})


def test_the_list_gives_each_version_and_reason(shell):
    listed = by("name", shell.json("plugins list"))
    assert {name for name, plugin in listed.items() if plugin["error"]} == set(LOAD_ERRORS)
    lines = {line.split()[0]: line for line in shell.mltui("plugins list").stdout.splitlines()}
    for name, reason in LOAD_ERRORS.items():
        assert (listed[name]["version"], listed[name]["algorithms"]) == ("4.5.6", [])
        assert reason in listed[name]["error"]
        assert "4.5.6" in lines[name]
        assert reason in lines[name]


def test_a_built_in_keeps_its_name_and_still_trains(shell):
    assert shell.json("train auto_mpg -m ridge")["metrics"]["validation"]["r2"] > 0.7


def test_a_comparison_outlives_every_bad_model_and_stays_valid_json(shell):
    models = " ".join(f"-m {name}" for name in (*FIT_ERRORS, "endless", "printing"))
    board = by("model", shell.json(f"compare auto_mpg {models} --budget 3")["leaderboard"])
    assert {name: row["status"] for name, row in board.items()} == {
        **dict.fromkeys(FIT_ERRORS, "failed"),
        "endless": "timeout",
        "baseline": "ok",
        "printing": "ok",
    }
    for name, reason in FIT_ERRORS.items():
        assert reason in board[name]["note"]


@pytest.mark.parametrize(("name", "status"), [("importing", 2), ("crashing", 1)])
def test_training_a_broken_model_gives_the_reason(shell, name, status):
    done = shell.mltui(f"train auto_mpg -m {name}", status)
    assert (LOAD_ERRORS | FIT_ERRORS)[name] in done.stderr
    assert done.stdout == ""


def test_the_check_command_reports_a_crash(shell):
    report = shell.json("plugins check crashing", status=1)
    assert FIT_ERRORS["crashing"] in report["checks"][-1]["error"]


@pytest.mark.parametrize(
    ("flags", "variable", "disabled"),
    [
        ("", "raising", {"raising"}),
        ("--disable-plugin all", "", set(PLUGINS)),
        ("--disable-plugin touching", "raising,exiting", {"raising", "touching", "exiting"}),
    ],
)
def test_a_disabled_plugin_is_not_even_imported(shell, tmp_path, flags, variable, disabled):
    witness = tmp_path / "imported"
    variables = {"MLTUI_DISABLE_PLUGINS": variable, "WITNESS": str(witness)}
    listed = by("name", shell.json(f"{flags} plugins list", **variables))
    assert {name for name in PLUGINS if listed[name]["disabled"]} == disabled
    assert not any(listed[name]["error"] or listed[name]["algorithms"] for name in disabled)
    assert "ridge" in listed["linear"]["algorithms"]
    assert witness.exists() == ("touching" not in disabled)
