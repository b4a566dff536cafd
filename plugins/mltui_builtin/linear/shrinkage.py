"""Three ways to solve the ridge equations (XcᵀXc + λI)·β = Xcᵀyc, for λ > 0."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mltui import Floats
from mltui_builtin.linear.moments import Moments

_SMALLEST_RATIO = 1e-8  # Of eigenvalues. Below it, a Gram matrix has lost too many digits.


class RidgeEquations:
    """Wide data solves the smaller system (XcXcᵀ + λI)·a = yc instead, and then β = Xcᵀa."""

    def __init__(self, moments: Moments) -> None:
        self.moments = moments
        if moments.wide:
            Xc = moments.centred[:, :-1]
            self.gram, self.right = Xc @ Xc.T, moments.centred[:, -1]
        else:
            self.gram, self.right = moments.gram, moments.xy

    def solve(self, alpha: float) -> Floats:
        """β for one λ."""
        system = self.gram + alpha * np.eye(len(self.gram))
        lengths = np.sqrt(system.diagonal())
        system /= np.outer(lengths, lengths)
        if (
            alpha > _SMALLEST_RATIO * self.gram.diagonal().max(initial=0)
            or np.linalg.eigvalsh(system)[0] > _SMALLEST_RATIO
        ):
            return self._coef(np.linalg.solve(system, self.right / lengths) / lengths)
        singular, Vt, projection = self.svd
        return (singular / (singular**2 + alpha) * projection) @ Vt

    def along_path(self, alpha: float) -> Floats:
        """The same β, from one factorisation for every λ: V·(Vᵀb / (eigenvalues + λ))."""
        values, vectors, projection = self._eigen
        if not len(values) or values[0] + alpha < _SMALLEST_RATIO * values[-1]:
            return self.solve(alpha)
        return self._coef(vectors @ (projection / (values + alpha)))

    @cached_property
    def svd(self) -> tuple[Floats, Floats, Floats]:
        """Of Xc = U·S·Vᵀ: the diagonal of S, Vᵀ, and Uᵀyc. Directions that are noise are cut."""
        R = self.moments.factor
        U, singular, Vt = np.linalg.svd(R[:, :-1], full_matrices=False)
        real = singular > 1e-14 * (np.abs(Vt) @ np.sqrt(self.moments.squares))
        return singular[real], Vt[real], R[:, -1] @ U[:, real]

    @cached_property
    def _eigen(self) -> tuple[Floats, Floats, Floats]:
        values, vectors = np.linalg.eigh(self.gram)
        return values, vectors, self.right @ vectors

    def _coef(self, solution: Floats) -> Floats:
        return solution @ self.moments.centred[:, :-1] if self.moments.wide else solution


def conjugate_descent(moments: Moments, alpha: float) -> Iterator[tuple[Floats, bool]]:
    """β after each step, and whether it has converged. It goes on until it has.

    Each step goes downhill as far as helps, along a direction that undoes no earlier step.
    """
    curvature = np.where(moments.varies, moments.squares + alpha, np.inf)
    coef, downhill = np.zeros(moments.width), moments.xy
    direction = downhill / curvature
    slope = float(downhill @ direction)
    enough = 1e-20 * slope
    if slope == 0:
        yield coef, True
    while slope > enough:
        bend = moments.times(direction) + alpha * direction
        length = slope / (direction @ bend)
        coef, downhill = coef + length * direction, downhill - length * bend
        before, slope = slope, float(downhill @ (downhill / curvature))
        direction = downhill / curvature + slope / before * direction
        yield coef, slope <= enough
