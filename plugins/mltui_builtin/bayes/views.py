"""What naive Bayes learned, and how it reached one verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mltui import Dataset, Floats, Ints, Table, as_dense, counted, format_number

if TYPE_CHECKING:
    from mltui_builtin.bayes.naive_bayes import ClassLikelihoods

_CLASSES_SHOWN = 4
_RIVALS_SHOWN = 3
_FEATURES_SHOWN = 60
_WORDS_SHOWN = 12
_FACTORS_SHOWN = 8


def class_summary(model: ClassLikelihoods, data: Dataset) -> Table:
    shown, omitted = _commonest(model)
    rows = [["prior", *(f"{p:.1%}" for p in np.exp(model.log_prior[shown]))]]
    apart = np.ptp(model.means, axis=0) / model.deviations.mean(axis=0)
    for j in np.argsort(-apart, kind="stable")[: _FEATURES_SHOWN // 2]:
        feature = data.features[model.numbers[j]]
        cells = [
            f"{format_number(feature.unscale(model.center[j] + model.means[c, j]))} ± "
            f"{format_number(model.deviations[c, j] * feature.scale, 2)}"
            for c in shown
        ]
        rows.append([feature.name, *cells])
    levels, rates = _of_kind(model, data, "level"), np.exp(model.log_rates)
    ranked = levels[np.argsort(-np.ptp(rates[:, levels], axis=0), kind="stable")]
    for j in ranked[: _FEATURES_SHOWN + 1 - len(rows)]:
        rows.append([data.features[model.events[j]].name, *(f"{p:.1%}" for p in rates[shown, j])])
    note = "Numbers show mean ± standard deviation, and levels their share of the class."
    header = ["", *(data.classes[c] for c in shown)]
    note = (note if len(rows) > 1 else "") + omitted
    return Table("What each class looks like", header, rows, name="classes", note=note.strip())


def telling_words(model: ClassLikelihoods, data: Dataset) -> list[Table]:
    words = _of_kind(model, data, "word")
    if not len(words) or data.n_classes < 2:
        return []
    shown, omitted = _commonest(model)
    rates = np.exp(model.log_rates[:, words])
    columns = []
    for c in shown:
        ratios = rates[c] / np.delete(rates, c, axis=0).mean(axis=0)
        columns.append(
            [
                f"{data.features[model.events[words[j]]].label} ×{_times(ratios[j])}"
                for j in np.argsort(-ratios, kind="stable")[:_WORDS_SHOWN]
            ]
        )
    note = "How many times likelier the word is in this class than in the others." + omitted
    header, rows = [data.classes[c] for c in shown], list(zip(*columns, strict=True))
    return [Table("The most telling words", header, rows, name="words", note=note)]


def _times(ratio: float) -> str:
    """Only the floor under an unsmoothed rate keeps so large a ratio finite."""
    return "∞" if ratio > 1e8 else format_number(ratio, 2)


def factor_by_factor(model: ClassLikelihoods, row: Floats, data: Dataset) -> Table:
    """The prior, then each telling factor's likelihoods, beside the winner's posterior so far."""
    names, logs = _factors(model, as_dense(row, model.width)[0], data)
    rivals = np.argsort(-(model.log_prior + logs.sum(axis=0)), kind="stable")[:_RIVALS_SHOWN]
    winner, shown = rivals[0], np.sort(rivals)
    ranked = np.argsort(-np.ptp(logs[:, rivals[:2]], axis=1), kind="stable")
    lines = [("prior", model.log_prior), *((names[j], logs[j]) for j in ranked[:_FACTORS_SHOWN])]
    note = "Each row multiplies in its likelihood under each class, the most telling first."
    if len(rest := ranked[_FACTORS_SHOWN:]):
        together = logs[rest].sum(axis=0)
        lines.append((counted(len(rest), "other"), together - together.max()))
        note += " The last is scaled so that its largest is 1."
    running = np.cumsum([log for _, log in lines], axis=0)
    so_far = model.posterior(running.T)[winner]
    rows = [
        [name, *np.exp(np.minimum(log[shown], 700)).tolist(), f"{share:.1%}"]
        for (name, log), share in zip(lines, so_far, strict=True)
    ]
    header = ["factor", *(data.classes[c] for c in shown), f"P({data.classes[winner]})"]
    title = f"Why {data.classes[winner]}, factor by factor"
    return Table(title, header, rows, (len(rows) - 1,), name="posterior", note=note)


def _factors(model: ClassLikelihoods, x: Floats, data: Dataset) -> tuple[list[str], Floats]:
    """The name of each thing seen in `x`, and its log likelihoods (factors, classes)."""
    names, logs = [], []
    for j in np.flatnonzero(~np.isnan(x[model.numbers])):
        feature, value = data.features[model.numbers[j]], x[model.numbers[j]]
        spread = model.deviations[:, j]
        z = np.clip((value - model.center[j] - model.means[:, j]) / spread, -1e100, 1e100)
        names.append(f"{feature.name}={format_number(feature.unscale(value))}")
        logs.append(-(z**2) / 2 - np.log(spread * feature.scale * np.sqrt(2 * np.pi)))
    for j in np.flatnonzero(x[model.events] > 0):
        feature, times = data.features[model.events[j]], x[model.events[j]]
        name = f"'{feature.label}'" if feature.kind == "word" else feature.name
        names.append(name if times == 1 else f"{name} ×{format_number(times)}")
        logs.append(times * model.log_rates[:, j])
    return names, np.reshape(logs, (len(logs), len(model.log_prior)))


def _of_kind(model: ClassLikelihoods, data: Dataset, kind: str) -> Ints:
    return np.flatnonzero([data.features[column].kind == kind for column in model.events])


def _commonest(model: ClassLikelihoods) -> tuple[Ints, str]:
    """The classes that fit across a table, and a remark if some do not."""
    shown = np.sort(np.argsort(-model.log_prior, kind="stable")[:_CLASSES_SHOWN])
    complete = len(shown) == len(model.log_prior)
    return shown, "" if complete else f" The {len(shown)} commonest classes are shown."
