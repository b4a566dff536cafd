"""Ordinary least squares: the β that makes Σ w·(y - β₀ - x·β)² smallest."""

from collections.abc import Sequence

from mltui import Algorithm, Dataset, Finding, Floats, View, param
from mltui_builtin.linear.inference import least_squares_views
from mltui_builtin.linear.least_squares import LeastSquares, left_out
from mltui_builtin.linear.linear_model import LinearModel
from mltui_builtin.linear.moments import Moments


class LeastSquaresModel(LinearModel):
    fit_intercept: bool

    def views(self, data: Dataset) -> Sequence[View]:
        return least_squares_views(_solve(data, self.fit_intercept), data.target)

    def findings(self, data: Dataset) -> Sequence[Finding]:
        return _solve(data, self.fit_intercept).findings()


class Linear(Algorithm):
    """Fit the line, or plane, with the smallest sum of squared residuals."""

    name = "linear"
    title = "Linear regression"
    tasks = ("regression",)
    sklearn = "LinearRegression"
    cost = 0
    takes_weights = True
    thread_safe = True

    fit_intercept: bool = param(
        True, symbol="β₀", help="Fit a constant term. Without it the line passes through zero."
    )

    def fit(self, data: Dataset) -> LeastSquaresModel:
        solution = _solve(data, self.fit_intercept)
        return LeastSquaresModel(solution.coef, solution.intercept, self.fit_intercept)

    def leave_one_out(self, data: Dataset) -> Floats | None:
        solution = _solve(data, self.fit_intercept)
        return left_out(data, solution.residuals(), solution.leverage(), self.fit)


def _solve(data: Dataset, fit_intercept: bool) -> LeastSquares:
    return LeastSquares(Moments.of(data, fit_intercept), data.features)
