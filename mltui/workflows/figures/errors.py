"""Figures of a regression's errors."""

from statistics import NormalDist

import numpy as np

from mltui.checks.assumptions import Residuals
from mltui.contract.arrays import Floats, Ints
from mltui.contract.views import Bars, Plot, Series
from mltui.evaluation.metrics import Outcomes
from mltui.workflows.figures.framing import padded_span, sample_of

_QUANTILES = 400


def predicted_plot(rows: Outcomes, target: str) -> Plot:
    some = sample_of(len(rows.actual))
    ends = padded_span(rows.actual)
    series = [
        Series("", rows.actual[some], rows.predicted[some], "points"),
        Series("perfect", ends, ends, color=1),
    ]
    return Plot("Predicted against actual", f"actual {target}", "predicted", series)


def residuals_plot(rows: Outcomes, target: str) -> Plot:
    series = _with_trend(rows.predicted, rows.errors)
    series.append(Series("", padded_span(rows.predicted), (0, 0), "guide"))
    return Plot("Residuals against fitted", f"predicted {target}", "actual − predicted", series)


def scale_plot(rows: Outcomes, target: str) -> Plot:
    size = np.sqrt(np.abs(rows.errors) / (rows.errors.std() or 1))
    series = _with_trend(rows.predicted, size)
    return Plot("Scale and location", f"predicted {target}", "√|residual / SD|", series)


def qq_plot(rows: Outcomes, _: str) -> Plot:
    errors = np.sort(rows.errors - rows.errors.mean()) / (rows.errors.std() or 1)
    # Evenly spaced on the normal axis, so that the tails keep all their points.
    normal = NormalDist()
    reach = normal.inv_cdf(1 - 0.5 / len(errors))
    shares = np.array([normal.cdf(z) for z in np.linspace(-reach, reach, _QUANTILES)])
    ranks = np.unique((shares * len(errors)).astype(np.int64).clip(0, len(errors) - 1))
    expected = [normal.inv_cdf((rank + 0.5) / len(errors)) for rank in ranks.tolist()]
    ends = (-reach, reach)
    series = [
        Series("normal", ends, ends, color=1),
        Series("residuals", expected, errors[ranks], color=0),
    ]
    return Plot("Normal Q-Q", "normal quantile", "residual / SD", series)


def order_plot(fit: Residuals) -> Plot:
    series = _with_trend(np.arange(1.0, len(fit.errors) + 1), fit.in_order)
    order = "the file" if fit.times is None else "time"
    return Plot("Residuals in order", f"row, in the order of {order}", "residual", series)


def leverage_plot(fit: Residuals, file_rows: Ints) -> Plot:
    leverage, distance = fit.influence.leverage, fit.cooks_distance
    errors = fit.errors / np.sqrt((fit.variance or 1) * np.maximum(1 - leverage, 1e-9))
    some, worst = sample_of(len(errors)), np.argsort(-distance)[:3]
    series = [
        Series("", leverage[some], errors[some], "points"),
        Series("most influential", leverage[worst], errors[worst], "marks", color=1),
    ]
    named = ", ".join(f"row {int(file_rows[row]) + 1} ({distance[row]:.2g})" for row in worst)
    note = f"Largest Cook's distances: {named}."
    return Plot("Leverage", "leverage", "standardised residual", series, note=note)


def vif_bars(fit: Residuals) -> Bars:
    order = np.argsort(-fit.vif)
    labels = [fit.influence.terms[j] for j in order]
    return Bars("Variance inflation", labels, fit.vif[order], "VIF; above 10 is high")


def _with_trend(x: Floats, y: Floats) -> list[Series]:
    """The points, and their mean in each of a few equal groups from left to right."""
    some = sample_of(len(x))
    groups = np.array_split(np.argsort(x), min(max(len(x) // 15, 1), 12))
    trend = [[float(values[group].mean()) for group in groups] for values in (x, y)]
    return [Series("", x[some], y[some], "points"), Series("trend", trend[0], trend[1], color=1)]
