"""An algorithm under test, with small made-up data for one task."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats
from mltui.contract.dataset import Dataset, Task
from mltui.contract.errors import InputError
from mltui.contract.model import Model

ROWS, COLUMNS, NEW_ROWS = 48, 3, 17


@dataclass(frozen=True)
class Subject:
    """`n_classes` is 0 for regression."""

    algorithm: Algorithm
    n_classes: int

    @property
    def task(self) -> Task:
        return "classification" if self.n_classes else "regression"

    def dataset(self, X: Any = None, y: Any = None, weights: Any = None) -> Dataset:
        """A fresh copy of the training rows, with any of its parts replaced."""
        random = np.random.default_rng(0)
        rows = self._in_range(random.normal(size=(ROWS, COLUMNS)))
        target = self._target(rows @ [2.0, -1.0, 0.5] + random.normal(size=ROWS))
        return Dataset(rows if X is None else X, target if y is None else y, self.task, weights)

    def _target(self, signal: Floats) -> NDArray[Any]:
        """Classes of one size, or numbers above zero."""
        return (
            signal.argsort().argsort() * self.n_classes // ROWS if self.n_classes else signal + 10
        )

    @property
    def new_rows(self) -> Floats:
        return self._in_range(np.random.default_rng(1).normal(size=(NEW_ROWS, COLUMNS)))

    def _in_range(self, rows: Floats) -> Floats:
        return rows if self._takes_negatives else np.abs(rows)

    @cached_property
    def _takes_negatives(self) -> bool:
        """A model of counts may refuse them, and is then checked without."""
        X = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
        try:
            self.algorithm.fit(Dataset(X, self._target(X[:, 0]), self.task))
        except InputError:
            return False
        return True

    @cached_property
    def model(self) -> Model:
        model = self.algorithm.fit(self.dataset())
        require(isinstance(model, Model), f"fit must return a Model, not {type(model).__name__}.")
        return model

    def outputs(self, model: Model | None = None, X: Any = None) -> NDArray[Any]:
        chosen = self.model if model is None else model
        return np.asarray(chosen.outputs(self.new_rows if X is None else X, self.task))


def require(holds: object, advice: str) -> None:
    if not holds:
        raise AssertionError(advice)


def require_same(actual: Any, expected: Any, advice: str, tolerance: float = 1e-9) -> None:
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    require(
        actual.shape == expected.shape, f"{advice} (shape {actual.shape}, not {expected.shape})"
    )
    gap = float(np.abs(actual - expected).max())
    require(gap <= tolerance * max(np.abs(expected).max(), 1), f"{advice} (off by {gap:.2g})")
