"""`mltui train`: validate one model, and report on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mltui.contract.errors import InputError, listed
from mltui.contract.results import Result, as_json
from mltui.contract.views import Coefficients, Text, View
from mltui.contract.wording import format_number
from mltui.data.request import Piped, Request
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.metrics import Scores
from mltui.evaluation.pipeline import Prepared
from mltui.store.atomic import require_writable
from mltui.store.models import MODEL_FORMAT
from mltui.workflows.csv_output import writing_csv
from mltui.workflows.figures.classes import confusion_matrix
from mltui.workflows.figures.gallery import Gallery
from mltui.workflows.scoring import prediction_columns, predictor_for
from mltui.workflows.sources import command_for, locate
from mltui.workflows.summaries import averaging, describe_problem, describe_settings, metrics_table
from mltui.workflows.training import Training, training_for


def train(
    request: Request,
    plots: Sequence[str] = (),
    save_to: Path | None = None,
    out_of_fold: Path | None = None,
) -> Result:
    check_destinations(request, save_to, out_of_fold)
    training = training_for(request)
    result = report(training, plots)
    if out_of_fold:
        write_out_of_fold(training, out_of_fold)
    return mention_saved(result, save(request, save_to), save_to) if save_to else result


def train_and_show(request: Request, wanted: str) -> Result:
    """With the figure that the app has open or, if this fit lacks it, with the first."""
    training = training_for(request)
    gallery = Gallery(training)
    try:
        shown = gallery.figure(wanted)
    except InputError:
        shown = gallery.figure(next(iter(gallery.figures)))
    return replace(report(training, ["none"]), figures=[shown])


def figure(request: Request, wanted: str) -> View:
    return Gallery(training_for(request)).figure(wanted)


def report(training: Training, plots: Sequence[str]) -> Result:
    problem, metric, gallery = training.problem, training.metric, Gallery(training)
    scores = _scores(training)
    title = f"Metrics, {training.validation.description}"
    summary: list[View] = [metrics_table(title, scores, training.pipeline.target, metric.name)]
    remarks = [f"Settings: {describe_settings(training.settings)}."] if training.settings else []
    if doubtful := [a.name.replace("_", " ") for a in training.assumptions if a.verdict != "ok"]:
        remarks.append(f"Assumptions in doubt: {listed(doubtful)}.")
    if remarks:
        summary.append(Text("", "\n".join(remarks)))
    judged = "validation" if training.held_out else "train"
    return Result(
        "train",
        f"{training.algorithm.name} for {describe_problem(problem)}",
        command_for("train", training.request),
        as_json(_document(training, scores) | {"axes": gallery.axes}),
        summary,
        gallery.select(plots),
        training.findings,
        list(gallery.figures),
        f"{judged} {metric.title} {format_number(scores[judged].values[metric.name], 3)}"
        + " with a leak" * any(finding.code == "leak" for finding in training.findings),
    )


def _scores(training: Training) -> dict[str, Scores]:
    scores = {"train": training.train_scores}
    if training.held_out:
        scores["validation"] = training.held_out.scores
    scores["baseline"] = training.baseline.scores if training.baseline else _plain_guess(training)
    return scores | ({"test": training.test[0]} if training.test else {})


def _plain_guess(training: Training) -> Scores:
    problem = training.problem.unadjusted()
    plain = Prepared.of(problem, Baseline()).fit(Baseline())
    outcomes = plain.target.outcomes(problem.y, plain.outputs(problem.table), problem.weights)
    return Scores.of(outcomes)


def _document(training: Training, scores: dict[str, Scores]) -> dict[str, Any]:
    problem, held_out = training.problem, training.held_out
    unvalidated = {"validation": dict.fromkeys(scores["train"].values)}
    document: dict[str, Any] = {
        "model": training.algorithm.name,
        "params": training.settings,
        "task": problem.task,
        "target": problem.target,
        "rows": problem.n_rows,
        "features": problem.features,
        "cv": training.validation.scheme,
        "metric": training.metric.name,
        "metrics": unvalidated | {name: part.values for name, part in scores.items()},
        "undefined": {name: part.undefined for name, part in scores.items() if part.undefined},
        "spread": held_out.spread(training.metric) if held_out else None,
        "folds": held_out.by_fold(training.metric) if held_out else [],
    }
    if problem.classes:
        rows = held_out.outcomes if held_out else training.fitted
        matrix = confusion_matrix(rows, problem.classes)
        document["confusion"] = {"labels": matrix.labels, "counts": matrix.counts}
        document["positive"] = None if rows.positive is None else problem.classes[rows.positive]
        document["averaging"] = averaging(training.pipeline.target)
    for view in training.views:
        if isinstance(view, Coefficients):
            document["coefficients"] = [
                {name: value for name, value in vars(term).items() if value is not None}
                for term in view.terms
            ]
            document["statistics"] = view.statistics
    if training.assumptions:
        document["assumptions"] = training.assumptions
    return document | {"findings": training.findings}


def check_destinations(request: Request, model: Path | None, table: Path | None = None) -> None:
    sources = [locate(data) for data in (request.data, request.test)]
    inputs = [source.path if isinstance(source, Piped) else source for source in sources]
    for path in filter(None, (model, table)):
        require_writable(path, inputs)
    if model and model == table:
        raise InputError(f"{model} cannot hold both the model and the predictions.")
    if model and model.is_file() and model.stat().st_size and not MODEL_FORMAT.holds(model):
        raise InputError(f"{model} exists and is not a saved model. Choose another name.")
    if table and request.cv == "none":
        raise InputError("--out-of-fold needs validation, so it cannot go with --cv none.")


def save(request: Request, path: Path) -> str:
    """Save a request's model, and say so."""
    check_destinations(request, path)
    training = training_for(request)
    training.save(path)
    rows = training.problem.n_rows
    return f"Saved {training.algorithm.name}, fitted to all {rows:,} rows, to {path}"


def mention_saved(result: Result, message: str, path: Path) -> Result:
    document = result.document | {"saved": str(path)}
    return replace(result, document=document, summary=[*result.summary, Text("", message)])


def write_out_of_fold(training: Training, path: Path) -> None:
    problem, held_out = training.problem, training.held_out
    assert held_out is not None
    outcomes, order = held_out.outcomes, np.argsort(held_out.rows)
    outputs = outcomes.predicted if outcomes.probabilities is None else outcomes.probabilities
    actual = np.array(problem.classes)[outcomes.actual] if problem.classes else outcomes.actual
    added = prediction_columns(predictor_for(problem, training.pipeline), outputs)
    columns = [problem.file_rows[held_out.rows] + 1, held_out.fold + 1, actual, *added.values()]
    with writing_csv(path) as writer:
        writer.write_header(["row", "fold", problem.target, *added])
        writer.write_columns(column[order] for column in columns)
