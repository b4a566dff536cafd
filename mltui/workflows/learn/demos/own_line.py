"""A line that the reader steers, beside the best one."""

import math
from dataclasses import replace

import numpy as np

from mltui.contract.params import Param
from mltui.contract.views import Bars, Series
from mltui.contract.wording import format_number
from mltui.workflows.learn.points import sticks, with_series
from mltui.workflows.learn.rows import load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import error_of, train

_SLOPE = Param("slope", 0.0, "float", symbol="β₁", help="How steeply your line climbs.")
_INTERCEPT = Param("intercept", 0.0, "float", symbol="β₀", help="Your line's height at x = 0.")
_SHOW_BEST = Param("show_best", False, "choice", (False, True), help="Reveal the best line.")


def own_line(stage: Stage) -> Scene:
    rows = load_rows(stage, ["regression"], plane=True)
    sheet, ends = rows.sheet, np.array(rows.sheet.limits[0])
    width, height = np.ptp(sheet.limits, axis=1).tolist()
    rise = round_step(height / 50)
    middle = round(sheet.place((0, 0.5))[1] / rise) * rise
    slope = stage.value(replace(_SLOPE, step=round_step(height / width / 25)))
    intercept = stage.value(replace(_INTERCEPT, default=float(f"{middle:.6g}"), step=rise))
    show_best = stage.value(_SHOW_BEST)
    training = train(stage.algorithm(rows.task), rows)

    best = training.outcomes()[0]
    x = np.where(np.isnan(sheet.across), np.nanmedian(sheet.across), sheet.across)
    guesses = intercept + slope * x
    yours, least = float(np.sum((best.actual - guesses) ** 2)), error_of(best) ** 2 * len(x)
    lines = [Series("your line", ends, intercept + slope * ends, color=1)]
    if show_best:
        lines.append(replace(sheet.curve(training.pipeline(), "best"), color=3))
    plot = with_series(sheet.scatter(), *lines, sticks("residual", x, best.actual, guesses))
    bars = Bars("Sum of squared residuals", ["your line", "the best line"], [yours, least])
    worst = float(np.max(np.abs(best.actual - guesses)))
    caption = (
        f"Your longest residual is {format_number(worst, 3)}, and adds its square, "
        f"{format_number(worst**2, 3)}, to the sum. Turn slope and intercept to shrink the sum."
    )
    if yours <= 1.1 * least:
        caption = "You are within a tenth of the best sum. Least squares gets there in one step."
    readout = [("your sum", format_number(yours)), ("best sum", format_number(least))]
    settings = training.algorithm.settings
    return sheet.scene([plot, bars], readout=readout, caption=caption, settings=settings)


def round_step(size: float) -> float:
    """The largest of 1, 2, 5, 10, … that is no more than `size`."""
    power = math.floor(math.log10(size))
    return max(
        float(f"{digit}e{power}")
        for digit in (1, 2, 5)
        if digit == 1 or digit * 10.0**power <= size
    )
