"""Validation one fold at a time, split and scored by the code that does it for real."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Ints
from mltui.contract.errors import listed
from mltui.contract.params import Param
from mltui.contract.views import Bars, Plot, Series, View
from mltui.contract.wording import counted, format_number
from mltui.evaluation.metrics import Outcomes
from mltui.evaluation.pipeline import Pipeline, Prepared
from mltui.evaluation.splits import plan
from mltui.workflows.learn.points import sticks, with_series
from mltui.workflows.learn.rows import Rows, load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import (
    error_name,
    error_of,
    error_text,
    outcomes_on,
    side_by_side,
)

_FOLDS = Param("folds", 5, "int", low=2, high=8, symbol="k", help="How many folds to deal.")
_TEST_SIZE = Param(
    "test_size", 0.2, "float", low=0.1, high=0.9, step=0.1, help="The share of rows held out."
)
_STRATIFY = Param("stratify", False, "choice", (True, False), help="Deal each class evenly.")
_SHUFFLE = Param("shuffle", 0, "int", low=0, high=9_999, help="Split the same rows another way.")
_REPEATS = 6
_MOST_BARS = 8


@dataclass(frozen=True, eq=False)
class _Fold:
    held: Ints
    pipeline: Pipeline
    train: Outcomes
    valid: Outcomes


def folds(stage: Stage) -> Scene:
    scheme = stage.option("scheme", "kfold")
    by_class = scheme == "stratified"
    rows = load_rows(stage, ["classification" if by_class else "regression"], plane=not by_class)
    if by_class and not stage.value(_STRATIFY):
        scheme = "kfold"
    count, share, shuffle = (stage.value(knob) for knob in (_FOLDS, _TEST_SIZE, _SHUFFLE))
    algorithm = stage.algorithm(rows.task)
    if scheme == "holdout":
        scene = _holdouts(stage, algorithm, rows, share)
    else:
        scene = _rotation(stage, rows, _run(algorithm, rows, scheme, count, None, shuffle))
    return replace(scene, settings=algorithm.settings)


@lru_cache(maxsize=2 * _REPEATS)
def _run(
    algorithm: Algorithm, rows: Rows, scheme: str, count: int | None, share: float | None, seed: int
) -> list[_Fold]:
    request = replace(rows.train.request, cv=scheme, folds=count, test_size=share, seed=seed)
    problem = replace(rows.train, request=request)
    validation, done = plan(problem), []
    for fold in range(validation.n_folds):
        kept, held = validation.split(fold)
        pipeline = Prepared.of(problem, algorithm, kept).fit(algorithm)
        both = outcomes_on(pipeline, problem)
        done.append(_Fold(held, pipeline, both.take(kept), both.take(held)))
    return done


def _holdouts(stage: Stage, algorithm: Algorithm, rows: Rows, share: float) -> Scene:
    """Several splits of the same rows, to show how much of one score is luck."""
    splits = [_run(algorithm, rows, "holdout", None, share, seed)[0] for seed in range(_REPEATS)]
    step = stage.step(_REPEATS)
    now, errors = splits[step], [error_of(split.valid) for split in splits[: step + 1]]
    caption = _arithmetic(f"Split {step + 1}", now)
    if step:
        low, high = (format_number(error, 3) for error in (min(errors), max(errors)))
        caption += f" By luck of the split alone, the scores run from {low} to {high}."
    fresh = outcomes_on(now.pipeline, rows.valid)
    readout = [*side_by_side(now.train, now.valid), ("new rows", error_text(fresh))]
    views = [_one_fold(rows, now), _scores(rows, "split", errors, _REPEATS)]
    return rows.sheet.scene(views, readout=readout, caption=caption, step=step, n_steps=_REPEATS)


def _rotation(stage: Stage, rows: Rows, done: list[_Fold]) -> Scene:
    """Each fold in turn, and then all of them together."""
    step, problem = stage.step(len(done) + 1), rows.train
    errors = [error_of(fold.valid) for fold in done[: step + 1]]
    if step < len(done):
        caption = _arithmetic(f"Fold {step + 1}", done[step])
        readout = side_by_side(done[step].train, done[step].valid)
    else:
        pooled = _joined([fold.valid for fold in done])
        trained = _joined([fold.train for fold in done])
        caption = (
            f"{_shares(rows, done)} Over all the held-out rows, the error is {error_text(pooled)}."
        )
        readout = side_by_side(trained, pooled)
    if problem.classes:
        plot = _dealt(rows, done, step)
    else:
        plot = _one_fold(rows, done[step]) if step < len(done) else _all_folds(rows, done)
    views = [plot, _scores(rows, "fold", errors, len(done))]
    scene = Scene(views, readout=readout, caption=caption, step=step, n_steps=len(done) + 1)
    return replace(scene, editable=not problem.classes)


def _joined(parts: list[Outcomes]) -> Outcomes:
    actual = np.concatenate([part.actual for part in parts])
    predicted = np.concatenate([part.predicted for part in parts])
    return Outcomes(actual, predicted, n_classes=parts[0].n_classes)


def _shares(rows: Rows, done: list[_Fold]) -> str:
    if not rows.train.classes:
        return f"After {len(done)} fits, each row has been predicted by a model that never saw it."
    rare = int(np.bincount(rows.train.y).argmin())
    counts = listed(str(int((fold.valid.actual == rare).sum())) for fold in done)
    return f"The folds hold {counts} of the rows that are {rows.train.classes[rare]}."


def _one_fold(rows: Rows, fold: _Fold) -> Plot:
    sheet = rows.sheet
    x, y, kept = sheet.across, sheet.up, np.setdiff1d(np.arange(rows.train.n_rows), fold.held)
    series = [
        Series("trains", x[kept], y[kept], "points", 0),
        Series("held out", x[fold.held], y[fold.held], "points", 2),
        replace(sheet.curve(fold.pipeline, "fit"), color=1),
        sticks("", x[fold.held], y[fold.held], fold.valid.predicted),
    ]
    return replace(sheet.scatter("The fit never sees the held-out rows"), series=series)


def _all_folds(rows: Rows, done: list[_Fold]) -> Plot:
    sheet = rows.sheet
    curves = [replace(sheet.curve(fold.pipeline, ""), style="guide") for fold in done[:20]]
    if len(done) > _MOST_BARS:
        return with_series(sheet.scatter("One fit for each row left out"), *curves)
    x, y = sheet.across, sheet.up
    points = [Series(str(k + 1), x[f.held], y[f.held], "points", k) for k, f in enumerate(done)]
    return replace(sheet.scatter("The rows by fold, and each fold's fit"), series=points + curves)


def _dealt(rows: Rows, done: list[_Fold], step: int) -> Plot:
    """Each fold as a line of rows, with the rarest class first."""
    y, classes = rows.train.y, rows.train.classes
    hands = [y[f.held][np.argsort(np.bincount(y)[y[f.held]], kind="stable")] for f in done]
    codes = np.concatenate(hands)
    across = np.concatenate([np.arange(1.0, len(hand) + 1) for hand in hands])
    up = np.repeat(np.arange(1.0, len(done) + 1), [len(hand) for hand in hands])
    series = [
        Series(label, across[codes == code], up[codes == code], "points", code)
        for code, label in enumerate(classes)
    ]
    right = across.max() + 1
    if step < len(done):
        series.append(Series("held out", [0, right], [step + 1] * 2, "guide"))
    return Plot("The rows in each fold", "rows", "fold", series, (0, right), (0.5, len(done) + 0.5))


def _scores(rows: Rows, what: str, errors: list[float], count: int) -> View:
    name = error_name(rows.task)
    if count <= _MOST_BARS:
        return Bars(
            f"{name} on the held-out rows", [f"{what} {k + 1}:" for k in range(len(errors))], errors
        )
    x = np.arange(1.0, len(errors) + 1)
    series = [sticks("", x, np.zeros(len(x)), np.array(errors)), Series("", x, errors, "points", 2)]
    top = max(float(np.ptp(rows.sheet.limits[1])) / 4, 1.1 * max(errors))
    return Plot("The miss on each held-out row", what, "error", series, (0, count + 1), (0, top))


def _arithmetic(name: str, fold: _Fold) -> str:
    valid = fold.valid
    opening = f"{name}: train on {counted(len(fold.train.actual), 'row')}"
    if len(valid.actual) == 1 and not valid.n_classes:
        guess, actual = (format_number(one[0], 3) for one in (valid.predicted, valid.actual))
        miss = f"It is {actual}, a miss of {error_text(valid)}."
        return f"{opening} and predict {guess} for the one left out. {miss}"
    opening += f" and predict the other {len(valid.actual)}."
    if valid.n_classes:
        wrong = int((valid.actual != valid.predicted).sum())
        return f"{opening} It gets {wrong} wrong, or {error_text(valid)}."
    squares = format_number(error_of(valid) ** 2 * len(valid.actual), 3)
    return f"{opening} RMSE = √({squares} / {len(valid.actual)}) = {error_text(valid)}."
