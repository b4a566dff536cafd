"""`mltui compare`."""

from pathlib import Path
from typing import Any

import click

from mltui.cli.options import data_argument, request_from, request_options, save_option
from mltui.cli.output import Output, reporting

_EXAMPLES = """\b
Examples:
  mltui compare credit_risk -t credit_risk --metric roc_auc --save best.mltui
  mltui compare auto_mpg -t mpg -m ridge -m random_forest --budget 10
"""


@click.command(epilog=_EXAMPLES)
@data_argument
@request_options("problem", "compare", "validation", "reading", "machine")
@save_option
@reporting
def compare(output: Output, data: str, save: Path | None, **flags: Any) -> None:
    """Rank every suitable model on the same folds."""
    request = request_from(data, flags)
    with output.worker() as worker:
        from mltui.workflows import compare as workflow, history

        result = history.recorded(workflow.compare, request, save, worker)
    output.show(result)
