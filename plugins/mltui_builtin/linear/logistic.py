"""Logistic regression: P(y = 1 | x) = 1 / (1 + e^-(β₀ + x·β)), and softmax for more classes.

It minimises -Σ w·log P(y | x) + ‖β‖²/(2C), by Newton's method when there are few coefficients and
by L-BFGS when there are many or X is sparse.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from mltui import Algorithm, Dataset, Floats, Plot, Series, Step, format_number, param
from mltui_builtin.frames import thinned
from mltui_builtin.linear.logistic_model import LogisticModel
from mltui_builtin.linear.logit_problem import LogitProblem
from mltui_builtin.linear.minimize import Iterate

_PARTS = 5  # Newton needs so few steps that each large one is shown in parts.


class Logistic(Algorithm):
    """Fit an S-curve of class probabilities by maximum likelihood."""

    name = "logistic"
    title = "Logistic regression"
    tasks = ("classification",)
    sklearn = "LogisticRegression"
    cost = 1
    wants_scaled = True
    takes_sparse = True
    takes_weights = True
    thread_safe = True

    C: float = param(
        1.0,
        low=1e-12,
        high=math.inf,
        log=True,
        grid=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0),
        help="Smaller shrinks the coefficients more. inf is plain maximum likelihood.",
    )
    max_iter: int = param(1000, low=1, high=1_000_000, log=True, help="The most steps to take.")
    tol: float = param(
        1e-10,
        low=1e-14,
        high=1e-2,
        log=True,
        help="Stop when the mean log loss is about this close to its minimum.",
    )

    def fit(self, data: Dataset) -> LogisticModel:
        problem = LogitProblem(data, self.C)
        return self._model(problem, *self._finish(problem, problem.start(self.tol)))

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[Floats]:
        """From the strongest penalty to the weakest, each fit starting where the last ended."""
        outputs: dict[int, Floats] = {}
        problem, theta = None, None
        for index, candidate in sorted(enumerate(candidates), key=lambda pair: pair[1].C):
            model = None
            # Where a fit stops early, it matters where it started.
            if candidate.C <= 1e4 and candidate.max_iter >= 1000 and candidate.tol <= 1e-9:
                problem = problem or LogitProblem(train, candidate.C)
                problem.likelihood.penalty = 1 / candidate.C
                start = problem.start(candidate.tol) if theta is None else theta
                count, last = candidate._finish(problem, start)
                if last.converged:
                    model, theta = candidate._model(problem, count, last), last.theta
            outputs[index] = (model or candidate.fit(train)).predict_proba(X)
        return [outputs[index] for index in range(len(candidates))]

    def steps(self, data: Dataset) -> Iterator[Step]:
        problem = LogitProblem(data, self.C)
        start = problem.start(self.tol)
        path = [Iterate(start), *problem.iterates(start, self.tol, self.max_iter)]
        shown = thinned(len(path), 60)
        heights = {count: _log_likelihood(problem, path[count].theta) for count in shown}
        whole_climb = abs(heights[shown[-1]] - heights[0])
        places, curve = [0.0], [heights[0]]
        margin = 0.05 * whole_climb or 1.0
        limits = min(heights.values()) - margin, max(heights.values()) + margin

        def frame(count: int, point: Iterate, caption: str) -> Step:
            line = Series("", list(places), list(curve))
            now = Series("", places[-1:], curve[-1:], "marks")
            axes = "step", "log-likelihood", [line, now], (0, shown[-1]), limits
            plot = Plot("Likelihood", *axes, name="likelihood")
            return Step(self._model(problem, count, point), caption, [plot])

        guess = "a fit to some of the rows"
        if np.array_equal(start, problem.likelihood.start()):
            guess = "no slopes: every row gets the classes' overall shares"
        opening = f"Start from {guess}. The log-likelihood, Σ log P(true class), is "
        yield frame(0, path[0], f"{opening}{format_number(heights[0])}.")
        method = "Newton" if problem.by_newton else "L-BFGS"
        for before, count in pairwise(shown):
            large = heights[count] - heights[before] > 0.01 * whole_climb
            parts = _PARTS if large and len(places) < 50 else 1
            for part in range(1, parts + 1):
                share, point, where = part / parts, path[count], ""
                if part < parts:
                    point = Iterate((1 - share) * path[before].theta + share * point.theta)
                    where = f", {share:.0%} of the way"
                places.append(before + share * (count - before))
                curve.append(_log_likelihood(problem, point.theta))
                typical = math.exp(curve[-1] / problem.likelihood.total)
                caption = (
                    f"{method} step {count}{where}: log-likelihood {format_number(curve[-2], 5)} "
                    f"→ {format_number(curve[-1], 5)}, so a typical row gives its true class a "
                    f"probability of {format_number(typical, 3)}."
                )
                ending = " Further steps would gain next to nothing." * point.converged
                yield frame(count, point, caption + ending)

    def _finish(self, problem: LogitProblem, start: Floats) -> tuple[int, Iterate]:
        """How many steps it takes from `start`, and where they end."""
        return deque(enumerate(problem.iterates(start, self.tol, self.max_iter), 1), 1).pop()

    def _model(self, problem: LogitProblem, count: int, point: Iterate) -> LogisticModel:
        coef, intercept = problem.coefficients(point.theta)
        return LogisticModel(coef, intercept, math.isfinite(self.C), count, bool(point.converged))


def _log_likelihood(problem: LogitProblem, theta: Floats) -> float:
    return problem.likelihood.penalty_at(theta) - problem.likelihood.evaluate(theta)[0]
