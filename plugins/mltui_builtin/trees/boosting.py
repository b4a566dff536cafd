"""Gradient boosting's loop and model, which `gradient_boosting` and `xgboost` share.

Each row has a score F: the prediction itself, the log-odds of the second class, or with more
classes one score for each. A round fits one tree for each score to the residuals, y − ŷ or y − p,
and adds it. A leaf's value is Newton's step: its residuals' sum over its hessians' sum.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from mltui import (
    Dataset,
    Deferred,
    Finding,
    Floats,
    Ints,
    Plot,
    Series,
    Value,
    View,
    as_dense,
    parallel,
    thread_count,
    thread_limit,
)
from mltui_builtin.compiling import read_only
from mltui_builtin.frames import frames
from mltui_builtin.soundness import require_floats
from mltui_builtin.trees.family import TreeFamilyModel
from mltui_builtin.trees.flat import FlatTrees
from mltui_builtin.trees.growth import Growth, Limits

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_TILE = 512
_THREADED_VALUES = 10_000


class BoostedModel(TreeFamilyModel):
    """The trees take turns at the scores, which begin at `start`. Leaves include the rate."""

    start: Floats

    def leaf_width(self) -> int:
        return 1

    def estimates(self, X: Floats) -> Floats:
        return self._link(self.trees.add_to(X, np.tile(self.start, (len(X), 1))))

    def _link(self, scores: Floats) -> Floats:
        """Estimates from scores (rows, outputs)."""
        from mltui_builtin.trees.losses import to_probabilities

        if not self.n_classes:
            return scores
        shares = np.empty(scores.shape[::-1])
        to_probabilities(np.ascontiguousarray(scores.T), shares, np.empty((2, _TILE)))
        return np.column_stack([1 - shares[0], shares[0]] if self.n_classes == 2 else list(shares))

    def first(self, size: int) -> Self:
        return super().first(size * len(self.start))

    def stages(self, data: Dataset, sizes: Iterable[int]) -> Iterator[tuple[Floats, float]]:
        """The estimates for the training rows, and their loss, after each number of rounds."""
        X, outputs, done = as_dense(data.X), len(self.start), 0
        scores = np.tile(self.start, (len(X), 1))
        for size in sizes:
            if size > done:
                self.trees.part(done * outputs, size * outputs).add_to(X, scores)
            estimates, done = self._link(scores), size
            if self.n_classes:
                losses = -np.log(np.maximum(estimates[np.arange(len(X)), data.y], 1e-16))
            else:
                losses = (data.y - estimates[:, 0]) ** 2
            yield estimates.copy(), float(np.average(losses, weights=data.weights))

    @property
    def rounds(self) -> int:
        return -(-self.trees.count // len(self.start))

    @property
    def loss_name(self) -> str:
        return "log loss" if self.n_classes else "mean squared error"

    def views(self, data: Dataset) -> Sequence[View]:
        title = "Training loss as trees are added"

        def curve() -> View:
            sizes = [0, *frames(self.rounds)]
            line = Series("", sizes, [loss for _, loss in self.stages(data, sizes)])
            note = "It keeps falling even when the model has begun to overfit."
            return Plot(title, "rounds", self.loss_name, [line], name="loss", note=note)

        return [*super().views(data), Deferred(title, curve, name="loss")]

    def findings(self, data: Dataset) -> Sequence[Finding]:
        before, after = (loss for _, loss in self.stages(data, [0, self.rounds]))
        if after <= 1.01 * before or super().findings(data):
            return super().findings(data)
        message = "The training loss rose as trees were added. Lower learning_rate."
        return [Finding("diverged", message, lesson="gradient_boosting")]

    def check(self) -> None:
        super().check()
        require_floats("the start", self.start, self.n_classes if self.n_classes > 2 else 1)


@dataclass(frozen=True)
class Booster:
    """`curvature` scales the hessians when there are more than two classes."""

    limits: Limits
    rounds: int
    rate: float
    row_share: float = 1.0
    column_share: float = 1.0
    curvature: float = 1.0

    def grow(self, data: Dataset, bins: Bins) -> Iterator[Growth]:
        """Every tree, in order."""
        from mltui_builtin.trees.grower import Grower
        from mltui_builtin.trees.losses import gradients, to_probabilities

        (rows, width), start = data.X.shape, starting_scores(data)
        outputs, random = len(start), np.random.default_rng(data.seed)
        tried = max(int(self.column_share * width), 1)
        workers = min(thread_count(), outputs) if rows * width >= _THREADED_VALUES else 1
        with thread_limit(thread_count() // workers):
            limits = replace(self.limits, columns=tried)
            growers = [Grower(bins, data, limits) for _ in range(workers)]
        y = read_only(data.y if data.n_classes else (), np.int64)
        scores = np.repeat(start[:, None], rows, axis=1)
        if not data.n_classes:  # Kept less the target, so that a large offset costs no digits.
            scores -= data.y
        predicted = np.empty_like(scores) if data.n_classes else scores
        labels = range(outputs) if outputs > 1 else [1 if data.n_classes else -1]
        curvature, scratch = self.curvature if outputs > 1 else 1.0, np.empty((2, _TILE))
        weights = read_only(() if data.weights is None else data.weights)
        grown: dict[int, Growth] = {}

        def add_trees(waiting: Iterator[tuple[int, Ints | None]], grower: Grower) -> None:
            for k, columns in waiting:
                gradients(predicted[k], y, labels[k], curvature, weights, grower.inputs)
                grown[k] = growth = grower.fit_gradients(self.rate, columns)
                if self.row_share < 1:
                    growth.tree.add_to(data.X, scores[k].reshape(rows, 1))
                else:
                    grower.add_leaf_values(growth.tree.value[:, 0], scores[k])

        for _ in range(self.rounds):
            if data.n_classes:
                to_probabilities(scores, predicted, scratch)
            if self.row_share < 1:
                draws = random.random(size=rows, dtype=np.float32)
                weights = read_only(
                    data.row_weights * (draws <= max(self.row_share, np.min(draws)))
                )
            subsets = [
                (k, np.sort(random.permutation(width)[:tried]) if tried < width else None)
                for k in range(outputs)
            ]
            parallel(partial(add_trees, iter(subsets)), growers)
            yield from (grown[k] for k in range(outputs))


def starting_scores(data: Dataset) -> Floats:
    """The best constant: the mean, the log-odds, or the log of each class's share."""
    if not data.n_classes:
        return np.array([data.y[0] + np.average(data.y - data.y[0], weights=data.weights)])
    logs = np.log(np.bincount(data.y, data.weights))
    return np.diff(logs) if data.n_classes == 2 else logs - logs.mean()


def boosted_model(grown: Iterable[Growth], data: Dataset, used: dict[str, Value]) -> BoostedModel:
    trees, gains = [], np.zeros(data.X.shape[1])
    for growth in grown:
        trees.append(growth.tree)
        gains += growth.importance()
    start = starting_scores(data)
    return BoostedModel(FlatTrees.joined(trees), data.n_classes, gains, used, start)
