"""One set of probabilities, and the threshold that turns them into decisions."""

import numpy as np

from mltui.contract.errors import InputError
from mltui.contract.params import Param
from mltui.contract.views import Confusion, Plot, Series, View
from mltui.contract.wording import format_number
from mltui.evaluation.metrics import METRICS, Outcomes, Undefined, threshold_counts
from mltui.workflows.learn.rows import load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import train

_THRESHOLD = Param(
    "threshold", 0.5, "float", low=0, high=1, step=0.05, help="Flag rows from this probability up."
)
_VIEW = Param("view", "confusion", "choice", ("confusion", "roc"), help="The second figure.")
_SHOWN = {"acc.": "accuracy", "precision": "precision", "recall": "recall", "F1": "f1"}
_DRAWN = 200


def threshold(stage: Stage) -> Scene:
    rows = load_rows(stage, ["classification"])
    cut, view = stage.value(_THRESHOLD), stage.value(_VIEW)
    training = train(stage.algorithm(rows.task), rows)
    classes, valid = rows.train.classes, training.outcomes()[1]
    # With many classes, the rarest stands against the rest.
    code = rows.train.positive
    code = int(np.bincount(rows.train.y).argmin()) if code is None else code
    names = classes[1 - code] if len(classes) == 2 else "other", classes[code]
    try:
        chance = valid.chances()[:, code]
    except Undefined as reason:
        raise InputError(f"There is no threshold to move: {reason}.") from None
    actual, flagged = (valid.actual == code).astype(np.int64), (chance >= cut).astype(np.int64)
    outcomes = Outcomes(actual, flagged, np.column_stack([1 - chance, chance]), None, 2, 1)

    heights = actual + np.random.default_rng(0).uniform(-0.3, 0.3, len(actual))
    groups = [np.flatnonzero(actual[:_DRAWN] == k) for k in range(2)]
    series = [Series(names[k], chance[i], heights[i], "points", k) for k, i in enumerate(groups)]
    series.append(Series("threshold", [cut, cut], [-0.5, 1.5], color=2))
    title = "Rows to the right of the line are flagged"
    axes = f"probability of {names[1]}", "actual"
    note = "Height within a band means nothing."
    plot = Plot(title, *axes, series, (-0.02, 1.02), (-0.49, 1.49), note=note)
    second: View = Confusion("Validation rows", names, outcomes.confusion.tolist())
    if view == "roc" and 0 < actual.sum() < len(actual):
        second = _roc(outcomes)
    (_, alarms), (missed, caught) = outcomes.confusion.tolist()
    caption = (
        f"It catches {caught} of the {caught + missed} rows that are {names[1]}: that share is "
        f"recall. It is right about {caught} of the {caught + alarms} flagged: that is precision."
    )
    readout = [(key, format_number(METRICS[name].of(outcomes), 2)) for key, name in _SHOWN.items()]
    settings = training.algorithm.settings
    return Scene([plot, second], readout=readout, caption=caption, settings=settings)


def _roc(outcomes: Outcomes) -> Plot:
    _, hits, alarms = threshold_counts(outcomes.actual == 1, outcomes.chances()[:, 1], None)
    now = outcomes.confusion[:, 1] / outcomes.confusion.sum(axis=1)
    series = [
        Series("chance", [0, 1], [0, 1], "guide"),
        Series("", alarms / alarms[-1], hits / hits[-1], color=3),
        Series("threshold", now[:1], now[1:], "marks"),
    ]
    title = f"ROC curve, with an area of {format_number(METRICS['roc_auc'].of(outcomes), 2)}"
    return Plot(title, "false alarm rate", "recall", series, (-0.02, 1.02), (0, 1.05))
