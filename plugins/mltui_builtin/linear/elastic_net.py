"""Elastic net: minimise Σ w·(y - β₀ - x·β)²/(2n) + λ·ρ·Σ|β| + λ·(1 - ρ)/2·Σβ².

The L1 part is in the target's units and the L2 part is not, so no one λ and ρ suit a target in both
dollars and millions. `alpha=auto` therefore mixes them for the standardised target, and reports
the λ and ρ that give the same fit on the target as it is.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from mltui import Dataset, Value, param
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


class ElasticNet(Selection):
    """Both penalties at once: it selects as lasso does, and keeps correlated columns together."""

    name = "elastic_net"
    title = "Elastic net"
    sklearn = "ElasticNet"

    alpha: float | Literal["auto"] = alpha_param(
        "How hard to shrink. auto is a light penalty on the standardised target."
    )
    l1_ratio: float = param(
        0.5, low=0, high=1, step=0.1, symbol="ρ", help="The mix: 1 is lasso, and 0 is ridge."
    )
    max_iter: int = max_iter_param()

    def penalties(self, moments: Moments) -> tuple[float, float]:
        if self.alpha == "auto":
            strength = automatic_strength(moments)
            return strength * self.l1_ratio * target_sd(moments), strength * (1 - self.l1_ratio)
        return self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio)

    def chosen(self, l1: float, l2: float) -> dict[str, Value]:
        return {"alpha": l1 + l2, "l1_ratio": l1 / (l1 + l2)} if self.alpha == "auto" else {}

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        # It must reach down to where both parts are light, whatever the target's units.
        top = largest_useful(Moments.of(data)) or 1.0
        return {"alpha": round_grid(min(top, 1) / 1e3, top / 3, 8), "l1_ratio": (0.2, 0.7, 1.0)}
