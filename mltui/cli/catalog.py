"""`mltui algorithms` and `mltui datasets`."""

import click

from mltui.cli import completion
from mltui.cli.output import Output, reporting


@click.command(epilog="Example: mltui algorithms random_forest")
@click.argument("name", required=False, shell_complete=completion.models)
@reporting
def algorithms(output: Output, name: str | None) -> None:
    """List the algorithms, or one algorithm's settings."""
    from mltui.workflows import listings

    output.show(listings.algorithm(name) if name else listings.algorithms())


@click.command(epilog="Example: mltui datasets --json")
@reporting
def datasets(output: Output) -> None:
    """List the sample data sets."""
    from mltui.workflows import listings

    output.show(listings.datasets())
