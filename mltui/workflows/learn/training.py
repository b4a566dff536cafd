"""An algorithm trained on a figure's rows, kept so that stepping and pointing do not retrain."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError, ModelError
from mltui.contract.model import Step
from mltui.contract.views import Deferred, Influence, Marks, View
from mltui.contract.wording import format_number
from mltui.data.problem import Problem
from mltui.data.table import Table
from mltui.evaluation.metrics import METRICS, Outcomes
from mltui.evaluation.pipeline import Pipeline, Prepared, blaming
from mltui.workflows.learn.rows import Rows
from mltui.workflows.learn.stage import first_named

_MOST_STEPS = 2_000


@dataclass(frozen=True, eq=False)
class Trained:
    algorithm: Algorithm
    rows: Rows
    prepared: Prepared
    steps: list[Step]
    _opened: dict[tuple[int, tuple[str, ...]], View | None] = field(default_factory=dict)

    def pipeline(self, step: int = -1) -> Pipeline:
        return self.prepared.around(self.steps[step].model, self.algorithm)

    def outcomes(self, step: int = -1) -> tuple[Outcomes, Outcomes]:
        """On the training rows, and on the validation rows."""
        pipeline, matrices = self.pipeline(step), (self.prepared.data.X, self._valid_matrix)
        train, valid = (
            pipeline.target.outcomes(problem.y, pipeline.of_matrix(X))
            for problem, X in zip((self.rows.train, self.rows.valid), matrices, strict=True)
        )
        return train, valid

    @cached_property
    def _valid_matrix(self) -> Any:
        return self.prepared.recipe.matrix(self.rows.valid.table)

    @cached_property
    def errors(self) -> list[tuple[float, ...]]:
        """The training and validation errors at each step."""
        return [tuple(map(error_of, self.outcomes(step))) for step in range(len(self.steps))]

    @cached_property
    def own_marks(self) -> list[Marks]:
        with blaming(self.algorithm.name):
            views = self.steps[-1].model.views(self.prepared.data)
            return [view for view in views if isinstance(view, Marks)]

    def explain(self, step: int, row: Table) -> list[View]:
        X, data = self.prepared.recipe.matrix(row), self.prepared.data
        with blaming(self.algorithm.name):
            return [opened(view) for view in self.steps[step].model.explain(X, data)]

    def verdict(self, step: int, row: Table) -> str:
        """The prediction for one row: a number, or a class and its probability."""
        pipeline = self.pipeline(step)
        outputs, classes = pipeline.outputs(row), pipeline.target.classes
        if not classes:
            return format_number(outputs[0], 3)
        chance = f" {outputs.max():.0%}" if outputs.ndim == 2 else ""
        return classes[int(pipeline.target.decide(outputs)[0])] + chance

    def own_view(self, step: int, *names: str) -> View | None:
        """The model's view with the first of these names that it has; with none, its first."""
        if (step, names) not in self._opened:
            with blaming(self.algorithm.name):
                views = self.steps[step].model.views(self.prepared.data)
                views = [view for view in views if not isinstance(view, Influence | Marks)]
                found = first_named(views, names) if names else next(iter(views), None)
                self._opened[step, names] = opened(found) if found else None
        return self._opened[step, names]


def opened(view: View) -> View:
    return view.compute() if isinstance(view, Deferred) else view


@lru_cache(maxsize=24)
def train(algorithm: Algorithm, rows: Rows, stepped: bool = False) -> Trained:
    prepared = Prepared.of(rows.train, algorithm)
    if prepared.data.n_classes == 1:
        raise InputError("All of these rows are of one class, so there is nothing to tell apart.")
    steps: list[Step] = []
    if stepped:
        with blaming(algorithm.name):
            steps = list(islice(algorithm.steps(prepared.data), _MOST_STEPS))
        if not all(isinstance(step, Step) and isinstance(step.caption, str) for step in steps):
            raise ModelError(
                f"{algorithm.name}: steps must yield Step objects, with text for captions."
            )
    if len(steps) in (0, _MOST_STEPS):
        steps.append(Step(prepared.fit(algorithm).model, ""))
    return Trained(algorithm, rows, prepared, steps)


def outcomes_on(pipeline: Pipeline, problem: Problem) -> Outcomes:
    return pipeline.target.outcomes(problem.y, pipeline.outputs(problem.table))


def error_of(outcomes: Outcomes) -> float:
    """The RMSE, or the percentage of rows that are put in the wrong class. Mere rounding is 0."""
    if outcomes.n_classes:
        return 100 * outcomes.mean(outcomes.actual != outcomes.predicted)
    error = METRICS["rmse"].formula(outcomes)
    return 0.0 if error < 1e-12 * np.abs(outcomes.actual).max() else error


def error_name(task: str) -> str:
    return "RMSE" if task == "regression" else "% wrong"


def error_text(outcomes: Outcomes) -> str:
    error = error_of(outcomes)
    return f"{error:.0f}%" if outcomes.n_classes else format_number(error, 3)


def side_by_side(
    train: Outcomes, valid: Outcomes, metric: str | None = None
) -> list[tuple[str, str]]:
    """The usual readout: the errors, or a named metric, on each set of rows."""
    if metric:
        name = METRICS[metric].title
        first, second = (_two_places(METRICS[metric].of(rows)) for rows in (train, valid))
    else:
        name = "error" if train.n_classes else "RMSE"
        first, second = error_text(train), error_text(valid)
    return [(f"train {name}", first), ("valid", second)]


def _two_places(score: float | None) -> str:
    return format_number(score, 3) if score is None or abs(score) >= 10 else f"{score:z.2f}"
