"""`mltui [DATA]`: the app."""

import os
import sys
from typing import Any

import click

from mltui.cli.options import data_argument, look_options, request_from, request_options
from mltui.contract.errors import InputError
from mltui.data.request import Request
from mltui.jobs.worker import Worker


@click.command("")
@data_argument
@request_options("reading", "problem", "validation", "model", "machine")
@look_options
@click.pass_context
def app(context: click.Context, /, data: str, ascii: bool, light: bool, **flags: Any) -> None:
    """Open the app on a file or a sample."""
    before = context.find_root().params
    open_app(request_from(data, flags), ascii or before["ascii"], light or before["light"])


def open_app(request: Request | None, ascii: bool, light: bool) -> None:
    _require_terminal()
    for stale in ("COLUMNS", "LINES"):  # Textual would believe them over the terminal itself.
        os.environ.pop(stale, None)
    # The first worker starts up while this process imports Textual.
    with Worker("mltui.workflows.learn.play") as worker:
        from mltui.render.look import Look
        from mltui.ui.app import MltuiApp

        running = MltuiApp(request, Look.detect(ascii, light), worker)
        running.run()
    if running.return_code:
        sys.exit(running.return_code)


def _require_terminal() -> None:
    is_usable = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if is_usable and not sys.stdin.isatty():
        try:  # The data came down a pipe, so the keys must come from the terminal itself.
            os.dup2(os.open("/dev/tty", os.O_RDONLY), 0)
        except OSError:
            is_usable = False
    if not is_usable:
        raise InputError(
            "The app needs a terminal; over SSH, use ssh -t. "
            "The commands in `mltui --help` work without one."
        )
