"""Whole processes, from a file on disk to their output."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import (
    Apart,
    best_of,
    duration,
    heading,
    is_wanted,
    marked,
    megabytes,
    ratio,
)
from benchmarks.tables import made_up
from mltui.data.request import Request
from mltui.evaluation.splits import plan
from mltui.workflows.sources import open_table
from mltui.workflows.training import set_up
from mltui.workflows.warm_up import warm_up

MLTUI = [str(Path(sys.executable).with_name("mltui"))]


def rows(words):
    warm_up()
    yield from heading("work", "ours", "peer", "ratio", "notes")
    if is_wanted(words, "help"):
        seconds, _ = best_of(lambda: subprocess.check_output([*MLTUI, "--help"]))
        yield ["`mltui --help`", marked(duration(seconds), seconds <= 0.15), "", "", ""]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for size in (1_000, 100_000):
            if is_wanted(words, "compare", f"{size:,}"):
                yield _compare(size, path)
        for locale in ("plain", "German"):
            if is_wanted(words, "read", locale):
                yield _read(locale, path)


def _frame(size):
    X, y = made_up(size, 20, 2)
    return pd.DataFrame(X.round(6), columns=[f"x{j}" for j in range(20)]).assign(y=y)


def _compare(size, path):
    _frame(size).to_csv(path, index=False)
    problem, _ = set_up(Request(str(path), target="y", model="baseline"))
    np.save(path.with_suffix(".npy"), plan(problem).fold)
    script = [
        sys.executable,
        Path(__file__).with_name("compare_script.py"),
        path,
        path.with_suffix(".npy"),
    ]
    ours, output = best_of(
        lambda: subprocess.check_output([*MLTUI, "compare", path, "-t", "y", "--json"]), 5
    )
    theirs, scores = best_of(lambda: subprocess.check_output(script), 10)
    best = max(entry["score"] for entry in json.loads(output)["leaderboard"])
    note = f"best accuracy {best:.3f} and {max(json.loads(scores).values()):.3f}"
    return [
        f"`mltui compare`, {size:,} rows",
        duration(ours),
        f"a script, {duration(theirs)}",
        ratio(theirs, ours, 4),
        note,
    ]


def _read(locale, path):
    frame = _frame(1_000_000).drop(columns=["x0", "x1"])
    frame["city"] = np.random.default_rng(0).choice(["Oslo", "Lima", "Pune"], len(frame))
    frame.loc[::50, "x2"] = np.nan
    spelling = {"sep": ";", "decimal": ","} if locale == "German" else {}
    frame.to_csv(path, index=False, **spelling)
    (ours, peak), (theirs, _) = (
        min(_fresh(path, how) for _ in range(3)) for how in (None, spelling)
    )
    note = marked(f"peak {peak:.0f} MB", peak < 700)
    return [
        f"read 1,000,000 × 20, {locale}",
        duration(ours),
        f"`read_csv`, {duration(theirs)}",
        ratio(theirs, ours, 0.25),
        note,
    ]


def _fresh(path, spelling):
    with Apart() as apart:
        return apart.run("reader", _load, path, spelling)


def _load(path, spelling):
    """One load in a new process, as a user meets it: by pandas if a `spelling` is given."""
    if spelling is None:
        return best_of(lambda: open_table(Request(path)), most=1)[0], megabytes("VmHWM")
    return best_of(lambda: pd.read_csv(path, **spelling), most=1)[0], megabytes("VmHWM")
