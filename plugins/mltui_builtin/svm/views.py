"""What a support vector machine rests on, and how it reached one prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from mltui import (
    Bars,
    Coefficients,
    Dataset,
    Floats,
    Ints,
    Marks,
    Table,
    Term,
    View,
    as_dense,
    counted,
    format_number,
)
from mltui_builtin.svm.probability import pairs

if TYPE_CHECKING:
    from mltui_builtin.svm.machines import KernelSVM, LinearSVM, SupportVectorModel

_CLASSES_SHOWN = 4
_WORDS_SHOWN = 12
_PARTS_SHOWN = 8


def support_marks(support: Ints) -> Marks:
    return Marks(counted(len(support), "support vector"), support, name="vectors")


def support_table(model: SupportVectorModel, data: Dataset) -> Table:
    groups = data.y if data.n_classes else np.zeros(data.n_rows, np.int64)
    sizes = np.bincount(groups)
    held = np.bincount(groups[model.support], minlength=len(sizes))
    rows = [
        (name, int(size), int(count), f"{count / size:.0%}")
        for name, size, count in zip(data.classes or ["all"], sizes, held, strict=True)
    ]
    where = "on or inside the margin"
    if not data.n_classes:
        where = f"on or outside the tube of ±{format_number(model.epsilon)}"
    header = (data.target, "rows", "support vectors", "share")
    note = f"Only the rows {where} shape the fit."
    return Table("Support vectors", header, rows, name="support", note=note)


def weight_views(model: LinearSVM, data: Dataset) -> list[View]:
    """The telling words if there is text, and the coefficients of the other columns."""
    is_word = np.array([feature.kind == "word" for feature in data.features], dtype=bool)
    views: list[View] = [_words(model, data, np.flatnonzero(is_word))] if is_word.any() else []
    if is_word.all():
        return views
    weights = model.weights / [feature.scale for feature in data.features]
    intercepts = model.intercepts - weights @ [feature.center for feature in data.features]
    names = ["intercept", *(f.name for f in data.features if f.kind != "word")]
    values = np.column_stack([intercepts, weights[:, ~is_word]])
    if data.n_classes > 2:
        shown, leanings = _leanings(values, data)
        rows = [[name, *cells] for name, cells in zip(names, leanings.T.tolist(), strict=True)]
        note = "Each class's coefficient, averaged over its contests with the others."
        return [*views, Table("Coefficients", ["", *shown], rows, name="coefficients", note=note)]
    terms = [Term(name, value) for name, value in zip(names, values[0].tolist(), strict=True)]
    note = _direction(data, 0) if data.n_classes else ""
    return [*views, Coefficients("Coefficients", terms, name="coefficients", note=note)]


def _words(model: LinearSVM, data: Dataset, words: Ints) -> Table:
    weights = model.weights[:, words]
    if data.n_classes:
        header, leanings = _leanings(weights, data)
    else:
        header, leanings = ["lower", "higher"], np.vstack([-weights, weights])
    columns = [
        [
            f"{data.features[words[j]].label} {format_number(leaning[j], 2)}"
            for j in np.argsort(-leaning, kind="stable")[:_WORDS_SHOWN]
        ]
        for leaning in leanings
    ]
    rows, note = list(zip(*columns, strict=True)), "How far each use of the word moves the score."
    return Table("The most telling words", header, rows, name="words", note=note)


def _leanings(values: Floats, data: Dataset) -> tuple[list[str], Floats]:
    """The commonest classes, and for each the mean of its machines' values, signed its way."""
    shown = np.sort(np.argsort(-np.bincount(data.y), kind="stable")[:_CLASSES_SHOWN])
    signs = np.array(
        [[(c == b) - (c == a) for a, b in pairs(data.n_classes)] for c in shown.tolist()]
    )
    return [data.classes[c] for c in shown], signs @ values / (data.n_classes - 1)


def column_contributions(model: LinearSVM, row: Floats, data: Dataset) -> Bars:
    machine = _deciding_machine(model, row)
    x = as_dense(row, model.width)[0]
    parts = model.weights[machine] * x
    top = _largest(parts)
    labels = []
    for j in top:
        feature = data.features[j]
        number = f"{feature.name}={format_number(feature.unscale(x[j]))}"
        labels.append({"number": number, "level": feature.name}.get(feature.kind, feature.label))
    return _sum_of_parts(model, data, machine, labels, parts, top)


def vector_contributions(model: KernelSVM, row: Any, data: Dataset) -> list[View]:
    machine, count = _deciding_machine(model, row), len(model.support)
    dual = np.where(model.machines == machine, model.dual, 0).sum(axis=1, keepdims=True)
    # With each support vector as a machine of its own, the sums are the separate terms.
    parts = model.expand(row, dual, np.arange(count)[:, None], count)[:, 0]
    top = _largest(parts)
    labels = [
        f"row {i + 1:,} ({data.classes[data.y[i]] if data.classes else format_number(data.y[i])})"
        for i in model.support[top]
    ]
    marks = Marks("The support vectors that count most here", model.support[top], name="vectors")
    return [marks, _sum_of_parts(model, data, machine, labels, parts, top)]


def _deciding_machine(model: SupportVectorModel, row: Floats) -> int:
    """The machine between the two likeliest classes."""
    if model.n_classes <= 2:
        return 0
    a, b = sorted(np.argsort(-model.predict_proba(row)[0], kind="stable")[:2].tolist())
    return pairs(model.n_classes).index((a, b))


def _largest(parts: Floats) -> Ints:
    return np.argsort(-np.abs(parts), kind="stable")[: min(_PARTS_SHOWN, np.count_nonzero(parts))]


def _sum_of_parts(
    model: SupportVectorModel,
    data: Dataset,
    machine: int,
    labels: list[str],
    parts: Floats,
    top: Ints,
) -> Bars:
    values = parts[top].tolist()
    if others := int(np.count_nonzero(parts)) - len(top):
        labels, values = [*labels, counted(others, "other")], [*values, parts.sum() - sum(values)]
    labels, values = [*labels, "intercept"], [*values, float(model.intercepts[machine])]
    note = f"They add up to {format_number(sum(values))}."
    note += f" {_direction(data, machine)}" if data.n_classes else ""
    return Bars("What makes up the score", labels, values, name="score", note=note)


def _direction(data: Dataset, machine: int) -> str:
    a, b = pairs(data.n_classes)[machine]
    return f"Above 0 favours {data.classes[b]}, and below 0 {data.classes[a]}."
