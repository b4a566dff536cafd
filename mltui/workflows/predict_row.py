"""One typed-in row: its form, and its prediction with the reasons."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mltui.contract.errors import ModelError
from mltui.contract.params import Param, Value
from mltui.contract.results import Result, as_json
from mltui.contract.views import Bars, Marks, Text, View
from mltui.contract.wording import format_number
from mltui.data.encoders import MISSING, OTHER, Levels, Number
from mltui.data.kinds.dates import seconds_of_year
from mltui.data.replay import typed_row
from mltui.data.request import Request
from mltui.data.table import spell_date
from mltui.evaluation.pipeline import blaming
from mltui.workflows.predict import ModelSource, predictor_from
from mltui.workflows.scoring import Scoring, prediction_columns
from mltui.workflows.training import training_for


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
            fields.setdefault(name, Param(name, "", "text", help="Any text."))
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
        try:
            with blaming(pipeline.algorithm):
                row = pipeline.recipe.matrix(table)
                reasons = pipeline.model.explain(row, training.prepared.data)
        except ModelError as error:  # The prediction stands.
            reasons = [Text("Why", str(error))]
        views += [training.resolved(view) for view in reasons if not isinstance(view, Marks)]
    shown = predicted if isinstance(predicted, str) else format_number(predicted)
    title = f"{pipeline.target.name}: {shown}"
    return Result("predict", title, "", as_json(added), views, (), scoring.findings)
