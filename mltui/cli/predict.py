"""`mltui predict`."""

import csv
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mltui.cli.options import (
    FILE,
    data_argument,
    destination,
    request_from,
    request_options,
    scratch_file,
)
from mltui.cli.output import Output, reporting
from mltui.render.plain import printable


@click.command(epilog="Example: mltui predict best.mltui new.csv -o predictions.csv")
@click.argument("model_file", metavar="MODEL", type=FILE)
@data_argument
@click.option("-o", "--output", "to", type=FILE, metavar="FILE", help="Write here, not to stdout.")
@click.option("--verbatim", is_flag=True, help="Leave text that looks like a formula as it is.")
@request_options("predict", "reading", "machine")
@reporting
def predict(
    output: Output, model_file: Path, data: str, to: Path | None, verbatim: bool, **flags: Any
) -> None:
    """Add a saved model's predictions to every row of a file."""
    request = request_from(data, flags)
    to = None if to in (Path("-"), Path("/dev/stdout")) else to
    with destination(to) as file, output.worker() as worker:
        # Standard output gets all the rows or, if one of them is bad, none.
        path = file or scratch_file()
        from mltui.workflows.predict import predict_file

        result = worker.call(predict_file, model_file, request, path, verbatim)
    result = replace(result, command="")
    if to:
        output.show(replace(result, title=f"{result.title}, in {to}"))
    elif output.as_json:
        from mltui.data.reader import unique_names

        with path.open(encoding="utf-8", newline="") as text:
            rows = list(csv.DictReader(text, unique_names(next(csv.reader(text)))))
        output.show(replace(result, document=result.document | {"predictions": rows}))
    else:
        _print(path)
        output.show(replace(result, title=""), on_stderr=True)


def _print(path: Path) -> None:
    if sys.stdout.isatty():
        with path.open(encoding="utf-8") as text:
            sys.stdout.writelines(map(printable, text))
    else:
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.flush()
