"""The memory that a fit adds at its peak, beyond the table itself, each in a new process."""

from pathlib import Path

from benchmarks.contests import CONTESTS, library_of
from benchmarks.measuring import Apart, heading, is_wanted, marked, megabytes
from benchmarks.models import as_it_runs, few_of, fitter
from benchmarks.tables import split


def peak(contest, table, path):
    X, y, new, _ = split(table, contest.task, False, 1000)
    fit = fitter(contest, path, X, y)
    with as_it_runs(path):
        fit(*few_of(X, y)).predict(new)
        before = megabytes("VmRSS")
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        fit().predict(new)
    return megabytes("VmHWM") - before


def rows(words):
    yield from heading("model", "100,000 rows", "1,000,000 rows", "leanest peer at 1,000,000")
    for contest in CONTESTS:
        if "1,000,000" in contest.tables and is_wanted(words, contest.title):
            smaller, ours = (_alone(contest, table, "mltui") for table in ("100,000", "1,000,000"))
            paths = contest.entrants("1,000,000")
            theirs, name = min((_alone(contest, "1,000,000", p), library_of(p)) for p in paths)
            yield [
                contest.title,
                f"{smaller:.0f} MB",
                marked(f"{ours:.0f} MB", round(ours) <= round(theirs)),
                f"{theirs:.0f} MB, {name.replace('sklearnex', 'intelex')}",
            ]


def _alone(contest, table, path):
    with Apart() as apart:
        used = apart.run(path, peak, contest, table, path)
    return float("inf") if used is None else used
