"""Ridge regression: minimise Σ w·(y - β₀ - x·β)² + λ·Σβ².

Centring takes the intercept out of the penalty, and leaves β = (XᵀX + λI)⁻¹·Xᵀy.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, Self

import numpy as np

from mltui import (
    Algorithm,
    Dataset,
    Deferred,
    Finding,
    Floats,
    Plot,
    Step,
    Value,
    View,
    counted,
    format_number,
    param,
)
from mltui_builtin.frames import thinned
from mltui_builtin.linear.least_squares import left_out, leverage
from mltui_builtin.linear.linear import Linear
from mltui_builtin.linear.linear_model import LinearModel
from mltui_builtin.linear.moments import Moments
from mltui_builtin.linear.paths import path_plot, round_grid
from mltui_builtin.linear.shrinkage import RidgeEquations, conjugate_descent


class RidgeModel(LinearModel):
    alpha: float
    iterations: int = 0
    converged: bool = True

    def views(self, data: Dataset) -> Sequence[View]:
        path = Deferred("Coefficient path", lambda: self._path(data), name="path")
        return [*super().views(data), path]

    def caveat(self) -> str:
        return "These are shrunk towards zero, so they have no standard errors."

    def findings(self, data: Dataset) -> Sequence[Finding]:
        if self.converged:
            return []
        message = (
            f"The descent had not settled after {counted(self.iterations, 'step')}. "
            "Raise max_iter, or use solver=direct."
        )
        return [Finding("not_converged", message, lesson="ridge")]

    def _path(self, data: Dataset) -> Plot:
        moments = Moments.of(data)
        equations, half, alpha = RidgeEquations(moments), _halving(moments), self.alpha or 1e-6
        alphas = np.geomspace(min(half / 1e4, alpha), max(half * 1e3, alpha), 50)
        coefs = np.array([equations.along_path(alpha) for alpha in alphas])
        return path_plot(alphas, coefs, moments.sd, data.features, alpha)


class Ridge(Algorithm):
    """Least squares with a penalty on squared coefficients, which shrinks them all."""

    name = "ridge"
    title = "Ridge regression"
    tasks = ("regression",)
    sklearn = "Ridge"
    cost = 0
    wants_scaled = True
    takes_weights = True
    thread_safe = True

    alpha: float = param(
        1.0, low=0, high=1e100, log=True, symbol="λ", help="How hard to shrink. 0 is least squares."
    )
    solver: Literal["direct", "descent"] = param(
        "direct", help="Use the closed form, or approach it by conjugate gradient steps."
    )
    max_iter: int = param(
        1000, low=1, high=1_000_000, log=True, help="The most steps. Only descent takes any."
    )

    def fit(self, data: Dataset) -> LinearModel:
        if self.solver == "descent":
            return deque(self._descend(Moments.of(data)), 1).pop()
        if self.alpha == 0:
            return Linear().fit(data)
        moments = Moments.of(data)
        return self._model(moments, RidgeEquations(moments).solve(self.alpha))

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[Floats]:
        equations = RidgeEquations(Moments.of(train))
        for candidate in candidates:
            if candidate.solver == "direct" and candidate.alpha > 0:
                coef = equations.along_path(candidate.alpha)
                yield candidate._model(equations.moments, coef).predict(X)
            else:
                yield candidate.fit(train).predict(X)

    def leave_one_out(self, data: Dataset) -> Floats | None:
        if self.solver == "descent":
            return None
        if self.alpha == 0:
            return Linear().leave_one_out(data)
        equations = RidgeEquations(Moments.of(data))
        singular, Vt, _ = equations.svd
        hat = leverage(equations.moments, Vt.T / np.sqrt(singular**2 + self.alpha))
        model = self._model(equations.moments, equations.solve(self.alpha))
        return left_out(data, data.y - model.predict(data.X), hat, self.fit)

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        half = _halving(Moments.of(data))
        return {"alpha": round_grid(half / 1e5, half * 10, 19)}

    def steps(self, data: Dataset) -> Iterator[Step]:
        moments = Moments.of(data)
        models = list(self._descend(moments)) if self.solver == "descent" else [self.fit(data)]
        for index in thinned(len(models)):
            coef = models[index].coef
            squares, penalty = moments.residual_squares(coef), self.alpha * float(coef @ coef)
            caption = (
                f"{f'Step {index + 1}' if self.solver == 'descent' else 'Solved at once'}: squared "
                f"residuals {format_number(squares)} + penalty {format_number(penalty)} "
                f"= {format_number(squares + penalty)}."
            )
            yield Step(models[index], caption)

    def _descend(self, moments: Moments) -> Iterator[RidgeModel]:
        steps = islice(conjugate_descent(moments, self.alpha), self.max_iter)
        for count, (coef, converged) in enumerate(steps, 1):
            yield RidgeModel(coef, moments.intercept(coef), self.alpha, count, converged)

    def _model(self, moments: Moments, coef: Floats) -> RidgeModel:
        return RidgeModel(coef, moments.intercept(coef), self.alpha)


def _halving(moments: Moments) -> float:
    """The λ that halves the coefficient of a typical column that is unrelated to the others."""
    return float(np.median(moments.squares[moments.varies])) if moments.varies.any() else 1.0
