"""`mltui tune`: a grid search, whose winner is judged on rows kept out of the search."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from mltui.checks.leakage import giveaways
from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError, unknown
from mltui.contract.findings import Finding
from mltui.contract.params import Value
from mltui.contract.progress import Progress, announce
from mltui.contract.results import Result, as_json, settings_json
from mltui.contract.threads import thread_limit
from mltui.contract.views import Text, View
from mltui.contract.wording import counted, format_number
from mltui.data.problem import Problem
from mltui.data.request import Request
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.metrics import Metric, Scores, choose_metric
from mltui.evaluation.pipeline import Prepared, blaming, target_of
from mltui.evaluation.search import Trial, grid_points, search
from mltui.evaluation.splits import TEST_SIZE, Validation, hold_out, plan
from mltui.workflows.figures.search import best_trial, search_figure
from mltui.workflows.scoring import score_file
from mltui.workflows.sources import command_for
from mltui.workflows.summaries import briefly, describe_problem, describe_settings, metrics_table
from mltui.workflows.train import check_destinations, mention_saved, save
from mltui.workflows.training import set_up

Grid = dict[str, list[Value]]


@dataclass(frozen=True, eq=False)
class Search:
    """`searched` and `kept_out` divide the rows, unless a test file stands for the latter."""

    problem: Problem
    searched: Problem
    kept_out: Problem | None
    algorithm: Algorithm
    metric: Metric
    validation: Validation
    grid: Grid
    points: list[dict[str, Value]]

    @classmethod
    def plan(cls, request: Request) -> Self:
        problem, algorithm = set_up(request)
        searched, kept_out = problem, None
        if request.test is None:
            split = hold_out(problem, request.test_size or TEST_SIZE).split(0)
            searched, kept_out = (problem.take(rows) for rows in split)
        validation = plan(searched)
        if not validation.n_folds:
            raise InputError("Settings are compared on rows held out, so --cv none cannot be used.")
        grid = _given_grid(request, algorithm) or _default_grid(searched, algorithm)
        points = grid_points(grid)
        defaults = {name: algorithm.settings[name] for name in grid}
        if not request.grid and defaults not in points:
            points.append(defaults)
        metric = choose_metric(request.metric, problem.task)
        return cls(problem, searched, kept_out, algorithm, metric, validation, grid, points)

    @cached_property
    def leaks(self) -> list[Finding]:
        return giveaways(self.problem)

    def result(
        self, trials: Sequence[Trial], tested: dict[str, Scores], more: list[Finding]
    ) -> Result:
        problem, metric = self.problem, self.metric
        best = best_trial(trials, metric)
        findings = [*self.leaks, *more, *self.validation.findings, *problem.findings]
        document = {
            "model": self.algorithm.name,
            "metric": metric.name,
            "best": best and {"params": settings_json(best.params), "score": best.score},
            "results": [replace(trial, params=settings_json(trial.params)) for trial in trials],
            "test": tested["test"].values if tested else None,
            "findings": findings,
        }
        headline, summary = "", list[View]()
        if best:
            score = f"{metric.title} {format_number(best.score, 3)}"
            headline = f"{describe_settings(best.params)}: {score}"
            extra = " with the default" * (len(trials) > math.prod(map(len, self.grid.values())))
            lead = f"Best of {len(trials):,}{extra}" if tested else "Best so far"
            summary.append(Text("", f"{lead}: {headline}, over {self.validation.description}."))
        if tested:
            kept = self.kept_out
            rows = f"{counted(kept.n_rows, 'row')} kept out" if kept else "the test file"
            summary.append(metrics_table(f"On {rows}", tested, target_of(problem), metric.name))
        return Result(
            "tune",
            f"Tuning {self.algorithm.name} for {describe_problem(problem)}",
            command_for("tune", problem.request),
            as_json(document),
            summary,
            [search_figure(self.algorithm, self.grid, trials, metric)],
            findings,
            headline=headline,
            finished=bool(tested),
        )

    def test(self, algorithm: Algorithm, problem: Problem) -> tuple[Scores, list[Finding]]:
        pipeline = Prepared.of(problem, algorithm).fit(algorithm)
        if (rows := self.kept_out) is None:
            return score_file(problem, pipeline)
        outputs = pipeline.outputs(rows.table)
        return Scores.of(pipeline.target.outcomes(rows.y, outputs, rows.weights)), []


def tune(request: Request, save_to: Path | None = None) -> Result:
    """Announces the scores so far as the search goes on."""
    check_destinations(request, save_to)
    job = Search.plan(request)
    with thread_limit(request.jobs):
        trials = search(
            job.searched,
            job.algorithm,
            job.points,
            job.validation,
            job.metric,
            lambda so_far: announce(job.result(so_far, {}, [])),
        )
        best = best_trial(trials, job.metric)
        if best is None:
            raise InputError(f"No point of the grid could be scored. {trials[0].error}")
        announce(Progress("Testing the winner"))
        winner = type(job.algorithm).with_settings(job.algorithm.settings | best.params)
        scores, about_test = job.test(winner, job.searched)
        tested = {"test": scores, "baseline": job.test(Baseline(), job.searched.unadjusted())[0]}
    findings = [*_remarks(job, trials, best), *about_test]
    result = job.result(trials, tested, findings)
    if save_to:
        announce(result)
        return mention_saved(result, save(winning_request(request, result), save_to), save_to)
    return result


def winning_request(request: Request, result: Result) -> Request:
    """The request that trains a search's winner."""
    params = dict(request.params) | result.document["best"]["params"]
    return replace(request, params=tuple(params.items()), grid=())


