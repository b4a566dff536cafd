"""What lasso and elastic net share: both select columns, and differ only in their penalty."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, Self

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
    as_dense,
    counted,
    format_number,
    param,
)
from mltui_builtin.linear.coordinate_descent import coordinate_descent
from mltui_builtin.linear.linear import Linear
from mltui_builtin.linear.linear_model import LinearModel
from mltui_builtin.linear.moments import Moments
from mltui_builtin.linear.paths import path_plot

_DEFAULT_SWEEPS = 10_000
_SWEEPS_SHOWN = 20


class SelectionModel(LinearModel):
    """`l1` and `l2` are the two penalties, and `chosen` holds what `auto` came to."""

    l1: float
    l2: float
    chosen: dict[str, Value]
    sweeps: int
    converged: bool

    def views(self, data: Dataset) -> Sequence[View]:
        path = Deferred("Coefficient path", lambda: self._path(data), name="path")
        return [*super().views(data), path]

    def caveat(self) -> str:
        kept = np.count_nonzero(self.coef)
        return f"The penalty keeps {kept:,} of {counted(len(self.coef), 'column')}."

    def settings_used(self) -> dict[str, Value]:
        return self.chosen

    def findings(self, data: Dataset) -> Sequence[Finding]:
        if not self.converged:
            message = (
                f"The coefficients were still moving after {counted(self.sweeps, 'sweep')}. "
                "Raise max_iter or alpha."
            )
            return [Finding("not_converged", message, lesson="lasso")]
        if not self.coef.any() and (top := largest_useful(Moments.of(data))) > 0:
            share = self.l1 / (self.l1 + self.l2)
            message = (
                "The penalty has set every coefficient to zero, so the model predicts the mean. "
                f"Columns come in below alpha = {format_number(top / share if share else top)}."
            )
            return [Finding("all_zero", message, lesson="lasso")]
        return []

    def _path(self, data: Dataset) -> Plot:
        moments, alpha = Moments.of(data), self.l1 + self.l2
        share = self.l1 / alpha
        top = largest_useful(moments) / max(share, 1e-3) or alpha
        alphas = np.geomspace(max(top, alpha) * 1.2, min(top / 1e3, alpha), 50)
        coefs = [np.zeros(moments.width)]
        for a in alphas.tolist():
            penalties = a * share, a * (1 - share)
            coefs.append(coordinate_descent(moments, *penalties, _DEFAULT_SWEEPS, coefs[-1]).coef)
        return path_plot(alphas, np.array(coefs[1:]), moments.sd, data.features, alpha)


class Selection(Algorithm):
    """A subclass gives the penalties, and what its automatic settings came to."""

    tasks = ("regression",)
    cost = 1
    wants_scaled = True
    takes_weights = True
    thread_safe = True
    compiled = True

    def penalties(self, moments: Moments) -> tuple[float, float]:
        """(l1, l2) in ‖y - Xβ‖²/(2n) + l1·Σ|β| + (l2/2)·Σβ²."""
        raise NotImplementedError

    def chosen(self, l1: float, l2: float) -> dict[str, Value]:
        raise NotImplementedError

    @property
    def max_sweeps(self) -> int:
        return int(self.settings["max_iter"] or 0)

    def fit(self, data: Dataset) -> LinearModel:
        return self._fit(data, Moments.of(data), self.max_sweeps)

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[Floats]:
        """Down the path from the largest penalty, each fit starting where the last ended."""
        moments = Moments.of(train)
        penalties = [candidate.penalties(moments) for candidate in candidates]
        coefs, intercepts = np.empty((len(candidates), moments.width)), np.empty(len(candidates))
        start: Floats | None = None
        for index in sorted(range(len(candidates)), key=penalties.__getitem__, reverse=True):
            # Where a fit stops early, it matters where it started.
            sweeps = candidates[index].max_sweeps
            warm = start if sweeps >= _DEFAULT_SWEEPS else None
            model = candidates[index]._fit(train, moments, sweeps, warm)
            coefs[index], intercepts[index], start = model.coef, model.intercept, model.coef
        predictions: Floats = coefs @ as_dense(X).T + intercepts[:, None]
        return list(predictions)

    def steps(self, data: Dataset) -> Iterator[Step]:
        moments = Moments.of(data)
        final = self._fit(data, moments, self.max_sweeps)
        if not isinstance(final, SelectionModel):
            yield Step(final, "With no penalty this is least squares, solved at once.")
            return
        for count in [*range(min(final.sweeps, _SWEEPS_SHOWN)), final.sweeps]:
            model = final if count == final.sweeps else self._fit(data, moments, count)
            coef = model.coef
            error = moments.residual_squares(coef) / (2 * moments.total)
            penalty = final.l1 * np.abs(coef).sum() + final.l2 * (coef @ coef) / 2
            # Both are rounded at one place, so that the sum holds as it is printed.
            places = 4 - Decimal(float(error + penalty)).adjusted()
            error, penalty = (round(float(part), places) for part in (error, penalty))
            caption = (
                f"{f'Sweep {count}' if count else 'Start'}: half the MSE {error:,.12g} + "
                f"penalty {penalty:,.12g} = {error + penalty:,.12g}. "
                f"Coefficients at zero: {np.count_nonzero(coef == 0)} of {len(coef)}."
            )
            yield Step(model, caption)

    def _fit(
        self, data: Dataset, moments: Moments, sweeps: int, start: Floats | None = None
    ) -> LinearModel:
        l1, l2 = self.penalties(moments)
        if l1 == l2 == 0:
            return Linear().fit(data)
        end = coordinate_descent(moments, l1, l2, sweeps, start)
        line = end.coef, moments.intercept(end.coef)
        return SelectionModel(*line, l1, l2, self.chosen(l1, l2), end.sweeps, end.converged)


def alpha_param(about: str) -> Any:
    return param("auto", low=0, high=1e100, log=True, symbol="λ", help=about)


def max_iter_param() -> Any:
    about = "The most sweeps, each of which updates the coefficients one at a time."
    return param(_DEFAULT_SWEEPS, low=1, high=10_000_000, log=True, help=about)


def largest_useful(moments: Moments) -> float:
    """The L1 penalty from which every coefficient is zero: max |xᵀy|/n."""
    return float(np.abs(moments.xy[moments.varies]).max(initial=0)) / moments.total


def automatic_strength(moments: Moments) -> float:
    """A penalty for a target with an SD of 1: light, and heavier as columns outnumber rows."""
    crowding = int(moments.varies.sum()) / moments.total
    return min(0.002 + 0.01 * crowding, 0.05)


def target_sd(moments: Moments) -> float:
    return float(np.sqrt(moments.yy / moments.total)) or 1.0
