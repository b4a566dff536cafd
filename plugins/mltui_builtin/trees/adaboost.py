"""AdaBoost: each small tree stresses the rows that the last got wrong, and earns its own say.

With e a tree's weighted error, η the learning rate and K classes:

    classes (SAMME)   say = η (ln((1 − e)/e) + ln(K − 1))    the class with the most say wins
    numbers (R2)      say = η ln((1 − e)/e)                  the median, weighted by say

A row's loss is 1 if it is wrong, or for a number its error as a share of the largest error. Its
weight is then multiplied by exp(say × loss). SAMME fits the weighted rows; R2 fits a sample drawn
by weight.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from mltui import (
    Dataset,
    Deferred,
    Finding,
    Floats,
    Marks,
    Plot,
    Series,
    Step,
    View,
    counted,
    format_number,
    parallel,
    param,
)
from mltui_builtin.compiling import read_only
from mltui_builtin.frames import frames
from mltui_builtin.soundness import require, require_floats
from mltui_builtin.trees.family import (
    TreeFamily,
    TreeFamilyModel,
)
from mltui_builtin.trees.flat import FlatTrees
from mltui_builtin.trees.growth import Limits, criterion_for
from mltui_builtin.trees.rules import Phrases
from mltui_builtin.trees.settings import (
    MOST_TREES,
    max_bins_param,
)

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_BLOCK_VOTES = 500_000
_ROUNDING = 1e-10


class AdaBoostModel(TreeFamilyModel):
    """For classes, a leaf holds its tree's say in the place of the class that it votes for."""

    says: Floats
    stopped: str
    """Why training ended early, if it did: `perfect` or `chance`."""

    def estimates(self, X: Floats) -> Floats:
        if not self.n_classes:
            return self._median(X)[:, None]
        # AdaBoost minimises an exponential loss, under which the votes are log-probabilities.
        votes = np.ascontiguousarray(self.leaf_sums(X).T)
        odds = np.exp(votes - votes.max(axis=0))
        return np.ascontiguousarray((odds / odds.sum(axis=0)).T)

    def _median(self, X: Floats) -> Floats:
        from mltui_builtin.trees.losses import median_ranks

        levels, order = np.unique(self.trees.value[:, 0], return_inverse=True)
        ranks, says = order.astype(np.int32), read_only(self.says)
        found, step = np.empty(len(X), np.int64), 1 + _BLOCK_VOTES // len(says)

        def decide(first: int) -> None:
            rows = slice(first, first + step)
            median_ranks(ranks.take(self.trees.leaves(X[rows])), says, len(levels) - 1, found[rows])

        parallel(decide, range(0, len(X), step))
        return levels[found]

    def first(self, size: int) -> Self:
        return replace(super().first(size), says=self.says[:size])

    def views(self, data: Dataset) -> Sequence[View]:
        title = "Training error as trees are added"

        def curve() -> View:
            sizes, errors = frames(self.trees.count, 40), []
            for size in sizes:
                predicted = self.first(size).predict(data.X)
                wrong = predicted != data.y if self.n_classes else (predicted - data.y) ** 2
                errors.append(float(np.average(wrong, weights=data.weights)))
            axis = "share wrong" if self.n_classes else "mean squared error"
            return Plot(title, "trees", axis, [Series("", sizes, errors)], name="loss")

        return [*super().views(data), Deferred(title, curve, name="loss")]

    def findings(self, data: Dataset) -> Sequence[Finding]:
        if not self.stopped or super().findings(data):
            return super().findings(data)
        reason = (
            "the last fits every training row"
            if self.stopped == "perfect"
            else "no further tree beat chance on the reweighted rows. A larger max_depth may go on"
        )
        message = f"Boosting stopped at {counted(self.trees.count, 'tree')}: {reason}."
        return [Finding("adjusted", message, lesson="adaboost")]

    def check(self) -> None:
        super().check()
        require_floats("a say", self.says, self.trees.count)
        require(isinstance(self.stopped, str), "the reason for stopping")


@dataclass(frozen=True, eq=False)
class _Round:
    tree: FlatTrees
    importance: Floats
    error: float
    say: float
    stopped: str


