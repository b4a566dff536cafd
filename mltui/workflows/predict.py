"""`mltui predict`: a model's predictions for every row of a file."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.contract.progress import Progress, announce
from mltui.contract.results import Result, as_json
from mltui.contract.threads import thread_limit
from mltui.contract.views import Text, View
from mltui.contract.wording import counted, format_number
from mltui.data.reader import unique_names
from mltui.data.request import Piped, Request, shell_words, source_name
from mltui.store.atomic import require_writable
from mltui.store.models import MODEL_FORMAT, Predictor, findings_in, load_predictor
from mltui.workflows.csv_output import writing_csv
from mltui.workflows.scoring import Scoring, prediction_columns
from mltui.workflows.sources import locate
from mltui.workflows.summaries import metrics_table
from mltui.workflows.training import training_for

_NOT_CSV = (".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".gz", ".mltui")

ModelSource = Path | Request
"""A saved model, or the request that trains one."""


def predictor_from(source: ModelSource) -> Predictor:
    if isinstance(source, Request):
        return training_for(source).predictor
    return _load(source, source.stat().st_mtime_ns if source.exists() else 0)


@lru_cache(maxsize=1)
def _load(path: Path, _: object) -> Predictor:
    return load_predictor(path)[0]


def predict_file(
    model: ModelSource, request: Request, output: Path, verbatim: bool = False
) -> Result:
    data = locate(request.data)
    trained_on = locate(model.data) if isinstance(model, Request) else model
    require_writable(output, [trained_on, data.path if isinstance(data, Piped) else data])
    if output.suffix.casefold() in _NOT_CSV:
        raise InputError(f"Predictions are written as CSV, so {output} would mislead. Use .csv.")
    predictor = predictor_from(model)
    scoring = Scoring(predictor)
    names: list[str] = []
    tally = _Tally(predictor.pipeline.target.classes)
    with (
        thread_limit(request.jobs),
        writing_csv(output, verbatim) as writer,
        scoring.over(request.data, replace(request, every_row=True)) as (raw, batches),
    ):
        for part in batches:
            added = prediction_columns(predictor, part.outputs)
            if not names:
                names = unique_names([*raw.names, *added])
                given = raw.names if any(raw.names) else names[: len(raw.names)]
                names = names[len(given) :]
                writer.write_header([*given, *names])
            writer.write_columns([*part.batch.cells, *added.values()])
            tally.add(predictor.pipeline.target.decide(part.outputs))
            announce(Progress(f"Predicted {scoring.rows:,} rows"))

    findings = scoring.findings
    if isinstance(model, Path):
        findings[:0] = findings_in(MODEL_FORMAT.read_header(model))
    if writer.escaped:
        message = (
            f"Put an apostrophe before {counted(writer.escaped, 'cell')} that a spreadsheet would "
            "run as a formula. --verbatim turns that off."
        )
        findings.append(Finding("escaped_formulas", message))
    scores, target = scoring.scores, predictor.pipeline.target
    document = {
        "model": predictor.pipeline.algorithm,
        "rows": scoring.rows,
        "added": names,
        "escaped": writer.escaped,
        "metrics": scores and scores.values,
        "findings": findings,
    }
    summary: list[View] = [Text("", tally.in_words())]
    summary += [metrics_table("", {"these rows": scores}, target, "")] if scores else []
    title = f"Predicted {target.name} for {counted(scoring.rows, 'row')}"
    command = ""  # A model that was never saved has no name to give.
    if isinstance(model, Path):
        words = [source_name(model), *request.arguments(), "-o", str(output)]
        command = shell_words(["mltui", "predict", *words])
    return Result("predict", title, command, as_json(document), summary, (), findings)


class _Tally:
    """What was predicted, in a line: the first thing that anyone checks."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        self.classes, self.counts = classes, np.zeros(len(classes) or 1, np.int64)
        self.low, self.high, self.total = np.inf, -np.inf, 0.0

    def add(self, predicted: NDArray[Any]) -> None:
        if self.classes:
            self.counts += np.bincount(predicted, minlength=len(self.classes))
        else:
            self.counts += len(predicted)
            self.low, self.high = predicted.min(initial=self.low), predicted.max(initial=self.high)
            self.total += predicted.sum()

    def in_words(self) -> str:
        if self.classes:
            ranked = np.argsort(-self.counts, kind="stable")
            return f"Predicted {listed(f'{self.counts[k]:,} {self.classes[k]}' for k in ranked)}."
        numbers = self.low, self.high, self.total / self.counts[0]
        return "Predictions run from {} to {}, with a mean of {}.".format(
            *map(format_number, numbers)
        )
