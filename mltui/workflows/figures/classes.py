"""Figures of how well a classifier tells its classes apart."""

from collections.abc import Sequence

import numpy as np

from mltui.contract.arrays import Floats
from mltui.contract.views import Confusion, Plot, Series
from mltui.evaluation.metrics import Outcomes, threshold_counts

_UNIT = (-0.02, 1.02)
_CURVE_POINTS = 300
_MOST_CURVES = 8
_DIAGONAL = (0.0, 1.0)


def confusion_matrix(rows: Outcomes, classes: Sequence[str]) -> Confusion:
    k = len(classes)
    counts = np.bincount(rows.actual * k + rows.predicted, minlength=k * k).reshape(k, k)
    return Confusion("Confusion matrix", list(classes), counts.tolist())


def roc_plot(rows: Outcomes, classes: Sequence[str], threshold: float) -> Plot:
    series = [Series("chance", _DIAGONAL, _DIAGONAL, "guide")]
    for code, thresholds, hits, alarms in _counts(rows):
        x, y = alarms / alarms[-1], hits / hits[-1]
        series += _curve(classes[code], code, x, y, rows, thresholds, threshold)
    axes = ("false positive rate", "recall")
    return Plot("ROC curve", *axes, series, _UNIT, _UNIT, note=_at(rows, threshold))


def precision_recall_plot(rows: Outcomes, classes: Sequence[str], threshold: float) -> Plot:
    series = []
    for code, thresholds, hits, alarms in _counts(rows):
        x, y = hits[1:] / hits[-1], hits[1:] / (hits + alarms)[1:]
        series += _curve(classes[code], code, x, y, rows, thresholds[1:], threshold)
    title = "Precision against recall"
    return Plot(title, "recall", "precision", series, _UNIT, _UNIT, note=_at(rows, threshold))


def calibration_plot(rows: Outcomes, classes: Sequence[str], _: float) -> Plot:
    series = [Series("perfect", _DIAGONAL, _DIAGONAL, "guide")]
    for code in _shown_classes(rows):
        chance = rows.chances()[:, code]
        bins = np.minimum((chance * 10).astype(np.int64), 9)
        sizes = np.bincount(bins)
        enough = sizes >= min(5, sizes.max())
        said, seen = (
            np.bincount(bins, values)[enough] / sizes[enough]
            for values in (chance, (rows.actual == code) * 1.0)
        )
        series += [
            Series("", said, seen, color=code),
            Series(classes[code], said, seen, "points", code),
        ]
    return Plot("Calibration", "predicted probability", "actual share", series, _UNIT, _UNIT)


def _shown_classes(rows: Outcomes) -> list[int]:
    totals = rows.confusion.sum(axis=1)
    largest = sorted(np.argsort(-totals)[:_MOST_CURVES].tolist())
    wanted = largest if rows.positive is None else [rows.positive]
    return [code for code in wanted if 0 < totals[code] < totals.sum()]


def _counts(rows: Outcomes) -> list[tuple[int, Floats, Floats, Floats]]:
    return [
        (code, *threshold_counts(rows.actual == code, rows.chances()[:, code], rows.weights))
        for code in _shown_classes(rows)
    ]


def _curve(
    label: str, code: int, x: Floats, y: Floats, rows: Outcomes, levels: Floats, threshold: float
) -> list[Series]:
    some = np.unique(np.linspace(0, len(x) - 1, _CURVE_POINTS).astype(np.int64))
    series = [Series(label, x[some], y[some], color=code)]
    if rows.positive is not None:
        at = [max(int((levels >= threshold).sum()) - 1, 0)]
        series.append(Series(f"threshold {threshold:.2g}", x[at], y[at], "marks"))
    return series


def _at(rows: Outcomes, threshold: float) -> str:
    if rows.positive is None:
        return "Each class against the rest."
    said, actual = rows.chances()[:, rows.positive] >= threshold, rows.actual == rows.positive
    hits = rows.mean(said & actual)
    precision = f"{hits / rows.mean(said):.0%}" if said.any() else "undefined"
    recall = f"{hits / rows.mean(actual):.0%}" if actual.any() else "undefined"
    return f"At {threshold:.2g}, recall is {recall} and precision {precision}."
