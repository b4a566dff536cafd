import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import mltui
from mltui.catalog import catalog
from mltui.contract.progress import Progress, announce
from mltui.jobs.worker import Cancelled, OverBudget, Worker
from tests.processes import eventually, is_running

WRITE_FOR_EVER = """
import time, mltui.contract.progress, mltui.store.atomic
with mltui.store.atomic.replacing(path):
    mltui.contract.progress.announce("writing")
    time.sleep(60)
"""


@pytest.fixture
def worker():
    with Worker() as started:
        yield started


def test_a_worker_stays_for_the_next_call_and_printing_harms_nothing(worker):
    first = worker.call(os.getpid)
    assert worker.call(os.write, 1, b"noise") == 5
    assert worker.call(os.getpid) == first != os.getpid()


def test_events_and_errors_cross_over(worker):
    events = []
    worker.call(announce, Progress("halfway"), on_event=events.append)
    assert Progress("halfway") in events
    with pytest.raises(mltui.InputError, match="Did you mean 'knn'"):
        worker.call(catalog().algorithm, "kn")


def test_work_past_its_budget_is_really_stopped(worker):
    pid = worker.call(os.getpid)
    with pytest.raises(OverBudget):
        worker.call(time.sleep, 60, budget=0.1)
    assert not is_running(pid)
    assert worker.call(abs, -1) == 1


def test_work_that_ignores_a_request_to_stop_is_killed(worker):
    stop = threading.Event()
    stop.set()
    with pytest.raises(Cancelled):
        worker.call(time.sleep, 60, stop=stop)
    assert worker.pid is None


def test_work_that_reports_progress_stops_without_losing_its_process(worker):
    worker.call(mltui.algorithm, "knn")
    pid, stop = worker.pid, threading.Event()
    source = "from mltui.contract.progress import *\nwhile True: announce(Progress('on and on'))"
    with pytest.raises(Cancelled):
        worker.call(exec, source, on_event=lambda _: stop.set(), stop=stop)
    assert worker.pid == pid


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGKILL, "killed"), (signal.SIGSEGV, "crashed")]
)
def test_a_dead_worker_is_a_message(worker, number, cause):
    with pytest.raises(mltui.ModelError, match=cause):
        worker.call(signal.raise_signal, number)


def test_a_worker_does_not_outlive_a_killed_parent():
    script = """
import os, time
from mltui.jobs.worker import Worker
worker = Worker()
print(worker.call(os.getpid), flush=True)
worker.call(time.sleep, 60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: not is_running(child))


def test_a_worker_that_is_ended_while_writing_leaves_no_file(worker, tmp_path):
    def interrupt(event):
        if event == "writing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        worker.call(exec, WRITE_FOR_EVER, {"path": tmp_path / "out.csv"}, on_event=interrupt)
    assert list(tmp_path.iterdir()) == []
