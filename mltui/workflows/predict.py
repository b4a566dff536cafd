"""`mltui predict`: a model's predictions for a file, or for one typed-in row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.params import Param, Value
from mltui.contract.progress import Progress, announce
from mltui.contract.results import Result, as_json
from mltui.contract.threads import thread_limit
from mltui.contract.views import Bars, Marks, Text, View
from mltui.contract.wording import counted, format_number
from mltui.data.encoders import MISSING, OTHER, Levels, Number
from mltui.data.kinds.dates import seconds_of_year
from mltui.data.reader import unique_names
from mltui.data.replay import typed_row
from mltui.data.request import Piped, Request, shell_words, source_name
from mltui.data.table import spell_date
from mltui.evaluation.pipeline import blaming
from mltui.store.atomic import require_writable
from mltui.store.models import Predictor, load_predictor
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
            cells = (column.texts() for column in part.batch.cells)
            writer.write_columns([*cells, *(column.tolist() for column in added.values())])
            announce(Progress(f"Predicted {scoring.rows:,} rows"))

    findings = scoring.findings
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
    summary = [metrics_table("", {"these rows": scores}, target, "")] if scores else []
    title = f"Predicted {target.name} for {counted(scoring.rows, 'row')}"
    saved_as = source_name(model) if isinstance(model, Path) else "MODEL"
    words = ["mltui", "predict", saved_as, *request.arguments(), "-o", str(output)]
    return Result("predict", title, shell_words(words), as_json(document), summary, (), findings)


@dataclass(frozen=True)
class RowForm:
    """A field for each column that a model needs, starting from a typical value."""

    title: str
    fields: tuple[Param, ...]


def row_form(model: ModelSource) -> RowForm:
    predictor = predictor_from(model)
    pipeline = predictor.pipeline
    fields: dict[str, Param] = {}
    for encoder in pipeline.recipe.encoders:
        name = encoder.source
        if isinstance(encoder, Number) and predictor.readings[name].kind == "date":
            typical = spell_date(seconds_of_year(np.array([encoder.median]))[0] + 0.5)
            fields[name] = Param(name, typical[:10], "text", help="A date, such as 2024-12-31.")
        elif isinstance(encoder, Number):
            unit = predictor.readings[name].unit.replace("%", "as fractions")
            span = f"{format_number(encoder.low)} to {format_number(encoder.high)} {unit}"
            span = f"Training saw {span.strip()}."
            step = float(f"{(encoder.high - encoder.low) / 25:.1g}") or 1.0
            if all(value == int(value) for value in (encoder.low, encoder.median, encoder.high)):
                step = max(round(step), 1)
            median = float(f"{encoder.median:.10g}")
            fields[name] = Param(name, median, "float", (None,), span, step=step)
        elif isinstance(encoder, Levels) and not encoder.part:
            labels = [level for level in encoder.levels if level not in (MISSING, OTHER)]
            choices = tuple(sorted([*labels, *encoder.pooled][:1000]))
            fields[name] = Param(name, (labels or [""])[0], "text", choices)
        else:
            fields.setdefault(name, Param(name, "", "text", help="Type any text."))
    return RowForm(f"{pipeline.algorithm} for {pipeline.target.name}", tuple(fields.values()))


def predict_row(model: ModelSource, cells: Mapping[str, Value]) -> Result:
    predictor = predictor_from(model)
    pipeline, scoring = predictor.pipeline, Scoring(predictor)
    readings = {name: predictor.readings[name] for name in predictor.features}
    table = typed_row({name: v for name, v in cells.items() if v is not None}, readings)
    outputs = scoring.predict(table)
    added = {name: column[0] for name, column in prediction_columns(predictor, outputs).items()}
    predicted = next(iter(added.values()))
    views: list[View] = []
    if outputs.ndim == 2:
        order = (-outputs[0]).argsort()[:8].tolist()
        labels = [pipeline.target.classes[code] for code in order]
        views.append(Bars("Probabilities", labels, outputs[0, order].round(3)))
    elif "lower" in added:
        lower, upper = format_number(added["lower"]), format_number(added["upper"])
        text = f"{lower} to {upper}. In validation, 9 in 10 such predictions were that close."
        views.append(Text("90% interval", text))
    if isinstance(model, Request):  # Only a model that was just trained still has its rows.
        training = training_for(model)
        with blaming(pipeline.algorithm):
            reasons = pipeline.model.explain(pipeline.recipe.matrix(table), training.prepared.data)
        views += [training.resolved(view) for view in reasons if not isinstance(view, Marks)]
    shown = predicted if isinstance(predicted, str) else format_number(predicted)
    title = f"{pipeline.target.name}: {shown}"
    return Result("predict", title, "", as_json(added), views, (), scoring.findings)
