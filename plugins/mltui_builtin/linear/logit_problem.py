"""A dataset set up for maximum likelihood: well-conditioned columns and a choice of optimiser."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mltui import Dataset, Floats, InputError, as_dense
from mltui_builtin.linear.least_squares import LeastSquares
from mltui_builtin.linear.likelihood import Likelihood
from mltui_builtin.linear.minimize import Iterate, lbfgs, newton
from mltui_builtin.linear.moments import (
    MAX_CELLS,
    Moments,
    require_task,
    typical_row,
)
from mltui_builtin.soundness import require_finite

MAX_TESTED = 1_000
"""The most coefficients for which an unpenalised fit gives standard errors."""

_NEWTON_COEFFICIENTS = 100
_NEWTON_WORK = 1e8  # Rows × coefficients². So small a problem suits Newton however wide it is.
_PILOT_STRIDE = 16


class LogitProblem:
    """The optimiser sees (X - shift) · `basis.whitening`, or X - shift where there is no basis.

    Without a penalty, redundant columns leave the optimum undefined, so the fit is made in the
    orthonormal basis that least squares would use. A penalty is tied to the columns as they are.
    """

    def __init__(self, data: Dataset, C: float) -> None:
        require_task(data, "classification")
        if data.n_classes < 2:
            raise InputError("Logistic regression needs at least two classes in the target.")
        X: Any = data.X
        rows, width = X.shape
        count = (width + 1) * (data.n_classes - 1)
        if max(25 * count, rows * data.n_classes // 2) > MAX_CELLS:
            raise InputError(
                f"{data.n_classes:,} classes on {rows:,} rows of {width:,} columns need too much "
                "memory. Merge rare classes, or use fewer columns."
            )
        self.basis: LeastSquares | None = None
        self.shift = np.zeros(width)
        dense = isinstance(X, np.ndarray)
        if math.isinf(C) and count <= MAX_TESTED and (dense or rows * width <= MAX_CELLS):
            X = as_dense(X)
            self.basis = LeastSquares(Moments(X, np.zeros(rows), data.weights), data.features)
            self.shift = self.basis.moments.x_mean
            X = (X - self.shift) @ self.basis.whitening
        elif dense:
            # Centring costs a copy, so it is kept for columns whose offset would swamp them.
            typical, sample = typical_row(X), X[:: max(1, rows // 256)]
            if (np.abs(typical) > 100 * np.ptp(sample, axis=0)).any():
                self.shift, X = typical, X - typical
        small = count <= _NEWTON_COEFFICIENTS or rows * count**2 <= _NEWTON_WORK
        self.by_newton = self.basis is not None or (dense and small)
        self.likelihood = Likelihood(X, data.y, data.row_weights, data.n_classes, 1 / C)

    def start(self, tol: float) -> Floats:
        """On tall data, a fit to a sample of the rows saves most of the passes over them all."""
        full = self.likelihood
        theta = full.start()
        rows = slice(None, None, _PILOT_STRIDE)
        classes = len(full.contrasts)
        if not self.by_newton or len(full.y) < max(20_000, 30 * _PILOT_STRIDE * len(theta)):
            return theta
        if np.bincount(full.y[rows], minlength=classes).min() < 30:
            return theta
        # Its own small penalty keeps a sample that happens to be separated from running away.
        penalty = max(full.penalty / _PILOT_STRIDE, 0.1 / full.total * (self.basis is not None))
        pilot = Likelihood(full.X[rows].copy(), full.y[rows], full.weights[rows], classes, penalty)
        return list(islice(newton(pilot, theta, max(tol, 1e-4) * pilot.total), 8))[-1].theta

    def iterates(self, start: Floats, tol: float, max_iter: int) -> Iterator[Iterate]:
        X = self.likelihood.X
        if not isinstance(X, np.ndarray):
            require_finite(X.data)
        minimize = newton if self.by_newton else lbfgs
        return islice(minimize(self.likelihood, start, tol * self.likelihood.total), max_iter)

    def class_rows(self) -> Floats:
        """The contrasts; without a penalty, measured from the first class."""
        contrasts = self.likelihood.contrasts
        return contrasts - contrasts[0] if self.likelihood.penalty == 0 else contrasts

    def coefficients(self, theta: Floats) -> tuple[Floats, Floats]:
        """(classes, columns) slopes and (classes,) intercepts, over the columns of the data."""
        rows = self.class_rows() @ theta.reshape(self.likelihood.shape)
        coef = rows[:, :-1] if self.basis is None else rows[:, :-1] @ self.basis.whitening.T
        return np.ascontiguousarray(coef), rows[:, -1] - coef @ self.shift

    def theta(self, coef: Floats, intercept: Floats) -> Floats:
        """The inverse of `coefficients`."""
        slopes = coef
        if self.basis is not None:
            sd = self.basis.moments.sd
            slopes = (coef * sd) @ np.linalg.pinv(self.basis.whitening * sd[:, None]).T
        rows = np.column_stack([slopes, intercept + coef @ self.shift])
        return np.ravel(np.linalg.pinv(self.class_rows()) @ rows)
