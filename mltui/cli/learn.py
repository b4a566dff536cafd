"""`mltui learn`."""

import click

from mltui.cli import completion
from mltui.cli.output import Output, reporting


@click.command(epilog="Examples: mltui learn ridge, or to search, mltui learn shrinkage")
@click.argument("topic", nargs=-1, shell_complete=completion.lessons)
@reporting
def learn(output: Output, topic: tuple[str, ...]) -> None:
    """List the lessons, or print one with its figure."""
    from mltui.workflows.learn import pages

    found = pages.find_lessons(" ".join(topic))
    if len(found) != 1:
        output.show(pages.contents(found))
        return
    with output.worker() as worker:
        result = worker.call(pages.illustrated, found[0].id)
    output.show(result)
