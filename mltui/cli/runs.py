"""`mltui runs`."""

import click

from mltui.cli.output import Output, reporting


@click.command(epilog="Example: mltui runs 12")
@click.argument("run_id", metavar="[ID]", type=int, required=False)
@click.option("--last", default=30, metavar="N", help="How many to list (30).")
@reporting
def runs(output: Output, run_id: int | None, last: int) -> None:
    """List past runs, or show one again in full."""
    from mltui.store.runs import load_run
    from mltui.workflows import history

    output.show(history.runs(last) if run_id is None else load_run(run_id))
