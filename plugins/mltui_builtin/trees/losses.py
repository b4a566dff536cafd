"""The compiled arithmetic of boosting: probabilities, gradients, and AdaBoost's weighted median."""

import numpy as np
from numpy.typing import NDArray

from mltui import Floats, Ints, kernel
from mltui_builtin.compiling import LEAN, entry, inlined

_LEAST_CURVATURE = 1e-16


@inlined
def _exp(x: float) -> float:
    """eˣ for x ≤ 0, to 12 digits and at least e⁻⁴⁰. Unlike the library's, it vectorises."""
    small = (x if x > -40.0 else -40.0) * (1 / 256)
    series = 1 / 720 + small * (1 / 5040 + small * (1 / 40320 + small * (1 / 362880)))
    series = 1 / 6 + small * (1 / 24 + small * (1 / 120 + small * series))
    power = 1 + small * (1 + small * (1 / 2 + small * series))
    for _ in range(8):
        power *= power
    return power


@entry
def to_probabilities(scores: Floats, out: Floats, scratch: Floats) -> None:
    """The softmax over classes of `scores` (classes, rows); for a single score, the sigmoid."""
    if len(scores) == 1:
        for i in range(scores.shape[1]):
            odds = _exp(-abs(scores[0, i]))
            out[0, i] = (1.0 if scores[0, i] > 0 else odds) / (1 + odds)
        return
    highest, total = scratch[0], scratch[1]
    for top in range(0, scores.shape[1], len(total)):
        size = min(len(total), scores.shape[1] - top)
        for i in range(size):
            highest[i], total[i] = -np.inf, 0.0
        for k in range(len(scores)):
            given = scores[k, top:]
            for i in range(size):
                highest[i] = given[i] if given[i] > highest[i] else highest[i]
        for k in range(len(scores)):
            given, into = scores[k, top:], out[k, top:]
            for i in range(size):
                into[i] = _exp(given[i] - highest[i])
                total[i] += into[i]
        for k in range(len(scores)):
            into = out[k, top:]
            for i in range(size):
                into[i] /= total[i]


@entry
def gradients(
    predicted: Floats, y: Ints, label: int, curvature: float, weights: Floats, out: Floats
) -> None:
    """Write each row's weighted hessian and residual, in turn, into `out`.

    For the class `label` they are `curvature` × p(1 − p), and 1 − p or −p. For a number, `label`
    is -1, `predicted` holds ŷ − y, and they are 1 and y − ŷ. With no `weights`, rows count alike.
    """
    for i in range(len(predicted)):
        p, weight = predicted[i], weights[i] if len(weights) else 1.0
        hessian = max(curvature * p * (1 - p), _LEAST_CURVATURE) if label >= 0 else 1.0
        actual = 1.0 if label >= 0 and y[i] == label else 0.0
        out[2 * i], out[2 * i + 1] = weight * hessian, weight * (actual - p)


@kernel(**LEAN, fastmath={"reassoc"})
def median_ranks(ranks: NDArray[np.int32], says: Floats, most: int, out: NDArray[np.int64]) -> None:
    """For each row of `ranks` (rows, trees), the least rank with half the say at or below it.

    Bisecting on the rank needs no sorting, and each trial is one vectorised sum.
    """
    half = 0.0
    for say in says:
        half += say / 2
    for i in range(len(ranks)):
        low, high = 0, most
        while low < high:
            middle, below = (low + high) >> 1, 0.0
            for t in range(len(says)):
                below += says[t] * (ranks[i, t] <= middle)
            low, high = (low, middle) if below >= half else (middle + 1, high)
        out[i] = low