def preview(request: Request) -> tuple[dict[str, str], int]:
    """A search's grid as it would be typed, and its number of folds."""
    job = Search.plan(request)
    typed = {name: ",".join(map(briefly, values)) for name, values in job.grid.items()}
    return typed, job.validation.n_folds


def _given_grid(request: Request, algorithm: Algorithm) -> Grid:
    declared = {setting.name.casefold(): setting for setting in algorithm.params()}
    grid: Grid = {}
    for key, given in request.grid:
        if key.casefold() not in declared:
            raise unknown(f"{algorithm.name} setting", key, algorithm.settings)
        setting = declared[key.casefold()]
        values: Any = (
            [text for text in given.split(",") if text] if isinstance(given, str) else given
        )
        values = values if hasattr(values, "__iter__") else [values]
        grid[setting.name] = list(dict.fromkeys(map(setting.parse, values)))
        if not grid[setting.name]:
            raise InputError(f"The grid gives no values for {setting.name}.")
    return grid


def _default_grid(problem: Problem, algorithm: Algorithm) -> Grid:
    """The algorithm's own suggestion, less the settings that the user has fixed."""
    data = Prepared.of(problem, algorithm).data
    fixed = {name.casefold() for name, _ in problem.request.params}
    with blaming(algorithm.name):
        suggested = dict(algorithm.grid(data))
    grid = {
        name: list(values) for name, values in suggested.items() if name.casefold() not in fixed
    }
    if not grid:
        names = ", ".join(algorithm.settings)
        remedy = f"Give values with --grid, for {names}." if names else "It has no settings."
        raise InputError(f"There is nothing to tune in {algorithm.name} by default. {remedy}")
    return grid


def _remarks(job: Search, trials: Sequence[Trial], best: Trial) -> Iterator[Finding]:
    for setting in job.algorithm.params():
        values = job.grid.get(setting.name, [])
        numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
        value = best.params.get(setting.name)
        if len(numbers) > 1 and value not in (setting.low, setting.high):
            # None usually means no limit, so nothing lies beyond it.
            edges = {min(numbers): "smaller"} | ({} if None in values else {max(numbers): "larger"})
            if isinstance(value, int | float) and value in edges:
                message = (
                    f"The best {setting.name}, {briefly(value)}, is at the edge of the grid. "
                    f"Try {edges[value]} values too."
                )
                yield Finding("grid_edge", message, lesson="grid_search")
    if failed := [trial for trial in trials if trial.error]:
        message = (
            f"{counted(len(failed), 'grid point')} failed, such as "
            f"{describe_settings(failed[0].params)}: {failed[0].error}"
        )
        yield Finding("grid_failures", message, lesson="grid_search")
