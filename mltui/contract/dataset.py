"""What an algorithm trains on: a numeric matrix that remembers where each column came from."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Floats, as_matrix
from mltui.contract.errors import InputError, unknown

Task: TypeAlias = Literal["regression", "classification"]
TASKS: tuple[Task, ...] = ("regression", "classification")


@dataclass(frozen=True)
class Feature:
    """One column of `Dataset.X`, which holds `(value - center) / scale`.

    A category gives one 0/1 `level` column for each of its values, and a text gives one `word`
    count for each word. Those share a `source`, name their value in `label`, and are never scaled.
    """

    name: str
    source: str
    kind: Literal["number", "level", "word"] = "number"
    label: str = ""
    center: float = 0.0
    scale: float = 1.0

    def unscale(self, value: float) -> float:
        """A value of this column in the user's own units."""
        return value * self.scale + self.center


@dataclass(frozen=True, eq=False, init=False)
class Dataset:
    """Training rows.

    `X` is (rows, columns), C-ordered float64. It holds NaN only for an algorithm that
    `takes_missing`, and is a scipy CSR array only for one that `takes_sparse`. `y` is float64 for
    regression. For classification it holds int64 codes into `classes`, and every class occurs.
    `weights` are positive, or None when all rows count alike.
    """

    X: Floats
    y: NDArray[Any]
    task: Task
    weights: Floats | None
    seed: int
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    target: str

    def __init__(
        self,
        X: Any,
        y: Any,
        task: Task = "regression",
        weights: Any = None,
        seed: int = 0,
        features: tuple[Feature, ...] = (),
        classes: tuple[str, ...] = (),
        target: str = "y",
    ) -> None:
        if task not in TASKS:
            raise unknown("task", task, TASKS)
        X = as_matrix(X)
        rows, width = X.shape
        if rows == 0:
            raise InputError("X has no rows to learn from.")
        if task == "classification":
            y, count = _class_codes(y, rows)
            classes = classes or tuple(map(str, range(count)))
        else:
            y = _per_row("y", y, rows)
        if weights is not None:
            weights = _per_row("weights", weights, rows)
            if weights.min() <= 0:
                raise InputError("Weights must be above zero; leave out the rows that have none.")
        features = features or _unnamed_features(width)
        vars(self).update(X=X, y=y, task=task, weights=weights, seed=seed)
        vars(self).update(features=features, classes=classes, target=target)

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        """How many classes there are; 0 for regression."""
        return len(self.classes)

    @property
    def row_weights(self) -> Floats:
        """The weights, or ones where there are none."""
        return np.ones(self.n_rows) if self.weights is None else self.weights


@lru_cache(maxsize=4)
def _unnamed_features(width: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{j + 1}", f"x{j + 1}") for j in range(width))


def _per_row(name: str, given: Any, rows: int) -> Floats:
    try:
        values = np.ascontiguousarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers; mltui.train takes labels.") from None
    if values.shape != (rows,):
        raise InputError(f"X has {rows} rows, but {name} has the shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError(f"{name} holds a missing or infinite value.")
    return values


def _class_codes(y: Any, rows: int) -> tuple[NDArray[np.int64], int]:
    are_codes = isinstance(y, np.ndarray) and y.dtype == np.int64 and y.shape == (rows,)
    y = y if are_codes else _per_row("y", y, rows)
    codes = np.ascontiguousarray(y, dtype=np.int64)
    in_range = codes.min() == 0 and codes.max() < len(codes)
    if not (in_range and (are_codes or (codes == y).all()) and np.bincount(codes).all()):
        raise InputError(
            "y must hold the class codes 0, 1, 2, … with none left out; "
            "np.unique(y, return_inverse=True) makes them."
        )
    return codes, int(codes.max()) + 1