class AdaBoost(TreeFamily):
    """Add small trees one by one, each stressing the rows that the last got wrong."""

    name = "adaboost"
    title = "AdaBoost"
    sklearn = "AdaBoostClassifier, AdaBoostRegressor"
    cost = 4

    n_estimators: int = param(
        100,
        low=1,
        high=MOST_TREES,
        log=True,
        grid=(25, 50, 100, 200),
        help="The most trees to add.",
    )
    learning_rate: float = param(
        1.0, above=0, high=10, log=True, symbol="η", help="Scales every tree's say."
    )
    max_depth: int | Literal["auto"] = param(
        "auto",
        low=1,
        high=10_000,
        grid=(1, 2, 3, 5, 8),
        help="1 is a stump. Auto is 1 for two classes, 3 for more, and 5 for a number.",
    )
    max_bins: int | Literal["auto"] = max_bins_param()

    def _depth(self, data: Dataset) -> int:
        if self.max_depth != "auto":
            return self.max_depth
        return {0: 5, 2: 1}.get(data.n_classes, 3)

    def _rounds(self, data: Dataset, bins: Bins) -> Iterator[tuple[_Round, Floats]]:
        """Each tree, with the row weights that it leaves for the next."""
        from mltui_builtin.trees.grower import Grower

        grower = Grower(bins, data, Limits(criterion_for(data), self._depth(data)))
        weights, all_say = data.row_weights / data.row_weights.sum(), 0.0
        rivals, spread = max(data.n_classes - 1, 1), np.ptp(data.y)
        random = np.random.default_rng(data.seed)
        for t in range(self.n_estimators):
            if data.n_classes:
                growth, predicted = grower.fit_target(weights), np.zeros(data.n_rows)
                tree, answers = growth.tree, growth.tree.value.argmax(axis=1)
                grower.add_leaf_values(answers, predicted)
                loss = (predicted != data.y).astype(np.float64)
            else:
                growth = grower.fit_target(random.multinomial(data.n_rows, weights))
                tree = growth.tree
                loss = np.abs(tree.add_to(data.X, np.zeros((data.n_rows, 1)))[:, 0] - data.y)
                loss /= loss.max() if loss.max() > _ROUNDING * spread else math.inf
            error, stopped = float(weights @ loss), ""
            if error >= rivals / (rivals + 1) - _ROUNDING:
                if t:
                    return
                say, stopped = 0.0 if data.n_classes else 1.0, "chance"
            elif error == 0:  # The formula's say is infinite; outvoting all the others will do.
                say, stopped = all_say + math.log(2 * rivals * data.n_rows), "perfect"
            else:
                say = self.learning_rate * (math.log(rivals * (1 - error)) - math.log(error))
                # No weight may reach zero, which would leave its row out of the tree.
                weights = weights * np.exp(say * (loss - 1))
                weights = np.maximum(weights / weights.sum(), 1e-200)
            all_say += say
            if data.n_classes:
                votes = say * (answers[:, None] == np.arange(data.n_classes))
                tree = replace(tree, value=votes)
            yield _Round(tree, say * growth.importance(), error, say, stopped), weights
            if stopped:
                return

    def _model(self, rounds: Sequence[_Round], data: Dataset) -> AdaBoostModel:
        return AdaBoostModel(
            FlatTrees.joined([one.tree for one in rounds]),
            data.n_classes,
            np.sum([one.importance for one in rounds], axis=0),
            {"max_depth": self._depth(data)},
            np.array([one.say for one in rounds]),
            rounds[-1].stopped or ("chance" if len(rounds) < self.n_estimators else ""),
        )

    def fit_binned(self, data: Dataset, bins: Bins) -> AdaBoostModel:
        return self._model([one for one, _ in self._rounds(data, bins)], data)

    def steps(self, data: Dataset) -> Iterator[Step]:
        rounds, weights = zip(*self._rounds(data, self.binned(data)), strict=True)
        model, phrases, rows = self._model(rounds, data), Phrases(data), np.arange(data.n_rows)
        for size in frames(len(rounds)):
            one = rounds[size - 1]
            opening = f"Tree {size} has"
            if len(one.tree.left) == 3:
                opening = f"Stump {size} {_stump(one.tree, phrases)}, with"
            error = format_number(one.error, 3)
            caption = f"{opening} a weighted error of {error}. {self._say(one, data)}"
            marks = Marks("Row weights for the next tree", rows, weights[size - 1] * data.n_rows)
            yield Step(model.first(size), caption, [marks])

    def _say(self, one: _Round, data: Dataset) -> str:
        if one.stopped:
            poor = "That is only chance" if data.n_classes else "From 0.5 up it would earn no say"
            verdict = "It is perfect" if one.stopped == "perfect" else poor
            return f"{verdict}, so boosting stops."
        formula = f"ln({format_number(1 - one.error, 3)}/{format_number(one.error, 3)})"
        if data.n_classes > 2:
            formula = f"({formula} + ln {data.n_classes - 1})"
        if self.learning_rate != 1:
            formula = f"{format_number(self.learning_rate)} × {formula}"
        stressed = "The rows it got wrong" if data.n_classes else "Its worst rows"
        factor = format_number(math.exp(min(one.say, 700)), 3)
        say = format_number(one.say, 3)
        return f"Its say is {formula} = {say}. {stressed} gain weight, × {factor} against the rest."


def _stump(tree: FlatTrees, phrases: Phrases) -> str:
    """The purest split can leave one class ahead on both sides, and then no cut is seen."""
    condition, classes = phrases.sides(tree, 0)[0], phrases.data.classes
    if not classes or not tree.value.any():
        return f"splits by {condition}"
    left, right = (classes[code][:12] for code in tree.value[1:].argmax(axis=1))
    if left == right:
        return f"says {left} on both sides of {condition}"
    return f"says {left} if {condition}, else {right}"
