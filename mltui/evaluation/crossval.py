"""Cross-validation: every row is predicted by a pipeline that never saw it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Ints
from mltui.contract.progress import Progress, announce
from mltui.contract.threads import parallel, thread_count
from mltui.data import limits
from mltui.data.encoders import Levels
from mltui.data.problem import Problem
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.metrics import Metric, Outcomes, Scores, Undefined, metrics_for
from mltui.evaluation.pipeline import Prepared, blaming, target_of
from mltui.evaluation.splits import Validation

Outcome = TypeVar("Outcome")

# Past this, folds run one at a time, each on all threads, so that memory holds only one matrix.
_SIDE_BY_SIDE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """The outcomes for the held-out `rows` of a problem, each predicted in its `fold`."""

    scheme: str
    rows: Ints
    fold: Ints
    outcomes: Outcomes

    @classmethod
    def gather(
        cls, problem: Problem, scheme: str, parts: Sequence[tuple[Ints, NDArray[Any]]]
    ) -> Self:
        """Join each fold's validation rows and decoded outputs."""
        target = target_of(problem)
        outputs = [part for _, part in parts]
        if len({part.ndim for part in outputs}) > 1:  # A one-class fold always has probabilities.
            outputs = [target.decide(part) for part in outputs]
        rows = np.concatenate([held for held, _ in parts])
        fold = np.repeat(np.arange(len(parts)), [len(held) for held, _ in parts])
        weights = None if problem.weights is None else problem.weights[rows]
        outcomes = target.outcomes(problem.y[rows], np.concatenate(outputs), weights)
        return cls(scheme, rows, fold, outcomes)

    @cached_property
    def _folds(self) -> list[Outcomes]:
        edges = np.searchsorted(self.fold, np.arange(self.fold[-1] + 2)).tolist()
        return [self.outcomes.take(slice(*ends)) for ends in pairwise(edges)]

    def by_fold(self, metric: Metric) -> list[float | None]:
        return [] if self.scheme == "loo" else [metric.of(fold) for fold in self._folds]

    def score(self, metric: Metric) -> float:
        """The metric over all held-out rows at once, unless pooling them would mislead.

        Folds' probabilities are not on one scale, which blurs AUC. Over time the target drifts,
        and a pooled R² would take credit for following the drift.
        """
        if metric.name != "roc_auc" and (metric.name, self.scheme) != ("r2", "time"):
            return metric.formula(self.outcomes)
        if self.scheme == "loo":
            raise Undefined("a fold of one row cannot be ranked")
        scores = [score for score in self.by_fold(metric) if score is not None]
        return float(np.mean(scores)) if scores else metric.formula(self._folds[0])

    def measure(self, metric: Metric) -> float | None:
        """One score, or None, without the cost of the other metrics."""
        return Scores.collect([metric], self.score).values[metric.name]

    def spread(self, metric: Metric) -> float | None:
        """The standard deviation over folds."""
        scores = [score for score in self.by_fold(metric) if score is not None]
        return float(np.std(scores, ddof=1)) if len(scores) > 1 else None

    @cached_property
    def scores(self) -> Scores:
        task = "classification" if self.outcomes.n_classes else "regression"
        return Scores.collect(metrics_for(task), self.score)


def cross_validate(problem: Problem, algorithm: Algorithm, validation: Validation) -> OutOfFold:
    if isinstance(algorithm, Baseline):
        problem = problem.unadjusted()
    if validation.scheme == "loo":
        if (outputs := _without_refitting(problem, algorithm)) is not None:
            return OutOfFold.gather(problem, "loo", [(np.arange(problem.n_rows), outputs)])
        require_few_folds(validation)
    finished = count(1)

    def validate(fold: int) -> tuple[Ints, NDArray[Any]]:
        train, held = validation.split(fold)
        pipeline = Prepared.of(problem, algorithm, train).fit(algorithm)
        outputs = pipeline.outputs(problem.table, held)
        announce(Progress(f"Validating {algorithm.name}", next(finished), validation.n_folds))
        return held, outputs

    announce(Progress(f"Validating {algorithm.name}", 0, validation.n_folds))
    parts = each_fold(validate, validation.n_folds, problem, algorithm)
    return OutOfFold.gather(problem, validation.scheme, parts)


def require_few_folds(validation: Validation) -> None:
    remedy = "Use --cv kfold, which is as reliable at this size."
    limits.require_within(validation.n_folds, limits.LEAVE_ONE_OUT_FITS, "refits", remedy)


def each_fold(
    work: Callable[[int], Outcome], folds: int, problem: Problem, algorithm: Algorithm
) -> list[Outcome]:
    cells = problem.n_rows * len(problem.features)
    if algorithm.thread_safe and cells <= _SIDE_BY_SIDE_CELLS:
        even = folds - folds % thread_count()  # The folds left over share all the threads.
        return parallel(work, range(even)) + parallel(work, range(even, folds))
    return [work(fold) for fold in range(folds)]


def one_blas_thread() -> AbstractContextManager[object]:
    """Algorithms bring their own threads, and BLAS rounds differently on several."""
    limit: AbstractContextManager[object] = _blas_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _blas_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _without_refitting(problem: Problem, algorithm: Algorithm) -> NDArray[Any] | None:
    if isinstance(algorithm, Baseline):
        # Left out, a row tips balanced classes against itself and the baseline would score 0.
        return Prepared.of(problem, algorithm).fit(algorithm).outputs(problem.table)
    has_closed_form = type(algorithm).leave_one_out is not Algorithm.leave_one_out
    if not has_closed_form or not _same_without_any_row(problem, algorithm):
        return None
    prepared = Prepared.of(problem, algorithm)
    with blaming(algorithm.name):
        outputs = algorithm.leave_one_out(prepared.data)
    if outputs is None:
        return None
    return prepared.target.decode(outputs, problem.n_rows, algorithm.name)


def _same_without_any_row(problem: Problem, algorithm: Algorithm) -> bool:
    """Whether leaving out one row would leave the preprocessing as it is."""
    request = problem.request
    if problem.groups is not None or request.balance or request.weight:
        return False
    if problem.classes and np.bincount(problem.y).min() < 2:
        return False
    is_scaled = algorithm.wants_scaled and not request.no_scale
    for column in problem.columns:
        if column.kind == "category":
            levels = Levels.learn(column, np.arange(problem.n_rows))
            counts = np.bincount(column.values + 1)
            if levels.pooled or counts[counts > 0].min() < (2 if len(levels.levels) <= 10 else 6):
                return False
        elif column.kind != "number" or column.absent.any() or is_scaled:
            return False
    return True
