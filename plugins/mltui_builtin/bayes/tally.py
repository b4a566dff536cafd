"""One pass over the rows, for all that naive Bayes needs to know about each class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mltui import Dataset, Floats, InputError, Ints

_CACHED_CELLS = 1 << 16
_SPARSE_CELLS = 1 << 22
_SAMPLED_ROWS = 31


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighted sums by class. Every matrix is (classes, columns of its kind).

    For the columns `numbers`: `seen` is the weight of the cells that are not missing, and `sums`
    and `squares` add up x − `center`, which keeps an offset from swallowing the variance. For the
    level and word columns `events`: `counts`, and in `groups` a code for each one's source.
    """

    sizes: Floats
    numbers: Ints
    center: Floats
    seen: Floats
    sums: Floats
    squares: Floats
    events: Ints
    groups: Ints
    counts: Floats


def tally(data: Dataset) -> Tally:
    if data.task != "classification":
        raise InputError("naive_bayes predicts classes. For a number, try linear or knn.")
    sources: dict[str, int] = {}
    groups = np.array(
        [
            -1 if f.kind == "number" else sources.setdefault(f.source, len(sources))
            for f in data.features
        ],
        dtype=np.int64,
    )
    numbers, events = np.flatnonzero(groups < 0), np.flatnonzero(groups >= 0)
    sizes = np.bincount(data.y, data.weights).astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        center, seen, sums, squares = _moments(data, numbers)
        counts = _counts(data, events)
    if not (np.isfinite(squares).all() and np.isfinite(counts).all()):
        raise InputError("X holds a value that is infinite or too large to square. Rescale it.")
    if (counts < 0).any():
        raise InputError("A level or word column holds negative values, but it must hold counts.")
    return Tally(sizes, numbers, center, seen, sums, squares, events, groups[events], counts)


def blocks(X: Any, columns: Ints, classes: int, dense: bool) -> Iterator[tuple[slice, Any]]:
    """Some columns of `X`, a few rows at a time, so that temporaries stay in the cache."""
    if not len(columns):
        return
    rows, width = X.shape
    sparse, partial = not isinstance(X, np.ndarray), len(columns) < width
    if sparse and partial:
        X = X[:, columns]
    if sparse and not dense:
        step = max(_SPARSE_CELLS // classes, 16)
    else:
        step = max(_CACHED_CELLS // max(len(columns), classes), 16)
    for start in range(0, rows, step):
        span = slice(start, start + step)
        block = X[span] if rows > step else X
        if sparse:
            yield span, block.toarray() if dense else block
        else:
            yield span, block.take(columns, axis=1) if partial else block


def tamed(block: Any, limit: float) -> Any:
    """A copy, dense or sparse, with 0 for what is missing and nothing beyond ±`limit`."""
    block = block.copy()
    values = block if isinstance(block, np.ndarray) else block.data
    values[np.isnan(values)] = 0
    np.clip(values, -limit, limit, out=values)
    return block


def _membership(data: Dataset, span: slice) -> Floats:
    """(classes, rows): each row's weight under its own class, so that a product sums by class."""
    member: Floats = (data.y[span] == np.arange(data.n_classes)[:, None]).astype(np.float64)
    return member if data.weights is None else member * data.weights[span]


def _moments(data: Dataset, numbers: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    seen, sums, squares = np.zeros((3, data.n_classes, len(numbers)))
    center = np.full(len(numbers), np.nan)
    unset = np.arange(len(numbers))
    for span, block in blocks(data.X, numbers, data.n_classes, dense=True):
        if len(unset):
            center[unset] = _typical(block[:, unset])
            unset = np.flatnonzero(np.isnan(center))
        member, gaps = _membership(data, span), block - center
        total = member @ gaps
        # A missing cell shows in the total, so complete rows pay for no search.
        if np.isnan(total).any():
            seen += member @ ~np.isnan(block)
            gaps = tamed(gaps, np.inf)
            total = member @ gaps
        else:
            seen += member.sum(axis=1, keepdims=True)
        sums += total
        squares += member @ np.square(gaps, out=gaps)
    return np.nan_to_num(center), seen, sums, squares


def _typical(block: Floats) -> Floats:
    """A value from each column, near its middle if possible; NaN only if all are missing."""
    sample = np.sort(block[:: max(len(block) // _SAMPLED_ROWS, 1)], axis=0)
    middle: Floats = sample[len(sample) // 2]
    lost = np.isnan(middle)
    middle[lost] = np.fmin.reduce(block[:, lost], axis=0)
    return np.clip(middle, -1e300, 1e300)


def _counts(data: Dataset, events: Ints) -> Floats:
    counts = np.zeros((data.n_classes, len(events)))
    for span, block in blocks(data.X, events, data.n_classes, dense=False):
        member = _membership(data, span)
        total = member @ block
        counts += member @ tamed(block, np.inf) if np.isnan(total).any() else total
    return counts
