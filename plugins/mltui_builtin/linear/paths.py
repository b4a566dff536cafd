"""The figure of coefficients against λ, which ridge, lasso and elastic net share."""

from collections.abc import Sequence

import numpy as np

from mltui import Feature, Floats, Plot, Series, format_number

_LABELLED = 6
_DRAWN = 40
_COLORS = 8  # With so few columns, each keeps its own colour from one plot to the next.


def path_plot(
    alphas: Floats, coefs: Floats, sd: Floats, features: Sequence[Feature], alpha: float
) -> Plot:
    """`coefs` is (alphas, columns). Each is drawn times its column's `sd`, to be comparable."""
    effects = coefs * sd
    order = np.argsort(-np.abs(effects).mean(axis=0), kind="stable")[:_DRAWN]
    order = order[effects[:, order].any(axis=0)]
    series = [Series("", alphas, effects[:, j], "guide") for j in order[_LABELLED:]]
    reach = [effects.min(initial=0), effects.max(initial=0)]
    series.append(Series("", [alpha, alpha], reach, "guide"))
    series += [
        Series(
            features[j].name, alphas, effects[:, j], color=j if len(features) <= _COLORS else rank
        )
        for rank, j in enumerate(order[:_LABELLED].tolist())
    ]
    note = f"The upright line is this fit, λ = {format_number(alpha)}."
    return Plot(
        "Coefficient path", "λ", "coefficient × SD", series, log_x=True, name="path", note=note
    )


def round_grid(low: float, high: float, count: int) -> list[float]:
    """Values spaced evenly in the logarithm, to two digits so that they can be typed."""
    return [float(f"{min(value, 1e100):.2g}") for value in np.geomspace(low, high, count)]
