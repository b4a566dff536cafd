"""The rows behind a figure: some to train on, with the reader's edits, and some to judge by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.dataset import TASKS
from mltui.contract.errors import InputError
from mltui.contract.params import Param
from mltui.contract.views import Span
from mltui.data.problem import Problem
from mltui.data.request import Request
from mltui.data.shapes import SHAPES, Shape
from mltui.data.table import Column, Reading, Table
from mltui.workflows.figures.framing import padded_span
from mltui.workflows.learn.points import PROBABILITY, Sheet
from mltui.workflows.learn.pool import Pool, own_pool, sample_pool
from mltui.workflows.learn.scene import Edit, Scene
from mltui.workflows.learn.stage import Stage

DATA = Param("data", "line", "text", help="A toy shape, or some rows of a real sample.")
ROWS = Param("rows", 80, "int", low=10, high=400, step=10, help="How many rows to learn from.")
NOISE = Param("noise", 0.3, "float", low=0, high=1, step=0.1, help="How far points stray.")
OUTLIERS = Param("outliers", 0, "int", low=0, high=10, help="Rows given a wrong target.")
SEED = Param("seed", 0, "int", low=0, high=9_999, help="Another number draws other rows.")
SCALE = Param("scale", True, "choice", (True, False), help="Standardise each numeric column.")
_COLUMNS = Param("columns", 1, "int", low=1, help="How many of the columns the model may use.")
_HELD_OUT = 200


@dataclass(frozen=True)
class Source:
    """All that decides the rows, so that equal sources can share them."""

    origin: Shape | Pool
    features: tuple[str, ...]
    count: int
    noise: float
    outliers: int
    seed: int
    scale: bool
    edits: tuple[Edit, ...]
    limits: tuple[tuple[str, Span], ...]


@dataclass(frozen=True, eq=False)
class Rows:
    source: Source
    sheet: Sheet
    valid: Problem

    @property
    def train(self) -> Problem:
        return self.sheet.problem

    @property
    def task(self) -> str:
        return self.train.task

    def resampled(self, by: int) -> "Rows":
        return _rows(replace(self.source, seed=self.source.seed + by, edits=()))


def load_rows(stage: Stage, tasks: Sequence[str] = TASKS, plane: bool = False) -> Rows:
    """The rows that the knobs ask for. With `plane`, they must be points that can be plotted."""
    origin = _origin(stage)
    classes = origin.classes if isinstance(origin, Shape) else origin.problem.classes
    task = "classification" if classes else "regression"
    if task not in tasks:
        target = origin.target if isinstance(origin, Shape) else origin.problem.target
        wanted, held = ("a number", "classes") if classes else ("classes", "numbers")
        raise InputError(
            f"Choose another target or sample in tab 2: '{target}' holds {held}, "
            f"and this lesson predicts {wanted}."
        )
    stage.enter(task)
    features = _features(stage, origin, bool(classes))
    is_toy = isinstance(origin, Shape)
    if isinstance(origin, Shape):
        is_text, size = origin.is_text, replace(ROWS, low=min(stage.option("rows", 10), 10))
    else:
        is_text, most = origin.problem.table[features[0]].kind == "text", origin.problem.n_rows
        most = max(most * 3 // 4, 1)
        size = replace(ROWS, low=min(10, most), high=most, step=100 if most > 500 else 10)
    if is_text:
        stage.enter("text")
    count = stage.value(size)
    noise = stage.value(NOISE) if is_toy else 0.0
    outliers, seed, scale = (stage.value(knob) for knob in (OUTLIERS, SEED, SCALE))
    given = stage.option("limits", {}) if stage.play.data is None else {}
    limits = tuple((name, (low, high)) for name, (low, high) in given.items())
    rows = _rows(
        Source(origin, features, count, noise, outliers, seed, scale, stage.play.edits, limits)
    )
    if plane and not rows.sheet.is_plane:
        raise InputError("This figure needs a numeric column to draw, and the data has none.")
    stage.backdrop = rows.sheet.scene([rows.sheet.scatter()]) if rows.sheet.is_plane else Scene(())
    return rows


def _origin(stage: Stage) -> Shape | Pool:
    if stage.play.data is not None:
        stage.enter("yours")
        return own_pool(stage.play.data)
    name = stage.value(DATA)
    stage.enter(name)
    return SHAPES.get(name) or sample_pool(name)


def _features(stage: Stage, origin: Shape | Pool, has_classes: bool) -> tuple[str, ...]:
    if isinstance(origin, Shape):
        names, usual = origin.columns, len(origin.columns)
    elif listed := stage.option("features") if stage.play.data is None else None:
        names, usual = tuple(listed), len(listed)
    elif origin.numbers:
        names, usual = origin.columns(10), 1 + has_classes
    else:
        return origin.columns(1)
    return names[: stage.value(replace(_COLUMNS, default=usual, high=len(names)))]


@lru_cache(maxsize=16)
def _rows(source: Source) -> Rows:
    origin, features = source.origin, source.features
    if isinstance(origin, Shape):
        train = _drawn(origin, source.count, source, held_out=False)
        valid = _drawn(origin, _HELD_OUT, source, held_out=True)
        spans = origin.limits
    else:
        whole = _inside(origin.problem, dict(source.limits))
        order = np.random.default_rng(source.seed).permutation(whole.n_rows)
        count = min(source.count, whole.n_rows - 1)
        train, valid = whole.take(order[:count]), whole.take(order[count:])
        # Those of the whole pool, so that the axes stand still when other rows are drawn.
        first, last = (whole.table[name].values for name in (features[0], features[-1]))
        spans = padded_span(first), padded_span(last if whole.classes else whole.y)
    named, up = dict(source.limits), features[-1] if train.classes else train.target
    limits = named.get(features[0], spans[0]), named.get(up, spans[1])
    request = Request(seed=source.seed, no_scale=not source.scale)
    train, valid = (_narrowed(problem, features, request) for problem in (train, valid))
    if train.classes and len(features) == 1:
        limits = limits[0], PROBABILITY
    sheet = Sheet(train, limits).with_outliers(source.outliers)
    for edit in source.edits if sheet.is_plane else ():
        sheet = sheet.edited(edit)
    return Rows(source, sheet, valid)


def _inside(problem: Problem, limits: Mapping[str, Span]) -> Problem:
    kept = np.ones(problem.n_rows, dtype=bool)
    for name, (low, high) in limits.items():
        values = problem.y if name == problem.target else problem.table[name].values
        kept &= (low <= values) & (values <= high)
    return problem.take(np.flatnonzero(kept))


def _narrowed(problem: Problem, features: tuple[str, ...], request: Request) -> Problem:
    table = replace(problem.table, columns=tuple(problem.table[name] for name in features))
    return replace(problem, table=table, features=features, request=request)


def _drawn(shape: Shape, count: int, source: Source, held_out: bool) -> Problem:
    X, y = shape.draw(count, source.noise, source.seed, held_out)
    return problem_of(dict(zip(shape.columns, X.T, strict=True)), y, shape.target, shape.classes)


def problem_of(
    columns: Mapping[str, NDArray[Any]], y: NDArray[Any], target: str, classes: tuple[str, ...] = ()
) -> Problem:
    """A problem made of arrays, each of numbers or of texts."""
    return Problem(
        table=Table("", tuple(map(column_of, columns, columns.values()))),
        file_rows=np.arange(len(y)),
        target=target,
        task="classification" if classes else "regression",
        y=y,
        classes=classes,
        positive=1 if classes else None,
        features=tuple(columns),
        weights=None,
        groups=None,
        times=None,
        request=Request(),
        findings=(),
    )


def column_of(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind == "U":
        return Column(name, Reading("text"), np.arange(len(values)), values.tolist())
    return Column(name, Reading("number"), values)
