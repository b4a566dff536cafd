"""Which columns, and which words, the splits gained most from."""

from collections import defaultdict

import numpy as np

from mltui import Bars, Dataset, Floats, View, as_dense

_MOST_BARS = 30


def importance_views(gains: Floats, data: Dataset) -> list[View]:
    if not gains.any():
        return []
    shares = 100 * gains / gains.sum()
    by_source: dict[str, float] = defaultdict(float)
    for feature, share in zip(data.features, shares.tolist(), strict=True):
        by_source[feature.source] += share
    sources = sorted(by_source, key=lambda source: -by_source[source])[:_MOST_BARS]
    columns = Bars(
        "What the splits gained from each column",
        sources,
        [by_source[source] for source in sources],
        "% of all gain",
        name="importance",
        note="On the training rows, which flatters columns with many values.",
    )
    ranked = np.argsort(-shares, kind="stable").tolist()
    words = [j for j in ranked if shares[j] and data.features[j].kind == "word"][:_MOST_BARS]
    if not words:
        return [columns]
    labels = [f"{data.features[j].label} → {_leaning(j, data)}" for j in words]
    note = "The arrow shows which way the rows with that word lean."
    telling = Bars("Telling words", labels, shares[words], "% of all gain", name="words", note=note)
    return [telling, columns] if len(by_source) == 1 else [columns, telling]


def _leaning(column: int, data: Dataset) -> str:
    weights = data.row_weights
    present = weights * (as_dense(data.X[:, [column]])[:, 0] > 0)
    if data.task == "classification":
        lift = np.bincount(data.y, present) / np.bincount(data.y, weights)
        return data.classes[lift.argmax()]
    return "higher" if present @ (data.y - np.average(data.y, weights=weights)) > 0 else "lower"
