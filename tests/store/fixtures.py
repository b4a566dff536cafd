"""The models and runs that are kept in each stored format.

When a format changes, run `python -m tests.store.fixtures tests/store/format_N`, and keep the old
folders: what users have stored must open in every later release.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

import mltui
from mltui.catalog import catalog
from mltui.data.request import Request
from mltui.workflows import compare, train, tune
from mltui.workflows.history import recorded

NEW_ROWS = {
    "size": [1.5, None, 9.0],
    "city": ["Oslo", "Accra", "lima"],
    "day": ["2024-02-01", "2024-03-05", None],
    "note": ["a good day out", "", "bad and worse"],
}
_FEW_TREES = {"params": {"n_estimators": 3}}
CASES = {
    f"{name}_{task}": (name, task, _FEW_TREES if "n_estimators" in model().settings else {})
    for name, model in catalog().algorithms.items()
    for task in model.tasks
} | {
    "svm_rbf": ("svm", "classification", {"params": {"kernel": "rbf"}}),
    "logistic_threshold": ("logistic", "classification", {"threshold": 0.2}),
    "linear_log": ("linear", "regression", {"log_target": True}),
}


def rows_for(task):
    random = np.random.default_rng(0)
    size, mood = random.uniform(1, 5, 40), random.choice(["good", "bad"], 40)
    y = 9 + 2 * size + (mood == "good") + random.normal(0, 0.5, 40)
    return {
        "size": size,
        "city": random.choice(["Oslo", "Lima"], 40),
        "day": np.datetime64("2024-01-01") + random.integers(0, 90, 40),
        "note": [f"a {word} day{' out' * (i % 12)}" for i, word in enumerate(mood)],
        "y": y if task == "regression" else np.where(y > 16, "high", "low"),
    }


def write_fixtures(folder):
    folder.mkdir()
    expected = {}
    for name, (model, task, options) in CASES.items():
        mltui.train(rows_for(task), "y", model, save=folder / f"{name}.mltui", **options)
        columns = mltui.load_model(folder / f"{name}.mltui").predict_columns(NEW_ROWS)
        expected[name] = {key: column.tolist() for key, column in columns.items()}
    (folder / "expected.json").write_text(json.dumps(expected))
    os.environ["MLTUI_HOME"] = str(folder)
    recorded(train.train, Request("auto_mpg", model="linear"), ["all"])
    recorded(train.train, Request("penguins", model="decision_tree"))
    recorded(compare.compare, Request("penguins", models=("knn",)))
    recorded(tune.tune, Request("penguins", model="knn"))


if __name__ == "__main__":
    write_fixtures(Path(sys.argv[1]))
