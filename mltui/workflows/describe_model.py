"""`mltui describe MODEL`: what a saved model is, and which columns it needs."""

from pathlib import Path

from mltui.contract.errors import listed
from mltui.contract.results import Result, as_json
from mltui.contract.views import Table, Text
from mltui.contract.wording import format_number
from mltui.evaluation.metrics import choose_metric
from mltui.store.models import findings_in, load_predictor
from mltui.workflows.predict_row import row_form
from mltui.workflows.summaries import describe_settings


def describe_model(path: Path) -> Result:
    predictor, header = load_predictor(path)
    known = {field.name: field for field in row_form(path).fields}
    expects = {
        name: listed(map(str, field.choices))
        if field.kind == "text" and field.choices
        else field.help
        for name, field in known.items()
    }
    columns = [
        {"name": name, "kind": predictor.readings[name].kind, "values": expects.get(name, "")}
        for name in predictor.features
    ]
    target = predictor.pipeline.target
    facts = [f"Trained on {header['rows']:,} rows of {header.get('data', 'a table')}."]
    metric = choose_metric(None, target.task)
    if score := (header["validation"] or {}).get(metric.name):
        facts.append(f"Validation {metric.title}: {format_number(score, 3)}.")
    facts.append(f"From the plugin {header['plugin']}, version {header['plugin_version']}.")
    facts += [f"Settings: {describe_settings(header['params'])}."] * bool(header["params"])
    facts += [f"Classes: {listed(target.classes)}."] * bool(target.classes)
    facts += [f"Threshold: {target.threshold}."] * (target.threshold is not None)
    facts += ["It fits the logarithm of the target."] * target.log
    rows = [list(column.values()) for column in columns]
    summary = [Table("", ("needs the column", "kind", "values"), rows), Text("", "\n".join(facts))]
    findings = findings_in(header)
    document = header | {"classes": target.classes, "columns": columns, "findings": findings}
    title = f"{path.name} · {header['algorithm']} for {target.name}"
    return Result("describe", title, "", as_json(document), summary, (), findings)
