"""Running a predictor over new rows, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.data.cells import RawTable
from mltui.data.groups import portable_keys
from mltui.data.kinds.labels import match_labels
from mltui.data.problem import Problem
from mltui.data.reader import opened
from mltui.data.replay import Batch, batches
from mltui.data.request import Request
from mltui.data.table import Table
from mltui.evaluation.metrics import Scores
from mltui.evaluation.pipeline import Pipeline
from mltui.store.models import Predictor
from mltui.workflows.oddities import Oddities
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
        self.oddities = Oddities(predictor)
        self.skipped: list[Finding] = []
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
        self.oddities.refuse_misread_columns()

    def predict(self, table: Table) -> NDArray[Any]:
        outputs = self.predictor.pipeline.outputs(table)
        self.oddities.note(table)
        if (column := table.columns[-1]).name == self.target.name:
            actual = column.values[~column.absent]
            if self.target.classes:
                actual = match_labels(column.labels or (), self.target.classes)[actual]
            self.judged.append((actual, outputs[~column.absent]))
        return outputs

    @property
    def rows(self) -> int:
        return self.oddities.rows

    @property
    def findings(self) -> list[Finding]:
        return [*self.oddities.findings, *self.skipped]

    @property
    def scores(self) -> Scores | None:
        if not any(len(actual) for actual, _ in self.judged):
            return None
        actual, outputs = (np.concatenate(parts) for parts in zip(*self.judged, strict=True))
        outcomes = self.target.outcomes(actual, outputs)
        if self.target.classes and (actual < 0).any():
            # Unknown classes become one more, and are all wrong.
            known = len(self.target.classes)
            chances = np.pad(outputs, ((0, 0), (0, 1))) if outputs.ndim == 2 else None
            actual = np.where(actual < 0, known, actual)
            outcomes = replace(outcomes, actual=actual, probabilities=chances, n_classes=known + 1)
        return Scores.of(outcomes)


def score_file(problem: Problem, pipeline: Pipeline) -> tuple[Scores, list[Finding]]:
    """The scores on the test file of a problem's request."""
    scoring, request = Scoring(predictor_for(problem, pipeline)), problem.request
    # The predictor already holds the kinds and the tokens for missing; the rest may still apply.
    reading = replace(request.only("reading"), kind=(), missing=(), sheet=None)
    with scoring.over(request.test, reading) as (_, predicted):
        tested = [portable_keys(part.batch.table, problem.features) for part in predicted]
    if scoring.scores is None:
        raise InputError(f"The test file has no values of '{scoring.target.name}' to score on.")
    found = [*_overlap(problem, np.concatenate(tested)), *scoring.findings]
    return scoring.scores, [replace(f, message=f"Test file: {f.message}") for f in found]


def _overlap(problem: Problem, tested: NDArray[np.uint64]) -> list[Finding]:
    """Where training rows repeat each other, test rows may well repeat them by chance."""
    trained = np.unique(portable_keys(problem.table, problem.features))
    shared, by_chance = int(np.isin(tested, trained).sum()), 1 - len(trained) / problem.n_rows
    if shared <= len(tested) * (0.05 + 3 * by_chance):
        return []
    message = (
        f"{shared:,} of its {len(tested):,} rows are training rows too, which flatters its score."
    )
    return [Finding("test_overlap", message, (), "leakage")]
