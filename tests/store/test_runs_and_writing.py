from concurrent.futures import ThreadPoolExecutor

import pytest

import mltui
from mltui.contract.results import Result
from mltui.store.atomic import replacing
from mltui.store.runs import Run, list_runs, load_run
from mltui.workflows.history import recorded


def result(title):
    return Result("train", title, "mltui", {"title": title}, headline="done")


def test_runs_at_the_same_time_all_get_their_own_place():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Run().record(result(str(n))), range(24)))
    assert sorted(int(load_run(run.id).title) for run in list_runs(99)) == list(range(24))


def test_a_damaged_run_spoils_no_other(home):
    for title in "abc":
        Run().record(result(title))
    (home / "runs/2.run").write_bytes((home / "runs/2.run").read_bytes()[:200])
    assert [run.title for run in list_runs(9)] == ["c", "", "a"]
    assert "damaged" in list_runs(9)[1].error


def test_a_history_that_cannot_be_written_costs_no_result(write, monkeypatch):
    monkeypatch.setenv("MLTUI_HOME", str(write("in the way") / "state"))
    outcome = recorded(result, "kept")
    assert outcome.title == "kept"
    assert "not in the history" in outcome.findings[0].message


def test_a_failed_write_leaves_the_old_file_and_no_litter(write):
    path = write("precious")
    with pytest.raises(mltui.MltuiError, match="No space left"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [entry.read_text() for entry in path.parent.iterdir()] == ["precious"]


def test_replacing_keeps_a_link_and_its_permissions(write, tmp_path):
    path = write("old")
    path.chmod(0o600)
    (tmp_path / "link").symlink_to(path)
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
