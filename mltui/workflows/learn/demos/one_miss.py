"""Fixed predictions, and one actual value that moves: how each error metric responds."""

from dataclasses import replace

import numpy as np

from mltui.contract.params import Param
from mltui.contract.views import Bars, Series
from mltui.contract.wording import format_number
from mltui.evaluation.metrics import METRICS, Outcomes, Scores
from mltui.workflows.learn.demos.own_line import round_step
from mltui.workflows.learn.points import sticks, with_series
from mltui.workflows.learn.rows import load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import train

_ACTUAL = Param("actual", 0.0, "float", help="The actual value of the ringed row.")
_LISTED = 8
# For each metric: the one whose terms it sums, and what a term is called.
_TERMS = {
    "mse": ("mse", "squared error"),
    "rmse": ("mse", "squared error"),
    "mae": ("mae", "absolute error"),
    "mape": ("mape", "percentage error"),
}


def one_miss(stage: Stage) -> Scene:
    rows = load_rows(stage, ["regression"], plane=True)
    sheet, (low, high) = rows.sheet, rows.sheet.limits[1]
    row = int(np.argsort(sheet.across, kind="stable")[rows.train.n_rows // 4])
    step = round_step((high - low) / 20)
    bounds = np.ceil(low / step) * step + 0.0, np.floor(high / step) * step
    start = float(rows.train.y[row])
    actual = stage.value(replace(_ACTUAL, default=start, low=bounds[0], high=bounds[1], step=step))
    training = train(stage.algorithm(rows.task), rows)

    y = rows.train.y.copy()
    y[row] = actual
    outcomes = Outcomes(y, training.outcomes()[0].predicted)
    moved = replace(sheet, problem=replace(rows.train, y=y))
    plot = with_series(
        moved.scatter("The predictions stay put, and one row moves"),
        replace(sheet.curve(training.pipeline(), "predicted"), color=1),
        sticks("error", sheet.across, y, outcomes.predicted),
        Series("", sheet.across[[row]], [actual], "marks"),
    )
    name = stage.option("score", "mse")
    summed, term = _TERMS[name]
    each = [METRICS[summed].of(outcomes.take(np.array([i]))) for i in range(len(y))]
    terms = np.array([value or 0.0 for value in each])
    largest = np.argsort(-terms, kind="stable")[:_LISTED]
    shown = [i for i in largest[np.argsort(sheet.across[largest])] if each[i] is not None]
    across = rows.train.features[0]
    labels = [f"{'◉ ' * int(i == row)}{across} {format_number(sheet.across[i], 3)}" for i in shown]
    bars = Bars(f"Each row's {term}", labels, terms[shown])

    scores = Scores.of(outcomes)
    caption = (
        f"{METRICS[name].title.removesuffix(' %')} is undefined: {scores.undefined.get(name)}."
    )
    if name not in scores.undefined:
        caption = (
            f"The ringed row is {format_number(actual, 3)}, and was predicted to be "
            f"{format_number(outcomes.predicted[row], 3)}. Its {term} is "
            f"{format_number(terms[row], 3)}{'%' * (name == 'mape')}, which is "
            f"{terms[row] / (terms.sum() or 1):.0%} of the total for these {len(y)} rows."
        )
    order = dict.fromkeys([name, *_TERMS])
    readout = [(METRICS[key].title, format_number(scores.values[key], 3)) for key in order]
    settings = training.algorithm.settings
    return Scene([plot, bars], readout=readout, caption=caption, settings=settings)
