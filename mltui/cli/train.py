"""`mltui train`."""

from pathlib import Path
from typing import Any

import click

from mltui.cli.options import (
    FILE,
    data_argument,
    destination,
    request_from,
    request_options,
    save_option,
)
from mltui.cli.output import Output, reporting

_EXAMPLES = """\b
Examples:
  mltui train house_prices -t sale_price_usd -m linear --log-target --plot assumptions
  mltui train penguins -t species -m knn -p n_neighbors=7 --save penguins.mltui
"""


@click.command(epilog=_EXAMPLES)
@data_argument
@request_options("problem", "model", "validation", "reading", "machine")
@save_option
@click.option("--out-of-fold", type=FILE, metavar="FILE", help="Write validation predictions.")
@click.option("--plot", multiple=True, metavar="NAME", help="A figure to draw, or all, or none.")
@reporting
def train(
    output: Output,
    data: str,
    save: Path | None,
    out_of_fold: Path | None,
    plot: tuple[str, ...],
    **flags: Any,
) -> None:
    """Validate one model, and draw its fit."""
    request = request_from(data, flags)
    plots = plot or ("none",) * output.as_json
    with destination(out_of_fold) as rows_file, output.worker() as worker:
        from mltui.workflows import history, train as workflow

        result = worker.call(history.recorded, workflow.train, request, plots, save, rows_file)
    output.show(result, with_figures=bool(plot))
