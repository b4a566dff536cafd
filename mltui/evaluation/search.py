"""Grid search: many settings on the same folds, sharing work through `Algorithm.sweep`."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from numpy.typing import NDArray

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Ints
from mltui.contract.errors import InputError, MltuiError, ModelError
from mltui.contract.params import Value
from mltui.contract.progress import Progress, announce
from mltui.data import limits
from mltui.data.problem import Problem
from mltui.evaluation.crossval import OutOfFold, each_fold, require_few_folds
from mltui.evaluation.metrics import Metric, Undefined
from mltui.evaluation.pipeline import Prepared, blaming
from mltui.evaluation.splits import Validation

_HELD_OUTPUTS = 50_000_000
_SECONDS_BETWEEN_REPORTS = 0.3


@dataclass(frozen=True)
class Trial:
    """One point of a grid. Without a `score`, `error` says why, or the trial has not run yet."""

    params: dict[str, Value]
    score: float | None = None
    spread: float | None = None
    error: str | None = None


def grid_points(grid: Mapping[str, Sequence[Value]]) -> list[dict[str, Value]]:
    size = math.prod(map(len, grid.values()))
    limits.require_within(size, limits.GRID_POINTS, f"grid points ({size:,})", "Try fewer values.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def search(
    problem: Problem,
    algorithm: Algorithm,
    points: Sequence[dict[str, Value]],
    validation: Validation,
    metric: Metric,
    so_far: Callable[[list[Trial]], None] = lambda _: None,
) -> list[Trial]:
    """A trial for each point. `so_far` is told now and then the scores on the finished folds."""
    require_few_folds(validation)
    board = _Board(problem, points, validation, metric, so_far)
    board.announce_progress()
    batch = max(_HELD_OUTPUTS // (problem.n_rows * max(len(problem.classes), 1)), 1)
    for first in range(0, len(points), batch):
        places = range(first, min(first + batch, len(points)))
        candidates = [replace(algorithm, **points[place]) for place in places]  # type: ignore[type-var]

        def run_fold(fold: int, places: range = places, some: Any = candidates) -> None:
            train, held = validation.split(fold)
            prepared = Prepared.of(problem, algorithm, train)
            X = prepared.recipe.matrix(problem.table, held)
            for place, outputs in zip(places, _outputs(some, prepared, X), strict=True):
                board.record(place, fold, held, outputs)

        each_fold(run_fold, validation.n_folds, problem, algorithm)
        board.close(places)
    return board.trials


def _outputs(
    candidates: Sequence[Algorithm], prepared: Prepared, X: Any
) -> Iterator[NDArray[Any] | MltuiError]:
    """Each candidate's outputs, or its error: one that fails does not spoil the rest."""
    name, done = candidates[0].name, 0
    if prepared.data.n_classes != 1:
        try:
            with blaming(name):
                for outputs in type(candidates[0]).sweep(candidates, prepared.data, X):
                    yield prepared.target.decode(outputs, X.shape[0], name)
                    done += 1
        except (InputError, ModelError):
            pass  # The fits below find out which candidate it was.
    for candidate in candidates[done:]:
        try:
            yield prepared.fit(candidate).of_matrix(X)
        except (InputError, ModelError) as error:
            yield error


class _Board:
    """Collects outputs from the folds' threads, and turns them into trials."""

    def __init__(
        self,
        problem: Problem,
        points: Sequence[dict[str, Value]],
        validation: Validation,
        metric: Metric,
        so_far: Callable[[list[Trial]], None],
    ) -> None:
        self.problem, self.scheme, self.metric = problem, validation.scheme, metric
        self.so_far = so_far
        self.trials = [Trial(point) for point in points]
        self.parts: dict[int, dict[int, tuple[Ints, NDArray[Any]]]] = {}
        self.stale: set[int] = set()
        self.fits, self.total = 0, len(points) * validation.n_folds
        self.next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        self.lock = threading.Lock()

    def record(self, place: int, fold: int, held: Ints, outputs: NDArray[Any] | Exception) -> None:
        with self.lock:
            self.fits += 1
            if isinstance(outputs, Exception):
                self.trials[place] = Trial(self.trials[place].params, error=str(outputs))
                self.stale.discard(place)
            elif not self.trials[place].error:
                self.parts.setdefault(place, {})[fold] = held, outputs
                self.stale.add(place)
            self.announce_progress()
            if (started := time.monotonic()) > self.next_report:
                self._score(is_final=False)
                self.so_far(list(self.trials))
                # Reporting may take a twentieth of the time, and no more.
                pause = max(_SECONDS_BETWEEN_REPORTS, 20 * (time.monotonic() - started))
                self.next_report = time.monotonic() + pause

    def announce_progress(self) -> None:
        announce(Progress(f"Searched {self.fits:,} of {self.total:,} fits", self.fits, self.total))

    def close(self, places: range) -> None:
        self.stale = {place for place in places if not self.trials[place].error}
        self._score(is_final=True)
        self.parts.clear()

    def _score(self, is_final: bool) -> None:
        for place in self.stale:
            parts = [part for _, part in sorted(self.parts[place].items())]
            result = OutOfFold.gather(self.problem, self.scheme, parts)
            params = self.trials[place].params
            try:
                spread = result.spread(self.metric) if is_final else None
                self.trials[place] = Trial(params, result.score(self.metric), spread)
            except Undefined as reason:
                error = f"{self.metric.title} is undefined: {reason}." if is_final else None
                self.trials[place] = Trial(params, error=error)
        self.stale = set()
