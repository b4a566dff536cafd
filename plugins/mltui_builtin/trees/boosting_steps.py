"""The frames of a booster, one round at a time, with the residuals that each round leaves."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mltui import Dataset, Floats, Plot, Series, Step, as_dense, counted, format_number
from mltui_builtin.frames import frames
from mltui_builtin.trees.boosting import BoostedModel


def round_steps(
    model: BoostedModel, data: Dataset, rate: float, most: int = 100
) -> Iterator[tuple[int, Step]]:
    """The starting guess as round 0, and then about `most` of the rounds."""
    shown = {0, *frames(model.rounds, most)}
    sizes = sorted(shown | {size - 1 for size in shown if size})
    outputs, before, reach = len(model.start), 0.0, 0.0
    for size, (estimates, loss) in zip(sizes, model.stages(data, sizes), strict=True):
        residuals = _residuals(estimates, data)
        reach = max(reach, 1.05 * float(np.abs(residuals).max()))
        figure = [_residual_plot(residuals, data, reach or 1.0)] if size in shown else []
        if size == 0:
            caption = (
                f"{_opening(model, estimates)} The {model.loss_name} is {format_number(loss)}."
            )
            yield size, Step(_before_any_tree(model), caption, figure)
        elif size in shown:
            latest = model.trees.part((size - 1) * outputs, size * outputs)
            leaves = counted((len(latest.left) + outputs) // 2, "leaf", "leaves")
            fitted = (
                f"Tree {size} fits the residuals with {leaves}, and is"
                if outputs == 1
                else f"Round {size} fits a tree to each class's residuals, {leaves} in all. Each is"
            )
            caption = (
                f"{fitted} added times {format_number(rate)}. The {model.loss_name} goes from "
                f"{format_number(before)} to {format_number(loss)}."
            )
            yield size, Step(model.first(size), caption, figure)
        before = loss


def _opening(model: BoostedModel, estimates: Floats) -> str:
    if not model.n_classes:
        return f"Start from the average, {format_number(model.start[0])}."
    if model.n_classes > 2:
        return "Start from each class's share of the rows."
    odds = "/".join(format_number(share, 3) for share in estimates[0, ::-1])
    return f"Start from the log-odds, ln({odds}) = {format_number(model.start[0], 3)}."


def _before_any_tree(model: BoostedModel) -> BoostedModel:
    tree = model.trees.part(0, 1)
    return replace(model, trees=replace(tree, value=np.zeros_like(tree.value)))


def _residuals(estimates: Floats, data: Dataset) -> Floats:
    """y − ŷ or y − p; with many classes, the probability that the true class still lacks."""
    if data.n_classes > 2:
        return np.asarray(1 - estimates[np.arange(data.n_rows), data.y])
    return np.asarray(data.y - estimates[:, -1])


def _residual_plot(residuals: Floats, data: Dataset, reach: float) -> Plot:
    """Every frame keeps the widest limits so far, so that the residuals are seen to shrink."""
    feature = data.features[0]
    x = as_dense(data.X)[:, 0] * feature.scale + feature.center
    known = np.isfinite(x)
    series = [Series("", x[known], residuals[known], "points")]
    if known.any():
        series.insert(0, Series("", [x[known].min(), x[known].max()], [0.0, 0.0], "guide"))
    title = "What is left for the next tree"
    return Plot(title, feature.name, "residual", series, y_limits=(-reach, reach), name="remaining")
