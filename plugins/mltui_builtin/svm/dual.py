"""The one problem behind classification and regression, which every solver here solves.

The machine is f(x) = Σ βᵢ K(xᵢ, x) + b. Its coefficients maximise

    Σ βᵢ tᵢ − ε Σ |βᵢ| − ½ Σᵢ Σⱼ βᵢ βⱼ K(xᵢ, xⱼ)    with Σ βᵢ = 0 and lowᵢ ≤ βᵢ ≤ highᵢ.

For two classes t is ±1, ε is 0, and βᵢ (the textbook's yᵢαᵢ) lies between 0 and tᵢ·C. For
regression t is the target and βᵢ lies between −C and C. A row's weight multiplies its C.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mltui import Floats

TOLERANCE = 1e-3
"""How far a row may be from its optimality condition, in margins or the target's deviations."""


@dataclass(frozen=True, eq=False)
class Problem:
    target: Floats
    low: Floats
    high: Floats
    epsilon: float

    @classmethod
    def of_classes(cls, signs: Floats, costs: Floats) -> Self:
        bound = signs * costs
        return cls(signs, np.minimum(bound, 0), np.maximum(bound, 0), 0.0)

    def part(self, rows: Any, cost_factor: float = 1.0) -> Self:
        low, high = self.low[rows] * cost_factor, self.high[rows] * cost_factor
        return type(self)(self.target[rows], low, high, self.epsilon)


@dataclass(frozen=True, eq=False)
class Solution:
    """`scores` is f on the training rows. A linear machine also has `weights`, w = Σ βᵢ xᵢ."""

    beta: Floats
    intercept: float
    scores: Floats
    converged: bool
    weights: Floats | None = None
