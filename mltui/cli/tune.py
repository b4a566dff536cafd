"""`mltui tune`."""

from pathlib import Path
from typing import Any

import click

from mltui.cli.options import data_argument, request_from, request_options, save_option
from mltui.cli.output import Output, reporting

_EXAMPLES = """\b
Examples:
  mltui tune heart_disease -t heart_disease -m knn
  mltui tune auto_mpg -t mpg -m ridge --grid alpha=0.1,1,10 --save mpg.mltui
"""


@click.command(epilog=_EXAMPLES)
@data_argument
@request_options("problem", "model", "tune", "validation", "reading", "machine")
@save_option
@reporting
def tune(output: Output, data: str, save: Path | None, **flags: Any) -> None:
    """Search a grid of settings, and test the winner."""
    request = request_from(data, flags)
    with output.worker() as worker:
        from mltui.workflows import history, tune as workflow

        result = worker.call(history.recorded, workflow.tune, request, save)
    output.show(result)
