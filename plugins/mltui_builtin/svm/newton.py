"""The linear machine for many dense rows: Newton's method on a hinge with its corner rounded.

Given the last coefficients β₀ and a sharpness σ, let β(f) = clip(β₀ + σ·(t − f)), less a dead zone
for ε. The machine f = w·x + b then needs w = Σ βᵢ xᵢ and Σ βᵢ = 0, which Newton's method solves
with a small linear system over the rows at the margin. Repeating with β₀ = β and a larger σ (the
method of multipliers) leads to the exact hinge's solution.

On a large table a sample places the margin roughly. Rows far from it keep their coefficient at a
bound, only the rest are solved for, and one pass checks that no row was misjudged.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mltui import Floats, Ints
from mltui_builtin.svm.dual import TOLERANCE, Problem, Solution

_MAX_STEPS = 500
_SHARPENING = 2
_COLD_START, _WARM_START = 0.3, 2.0
_SAMPLING = 8
_LEAST_SAMPLE = 1000
_SAMPLE_PER_COLUMN = 30
_CELLS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class _Design:
    """The rows as (x − center, 1), without a copy. A `line` is (w, b) in those terms."""

    X: Floats
    center: Floats

    def scores(self, line: Floats) -> Floats:
        scores: Floats = self.X @ line[:-1]
        scores += line[-1] - self.center @ line[:-1]
        return scores

    def pull(self, beta: Floats) -> Floats:
        """Σ βᵢ (xᵢ − center, 1)."""
        total = beta.sum()
        return np.append(beta @ self.X - total * self.center, total)

    def curvature(self, rows: Ints, stiffness: Floats) -> Floats:
        """Σ σᵢ aᵢ aᵢᵀ over `rows`, where aᵢ = (xᵢ − center, 1)."""
        size = len(self.center) + 1
        total, batch = np.zeros((size, size)), max(_CELLS_AT_ONCE // size, 1024)
        for start in range(0, len(rows), batch):
            some = rows[start : start + batch]
            block = np.ones((len(some), size))
            np.subtract(self.X.take(some, axis=0), self.center, out=block[:, :-1])
            block *= np.sqrt(stiffness[some])[:, None]
            total += block.T @ block
        return total


def solve_by_newton(X: Floats, problem: Problem, max_iter: int) -> Solution:
    design = _Design(X, X[:: max(len(X) // _LEAST_SAMPLE, 1)].mean(axis=0))
    line, beta, converged = _solve(design, problem, min(max_iter, _MAX_STEPS))
    intercept = float(line[-1] - design.center @ line[:-1])
    return Solution(beta, intercept, design.scores(line), converged, line[:-1])


def _solve(design: _Design, problem: Problem, steps: int) -> tuple[Floats, Floats, bool]:
    rows, width = design.X.shape
    if rows // _SAMPLING < max(_LEAST_SAMPLE, _SAMPLE_PER_COLUMN * width):
        return _newton(design, problem, np.zeros(width + 1), np.zeros(width + 1), steps)
    sample = _Design(design.X[::_SAMPLING].copy(), design.center)
    line = _solve(sample, problem.part(slice(None, None, _SAMPLING), _SAMPLING), steps)[0]

    error = problem.target - design.scores(line)
    beta = np.where(error > 0, problem.high, problem.low) * (np.abs(error) > problem.epsilon)
    distance = np.abs(np.abs(error) - problem.epsilon)
    ranked = np.sort(distance[::_SAMPLING])
    # A sample's margin is off by about √(parameters / rows), so the band is a few times that.
    share = 5 * ((width + 1) / len(ranked)) ** 0.5
    near = np.zeros(rows, bool)
    while True:
        near |= distance <= (ranked[int(share * len(ranked))] if share < 1 else np.inf)
        share *= 2
        chosen = np.flatnonzero(near)
        beta[chosen] = 0
        part, fixed = problem.part(chosen), design.pull(beta)
        if len(chosen) < rows and not part.low.sum() < -fixed[-1] < part.high.sum():
            continue  # These rows cannot balance the rest.
        nearby = _Design(design.X.take(chosen, axis=0), design.center)
        line, beta[chosen], converged = _newton(nearby, part, line, fixed, steps)
        error = problem.target - design.scores(line)
        misjudged = np.abs(_coefficients(beta + error, problem.epsilon, problem) - beta) > 0
        misjudged &= ~near
        if not misjudged.any():
            return line, beta, converged
        # A few are added; a crowd means that the band was too narrow, and says little more.
        if misjudged.sum() < len(chosen):
            near |= misjudged


def _coefficients(wanted: Floats, dead_zone: Floats | float, problem: Problem) -> Floats:
    if problem.epsilon:
        wanted = wanted - np.minimum(np.maximum(wanted, -dead_zone), dead_zone)
    return np.minimum(np.maximum(wanted, problem.low), problem.high)


def _newton(
    design: _Design, problem: Problem, line: Floats, fixed: Floats, steps: int
) -> tuple[Floats, Floats, bool]:
    """Start from `line`. `fixed` is the `pull` of rows that are not in this problem."""
    costs = np.maximum(problem.high, -problem.low)
    stiffness = costs / max(costs.mean(), 1) * (_WARM_START if line.any() else _COLD_START)
    anchor = beta = np.zeros(len(costs))
    error = problem.target - design.scores(line)
    penalised = np.append(np.ones(len(line) - 1), 0)
    for _ in range(steps):
        wanted, dead_zone = anchor + stiffness * error, stiffness * problem.epsilon
        beta = _coefficients(wanted, dead_zone, problem)
        free = np.flatnonzero((beta > problem.low) & (beta < problem.high) & (beta != 0))
        downhill = fixed + design.pull(beta) - penalised * line
        hessian = design.curvature(free, stiffness)
        # Twin columns, or no row at the margin, would leave it singular.
        ridge = penalised + 1e-12 * hessian.diagonal()
        ridge[-1] += 0 if len(free) else stiffness.mean()
        direction = np.linalg.solve(hessian + np.diag(ridge), downhill)
        change = design.scores(direction)

        # A coefficient that is the same at both ends of the step is so all along it.
        push = stiffness * change
        moving = np.flatnonzero(_coefficients(wanted - push, dead_zone, problem) != beta)
        terms = (a[moving] for a in (wanted, push, dead_zone, beta, change))
        bend = float(direction[:-1] @ direction[:-1])
        length = _root(_slope(problem.part(moving), -downhill @ direction, bend, *terms))
        line, error = line + length * direction, error - length * change

        unsettled, violation = np.abs(change).max(), np.abs((beta - anchor) / stiffness).max()
        # Many loose rounds take fewer steps in all than a few exact ones.
        if unsettled <= max(3 * violation, TOLERANCE / 10):
            anchor = beta = _coefficients(anchor + stiffness * error, dead_zone, problem)
            if violation <= TOLERANCE and unsettled <= TOLERANCE / 100:
                return line, beta, True
            stiffness = stiffness * _SHARPENING
    return line, beta, False


def _slope(part: Problem, first: float, bend: float, *terms: Floats) -> Callable[[float], float]:
    """The objective's slope along a step, as a function of the share of it that is taken."""
    wanted, push, dead_zone, beta, change = terms

    def slope(length: float) -> float:
        moved = _coefficients(wanted - length * push, dead_zone, part) - beta
        return float(first + length * bend - moved @ change)

    return slope


def _root(rising: Callable[[float], float]) -> float:
    """Roughly where a rising function crosses zero between 0 and 1, or 1 if it does not."""
    left, right, below, above = 0.0, 1.0, rising(0), rising(1)
    close = -below / 20
    if below >= 0 or above <= close:
        return 1.0
    for _ in range(60):
        share = min(max(below / (below - above), 0.1), 0.9)
        middle = left + share * (right - left)
        value = rising(middle)
        if abs(value) <= close:
            break
        if value < 0:
            left, below = middle, value
        else:
            right, above = middle, value
    return middle
