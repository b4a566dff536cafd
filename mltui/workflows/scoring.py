"""Running a predictor over new rows, a batch at a time, and noting what is odd about them."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.cells import RawTable
from mltui.data.encoders import OTHER, Levels, Number
from mltui.data.kinds.labels import match_labels
from mltui.data.problem import Problem
from mltui.data.reader import opened
from mltui.data.replay import Batch, batches
from mltui.data.request import Request
from mltui.data.table import Table
from mltui.evaluation.metrics import Scores
from mltui.evaluation.pipeline import Pipeline
from mltui.store.models import Predictor
from mltui.workflows.sources import locate


def predictor_for(problem: Problem, pipeline: Pipeline) -> Predictor:
    readings = {column.name: column.reading for column in problem.columns}
    kind = "category" if problem.classes else "number"
    readings[problem.target] = problem.table[problem.target].with_kind(kind).reading
    return Predictor(pipeline, readings, None, problem.request.no_header)


def prediction_columns(predictor: Predictor, outputs: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """The columns that prediction adds to a table."""
    target = predictor.pipeline.target
    predicted = target.decide(outputs)
    labelled = np.array(target.classes, dtype=object)[predicted] if target.classes else predicted
    columns = {f"predicted_{target.name}": labelled}
    if outputs.ndim == 2:
        columns |= {f"probability_{label}": outputs[:, j] for j, label in enumerate(target.classes)}
    if predictor.intervals:
        columns["lower"], columns["upper"] = predictor.intervals.around(predicted)
    return columns


@dataclass(frozen=True, eq=False)
class Predicted:
    batch: Batch
    outputs: NDArray[Any]


class Scoring:
    """Predicts batches, and afterwards knows the findings and, given the target, the scores."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.target = predictor, predictor.pipeline.target
        self.rows = 0
        self.skipped: list[Finding] = []
        self.counts: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], str] = {}
        self.judged: list[tuple[NDArray[Any], NDArray[Any]]] = []

    @contextmanager
    def over(self, data: Any, request: Request) -> Iterator[tuple[RawTable, Iterator[Predicted]]]:
        """The raw table in `data`, and its batches as they are predicted."""
        no_header = request.no_header or (self.predictor.no_header and not request.header)
        # A model that knows its columns by name is looking for a header, however odd the rows.
        by_name = any(not name.lstrip("c").isdecimal() for name in self.predictor.features)
        request = replace(request, no_header=no_header, header=by_name and not no_header)
        with opened(locate(data), request) as raw:
            self.skipped = raw.findings
            parts = batches(raw, self.predictor.readings, self.target.name, request)
            yield raw, (Predicted(batch, self.predict(batch.table)) for batch in parts)
        if self.rows == 0:
            raise InputError("The table is empty: it has no rows to predict.")

    def predict(self, table: Table) -> NDArray[Any]:
        outputs = self.predictor.pipeline.outputs(table)
        self.rows += table.n_rows
        self._note_oddities(table)
        for column in table.columns:
            count, example = column.unreadable
            self._tally("unreadable_cells", column.name, count, example)
            orders = {column.reading.dates, self.predictor.readings[column.name].dates} - {""}
            if len(orders) > 1:
                self._tally("date_order", column.name, table.n_rows, column.reading.dates)
        if table.columns[-1].name == self.target.name:
            column = table.columns[-1]
            actual = column.values[~column.absent]
            if self.target.classes:
                self._note("unseen_class", column.name, Levels("", self.target.classes), table)
                actual = match_labels(column.labels or (), self.target.classes)[actual]
            self.judged.append((actual, outputs[~column.absent]))
        return outputs

    def _note_oddities(self, table: Table) -> None:
        for encoder in self.predictor.pipeline.recipe.encoders:
            column = table[encoder.source]
            if isinstance(encoder, Number):
                values = Number.values(column, np.arange(table.n_rows))
                outside = np.flatnonzero((values < encoder.low) | (values > encoder.high))
                self._count("out_of_range", table, column.name, outside)
                self._count("missing_values", table, column.name, np.flatnonzero(column.absent))
            elif isinstance(encoder, Levels) and not encoder.part:
                code = "unseen_rare" if OTHER in encoder.levels else "unseen_category"
                self._note(code, column.name, encoder, table)

    def _note(self, code: str, name: str, known: Levels, table: Table) -> None:
        self._count(code, table, name, known.unseen(table[name]))

    def _count(self, code: str, table: Table, name: str, rows: NDArray[Any]) -> None:
        if len(rows):
            self._tally(code, name, len(rows), table[name].cell(int(rows[0]))[:30])

    def _tally(self, code: str, name: str, count: int, example: str) -> None:
        if count:
            self.counts[code, name] += count
            self.examples.setdefault((code, name), example)

    @property
    def findings(self) -> list[Finding]:
        new_label = "a label not seen in training, such as '{}', and taken for "
        what = {
            "unreadable_cells": "a cell of another kind or unit, such as '{}', taken for missing",
            "date_order": "dates in the order {}, unlike those in training",
            "out_of_range": "a value beyond those seen in training, such as {}",
            "missing_values": "no value; the prediction there rests on the other columns",
            "unseen_category": new_label + "the commonest",
            "unseen_rare": new_label + "a rare one",
            "unseen_class": "a class that the model does not know, such as '{}'",
        }
        found = [
            Finding(
                code.replace("unseen_rare", "unseen_category"),
                f"In {counted(count, 'row')}, '{name}' has "
                f"{what[code].format(self.examples[code, name])}.",
                (name,),
                "preprocessing",
            )
            for (code, name), count in self.counts.items()
        ]
        return [*self.skipped, *found]

    @property
    def scores(self) -> Scores | None:
        if not any(len(actual) for actual, _ in self.judged):
            return None
        actual, outputs = (np.concatenate(parts) for parts in zip(*self.judged, strict=True))
        outcomes = self.target.outcomes(actual, outputs)
        if (
            self.target.classes and (actual < 0).any()
        ):  # Unknown classes become one more, all wrong.
            known = len(self.target.classes)
            chances = np.pad(outputs, ((0, 0), (0, 1))) if outputs.ndim == 2 else None
            actual = np.where(actual < 0, known, actual)
            outcomes = replace(outcomes, actual=actual, probabilities=chances, n_classes=known + 1)
        return Scores.of(outcomes)


def score_file(predictor: Predictor, request: Request) -> tuple[Scores, list[Finding]]:
    """The scores on a request's test file."""
    scoring = Scoring(predictor)
    # The predictor already holds the kinds and the tokens for missing; the rest may still apply.
    reading = replace(request.only("reading"), kind=(), missing=(), sheet=None)
    with scoring.over(request.test, reading) as (_, predicted):
        deque(predicted, maxlen=0)
    if scoring.scores is None:
        raise InputError(f"The test file has no values of '{scoring.target.name}' to score on.")
    about_test = [replace(f, message=f"Test file: {f.message}") for f in scoring.findings]
    return scoring.scores, about_test
