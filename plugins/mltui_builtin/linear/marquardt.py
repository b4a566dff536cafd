"""Levenberg–Marquardt: treat the curve as linear in its parameters, within a trusted distance.

Each step solves (JᵀJ + μ·D²)·δ = Jᵀr, where J holds the derivatives, r the residuals, and D the
largest length that each column of J has had. The damping μ is just enough to keep ‖Dδ‖ within a
radius, which grows while the linear guess proves right and shrinks when it does not.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mltui import Dataset, Floats, as_dense
from mltui_builtin.linear import program
from mltui_builtin.linear.formula import Formula


class CurveFit:
    """A formula on the rows of a dataset, with its columns in the user's own units."""

    def __init__(self, formula: Formula, data: Dataset, rows: slice = slice(None)) -> None:
        self.formula, self.y, self.roots = formula, data.y[rows], np.sqrt(data.row_weights[rows])
        X, used = as_dense(data.X)[rows], program.columns_of(formula.program)
        self.columns = {j: X[:, j] * data.features[j].scale + data.features[j].center for j in used}

    def values(self, b: Floats) -> Floats:
        return program.values(self.formula.program, self.columns, b, len(self.y))

    def residuals(self, b: Floats) -> tuple[Floats, float]:
        """Times √w, and their sum of squares, which is infinite where the formula is undefined."""
        with np.errstate(all="ignore"):
            residuals = (self.y - self.values(b)) * self.roots
            squares = float(residuals @ residuals)
        return residuals, squares if np.isfinite(squares) else np.inf

    def jacobian(self, b: Floats) -> Floats:
        matrix = program.jacobian(self.formula.program, self.columns, b, len(self.y))
        return np.clip(matrix, -1e140, 1e140) * self.roots[:, None]


@dataclass(frozen=True, eq=False)
class Estimate:
    b: Floats
    squares: float
    damping: float = 0.0
    converged: bool = False


def marquardt(fit: CurveFit, b: Floats, max_iter: int, tol: float) -> list[Estimate]:
    """The start and every step, until one gains less than `tol` of the sum of squares."""
    with np.errstate(all="ignore"):
        return [Estimate(b, fit.residuals(b)[1]), *islice(_steps(fit, b, tol), max_iter)]


def _steps(fit: CurveFit, b: Floats, tol: float) -> Iterator[Estimate]:
    residuals, squares = fit.residuals(b)
    scales, radius = np.zeros(len(b)), 0.0
    while True:
        J = fit.jacobian(b)
        scales = np.maximum(scales, np.linalg.norm(J, axis=0))
        D = np.where(scales > 0, scales, 1.0)
        U, singular, Vt = np.linalg.svd(J / D, full_matrices=False)
        real = singular > 1e-15 * singular[0]
        singular, Vt, reachable = singular[real], Vt[real], residuals @ U[:, real]
        radius = radius or float(np.linalg.norm(D * b)) or np.sqrt(squares)
        while True:
            damping = _damping(singular, reachable, radius)
            step = singular * reachable / (singular**2 + damping)
            promised = (singular * step) @ (2 * reachable - singular * step)
            if not promised > 1e-16 * squares:
                yield Estimate(b, squares, 0.0, converged=True)
                return
            trial = b + step @ Vt / D
            new_residuals, new_squares = fit.residuals(trial)
            kept = (squares - new_squares) / promised
            length = float(np.linalg.norm(step))
            radius = length / 4 if kept < 0.25 else max(radius, 2 * length * (kept > 0.75))
            if kept > 1e-4 and np.isfinite(trial).all():
                break
            radius = min(radius, length / 4)
        converged = bool(kept > 0.25 and squares - new_squares <= tol * squares)
        b, residuals, squares = trial, new_residuals, new_squares
        yield Estimate(b, squares, damping, converged)
        if converged:
            return


def _damping(singular: Floats, reachable: Floats, radius: float) -> float:
    """The μ that makes the step about as long as `radius`, or 0 if it is already shorter.

    1/length is nearly linear in μ, so Newton's method needs only a few rounds.
    """
    damping = 0.0
    for _ in range(30):
        curvature = singular**2 + damping
        step = singular * reachable / curvature
        length = np.sqrt(step @ step)
        if not length > 1.05 * radius:
            break
        damping += (length / radius - 1) * length**2 / (step @ (step / curvature))
    return float(damping)
