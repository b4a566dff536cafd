"""Newton's method and L-BFGS, for a smooth convex loss.

Both step along -H⁻¹g, where g is the gradient and H the curvature. Newton computes H; L-BFGS
estimates it from how the gradient changed over the last few steps. Then g·H⁻¹g is twice the gain
still to be had, whatever the units, which makes it the test of convergence.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mltui import Floats

_MEMORY = 10
_STALE = 0.003


class Objective(Protocol):
    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""

    def hessian(self) -> Floats:
        """The curvature at the point last evaluated."""

    def rough_inverse(self, gradient: Floats) -> Floats:
        """A cheap guess at H⁻¹·gradient."""


@dataclass(frozen=True, eq=False)
class Iterate:
    theta: Floats
    converged: bool = False


def newton(objective: Objective, theta: Floats, enough: float) -> Iterator[Iterate]:
    """Each step, until less than `enough` is left to gain or no step helps."""
    loss, gradient = objective.evaluate(theta)
    hessian = objective.hessian()
    direction = -_solve(hessian, gradient)
    while True:
        promised = float(-gradient @ direction)
        moved = _line_search(objective, theta, direction, loss, gradient)
        if moved is None:
            yield Iterate(theta, promised <= 100 * enough)
            return
        theta, loss, gradient = moved
        # Near the optimum the curvature barely changes, so the last one serves while it gains.
        direction = -_solve(hessian, gradient)
        if (left := -gradient @ direction) <= enough:
            yield Iterate(theta + direction, True)
            return
        yield Iterate(theta)
        if left > _STALE * promised:
            hessian = objective.hessian()
            direction = -_solve(hessian, gradient)


def lbfgs(objective: Objective, theta: Floats, enough: float) -> Iterator[Iterate]:
    """Each step, until less than `enough` is left to gain or no step helps."""
    loss, gradient = objective.evaluate(theta)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    direction = -objective.rough_inverse(gradient)
    while (moved := _line_search(objective, theta, direction, loss, gradient)) is not None:
        step, change = moved[0] - theta, moved[2] - gradient
        if (bend := float(step @ change)) > 0:
            history.append((step, change, bend))
        theta, loss, gradient = moved
        direction = -_two_loops(objective, history, gradient)
        if -gradient @ direction <= enough:
            break
        yield Iterate(theta)
    yield Iterate(theta, float(-gradient @ direction) <= 100 * enough)


def _two_loops(
    objective: Objective, history: deque[tuple[Floats, Floats, float]], gradient: Floats
) -> Floats:
    """H⁻¹·gradient, for an H that agrees with the remembered steps."""
    vector, shares = gradient.copy(), []
    for step, change, bend in reversed(history):
        shares.append(step @ vector / bend)
        vector -= shares[-1] * change
    vector = objective.rough_inverse(vector)
    if history:
        _, change, bend = history[-1]
        vector *= bend / (change @ objective.rough_inverse(change))
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        vector += (share - change @ vector / bend) * step
    return vector


def _line_search(
    objective: Objective, theta: Floats, direction: Floats, loss: float, gradient: Floats
) -> tuple[Floats, float, Floats] | None:
    """Halve the step until the loss falls by a fair part of what the slope promises."""
    slope, length = gradient @ direction, 1.0
    for _ in range(50):
        if not -length * slope > 1e-16 * loss:
            break
        trial = theta + length * direction
        new_loss, new_gradient = objective.evaluate(trial)
        if new_loss <= loss + 1e-4 * length * slope:
            return trial, new_loss, new_gradient
        length /= 2
    return None


def _solve(hessian: Floats, gradient: Floats) -> Floats:
    """Scaled to a unit diagonal, and nudged off singularity, so that units do not matter."""
    lengths = np.sqrt(np.maximum(hessian.diagonal(), 1e-200))
    system = hessian / np.outer(lengths, lengths)
    np.fill_diagonal(system, 1 + 1e-13)
    return np.linalg.solve(system, gradient / lengths) / lengths
