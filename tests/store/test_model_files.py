import io
import json
import operator
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mltui
from mltui.catalog import catalog
from mltui.store.archive import checksum
from mltui.store.runs import list_runs, load_run
from tests.store.fixtures import CASES, NEW_ROWS, rows_for

FIXTURES = Path(__file__).with_name("format_1")


def test_every_algorithm_predicts_identically_in_a_new_process(tmp_path):
    expected = {}
    for name, (model, task, options) in CASES.items():
        report = mltui.train(rows_for(task), "y", model, save=tmp_path / name, **options)
        columns = mltui.SavedModel(report._training.predictor).predict_columns(NEW_ROWS)
        expected[name] = {key: column.tolist() for key, column in columns.items()}
    script = """
import json, pathlib, sys, mltui
rows = json.load(sys.stdin)
found = {p.name: mltui.load_model(p).predict_columns(rows) for p in pathlib.Path().iterdir()}
print(json.dumps(found, default=list))
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, cwd=tmp_path, input=json.dumps(NEW_ROWS), text=True, capture_output=True
    )
    assert json.loads(done.stdout or "null") == expected, done.stderr
    assert {model for model, _, _ in CASES.values()} == set(catalog().algorithms)


@pytest.mark.parametrize("name", CASES)
def test_files_of_format_1_still_predict_as_they_did(name):
    expected = json.loads((FIXTURES / "expected.json").read_text())[name]
    found = mltui.load_model(FIXTURES / f"{name}.mltui").predict_columns(NEW_ROWS)
    assert list(found) == list(expected)
    for key, column in found.items():
        assert column.tolist() == (
            expected[key] if column.dtype == object else pytest.approx(expected[key])
        )


def test_runs_of_format_1_still_open(monkeypatch, cli):
    monkeypatch.setenv("MLTUI_HOME", str(FIXTURES))
    assert [run.kind for run in list_runs(9)] == ["tune", "compare", "train", "train"]
    assert load_run(1).document["metrics"]["validation"]["r2"] > 0.5
    for run_id, shown in enumerate(("std error", "Confusion matrix", "Leaderboard", "Best of"), 1):
        assert shown in cli("runs", run_id).stdout


def test_a_threshold_and_a_log_target_are_carried_along(tmp_path):
    frame = pd.read_csv(catalog().samples["credit_risk"].path)
    mltui.train(frame, "credit_risk", "logistic", threshold=0.2, save=tmp_path / "a")
    columns = mltui.load_model(tmp_path / "a").predict_columns(frame)
    assert (
        (columns["predicted_credit_risk"] == "bad") == (columns["probability_bad"] >= 0.2)
    ).all()
    x = np.arange(30) / 7
    mltui.train({"x": x, "y": np.exp(x)}, "y", "linear", log_target=True, save=tmp_path / "b")
    assert mltui.load_model(tmp_path / "b").predict({"x": [5]}) == pytest.approx([np.exp(5)])


def rewritten(name, change, path, reseal=True):
    with zipfile.ZipFile(FIXTURES / f"{name}.mltui") as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    seal = members.pop("sha256")
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in {**members, "sha256": checksum(members) if reseal else seal}.items():
            archive.writestr(member, content)
    return path


def replacing(member, old, new):
    def change(members):
        assert old in members[member]
        members[member] = members[member].replace(old, new)

    return change


@pytest.mark.parametrize(
    ("change", "reseal", "message"),
    [
        (replacing("body.json", b"Oslo", b"Rome"), False, "altered"),
        (
            replacing("header.json", b'"format_version": 1', b'"format_version": 2'),
            True,
            "newer mltui",
        ),
        (replacing("body.json", b'"version": 1', b'"version": 9'), True, "newer plugin"),
        (replacing("header.json", b'"knn"', b'"gone"'), True, "enable its plugin, neighbors"),
        (replacing("body.json", b'"mltui_builtin:', b'"os:'), True, "no installed plugin"),
        (replacing("body.json", b'"record": "Recipe"', b'"record": "Popen"'), True, "altered"),
        (lambda members: members.pop("parts/0.npy"), True, "altered"),
    ],
)
def test_an_altered_or_foreign_file_is_refused(tmp_path, change, reseal, message):
    with pytest.raises(mltui.InputError, match=message):
        mltui.load_model(rewritten("knn_regression", change, tmp_path / "model", reseal))


def test_a_pickle_inside_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap()]), allow_pickle=True)
    path = rewritten(
        "knn_regression",
        lambda m: m.update({"parts/0.npy": pickled.getvalue()}),
        tmp_path / "model",
    )
    with pytest.raises(mltui.InputError, match="altered"):
        mltui.load_model(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("keep", "message"), [(0, "not an mltui model"), (700, "cut short")])
def test_a_truncated_file_is_refused(write, keep, message):
    with pytest.raises(mltui.InputError, match=message):
        mltui.load_model(write((FIXTURES / "knn_regression.mltui").read_bytes()[:keep]))


@pytest.mark.parametrize(
    "name", [n for n, (model, *_) in CASES.items() if catalog().algorithms[model].compiled]
)
def test_no_tampering_with_an_array_reaches_a_kernel(name, tmp_path):
    with zipfile.ZipFile(FIXTURES / f"{name}.mltui") as archive:
        arrays = {m: np.load(io.BytesIO(archive.read(m))) for m in archive.namelist() if "npy" in m}
    refused = 0
    for member, array in arrays.items():
        wild = [np.full(array.shape, value).astype(array.dtype) for value in (0, -7, 2**30)]
        for tampered in (*wild, array[:-1], array.ravel()[None], array.astype(np.float16)):
            content = io.BytesIO()
            np.save(content, tampered)
            change = operator.methodcaller("update", {member: content.getvalue()})
            path = rewritten(name, change, tmp_path / "model")
            try:
                assert len(mltui.load_model(path).predict(NEW_ROWS)) == 3
            except mltui.MltuiError:
                refused += 1
    assert refused >= len(arrays)
