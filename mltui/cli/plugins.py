"""`mltui plugins`."""

from pathlib import Path

import click

from mltui.cli import completion
from mltui.cli.output import Output, reporting


@click.group(invoke_without_command=True, epilog="Example: mltui plugins new my_model")
@click.pass_context
def plugins(context: click.Context) -> None:
    """List, create and check plugins."""
    if context.invoked_subcommand is None:
        context.invoke(list_plugins, as_json=False, ascii=False, light=False)


@plugins.command("list")
@reporting
def list_plugins(output: Output) -> None:
    """List the plugins, with the reason for any that is broken."""
    from mltui.workflows import listings

    output.show(listings.plugins())


@plugins.command()
@click.argument("name")
@reporting
def new(output: Output, name: str) -> None:
    """Write a complete plugin package in a new folder."""
    from mltui.testing.scaffold import scaffold

    output.show(scaffold(name, Path()))


@plugins.command()
@click.argument("name", shell_complete=completion.models)
@reporting
def check(output: Output, name: str) -> int:
    """Run the conformance checks on a plugin, or on one algorithm."""
    with output.worker() as worker:
        from mltui.testing.inspection import inspect_plugin

        result = inspect_plugin(name, worker)
    output.show(result)
    return 0 if result.document["passed"] else 1
