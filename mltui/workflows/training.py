"""One algorithm validated on a problem, and then fitted to all of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from mltui.catalog import catalog
from mltui.checks.assumptions import Assumption, Residuals, check_assumptions
from mltui.checks.fit import judge_fit
from mltui.checks.leakage import giveaways
from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError, ModelError, listed
from mltui.contract.findings import Finding
from mltui.contract.progress import Progress, announce
from mltui.contract.results import as_json, settings_json
from mltui.contract.threads import thread_limit
from mltui.contract.views import Coefficients, Deferred, Influence, Text, View
from mltui.data.problem import Problem, pose
from mltui.data.request import Piped, Request
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.crossval import OutOfFold, cross_validate
from mltui.evaluation.intervals import Intervals
from mltui.evaluation.metrics import Metric, Outcomes, Scores, choose_metric
from mltui.evaluation.pipeline import Pipeline, Prepared, blaming
from mltui.evaluation.splits import Validation, plan
from mltui.store.models import Predictor, save_predictor
from mltui.workflows.scoring import predictor_for, score_file
from mltui.workflows.sources import fingerprint, open_table, with_target

_LASTING = ("leak", "near_leak", "balanced")  # Findings that whoever uses the model must know.


@dataclass(frozen=True, eq=False)
class Training:
    """`held_out` and `baseline` are None when there was no validation."""

    problem: Problem
    algorithm: Algorithm
    metric: Metric
    validation: Validation
    held_out: OutOfFold | None
    baseline: OutOfFold | None
    prepared: Prepared
    pipeline: Pipeline
    fitted: Outcomes

    @classmethod
    def run(cls, request: Request) -> Self:
        problem, algorithm = set_up(request)
        metric = choose_metric(request.metric, problem.task)
        validation = plan(problem)
        held_out = baseline = None
        with thread_limit(request.jobs):
            if validation.n_folds:
                held_out = cross_validate(problem, algorithm, validation)
                baseline = cross_validate(problem, Baseline(), validation)
            announce(Progress(f"Fitting {algorithm.name} to all rows"))
            prepared = Prepared.of(problem, algorithm)
            pipeline = prepared.fit(algorithm)
            outputs = pipeline.of_matrix(prepared.data.X)
        fitted = pipeline.target.outcomes(problem.y, outputs, problem.weights)
        parts = (validation, held_out, baseline, prepared, pipeline, fitted)
        return cls(problem, algorithm, metric, *parts)

    def at_threshold(self, threshold: float) -> Self:
        """The same fits with another cut-off, for two classes that have probabilities."""
        problem = replace(self.problem, request=replace(self.request, threshold=threshold))
        target = replace(self.pipeline.target, threshold=threshold)

        def decided(rows: Outcomes) -> Outcomes:
            return replace(rows, predicted=target.decide(rows.chances()))

        held_out = self.held_out and replace(
            self.held_out, outcomes=decided(self.held_out.outcomes)
        )
        changes = {
            "pipeline": replace(self.pipeline, target=target),
            "fitted": decided(self.fitted),
        }
        return replace(self, problem=problem, held_out=held_out, **changes)  # type: ignore[arg-type]

    @property
    def request(self) -> Request:
        return self.problem.request

    @cached_property
    def train_scores(self) -> Scores:
        return Scores.of(self.fitted)

    @cached_property
    def test(self) -> tuple[Scores, list[Finding]] | None:
        if self.request.test is None:
            return None
        return score_file(self.problem, self.pipeline)

    @cached_property
    def views(self) -> Sequence[View]:
        """The model's own, each with a name of its own. A failure here spoils no score."""
        named: dict[str, View] = {}
        try:
            with blaming(self.algorithm.name):
                for view in self.pipeline.model.views(self.prepared.data):
                    name = view.name or _usual_name(view)
                    name += f"_{len(named) + 1}" * (name in named)
                    named[name] = replace(view, name=name)
        except ModelError as error:
            named["failed"] = Text("The model's figures failed", str(error), name="failed")
        return list(named.values())

    def resolved(self, view: View) -> View:
        if not isinstance(view, Deferred):
            return view
        try:
            with blaming(self.algorithm.name):
                return replace(view.compute(), name=view.name)
        except ModelError as error:
            return Text(view.title, str(error), name=view.name)

    @cached_property
    def settings(self) -> dict[str, object]:
        """The settings that apply to the task, with `auto` replaced by the value that was used."""
        with blaming(self.algorithm.name):
            values = self.algorithm.settings | dict(self.pipeline.model.settings_used())
        applies = (p.name for p in self.algorithm.params() if p.task in (None, self.problem.task))
        return settings_json({name: values[name] for name in applies})

    @cached_property
    def residuals(self) -> Residuals | None:
        """What the assumption checks need, if this is a least-squares fit."""
        offered = (v for v in self.views if isinstance(v, Influence) or v.name == "influence")
        influence = self.resolved(next(offered, View("")))
        if not isinstance(influence, Influence):
            return None
        data, problem = self.prepared.data, self.problem
        fitted = np.log(self.fitted.predicted) if self.request.log_target else self.fitted.predicted
        dates = (column.values for column in problem.table.columns if column.kind == "date")
        times = next(dates, None) if problem.times is None else problem.times
        return Residuals(fitted, (data.y - fitted) * np.sqrt(data.row_weights), influence, times)

    @cached_property
    def assumptions(self) -> list[Assumption]:
        return check_assumptions(self.residuals) if self.residuals else []

    @cached_property
    def findings(self) -> list[Finding]:
        return list(self._findings())

    def _findings(self) -> Iterator[Finding]:
        yield from giveaways(self.problem)
        for plugin in catalog().plugins:
            if f"model name '{self.algorithm.name}' is already taken" in (plugin.error or ""):
                message = f"This is not the model of the plugin {plugin.name}: {plugin.error}."
                yield Finding("name_taken", message)
        with blaming(self.algorithm.name):
            own = list(self.pipeline.model.findings(self.prepared.data))
        if not all(isinstance(finding, Finding) for finding in own):
            raise ModelError(f"{self.algorithm.name}: findings must return Finding objects.")
        yield from own
        for view in self.views:
            if view.name == "failed" and isinstance(view, Text):
                yield Finding("figures_failed", view.text)
        if self.request.balance and self.fitted.probabilities is not None:
            message = "Classes were weighed alike, so probabilities overstate the rarer ones."
            yield Finding("balanced", message, lesson="classification_metrics")
        if self.held_out and self.baseline and not isinstance(self.algorithm, Baseline):
            yield from judge_fit(self.problem, self.train_scores, self.held_out, self.baseline)
        yield from (*self.validation.findings, *self.problem.findings)
        yield from self.test[1] if self.test else ()

    @cached_property
    def predictor(self) -> Predictor:
        predictor = predictor_for(self.problem, self.pipeline)
        if self.problem.classes:
            return predictor
        held_out = self.held_out
        if held_out is None:  # Intervals need errors on unseen rows, even if no score was wanted.
            problem = replace(self.problem, request=replace(self.request, cv=None))
            held_out = cross_validate(problem, self.algorithm, plan(problem))
        return replace(predictor, intervals=Intervals.learn(held_out.outcomes))

    def save(self, path: Path) -> None:
        about = {
            "params": self.settings,
            "target": self.problem.target,
            "task": self.problem.task,
            "rows": self.problem.n_rows,
            "data": self.problem.table.name,
            "findings": as_json([f for f in self.findings if f.code in _LASTING]),
            "validation": self.held_out.scores.values if self.held_out else None,
        }
        save_predictor(path, self.predictor, about)


