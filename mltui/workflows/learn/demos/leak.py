"""Coin flips that nothing can predict, and four mistakes that make them seem predictable."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mltui.contract.arrays import Floats, Ints
from mltui.contract.errors import InputError
from mltui.contract.params import Param
from mltui.contract.views import Bars
from mltui.data.problem import Problem
from mltui.evaluation.crossval import cross_validate
from mltui.evaluation.metrics import accuracy
from mltui.evaluation.pipeline import Prepared
from mltui.evaluation.splits import plan
from mltui.workflows.figures.framing import padded_span
from mltui.workflows.learn.points import Sheet
from mltui.workflows.learn.rows import ROWS, SEED, problem_of
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import outcomes_on

_NEW_ROWS = 400
_CANDIDATES = 1_000
_KEPT = 25


@dataclass(frozen=True, eq=False)
class _Flips:
    """Two columns of noise and a flip for each row. The first `known` rows are the data."""

    X: Floats
    y: Ints
    known: int
    random: np.random.Generator


Columns = dict[str, Floats]


def _none(flips: _Flips) -> Columns:
    return {"noise_1": flips.X[:, 0], "noise_2": flips.X[:, 1]}


def _target_copy(flips: _Flips) -> Columns:
    is_settled = np.arange(len(flips.y)) < flips.known
    return {"payout": (10 + flips.X[:, 0] / 2) * flips.y * is_settled, "noise": flips.X[:, 1]}


def _row_id(flips: _Flips) -> Columns:
    flips.y[: flips.known].sort()
    return {"row_id": np.arange(1.0, len(flips.y) + 1), "noise": flips.X[:, 1]}


def _duplicates(flips: _Flips) -> Columns:
    for values in (flips.X, flips.y):
        values[: flips.known] = values[np.arange(flips.known) // 4]
    return _none(flips)


def _selection(flips: _Flips) -> Columns:
    known, y = flips.known, flips.y[: flips.known]
    candidates = flips.random.normal(size=(known, _CANDIDATES))
    luckiest = np.argsort(-np.abs((y - y.mean()) @ candidates))[:_KEPT]
    X = np.vstack([candidates[:, luckiest], flips.random.normal(size=(_NEW_ROWS, _KEPT))])
    return {f"noise_{j + 1}": column for j, column in zip(luckiest, X.T, strict=True)}


_LEAKS: dict[str, tuple[Callable[[_Flips], Columns], str]] = {
    "target_copy": (
        _target_copy,
        "The payout is recorded after the flip, so it gives the answer away. For a new row it "
        "is still zero when the prediction is needed.",
    ),
    "row_id": (
        _row_id,
        "The file was sorted by outcome and then numbered, so the ID tells the class. New rows "
        "just get the next numbers.",
    ),
    "duplicates": (
        _duplicates,
        "Each row was entered four times, so a held-out row finds its own copy among the "
        "training rows. New rows have no copy.",
    ),
    "selection": (
        _selection,
        "The luckiest of a thousand noise columns were chosen before the folds were dealt, so "
        "the held-out rows helped to choose them.",
    ),
    "none": (
        _none,
        "No leak. The columns are noise and the target is a coin flip, and both scores say so.",
    ),
}
_LEAK = Param("leak", "target_copy", "choice", tuple(_LEAKS), help="Which mistake to make.")


def leak(stage: Stage) -> Scene:
    if stage.play.data is not None:
        raise InputError("This figure needs pure noise. Train checks your own data for leaks.")
    (mistake, caption), known = _LEAKS[stage.value(_LEAK)], stage.value(replace(ROWS, low=20))
    random, count = np.random.default_rng(stage.value(SEED)), known + _NEW_ROWS
    algorithm = stage.algorithm("classification")
    flips = _Flips(random.normal(size=(count, 2)), random.permutation(count) % 2, known, random)
    whole = problem_of(mistake(flips), flips.y, "flip", ("tails", "heads"))
    data, new = whole.take(np.arange(known)), whole.take(np.arange(known, count))
    scores = {
        "cross-validated": accuracy(cross_validate(data, algorithm, plan(data)).outcomes),
        "on new rows": accuracy(outcomes_on(Prepared.of(data, algorithm).fit(algorithm), new)),
    }
    bars = Bars("Accuracy, %", [*scores, "guessing"], [100 * s for s in (*scores.values(), 0.5)])
    readout = [(name, f"{score:.0%}") for name, score in scores.items()]
    views = [_first_two(data).scatter(), bars]
    return Scene(views, readout=readout, caption=caption, settings=algorithm.settings)


def _first_two(problem: Problem) -> Sheet:
    first, second = (padded_span(column.values) for column in problem.columns[:2])
    return Sheet(replace(problem, features=problem.features[:2]), (first, second))
