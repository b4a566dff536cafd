"""Probabilities from decision values, with no refitting and no change to the predicted class."""

from itertools import combinations

import numpy as np

from mltui import Floats

# A support vector on the margin was put there by the fit, and a new row like it would not be.
_TRUST_ON_MARGIN = 0.95
_ON_MARGIN = 0.02
_LEAST_SLOPE = 0.01
_ROWS_USED = 20_000


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """One machine for each pair (a, b). Its decision value is positive for b."""
    return list(combinations(range(n_classes), 2))


def fit_slope(margins: Floats, weights: Floats) -> float:
    """The A for which 1 / (1 + exp(−A·f)) best fits the training rows' margins, y·f.

    This is Platt's scaling without an offset, so that the odds are even on the boundary.
    """
    certain = max((weights.sum() + 1) / (weights.sum() + 2), _TRUST_ON_MARGIN)
    every = len(margins) // _ROWS_USED + 1
    margins, weights = margins[::every], weights[::every]
    wanted = np.where(np.abs(margins - 1) < _ON_MARGIN, _TRUST_ON_MARGIN, certain)
    weighted = weights * margins
    slope = 0.0
    for _ in range(40):
        p = (1 + np.tanh(slope / 2 * margins)) / 2
        step = weighted @ (wanted - p) / (weighted @ (margins * p * (1 - p)) + 1e-300)
        slope += step
        if step <= 1e-6 * slope:
            break
    return max(float(slope), _LEAST_SLOPE)


def couple(log_odds: Floats, n_classes: int) -> Floats:
    """(machines, rows) to (rows, classes). Each class is as likely as its worst defeat allows.

    So a class that wins all of its contests is always the most likely.
    """
    worst = np.zeros((n_classes, log_odds.shape[1]))
    for (a, b), odds in zip(pairs(n_classes), log_odds, strict=True):
        np.minimum(worst[a], -odds, out=worst[a])
        np.minimum(worst[b], odds, out=worst[b])
    shares: Floats = np.exp(worst - worst.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares.T
