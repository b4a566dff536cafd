"""`mltui compare`: every suitable model on the same folds, in a process that can be stopped."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mltui.catalog import catalog
from mltui.checks.leakage import giveaways
from mltui.contract.algorithm import Algorithm
from mltui.contract.dataset import TASKS
from mltui.contract.errors import InputError, MltuiError
from mltui.contract.findings import Finding
from mltui.contract.progress import Progress, announce
from mltui.contract.results import Result, as_json
from mltui.contract.threads import thread_limit
from mltui.contract.wording import format_number
from mltui.data.problem import Problem, pose
from mltui.data.request import Request
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.crossval import cross_validate
from mltui.evaluation.metrics import Metric, choose_metric
from mltui.evaluation.pipeline import target_of
from mltui.evaluation.splits import Validation, plan
from mltui.jobs.worker import OverBudget, Worker
from mltui.workflows import train
from mltui.workflows.leaderboard import Entry, leaderboard_figure, leaderboard_table, ranked
from mltui.workflows.sources import command_for, open_table, with_target
from mltui.workflows.summaries import averaging, describe_problem
from mltui.workflows.warm_up import rehearse

BUDGET_SECONDS = 60.0
_START_SECONDS = 60.0
_UNEVEN = 0.65
_PER_CLASS = ("precision", "recall", "f1", "roc_auc")


@dataclass(frozen=True, eq=False)
class Contest:
    problem: Problem
    validation: Validation
    metric: str


def compare(request: Request, save_to: Path | None = None, started: Worker | None = None) -> Result:
    """Announces the leaderboard each time that it changes."""
    with started or Worker(__name__) as worker:  # It starts up while the file is read.
        request = with_target(request)
        train.check_destinations(request, save_to)
        named = [catalog().algorithm(name) for name in request.models]
        shared = tuple(task for task in TASKS if all(task in model.tasks for model in named))
        # Models that have only one task settle it, as in train.
        tasks = shared if shared and request.task is None else TASKS
        problem = pose(open_table(request), request, tasks)
        board = _Board(problem, named)
        contest = Contest(problem, board.validation, board.metric.name)
        briefed = None
        for name in list(board.entries):
            if board.entries[name].status != "waiting":
                continue
            board.update(Entry(name, "running"))
            since, reached = time.monotonic(), _Reached()
            try:
                if briefed is None or worker.pid != briefed:
                    worker.call(_brief, contest)
                    briefed = worker.pid
                worker.call(_get_ready, name, budget=_START_SECONDS)
                since = time.monotonic()
                budget = request.budget or BUDGET_SECONDS
                entry = worker.call(_compete, name, budget=budget, on_event=reached.note)
            except MltuiError as error:
                status = "timeout" if isinstance(error, OverBudget) else "failed"
                note = str(error) + reached.folds * (status == "timeout")
                entry = Entry(name, status, seconds=time.monotonic() - since, note=note)
            board.entries[name] = entry
        result = board.result()
        if save_to:
            announce(result)
            if (winner := winning_request(request, result)) is None:
                raise MltuiError("No model got a score on all the rows, so none was saved.")
            result = train.mention_saved(result, worker.call(train.save, winner, save_to), save_to)
    return result


class _Reached:
    """How far a model got, which tells the user what budget it would need."""

    folds = ""

    def note(self, event: object) -> None:
        if isinstance(event, Progress) and event.done:
            self.folds = f", with {event.done:,} of {event.total:,} folds done"
        announce(event)


class _Board:
    def __init__(self, problem: Problem, named: list[type[Algorithm]]) -> None:
        self.problem, self.validation = problem, plan(problem)
        self.metric: Metric = choose_metric(problem.request.metric, problem.task)
        if not self.validation.n_folds:
            raise InputError("Models are compared on rows held out, so --cv none cannot be used.")
        if problem.request.test is not None:
            raise InputError("Choosing on a test file would spoil it. Use --test with train.")
        suited = [model for model in catalog().algorithms.values() if problem.task in model.tasks]
        models: list[type[Algorithm]] = [Baseline, *(named or suited)]
        models.sort(key=lambda model: model.cost)
        self.entries = {model.name: self._opening_entry(model) for model in models}
        self.findings = [*giveaways(problem), *self.validation.findings, *problem.findings]

    def _opening_entry(self, model: type[Algorithm]) -> Entry:
        request = self.problem.request
        if self.problem.task not in model.tasks:
            return Entry(model.name, "skipped", note=f"it does not do {self.problem.task}")
        if (request.weight or request.balance) and not model.takes_weights:
            return Entry(model.name, "skipped", note="it takes no row weights")
        return Entry(model.name, "waiting")

    def update(self, entry: Entry) -> None:
        self.entries[entry.model] = entry
        announce(replace(self.result(), finished=False))

    def result(self) -> Result:
        problem, metric = self.problem, self.metric
        entries = ranked(list(self.entries.values()), metric)
        findings = [*self._verdicts(entries), *self.findings]
        document = {
            "metric": metric.name,
            "task": problem.task,
            "target": problem.target,
            "rows": problem.n_rows,
            "leaderboard": entries,
            "findings": findings,
        }
        note = averaging(target_of(problem)) if metric.name in _PER_CLASS else ""
        best = entries[0]
        return Result(
            "compare",
            f"Models for {describe_problem(problem)}",
            command_for("compare", problem.request),
            as_json(document),
            [leaderboard_table(entries, metric, self.validation.description, note)],
            leaderboard_figure(entries, metric),
            findings,
            headline=f"{best.model}: {metric.title} {format_number(best.score, 3)}"
            * bool(best.rank),
        )

    def _verdicts(self, entries: list[Entry]) -> list[Finding]:
        plain = next(entry for entry in entries if entry.model == Baseline.name)
        is_over = not any(entry.status in ("waiting", "running") for entry in entries)
        if (
            is_over
            and sum(bool(entry.rank) for entry in entries) > 1
            and (plain.rank == 1 or plain.too_close_to_call)
        ):
            remedy = "Find columns that bear on the target."
            if self.metric.name == "accuracy" and (plain.score or 0) > _UNEVEN:
                remedy = "With classes this uneven, rank by the metric roc_auc."
            message = f"No model clearly beats a plain guess. {remedy}"
            return [Finding("no_better_than_baseline", message, lesson="baseline")]
        return []


def winning_request(request: Request, result: Result) -> Request | None:
    """The request that trains the leader, if there is one."""
    (best, *rivals), task = result.document["leaderboard"], result.document["task"]
    is_walkover = best["model"] == Baseline.name and rivals and rivals[0]["rank"] is None
    if best["rank"] != 1 or is_walkover:
        return None
    return replace(request, model=best["model"], task=task, models=(), budget=None)


# The rest runs in the worker, which is told the contest once and then given one model at a time.

_contest: list[Contest] = []


def _brief(contest: Contest) -> None:
    _contest[:] = [contest]


def _get_ready(name: str) -> None:
    """Loading kernels is not the model's own time."""
    if (algorithm := catalog().algorithm(name)).compiled:
        rehearse(algorithm, _contest[0].problem.task)


def _compete(name: str) -> Entry:
    (contest,) = _contest
    problem, validation = contest.problem, contest.validation
    algorithm, metric = catalog().algorithm(name)(), choose_metric(contest.metric, problem.task)
    status, note = "ok", ""
    if (most := algorithm.practical_rows()) and problem.n_rows > most:
        rows = np.random.default_rng(problem.request.seed).choice(problem.n_rows, most, False)
        problem = problem.take(np.sort(rows))
        validation = plan(problem)
        status, note = "sampled", f"on a sample of {most:,} rows, so not ranked"
    started = time.perf_counter()
    with thread_limit(problem.request.jobs):
        held_out = cross_validate(problem, algorithm, validation)
    seconds = time.perf_counter() - started
    score = held_out.measure(metric)
    if score is None:
        note = f"{metric.title} is undefined: {held_out.scores.undefined[metric.name]}"
    return Entry(
        name, status, score, held_out.spread(metric), seconds, note, held_out.by_fold(metric)
    )
