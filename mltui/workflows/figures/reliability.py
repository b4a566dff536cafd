"""Figures of how far any model can be relied on: folds, worst rows, more data, each column."""

from dataclasses import replace

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Ints
from mltui.contract.progress import Progress, announce
from mltui.contract.views import Bars, Cell, Plot, Series, Table
from mltui.contract.wording import format_number
from mltui.data.problem import Problem
from mltui.data.table import Table as DataTable
from mltui.evaluation.crossval import OutOfFold
from mltui.evaluation.metrics import Metric
from mltui.evaluation.pipeline import Pipeline, Prepared
from mltui.evaluation.splits import TEST_SIZE, hold_out
from mltui.workflows.figures.framing import sample_of

_WORST_ROWS = 15
_SHUFFLES = 3
_SHARES = (0.05, 0.1, 0.2, 0.4, 0.7, 1.0)


def fold_bars(held_out: OutOfFold, metric: Metric) -> Bars:
    scores = [np.nan if score is None else score for score in held_out.by_fold(metric)]
    labels = [f"fold {number}" for number in range(1, len(scores) + 1)]
    note = f"The standard deviation over folds is {format_number(held_out.spread(metric), 2)}."
    return Bars("Score by fold", labels, scores, metric.title, note=note)


def worst_rows(problem: Problem, held_out: OutOfFold) -> Table:
    rows = held_out.outcomes
    if not problem.classes:
        badness = np.abs(rows.errors)
    elif rows.probabilities is None:
        badness = (rows.actual != rows.predicted) * 1.0
    else:
        badness = 1 - rows.probabilities[np.arange(len(rows.actual)), rows.actual]
    shown, has_chances = problem.columns[:6], rows.probabilities is not None
    lines: list[list[Cell]] = []
    for place in np.argsort(-badness, kind="stable")[:_WORST_ROWS].tolist():
        row = int(held_out.rows[place])
        pair = [rows.actual[place].item(), rows.predicted[place].item()]
        lines.append(
            [
                int(problem.file_rows[row]) + 1,
                *([problem.classes[code] for code in pair] if problem.classes else pair),
                *[float(1 - badness[place])] * has_chances,
                *(column.cell(row)[:200] for column in shown),
            ]
        )
    names = [
        "row",
        "actual",
        "predicted",
        *["P(actual)"] * has_chances,
        *(column.name for column in shown),
    ]
    return Table("The worst-predicted rows", names, lines, note="Row 1 is the first row of data.")


def learning_curve(problem: Problem, algorithm: Algorithm, metric: Metric) -> Plot:
    train, held = _one_split(problem)
    train = np.random.default_rng(problem.request.seed).permutation(train)
    sizes = sorted({min(max(round(share * len(train)), 10), len(train)) for share in _SHARES})
    curves: tuple[list[float], list[float]] = ([], [])
    for done, size in enumerate(sizes):
        announce(Progress("Fitting to fewer rows", done, len(sizes)))
        pipeline = Prepared.of(problem, algorithm, train[:size]).fit(algorithm)
        for curve, rows in zip(curves, (train[:size][sample_of(size)], held), strict=True):
            curve.append(_score(pipeline, problem.take(rows), metric))
    series = [
        Series(label if style == "points" else "", sizes, curve, style, color)
        for style in ("line", "points")
        for color, (label, curve) in enumerate(zip(("train", "validation"), curves, strict=True))
    ]
    note = "If validation still climbs at the right, more rows would help."
    return Plot("Learning curve", "training rows", metric.title, series, note=note)


def permutation_importance(problem: Problem, algorithm: Algorithm, metric: Metric) -> Bars:
    train, held = _one_split(problem)
    pipeline = Prepared.of(problem, algorithm, train).fit(algorithm)
    judge = problem.take(held)
    intact = _score(pipeline, judge, metric)
    random = np.random.default_rng(problem.request.seed)
    losses = []
    for done, column in enumerate(judge.columns):
        announce(Progress("Shuffling each column", done, len(problem.features)))
        others = tuple(other for other in judge.columns if other is not column)
        tables = (
            DataTable("", (*others, column.take(random.permutation(len(held)))))
            for _ in range(_SHUFFLES)
        )
        scores = [_score(pipeline, replace(judge, table=table), metric) for table in tables]
        losses.append(metric.merit(intact - float(np.mean(scores))))
    order = np.argsort(-np.array(losses), kind="stable").tolist()
    axis = f"{metric.title} worsens by"
    note = "Each column is shuffled in turn, on rows that the model has not seen."
    labels, values = [problem.features[j] for j in order], [losses[j] for j in order]
    return Bars("Permutation importance", labels, values, axis, note=note)


def _one_split(problem: Problem) -> tuple[Ints, Ints]:
    train, held = hold_out(problem, TEST_SIZE).split(0)
    return train, held[sample_of(len(held))]


def _score(pipeline: Pipeline, rows: Problem, metric: Metric) -> float:
    score = metric.of(pipeline.target.outcomes(rows.y, pipeline.outputs(rows.table), rows.weights))
    return np.nan if score is None else score
