"""`mltui describe`."""

from typing import Any

import click

from mltui.cli.options import data_argument, request_from, request_options
from mltui.cli.output import Output, reporting


@click.command(epilog="Example: mltui describe sales.xlsx --sheet March --kind postcode=category")
@data_argument
@request_options("reading", "problem")
@reporting
def describe(output: Output, data: str, **flags: Any) -> None:
    """Show how a file is read, or what a saved model expects."""
    request = request_from(data, flags)
    with output.progress():
        from mltui.workflows import describe as workflow

        result = workflow.describe(request)
    output.show(result)