def set_up(request: Request) -> tuple[Problem, Algorithm]:
    """The problem and the algorithm of a request. A misspelt model fails before a file is read."""
    if request.model is None:
        raise InputError(f"Name a model with -m: {listed(catalog().algorithms, 30)}.")
    algorithm = catalog().algorithm(request.model).with_settings(dict(request.params))
    request = replace(with_target(request), model=algorithm.name)
    return pose(open_table(request), request, algorithm.tasks), algorithm


def training_for(request: Request) -> Training:
    """The training of a request, kept so that its figures and predictions cost no refit."""
    if any(
        not isinstance(data, str | Path | Piped | None) for data in (request.data, request.test)
    ):
        return Training.run(request)  # Columns in memory may change unnoticed.
    training = _last_training(replace(request, threshold=None), fingerprint(request))
    if request.threshold is None:
        return training
    if len(training.problem.classes) != 2 or training.fitted.probabilities is None:
        return Training.run(request)  # Which says why there can be no threshold.
    return training.at_threshold(request.threshold)


@lru_cache(maxsize=1)
def _last_training(request: Request, _: object) -> Training:
    _last_training.cache_clear()  # Free the last matrix before the next takes its memory.
    return Training.run(request)


def _usual_name(view: View) -> str:
    words = ["coefficients"] if isinstance(view, Coefficients) else view.title.casefold().split()
    return next(iter(words), "view")
