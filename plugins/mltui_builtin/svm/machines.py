"""Trained support vector machines: one for regression, or one for each pair of classes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui import Dataset, Finding, Floats, Ints, Model, Value, View, as_matrix
from mltui_builtin.soundness import (
    is_array,
    require,
    require_finite,
    require_floats,
    require_indices,
)
from mltui_builtin.svm import views
from mltui_builtin.svm.gram import Kernel, Points, expand
from mltui_builtin.svm.probability import couple

MAX_DEGREE = 10

_DECISIONS_AT_ONCE = 1 << 18


class SupportVectorModel(Model):
    """What both kinds share. `n_classes` is 0 for regression, which has no `slopes`.

    `support` lists the training rows that are support vectors of any machine.
    """

    width: int
    n_classes: int
    intercepts: Floats
    slopes: Floats
    support: Ints
    epsilon: float
    converged: bool
    used: dict[str, Value]

    def decision(self, X: Floats) -> Floats:
        """f(x), as (machines, rows)."""
        sums = self._sums(as_matrix(X, self.width))
        sums += self.intercepts[:, None]
        return sums

    def _sums(self, X: Any) -> Floats:
        raise NotImplementedError

    def has_probabilities(self) -> bool:
        return self.n_classes > 0

    def predict(self, X: Floats) -> NDArray[Any]:
        if self.n_classes == 2:
            # Any closer to the boundary, and the two probabilities round to a tie.
            codes: Ints = (self.decision(X)[0] > 2.0**-54 / self.slopes[0]).astype(np.int64)
            return codes
        return super().predict(X) if self.n_classes else self.decision(X).ravel()

    def predict_proba(self, X: Floats) -> Floats:
        if not self.n_classes:
            return super().predict_proba(X)
        X, batch = as_matrix(X, self.width), max(_DECISIONS_AT_ONCE // len(self.slopes), 2048)
        parts = [
            couple(self.decision(X[start : start + batch]) * self.slopes[:, None], self.n_classes)
            for start in range(0, max(X.shape[0], 1), batch)
        ]
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    def margin(self, X: Floats) -> Floats | None:
        if self.n_classes:
            return self.decision(X).ravel() if self.n_classes == 2 else None
        return np.full(X.shape[0], self.epsilon)

    def views(self, data: Dataset) -> Sequence[View]:
        return views.support_table(self, data), views.support_marks(self.support)

    def findings(self, data: Dataset) -> Sequence[Finding]:
        message = (
            "The solver reached its limit of iterations before it settled, so this fit is "
            "approximate. Scale the columns, lower C, or raise max_iter."
        )
        return () if self.converged else (Finding("not_converged", message, lesson="svm"),)

    def settings_used(self) -> Mapping[str, Value]:
        return self.used

    def check(self) -> None:
        require(type(self.width) is type(self.n_classes) is int, "the number of columns")
        require(self.n_classes == 0 or self.n_classes >= 2, "the number of classes")
        contests = self.n_classes * (self.n_classes - 1) // 2
        require_floats("an intercept", self.intercepts, max(contests, 1))
        require_floats("a slope", self.slopes, contests)
        require(is_array(self.support, np.int64, None), "the list of support vectors")


class LinearSVM(SupportVectorModel):
    """f(x) = w·x + b, with `weights` of shape (machines, columns)."""

    weights: Floats

    def _sums(self, X: Any) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            sums: Floats = (
                self.weights @ X.T if isinstance(X, np.ndarray) else (X @ self.weights.T).T
            )
        require_finite(sums)
        return sums

    def views(self, data: Dataset) -> Sequence[View]:
        return *views.weight_views(self, data), *super().views(data)

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        return (views.column_contributions(self, row, data),)

    def check(self) -> None:
        super().check()
        require_floats("a weight", self.weights, len(self.intercepts), self.width)


class KernelSVM(SupportVectorModel):
    """f(x) = Σ βᵢ K(xᵢ, x) + b. `gram.Kernel` explains the first four fields.

    `vectors` holds the support vectors: one dense array, or the values, columns and row starts of
    a sparse one. Vector p has the coefficient `dual[p, t]` in the machine `machines[p, t]`.
    """

    gamma: float
    degree: int
    coef0: float
    center: Floats
    vectors: Sequence[NDArray[Any]]
    dual: Floats
    machines: Ints

    @cached_property
    def points(self) -> Points:
        kernel = Kernel(self.gamma, self.degree, self.coef0, self.center)
        if len(self.vectors) == 1:
            return kernel.points(self.vectors[0])
        from scipy.sparse import csr_array

        values, columns, starts = self.vectors
        return kernel.points(csr_array((values, columns, starts), (len(self.dual), self.width)))

    def expand(self, X: Any, dual: Floats, machines: Ints, count: int) -> Floats:
        require_finite(X)
        if self.points.dense and not isinstance(X, np.ndarray):
            X = X.toarray()
        elif isinstance(X, np.ndarray) and not self.points.dense:
            X = type(self.points.rows)(X)
        dual, machines = np.require(dual, None, ("C", "W")), np.require(machines, None, ("C", "W"))
        return expand(self.points, dual, machines, count, X)

    def _sums(self, X: Any) -> Floats:
        return self.expand(X, self.dual, self.machines, len(self.intercepts))

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        return views.vector_contributions(self, as_matrix(row, self.width), data)

    def check(self) -> None:
        super().check()
        count, contests = len(self.support), max(self.n_classes - 1, 1)
        require(type(self.degree) is int and 0 <= self.degree <= MAX_DEGREE, "the degree")
        constants = self.gamma, self.coef0
        require(all(isinstance(v, float) and 0 <= v < np.inf for v in constants), "the kernel")
        require_floats("the center", self.center, self.width)
        require_floats("a coefficient", self.dual, count, contests)
        require_indices("a machine", self.machines, len(self.intercepts), count, contests)
        require(isinstance(self.vectors, list | tuple) and len(self.vectors) in (1, 3), "a vector")
        if len(self.vectors) == 1:
            require_floats("a vector", self.vectors[0], count, self.width)
            return
        values, columns, starts = self.vectors
        require_floats("a vector", values, None)
        require_indices("a column", columns, self.width, len(values))
        require_indices("a row's start", starts, len(values) + 1, count + 1)
        is_whole = (starts[0], starts[-1]) == (0, len(values))
        require(is_whole and (np.diff(starts) >= 0).all(), "a row's start")
