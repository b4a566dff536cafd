"""The loss of logistic regression, -Σ w·log P(y | x) + ‖β‖²/(2C), with its derivatives.

Adding one number to every class's score changes no probability, so K classes have K - 1 free rows
of coefficients. `theta` holds them flat, each row as (slopes, intercept), and `contrasts` turns
them into the K classes' rows.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from mltui import Floats, Ints, parallel
from mltui_builtin.linear.moments import over_blocks
from mltui_builtin.soundness import require_finite

_BLOCK_CELLS = 1 << 18


def class_scores(X: Any, coef: Floats, intercept: Floats) -> Floats:
    """(classes, rows), which makes sums over the classes run along memory."""
    product = coef @ X.T if isinstance(X, np.ndarray) else np.ascontiguousarray((X @ coef.T).T)
    product += intercept[:, None]
    return product


def softmax(scores: Floats) -> Floats:
    """Turn (classes, rows) scores into probabilities in place, and return each log Σ eˢ."""
    top = scores.max(axis=0)
    scores -= top
    np.exp(scores, out=scores)
    total = scores.sum(axis=0)
    scores /= total
    logs: Floats = top + np.log(total)
    return logs


class Likelihood:
    """`X` is dense or CSR. `penalty` is 1/C, and may be changed between fits."""

    def __init__(self, X: Any, y: Ints, weights: Floats, classes: int, penalty: float) -> None:
        self.X, self.y, self.weights, self.penalty = X, y, weights, penalty
        self.total = float(weights.sum())
        self.contrasts = _contrasts(classes)
        self.shape = classes - 1, X.shape[1] + 1
        size = max(_BLOCK_CELLS // self.shape[1], 1024) if isinstance(X, np.ndarray) else len(y)
        self._blocks = [slice(start, start + size) for start in range(0, len(y), size)]
        self._probabilities: list[Floats] = []

    def start(self) -> Floats:
        """No slopes, and the intercepts that give each class its share of the rows."""
        logs = np.log(np.bincount(self.y, self.weights))
        theta = np.zeros(self.shape)
        theta[:, -1] = logs[1] - logs[0] if len(logs) == 2 else logs @ self.contrasts
        return theta.ravel()

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The gradient is Σ w·(p - y)·x + β/C."""
        rows = theta.reshape(self.shape)
        self._probabilities.clear()  # So that two sets are never held at once.
        losses, gradients, probabilities = zip(
            *parallel(lambda block: self._evaluate(rows, block), self._blocks), strict=True
        )
        self._probabilities = list(probabilities)
        gradient = sum(gradients[1:], gradients[0])
        gradient[:, :-1] += self.penalty * rows[:, :-1]
        return sum(losses) + self.penalty_at(theta), gradient.ravel()

    def penalty_at(self, theta: Floats) -> float:
        return self.penalty * float(np.square(theta.reshape(self.shape)[:, :-1]).sum()) / 2

    def hessian(self) -> Floats:
        """Σ w·p(1 - p)·xxᵀ + I/C, or its many-class form, at the point last evaluated."""
        parts = parallel(self._hessian, range(len(self._blocks)))
        hessian = sum(parts[1:], parts[0])
        slopes = np.flatnonzero((np.arange(len(hessian)) + 1) % self.shape[1])
        hessian[slopes, slopes] += self.penalty
        return require_finite(hessian)

    def rough_inverse(self, gradient: Floats) -> Floats:
        """H⁻¹·gradient if the columns were uncorrelated and every p(1 - p) the same."""
        means, squares = self._columns
        rows, bend = gradient.reshape(self.shape), 0.1 / self.shape[0]
        step = np.empty(self.shape)
        step[:, :-1] = (rows[:, :-1] - rows[:, -1:] * means) / (bend * squares + self.penalty)
        step[:, -1] = rows[:, -1] / (bend * self.total) - step[:, :-1] @ means
        return step.ravel()

    @cached_property
    def _columns(self) -> tuple[Floats, Floats]:
        """Each column's mean and centred sum of squares."""
        X, weights = self.X, self.weights
        means = weights @ X / self.total
        if isinstance(X, np.ndarray):
            parts = over_blocks(lambda rows: weights[rows] @ np.square(X[rows]), *X.shape)
            raw = np.sum(parts, axis=0)
        else:
            raw = weights @ X.power(2)
        squares = np.maximum(require_finite(raw) - self.total * means**2, 1e-12 * raw)
        return means, np.where(squares > 0, squares, 1.0)

    def _evaluate(self, rows: Floats, block: slice) -> tuple[float, Floats, Floats]:
        X = self.X if len(self._blocks) == 1 else self.X[block]
        y, weights = self.y[block], self.weights[block]
        with np.errstate(all="ignore"):
            if len(rows) == 1:
                score = X @ rows[0, :-1] + rows[0, -1]
                odds = np.exp(-np.abs(score))  # Of the less likely class, so it cannot overflow.
                loss = weights @ (np.log1p(odds) + (np.maximum(score, 0) - y * score))
                probabilities = odds / (1 + odds)
                errors = ((0.5 - y) + np.copysign(0.5 - probabilities, score))[None] * weights
            else:
                full, own = self.contrasts @ rows, (y, np.arange(len(y)))
                probabilities = class_scores(X, full[:, :-1], full[:, -1])
                own_scores = probabilities[own]
                loss = weights @ (softmax(probabilities) - own_scores)
                errors = probabilities * weights
                errors[own] -= weights
            gradient = np.column_stack([errors @ X, errors.sum(axis=1)])
            if len(rows) > 1:
                gradient = self.contrasts.T @ gradient
        return float(loss), gradient, probabilities

    def _hessian(self, index: int) -> Floats:
        block, p = self._blocks[index], self._probabilities[index]
        X, weights = self.X[block], self.weights[block]
        design = np.empty((self.shape[1], len(weights)))

        def weighted(roots: Floats) -> Floats:
            np.multiply(X.T, roots, out=design[:-1])
            design[-1] = roots
            return design

        with np.errstate(all="ignore"):
            if p.ndim == 1:
                weighted(np.sqrt(weights * p * (1 - p)))
                return design @ design.T
            # Σ w·(diag(p) - ppᵀ) ⊗ xxᵀ, seen through the contrasts.
            weighted(np.sqrt(weights))
            means = self.contrasts.T @ p
            hessian = np.empty(self.shape * 2)
            for a, b in zip(*np.triu_indices(len(means)), strict=True):
                bend = (self.contrasts[:, a] * self.contrasts[:, b]) @ p - means[a] * means[b]
                hessian[a, :, b] = hessian[b, :, a] = (design * bend) @ design.T
            return hessian.reshape(math.prod(self.shape), -1)


def _contrasts(classes: int) -> Floats:
    """(K, K - 1). Two classes have the second's log-odds as their one row.

    More have orthonormal columns that sum to zero, so the penalty on the free rows equals that on
    all K, and treats the classes alike.
    """
    if classes == 2:
        return np.array([[0.0], [1.0]])
    counts = np.arange(1, classes)
    helmert = np.triu(np.ones((classes, classes - 1)))
    helmert[counts, counts - 1] = -counts
    helmert /= np.sqrt(counts * (counts + 1))
    return helmert
