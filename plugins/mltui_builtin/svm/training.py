"""From a dataset to dual problems, and from their solutions to a model."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mltui import Dataset, Floats, InputError, Ints, Value
from mltui_builtin.soundness import require_finite
from mltui_builtin.svm.descent import solve_by_descent
from mltui_builtin.svm.dual import Problem, Solution
from mltui_builtin.svm.gram import Kernel, RowCache
from mltui_builtin.svm.machines import KernelSVM, LinearSVM, SupportVectorModel
from mltui_builtin.svm.newton import solve_by_newton
from mltui_builtin.svm.probability import fit_slope, pairs
from mltui_builtin.svm.smo import Smo

_MAX_CLASSES = 200
_LARGEST_VALUE = 1e100
_FEW_COLUMNS = 100
_NEWTON_ROWS = 500
_NEWTON_COLUMNS = 2000
_UNSCALED_VARIANCE = 100


class Training:
    """One dataset under one kernel. `gamma` is None for "scale"; `degree` is as in `Kernel`.

    A regression target is standardised for the solvers, so `cost` and `epsilon` arguments are in
    multiples of `unit`, its standard deviation.
    """

    def __init__(
        self, data: Dataset, linear: bool, gamma: float | None, degree: int, coef0: float
    ) -> None:
        _refuse_unusable(data)
        self.data, self.linear, self.weights = data, linear, data.row_weights
        X: Any = data.X
        if not isinstance(X, np.ndarray) and X.shape[1] <= _FEW_COLUMNS:
            X = X.toarray()
        self.X, self.dense = X, isinstance(X, np.ndarray)
        self.form = (1.0, 1, 0.0) if linear else (gamma or self._scale_gamma(), degree, coef0)

        self.level, self.unit = 0.0, 1.0
        self.rows: list[Ints] = [np.arange(data.n_rows)]
        if data.n_classes > 2:
            members = [np.flatnonzero(data.y == c) for c in range(data.n_classes)]
            self.rows = [np.union1d(members[a], members[b]) for a, b in pairs(data.n_classes)]
        elif not data.n_classes:
            self.level = float(np.average(data.y, weights=self.weights))
            if reach := float(np.ptp(data.y)):
                gaps = (data.y - self.level) / reach
                self.unit = reach * float(np.average(gaps**2, weights=self.weights)) ** 0.5
            else:
                self.level = float(data.y[0])

    def _scale_gamma(self) -> float:
        """1 / (columns × the variance of all the cells), as in scikit-learn."""
        X, shares, width = self.X, self.weights / self.weights.sum(), max(self.X.shape[1], 1)
        mean = (shares @ X).sum() / width
        if self.dense:
            spread = shares @ np.einsum("ij,ij->i", X - mean, X - mean)
        else:
            spread = shares @ X.multiply(X).sum(axis=1) - width * mean**2
        return 1 / float(spread) if spread > 1e-28 * mean**2 + 1e-300 else 1.0

    @cached_property
    def kernel(self) -> Kernel:
        # Moving the origin changes a polynomial kernel, but neither of the others' machines.
        centered = self.dense and (self.linear or self.form[1] == 0)
        center = self.X.mean(axis=0) if centered else np.zeros(self.X.shape[1])
        return Kernel(*self.form, center)

    def uses_smo(self, machine: int) -> bool:
        """A linear machine has better solvers for sparse rows, many rows and unscaled columns."""
        rows, width = len(self.rows[machine]), self.X.shape[1]
        if not (self.linear and self.dense) or width > _NEWTON_COLUMNS:
            return self.dense or not self.linear
        if rows > _NEWTON_ROWS and width <= rows // 2:
            return False
        return bool(self.matrix(machine).var(axis=0).max(initial=0) <= _UNSCALED_VARIANCE)

    def matrix(self, machine: int) -> Any:
        return self.X if len(self.rows) == 1 else self.X[self.rows[machine]]

    def cache(self, machine: int) -> RowCache:
        return RowCache(self.kernel.points(self.matrix(machine)))

    def problem(self, machine: int, cost: float, epsilon: float) -> Problem:
        y, costs = self.data.y[self.rows[machine]], cost * self.weights[self.rows[machine]]
        if self.data.n_classes:
            return Problem.of_classes(2.0 * (y == y.max()) - 1, costs)
        # Rounded, the target is the same in any units, and so is every choice the solver makes.
        target = ((y - self.level) / self.unit).astype(np.float32).astype(np.float64)
        return Problem(target, -costs, costs, epsilon)

    def solve(self, machine: int, settings: list[tuple[float, float, int]]) -> list[Solution]:
        """A solution for each (cost, epsilon, max_iter), from one cache of kernel values."""
        problems = ((self.problem(machine, *s[:2]), s[2]) for s in settings)
        if self.uses_smo(machine):
            cache = self.cache(machine)
            return [Smo(problem, cache).run(limit) for problem, limit in problems]
        X = self.matrix(machine)
        if self.dense:
            return [solve_by_newton(X, problem, limit) for problem, limit in problems]
        return [solve_by_descent(X, problem, limit, self.data.seed) for problem, limit in problems]

    def model(
        self, solutions: list[Solution], epsilon: float, used: dict[str, Value]
    ) -> SupportVectorModel:
        data, slopes = self.data, []
        if self.linear:
            solutions = [self._with_weights(*each) for each in enumerate(solutions)]
        supports = np.zeros(data.n_rows, bool)
        for rows, solution in zip(self.rows, solutions, strict=True):
            supports[rows] |= solution.beta != 0
            if data.n_classes:
                y = data.y[rows]
                margins = np.where(y == y.max(), solution.scores, -solution.scores)
                slopes.append(fit_slope(margins, self.weights[rows]))
        support = np.flatnonzero(supports)
        shared = (
            self.X.shape[1],
            data.n_classes,
            np.array([solution.intercept for solution in solutions]) * self.unit + self.level,
            np.array(slopes),
            support,
            epsilon * self.unit,
            all(solution.converged for solution in solutions),
            used,
        )
        if self.linear:
            return LinearSVM(*shared, np.array([s.weights for s in solutions]) * self.unit)
        kept = self.X[support]
        vectors = [kept]
        if not self.dense:
            vectors = [kept.data, kept.indices.astype(np.int64), kept.indptr.astype(np.int64)]
        dual = self._dual(solutions, support)
        return KernelSVM(*shared, *self.form, self.kernel.center, vectors, *dual)

    def _with_weights(self, machine: int, solution: Solution) -> Solution:
        if solution.weights is not None:
            return solution
        center = self.kernel.center
        w = solution.beta @ (self.matrix(machine) - center)
        return replace(solution, weights=w, intercept=solution.intercept - float(w @ center))

    def _dual(self, solutions: list[Solution], support: Ints) -> tuple[Floats, Ints]:
        """A row takes part in one machine for each other class, so it needs that many places."""
        shape = len(support), max(self.data.n_classes - 1, 1)
        dual, machines = np.zeros(shape), np.zeros(shape, np.int64)
        filled = np.zeros(len(support), np.int64)
        for machine, (rows, solution) in enumerate(zip(self.rows, solutions, strict=True)):
            held = solution.beta != 0
            at = np.searchsorted(support, rows[held])
            dual[at, filled[at]], machines[at, filled[at]] = solution.beta[held], machine
            filled[at] += 1
        return dual * self.unit, machines


def _refuse_unusable(data: Dataset) -> None:
    X: Any = data.X
    cells = X if isinstance(X, np.ndarray) else X.data
    if not -_LARGEST_VALUE < cells.min(initial=0) <= cells.max(initial=0) < _LARGEST_VALUE:
        require_finite(X)
        raise InputError("X holds a value too large for svm to square. Rescale that column.")
    if data.n_classes == 1:
        raise InputError("svm needs rows of at least two classes to find a boundary.")
    if data.n_classes > _MAX_CLASSES:
        raise InputError(
            f"svm trains a machine for each pair of classes, and {data.n_classes:,} classes are "
            f"too many (the limit is {_MAX_CLASSES}). Merge rare classes, or try naive_bayes."
        )
