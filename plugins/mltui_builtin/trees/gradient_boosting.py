"""Gradient boosting: start from the average, fit a tree to the residuals, add a little of it.

    F₀ = mean(y)        Fₘ = Fₘ₋₁ + η × tree fitted to y − Fₘ₋₁

For classes F is the log-odds, and the residual is y − p. The loop itself is in `boosting.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from mltui import Dataset, Step, param
from mltui_builtin.trees.boosting import BoostedModel, Booster, boosted_model
from mltui_builtin.trees.boosting_steps import round_steps
from mltui_builtin.trees.family import TreeFamily
from mltui_builtin.trees.growth import Limits, row_counts
from mltui_builtin.trees.settings import (
    learning_rate_param,
    max_bins_param,
    rounds_param,
    subsample_param,
)

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_LEAST_HESSIAN = 1e-3  # A leaf of rows that are already certain would divide by almost nothing.


class GradientBoosting(TreeFamily):
    """Add trees one by one, each fitted to the errors that the others leave."""

    name = "gradient_boosting"
    title = "Gradient boosting"
    sklearn = "HistGradientBoostingClassifier, HistGradientBoostingRegressor"
    cost = 4

    n_estimators: int = rounds_param()
    learning_rate: float = learning_rate_param()
    max_leaf_nodes: int | Literal["auto"] | None = param(
        "auto",
        low=2,
        high=20_000,
        log=True,
        grid=(4, 8, 16, 32),
        help="The most leaves in a tree. Auto is one for every 100 rows, from 8 to 31.",
    )
    min_samples_leaf: int | Literal["auto"] = param(
        "auto",
        low=1,
        high=1e9,
        log=True,
        help="The fewest rows in a leaf. Auto is one for every 50 rows, up to 20.",
    )
    subsample: float = subsample_param()
    max_depth: int | None = param(None, low=1, high=10_000, help="The most splits in one chain.")
    max_bins: int | Literal["auto"] = max_bins_param()

    def fit_binned(self, data: Dataset, bins: Bins) -> BoostedModel:
        rows, leaves, least = (
            int(row_counts(data).sum()),
            self.max_leaf_nodes,
            self.min_samples_leaf,
        )
        if leaves == "auto":
            leaves = min(max(rows // 100, 8), 31)
        if least == "auto":
            least = min(max(rows // 50, 1), 20)
        row_weight = 1.0 if data.weights is None else float(data.weights.sum()) / rows
        floor = _LEAST_HESSIAN * row_weight if data.n_classes else 0.0
        limits = Limits("gradient", self.max_depth, leaves, least, floor)
        booster = Booster(limits, self.n_estimators, self.learning_rate, self.subsample)
        grown = booster.grow(data, bins)
        return boosted_model(grown, data, {"max_leaf_nodes": leaves, "min_samples_leaf": least})

    def steps(self, data: Dataset) -> Iterator[Step]:
        model = self.fit_binned(data, self.binned(data))
        return (step for _, step in round_steps(model, data, self.learning_rate))
