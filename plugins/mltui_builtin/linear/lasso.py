"""Lasso: minimise Σ w·(y - β₀ - x·β)²/(2n) + λ·Σ|β|.

With the others fixed, a coefficient's best value is its least-squares one moved towards zero by a
set amount, and stopped there. That is what sets coefficients to exactly zero.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from mltui import Dataset, Value
from mltui_builtin.linear.moments import Moments
from mltui_builtin.linear.paths import round_grid
from mltui_builtin.linear.selection import (
    Selection,
    alpha_param,
    automatic_strength,
    largest_useful,
    max_iter_param,
    target_sd,
)


class Lasso(Selection):
    """Least squares with a penalty on absolute coefficients, which sets some to zero."""

    name = "lasso"
    title = "Lasso"
    sklearn = "Lasso"

    alpha: float | Literal["auto"] = alpha_param(
        "How hard to shrink, in the target's units. auto is a small share of its SD."
    )
    max_iter: int = max_iter_param()

    def penalties(self, moments: Moments) -> tuple[float, float]:
        if self.alpha == "auto":
            return automatic_strength(moments) * target_sd(moments), 0.0
        return self.alpha, 0.0

    def chosen(self, l1: float, l2: float) -> dict[str, Value]:
        return {"alpha": l1} if self.alpha == "auto" else {}

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        moments = Moments.of(data)
        top = largest_useful(moments) or 1.0
        return {"alpha": round_grid(top / (1e2 if moments.wide else 1e4), top, 20)}
