"""Our implementation of XGBoost's method: gradient boosting with penalised trees.

With G the sum of a node's residuals (negative gradients) and H the sum of its hessians:

    similarity = G²/(H + λ)        gain = left + right − parent        leaf = η G/(H + λ)

A split is made only if its gain exceeds γ, and α first moves G toward zero.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from mltui import Dataset, Step, Tree, format_number, param
from mltui_builtin.frames import frames
from mltui_builtin.trees.boosting import BoostedModel, Booster, boosted_model
from mltui_builtin.trees.boosting_steps import round_steps
from mltui_builtin.trees.family import TreeFamily
from mltui_builtin.trees.flat import FlatTrees
from mltui_builtin.trees.growth import Growth, Limits
from mltui_builtin.trees.rules import Phrases
from mltui_builtin.trees.settings import (
    learning_rate_param,
    max_bins_param,
    rounds_param,
    subsample_param,
)

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_DETAILED_TREES = 3
_SPLITS_SHOWN = 16
_ROUNDS_SHOWN = 70


class XGBoost(TreeFamily):
    """Gradient boosting whose trees are chosen by a penalised similarity score."""

    name = "xgboost"
    title = "XGBoost"
    sklearn = "xgboost.XGBClassifier, xgboost.XGBRegressor"
    cost = 4

    n_estimators: int = rounds_param()
    learning_rate: float = learning_rate_param()
    max_depth: int = param(
        6, low=1, high=10_000, grid=(2, 3, 4, 6, 8), help="The most splits in one chain."
    )
    reg_lambda: float = param(
        1.0, low=0, high=1e12, log=True, symbol="λ", help="Shrinks leaves, small ones the most."
    )
    reg_alpha: float = param(
        0.0, low=0, log=True, symbol="α", help="Taken off the size of each leaf's residual sum."
    )
    gamma: float = param(
        0.0, low=0, log=True, symbol="γ", help="The gain that a split must exceed."
    )
    min_child_weight: float = param(
        1.0, low=0, log=True, help="The least sum of hessians in a leaf; for a number, of rows."
    )
    subsample: float = subsample_param()
    colsample_bytree: float = param(
        1.0, above=0, high=1, step=0.1, help="The share of the columns that each tree draws."
    )
    max_bins: int | Literal["auto"] = max_bins_param()

    def _booster(self) -> Booster:
        limits = Limits(
            "gradient",
            self.max_depth,
            min_weight=self.min_child_weight,
            l2=self.reg_lambda,
            l1=self.reg_alpha,
            min_gain=self.gamma,
        )
        shares = self.subsample, self.colsample_bytree
        # With many classes XGBoost doubles the hessian, since all the scores move at once.
        return Booster(limits, self.n_estimators, self.learning_rate, *shares, curvature=2.0)

    def fit_binned(self, data: Dataset, bins: Bins) -> BoostedModel:
        return boosted_model(self._booster().grow(data, bins), data, {})

    def steps(self, data: Dataset) -> Iterator[Step]:
        grown, phrases = list(self._booster().grow(data, self.binned(data))), Phrases(data)
        model = boosted_model(grown, data, {})
        rounds = round_steps(model, data, self.learning_rate, _ROUNDS_SHOWN)
        yield next(rounds)[1]
        for t, growth in enumerate(grown[:_DETAILED_TREES]):
            name, splits = f"Tree {t + 1}", growth.splits()
            if data.n_classes > 2:
                name += f" (for {data.classes[t]})"
            for made in frames(len(splits), _SPLITS_SHOWN) or [0]:
                so_far = growth.first(made)
                trees = FlatTrees.joined([*(done.tree for done in grown[:t]), so_far.tree])
                caption = f"{name} stays one leaf: no split is allowed with a gain above γ."
                if made:
                    node = splits[made - 1]
                    condition = phrases.sides(growth.tree, node)[0]
                    caption = f"{name} splits by {condition}. {self._arithmetic(growth, node)}"
                partial = replace(model, trees=trees)
                yield Step(partial, caption, [self._rules(so_far, name, phrases)])
        yield from (step for size, step in rounds if size * len(model.start) > _DETAILED_TREES)

    def _similarity(self, growth: Growth, node: int) -> str:
        pull = max(abs(growth.total[node]) - self.reg_alpha, 0.0)
        # Residuals about their own mean sum to zero, but for rounding.
        pull *= pull > 1e-9 * abs(growth.total).max()
        return format_number(pull**2 / (growth.weight[node] + self.reg_lambda))

    def _arithmetic(self, growth: Growth, node: int) -> str:
        left = int(growth.tree.left[node])
        a, b, parent = (self._similarity(growth, i) for i in (left, left + 1, node))
        total = growth.total[left]
        pull = total - min(max(total, -self.reg_alpha), self.reg_alpha)
        n = format_number
        return (
            f"Similarities {a} + {b} − {parent} give a gain of {n(growth.gain[node])}, above "
            f"γ = {n(self.gamma)}. The left leaf adds {n(self.learning_rate)} × {n(pull)}/"
            f"({n(growth.weight[left])} + {n(self.reg_lambda)}) = {n(growth.tree.value[left, 0])}."
        )

    def _rules(self, growth: Growth, title: str, phrases: Phrases) -> Tree:
        def outcome(node: int) -> str:
            if growth.tree.left[node] != node:
                return f"gain {format_number(growth.gain[node], 3)}"
            value = format_number(growth.tree.value[node, 0], 3)
            return f"adds {value}, similarity {self._similarity(growth, node)}"

        return phrases.rules(growth.tree, title, outcome)
