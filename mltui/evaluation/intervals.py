"""Prediction intervals for any regression model, from its own out-of-fold errors."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mltui.contract.arrays import Floats
from mltui.evaluation.metrics import Outcomes

COVERAGE = 0.9
_ROWS_A_BAND = 100
_MOST_BANDS = 10


@dataclass(frozen=True, eq=False)
class Intervals:
    """For each band of predictions between `edges`, the errors that 90% of its rows stay within.

    Errors usually grow with the prediction, so one width for all rows would be too wide for the
    small ones and too narrow for the large.
    """

    edges: Floats
    below: Floats
    above: Floats

    @classmethod
    def learn(cls, held_out: Outcomes) -> Self:
        predicted = held_out.predicted
        bands = min(max(len(predicted) // _ROWS_A_BAND, 1), _MOST_BANDS)
        ordered = np.sort(predicted)
        edges: list[float] = []
        start = 0
        # Tied predictions, as from a tree, may leave a band too small; it then joins the next.
        for edge in np.quantile(predicted, np.arange(1, bands) / bands):
            end = int(np.searchsorted(ordered, edge))
            if min(end - start, len(ordered) - end) >= _ROWS_A_BAND / 2:
                edges.append(edge)
                start = end
        band = np.searchsorted(edges, predicted, side="right")
        limits = np.array([_limits(held_out.errors[band == b]) for b in range(len(edges) + 1)])
        return cls(np.array(edges), limits[:, 0].copy(), limits[:, 1].copy())

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        band = np.searchsorted(self.edges, predicted, side="right")
        return predicted + self.below[band], predicted + self.above[band]


def _limits(errors: Floats) -> tuple[float, float]:
    """The order statistics between which a new error falls with the wanted probability."""
    ordered = np.sort(errors)
    outside = max(math.floor(round((len(errors) + 1) * (1 - COVERAGE) / 2, 9)) - 1, 0)
    return min(ordered[outside], 0.0), max(ordered[-1 - outside], 0.0)
