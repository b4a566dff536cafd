"""Running a workflow with a progress bar, and printing its result."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from mltui.cli.options import look_options
from mltui.contract.progress import listening
from mltui.contract.results import Result, as_json
from mltui.jobs.worker import Worker

if TYPE_CHECKING:
    from mltui.render.layout import Line
    from mltui.render.look import Look


@dataclass(frozen=True)
class Output:
    as_json: bool
    ascii: bool
    light: bool

    @property
    def look(self) -> "Look":
        from mltui.render.look import Look

        return Look.detect(self.ascii, self.light)

    @property
    def width(self) -> int:
        return shutil.get_terminal_size().columns

    def show(self, result: Result, on_stderr: bool = False, with_figures: bool = False) -> None:
        if self.as_json:
            document = result.document
            if with_figures:
                document = document | {"figures": as_json(result.figures)}
            click.echo(json.dumps(document, indent=2, allow_nan=False))
        else:
            from mltui.render.page import draw_page

            self.write(draw_page(result, self.width, self.look), on_stderr)

    def write(self, lines: list["Line"], on_stderr: bool = False) -> None:
        from mltui.render.ansi import as_ansi

        stream = sys.stderr if on_stderr else sys.stdout
        stream.write(as_ansi(lines, self.look if stream.isatty() else None))
        stream.flush()

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """A process in which no model can print into the output, crash it or hold up Ctrl-C.

        Import the workflow after entering, and both processes do their imports at the same time.
        """
        with Worker("mltui.workflows.train") as worker, self.progress():
            yield worker

    @contextmanager
    def progress(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from mltui.cli.progress import ProgressDisplay

        with ProgressDisplay(self.look) as display, listening(display.update):
            yield


def reporting(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags that every reporting command has, and pass them on as an `Output`."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
    @look_options
    @wraps(command)
    def with_output(as_json: bool, ascii: bool, light: bool, **arguments: Any) -> Any:
        before = click.get_current_context().find_root().params
        output = Output(as_json, ascii or before["ascii"], light or before["light"])
        return command(output, **arguments)

    return with_output
