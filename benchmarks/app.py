"""The app in a real pseudo-terminal of 120 by 40: how soon it answers, and how much it writes."""

import os
import select
import statistics
import sys
import tempfile
import time

from benchmarks.commands import MLTUI
from benchmarks.measuring import duration, heading, is_wanted, marked
from mltui.catalog import catalog
from mltui.store.bookmark import is_compiled, mark_compiled, write_bookmark
from mltui.workflows.warm_up import warm_up
from tests.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("quit")
Empty().run()
"""
DOWN = "\x1b[B"


def rows(words):
    yield from heading("what", "measured", "target")
    if is_wanted(words, "first run"):
        yield from _first_run()
    warm_up()
    mark_compiled()
    if is_wanted(words, "start"):
        empty, ours = (
            min(_seconds_until(command, b"quit") for _ in range(7))
            for command in ([sys.executable, "-c", EMPTY_APP], MLTUI)
        )
        text = f"{duration(ours)}, or {ours / empty:.2f}× an empty Textual app"
        yield ["first frame", marked(text, ours <= 1.5 * empty), "1.5×"]
        yield [
            "opening figure",
            duration(min(_seconds_until(MLTUI, b"RMSE") for _ in range(5))),
            "",
        ]
    if is_wanted(words, "keys"):
        yield from _keys()


def _seconds_until(command, sign):
    started = time.perf_counter()
    with Terminal(command) as terminal:
        _raw_until(terminal, sign)
        return time.perf_counter() - started


def _raw_until(terminal, sign):
    """The emulator is too slow to time with, so this looks at the bytes."""
    output = b""
    while sign not in output:
        assert select.select([terminal.master], [], [], 60)[0], f"never saw {sign}"
        output += os.read(terminal.master, 1 << 16)


def _first_run():
    with tempfile.TemporaryDirectory() as empty_cache:
        started = time.perf_counter()
        with Terminal(MLTUI, NUMBA_CACHE_DIR=empty_cache) as terminal:
            _raw_until(terminal, b"RMSE")
            opening = time.perf_counter() - started
            while not is_compiled():
                terminal.read()
            ready = time.perf_counter() - started
    yield ["nothing compiled: opening figure", marked(duration(opening), opening <= 2), "2 s"]
    yield ["nothing compiled: every model ready", marked(duration(ready), ready <= 20), "20 s"]


def _press(terminal, key):
    """The time until the last byte that a key sets off, and how many bytes there are."""
    started = last = time.perf_counter()
    terminal.type(key)
    size = 0
    while select.select([terminal.master], [], [], 0.2)[0]:
        size += len(os.read(terminal.master, 1 << 16))
        last = time.perf_counter()
    return last - started, size


def _keys():
    """Each algorithm's lesson, resampled: that refits, where a knob turned back would be cached."""
    times, sizes, rates = {}, [], []
    for name in catalog().algorithms:
        write_bookmark(name)
        with Terminal(MLTUI) as terminal:
            _raw_until(terminal, b"seed")
            terminal.read(0.3)
            presses = [_press(terminal, "r") for _ in range(6)]
            times[name] = statistics.median(seconds for seconds, _ in presses)
            sizes += [size for _, size in presses]
            if name in ("gradient_descent", "gradient_boosting", "logistic"):
                terminal.type(" ")
                started, before = time.perf_counter(), len(terminal.output)
                while time.perf_counter() - started < 3:
                    terminal.read(0.01)
                rates.append((len(terminal.output) - before) / 3)
    median, (slowest, worst) = (
        statistics.median(times.values()),
        max(times.items(), key=lambda t: t[1]),
    )
    yield ["key to redrawn lesson, median", marked(duration(median), median < 0.05), "50 ms"]
    yield [f"the slowest lesson, {slowest}", marked(duration(worst), worst < 0.1), "100 ms"]
    yield ["bytes for a redrawn lesson, median", f"{statistics.median(sizes) / 1000:.1f} kB", ""]
    yield ["bytes while playing, the most of three lessons", f"{max(rates) / 1000:.0f} kB/s", ""]
    with Terminal([*MLTUI, "house_prices"]) as terminal:
        terminal.wait_for("Northridge")
        terminal.read(0.5)
        yield ["bytes for moving in a list", f"{_press(terminal, DOWN)[1] / 1000:.1f} kB", ""]
