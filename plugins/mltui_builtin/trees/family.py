"""What the five algorithms, and their models, have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui import (
    Algorithm,
    Dataset,
    Finding,
    Floats,
    InputError,
    Model,
    Value,
    View,
    as_dense,
)
from mltui_builtin.soundness import is_array, require
from mltui_builtin.trees.flat import FlatTrees
from mltui_builtin.trees.importance import importance_views

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_LARGEST_TARGET = 1e140


class TreeFamilyModel(Model):
    """`n_classes` is 0 for regression, `importance` is each column's total gain, and `used` holds
    the values that `auto` settings came to."""

    trees: FlatTrees
    n_classes: int
    importance: Floats
    used: dict[str, Value]

    def estimates(self, X: Floats) -> Floats:
        """Probabilities (rows, classes), or predicted numbers (rows, 1)."""
        raise NotImplementedError

    def predict(self, X: Floats) -> NDArray[Any]:
        estimates = self.estimates(as_dense(X, self.trees.width))
        return np.asarray(estimates.argmax(axis=1) if self.n_classes else estimates[:, 0])

    def predict_proba(self, X: Floats) -> Floats:
        if not self.n_classes:
            return super().predict_proba(X)
        return self.estimates(as_dense(X, self.trees.width))

    def has_probabilities(self) -> bool:
        return self.n_classes > 0

    def first(self, size: int) -> Self:
        """The ensemble as it predicted after `size` rounds. Its importance stays the whole's."""
        return replace(self, trees=self.trees.part(0, size))

    def leaf_sums(self, X: Floats) -> Floats:
        """The total over the trees of the leaves that each row reaches."""
        return self.trees.add_to(X, np.zeros((len(X), self.trees.value.shape[1])))

    def views(self, data: Dataset) -> Sequence[View]:
        return importance_views(self.importance, data)

    def findings(self, data: Dataset) -> Sequence[Finding]:
        if len(self.trees.left) > self.trees.count:
            return []
        message = (
            "No split was made, so every row gets the same prediction. Either the columns or the "
            "target do not vary, or the limits on a leaf are too strict for so few rows."
        )
        return [Finding("no_split", message, lesson="decision_tree")]

    def settings_used(self) -> Mapping[str, Value]:
        return self.used

    def leaf_width(self) -> int:
        """How many values a leaf must hold."""
        return self.n_classes or 1

    def check(self) -> None:
        require(isinstance(self.trees, FlatTrees), "the trees")
        self.trees.check()
        require(isinstance(self.n_classes, int) and self.n_classes >= 0, "the number of classes")
        require(self.trees.value.shape[1] == self.leaf_width(), "the size of a leaf")
        require(is_array(self.importance, np.float64, self.trees.width), "the importance")
        require(isinstance(self.used, dict), "the settings used")


class TreeFamily(Algorithm):
    """Bins the columns, and leaves the rest to `fit_binned`. Subclasses declare `max_bins`."""

    tasks = ("regression", "classification")
    takes_missing = True
    takes_weights = True
    thread_safe = True
    compiled = True

    def fit(self, data: Dataset) -> TreeFamilyModel:
        return self.fit_binned(data, self.binned(data))

    def fit_binned(self, data: Dataset, bins: Bins) -> TreeFamilyModel:
        raise NotImplementedError

    def binned(self, data: Dataset) -> Bins:
        from mltui_builtin.trees.binning import bin_columns

        if data.n_classes == 1:
            raise InputError(f"{data.target} has only one class; add rows of another.")
        if max(data.y.max(), -data.y.min()) > _LARGEST_TARGET:
            raise InputError(f"{data.target} is too large to square; divide it by a power of ten.")
        return bin_columns(as_dense(data.X), vars(self)["max_bins"], data.seed)

    def superset(self, candidates: Sequence[Self]) -> Self:
        """Settings whose training contains this one's, and that of as many candidates as can be."""
        size = max(
            vars(other)["n_estimators"]
            for other in candidates
            if other.settings | {"n_estimators": 0} == self.settings | {"n_estimators": 0}
        )
        return self.with_settings(self.settings | {"n_estimators": size})

    def fit_nested(self, nested: Sequence[Self], data: Dataset, bins: Bins) -> Iterator[Model]:
        """The model of each of the settings that this is the `superset` of, from one training."""
        whole = self.fit_binned(data, bins)
        return (whole.first(vars(candidate)["n_estimators"]) for candidate in nested)

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterator[NDArray[Any]]:
        supersets = [candidate.superset(candidates) for candidate in candidates]
        bins: dict[Value, Bins] = {}
        ready: dict[int, NDArray[Any]] = {}
        for index, superset in enumerate(supersets):
            if index not in ready:
                key = superset.settings["max_bins"]
                bins[key] = bins.get(key) or superset.binned(train)
                group = [i for i, other in enumerate(supersets) if other == superset]
                models = superset.fit_nested([candidates[i] for i in group], train, bins[key])
                for i, model in zip(group, models, strict=True):
                    ready[i] = model.outputs(X, train.task)
            yield ready.pop(index)
