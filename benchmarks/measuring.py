"""Timing, and writing down what was measured."""

import multiprocessing
import re
import time
from pathlib import Path

PATIENCE_SECONDS = 120


def best_of(work, seconds=1.0, most=15):
    """The shortest of as many runs as fit in about `seconds`, and the last run's outcome."""
    times = []
    while sum(times) < seconds and len(times) < most:
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return min(times), outcome


class Apart:
    """Runs functions in a process for each library, so that their thread pools never compete."""

    def __init__(self):
        self.pools = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pool in self.pools.values():
            pool.terminate()

    def run(self, library, function, *arguments):
        """The outcome, or None if it takes too long."""
        if library not in self.pools:
            self.pools[library] = multiprocessing.get_context("spawn").Pool(1)
        time.sleep(0.05)  # The last library's idle threads spin for a moment.
        try:
            return self.pools[library].apply_async(function, arguments).get(PATIENCE_SECONDS)
        except multiprocessing.TimeoutError:
            self.pools.pop(library).terminate()
            return None


def megabytes(field):
    """VmRSS or VmHWM, the current and the peak memory of this process, on Linux."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def is_wanted(words, *names):
    """A word that starts with a dash rules a row out."""
    return all((word.lstrip("-") in " ".join(names)) != word.startswith("-") for word in words)


def heading(*names):
    return [names, ["---"] * len(names)]


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def ratio(theirs, ours, target):
    """How many times faster we are, rounded down; in bold where that misses the target."""
    times, digits = theirs / ours, 1 + (theirs < ours)
    return marked(f"{int(times * 10**digits) / 10**digits:.{digits}f}×", times >= target)


def marked(text, is_met):
    return text if is_met else f"**{text}**"
