"""Findings about a fit, from its scores. A healthy fit has none."""

from collections.abc import Iterator

import numpy as np

from mltui.contract.errors import listed
from mltui.contract.findings import Finding
from mltui.data.problem import Problem
from mltui.evaluation.crossval import OutOfFold
from mltui.evaluation.metrics import Scores, choose_metric

_WIDE_GAP = 0.15
_LITTLE_LEARNED = {"regression": 0.3, "classification": 0.15}
_WIDE_SPREAD = {"regression": 0.15, "classification": 0.08}
_LOW_RECALL = 0.35
_USEFUL_AUC = 0.6


def judge_fit(
    problem: Problem, train: Scores, held_out: OutOfFold, baseline: OutOfFold
) -> Iterator[Finding]:
    metric = choose_metric(None, problem.task)
    # A model that was asked to favour a class is not meant to be best at plain accuracy.
    if problem.request.balance or problem.request.threshold is not None:
        metric = choose_metric("balanced_accuracy", problem.task)
    fitted, score, plain = (
        s.values[metric.name] for s in (train, held_out.scores, baseline.scores)
    )
    if fitted is None or score is None or plain is None:
        return
    both = f"{metric.title} is {fitted:z.2f} in training and {score:z.2f} in validation"
    rows = len(held_out.rows)
    chance = np.sqrt(score * (1 - score) / rows) if problem.classes else 0.0

    auc = _clear_ranking(held_out)
    is_no_better = score <= max(plain, 0) + max(0.01, 1.65 * chance)
    if is_no_better and auc:
        yield Finding(
            "only_ranks",
            f"Its {metric.title}, {score:z.2f}, is about that of a plain guess, but it ranks the "
            f"rows (ROC AUC {auc:z.2f}). Judge it by that, or move the threshold.",
            lesson="classification_metrics",
        )
    elif is_no_better:
        yield Finding(
            "no_better_than_baseline",
            f"Validation {metric.title} is {score:z.2f}, and a plain guess gets "
            f"{plain:z.2f}. Try another model, or find columns that bear on the target.",
            lesson="baseline",
        )
    if fitted - score > max(_WIDE_GAP, 2 * chance):
        yield Finding(
            "overfitting",
            f"{both}: the model has learned noise. Make it simpler, penalise it, or add rows.",
            lesson="overfitting",
        )
    elif not auc and fitted - max(plain, 0) < _LITTLE_LEARNED[problem.task] * (1 - max(plain, 0)):
        yield Finding(
            "underfitting",
            f"{both}: it misses the pattern, if there is one. Try a more flexible model.",
            lesson="overfitting",
        )
    spread = held_out.spread(metric) or 0.0
    if spread > max(_WIDE_SPREAD[problem.task], 2 * chance * np.sqrt(held_out.fold[-1] + 1)):
        folds = [value for value in held_out.by_fold(metric) if value is not None]
        yield Finding(
            "unstable_folds",
            f"{metric.title} runs from {min(folds):z.2f} to {max(folds):z.2f} over the folds, so "
            "the score is uncertain. Look for outliers among the worst rows, or add rows.",
            lesson="kfold",
        )
    if problem.classes:
        yield from _missed_classes(problem, held_out)


def _clear_ranking(held_out: OutOfFold) -> float | None:
    """The AUC, if it is well beyond chance. With uneven classes, accuracy can hide that."""
    if not (auc := held_out.scores.values.get("roc_auc")):
        return None
    rarest = max(np.bincount(held_out.outcomes.actual).min(), 1)
    return auc if auc > max(_USEFUL_AUC, 0.5 + 1 / np.sqrt(rarest)) else None


def _missed_classes(problem: Problem, held_out: OutOfFold) -> Iterator[Finding]:
    confusion = held_out.outcomes.confusion
    totals, rows = confusion.sum(axis=1), np.bincount(problem.y, minlength=len(confusion))
    missed = [
        f"{confusion[code, code] / totals[code]:.0%} of '{label}'"
        for code, label in enumerate(problem.classes)
        if rows[code] >= 5
        and 0 < totals[code] < 0.75 * totals.mean()
        and confusion[code, code] < _LOW_RECALL * totals[code]
    ]
    if missed:
        remedy = "Balance the classes" + (", or lower the threshold" if len(totals) == 2 else "")
        yield Finding(
            "rare_class_missed",
            f"The model finds only {listed(missed, 4)}. {remedy}.",
            (problem.target,),
            "classification_metrics",
        )
