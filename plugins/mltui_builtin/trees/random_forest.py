"""Many deep trees, made to differ so that their errors cancel in the mean.

Each tree sees a bootstrap sample: n rows drawn with replacement, here kept as a count for each row.
Each split chooses among a fresh random subset of the columns.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from mltui import (
    Dataset,
    Deferred,
    Floats,
    Ints,
    Marks,
    Plot,
    Series,
    Step,
    Table,
    View,
    as_dense,
    counted,
    format_number,
    parallel,
    param,
    thread_count,
)
from mltui_builtin.frames import frames
from mltui_builtin.soundness import require
from mltui_builtin.trees.family import TreeFamily, TreeFamilyModel
from mltui_builtin.trees.flat import Joiner
from mltui_builtin.trees.growth import Limits, criterion_for
from mltui_builtin.trees.rules import Phrases
from mltui_builtin.trees.settings import MOST_TREES, criterion_param, max_bins_param

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_VOTES_LISTED = 100


def bootstrap(seed: int, tree: int, rows: int) -> tuple[Ints, int]:
    """How often one tree's sample holds each row, and a seed for its choice of columns."""
    random = np.random.default_rng([seed, tree])
    counts = np.bincount(random.integers(rows, size=rows), minlength=rows)
    return counts, random.bit_generator.random_raw() >> 1


class RandomForestModel(TreeFamilyModel):
    seed: int
    """Enough to draw each tree's sample again."""

    def estimates(self, X: Floats) -> Floats:
        return self.leaf_sums(X) / self.trees.count

    def out_of_bag(self, data: Dataset, sizes: Sequence[int]) -> Iterator[float]:
        """At each size, the accuracy or R², judging each row by the trees that never saw it."""
        X, votes = as_dense(data.X), np.zeros(data.n_rows)
        totals = np.zeros((data.n_rows, self.leaf_width()))
        for t in range(sizes[-1]):
            unseen = bootstrap(self.seed, t, data.n_rows)[0] == 0
            leaves = self.trees.part(t, t + 1).add_to(X, np.zeros_like(totals))
            totals += leaves * unseen[:, None]
            votes += unseen
            if t + 1 in sizes:
                yield _score(totals, votes, data)

    def views(self, data: Dataset) -> Sequence[View]:
        title = "Out-of-bag score"

        def curve() -> View:
            sizes = frames(self.trees.count)
            scores = list(self.out_of_bag(data, sizes))
            note = f"{format_number(scores[-1], 3)}, each row judged by trees that never saw it."
            line = Series("", sizes, scores)
            return Plot(title, "trees", _score_name(data), [line], name="oob", note=note)

        return [*super().views(data), Deferred(title, curve, name="oob")]

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        row, phrases = as_dense(row, self.trees.width), Phrases(data)
        leaves = self.trees.value[self.trees.leaves(row)[0]]
        mean, picks = leaves.mean(axis=0), leaves.argmax(axis=1)
        rows = [(f"tree {t + 1}", phrases.verdict(leaf)) for t, leaf in enumerate(leaves)]
        rows = [("forest", phrases.verdict(mean)), *rows[:_VOTES_LISTED]]
        outvoted = np.flatnonzero(picks != mean.argmax())
        trees = counted(len(leaves), "tree")
        note = f"The mean of {trees}."
        if self.n_classes:
            agreeing, winner = len(leaves) - len(outvoted), data.classes[mean.argmax()]
            note = f"{agreeing:,} of {trees} chose {winner}; {len(outvoted):,} outvoted."
        marked = [t + 1 for t in outvoted.tolist() if t < _VOTES_LISTED]
        columns = "voter", data.target
        return [Table("Each tree's vote", columns, rows, marked, name="votes", note=note)]

    def check(self) -> None:
        super().check()
        require(isinstance(self.seed, int) and self.seed >= 0, "the seed")


def _score_name(data: Dataset) -> str:
    return "accuracy" if data.task == "classification" else "R²"


def _score(totals: Floats, votes: Floats, data: Dataset) -> float:
    judged = votes > 0
    y, weights = data.y[judged], data.row_weights[judged]
    if not judged.any() or (data.task == "regression" and y.min() == y.max()):
        return math.nan
    if data.task == "classification":
        return float(weights @ (totals[judged].argmax(axis=1) == y) / weights.sum())
    errors, spread = y - totals[judged, 0] / votes[judged], y - weights @ y / weights.sum()
    return float(1 - (weights @ errors**2) / (weights @ spread**2))


class RandomForest(TreeFamily):
    """Average many deep trees, each grown on a random sample of the rows and columns."""

    name = "random_forest"
    title = "Random forest"
    sklearn = "RandomForestClassifier, RandomForestRegressor"
    cost = 5

    n_estimators: int = param(100, low=1, high=MOST_TREES, log=True, help="How many trees vote.")
    max_features: float | Literal["auto", "sqrt", "log2"] = param(
        "auto",
        above=0,
        high=1e9,
        step=0.1,
        grid=("sqrt", 0.33, 0.6, 1.0),
        help="The columns that a split may try: a share up to 1, or else a count. "
        "Auto is sqrt for classes, and half for a number.",
    )
    max_depth: int | None = param(None, low=1, high=10_000, help="The most splits in one chain.")
    min_samples_leaf: int = param(
        1, low=1, high=1e9, log=True, grid=(1, 3, 10), help="The fewest rows in a leaf."
    )
    criterion: Literal["auto", "gini", "entropy", "squared_error"] = criterion_param()
    max_bins: int | Literal["auto"] = max_bins_param()

    def _columns_tried(self, data: Dataset) -> int:
        width, given = data.X.shape[1], self.max_features
        if given == "auto":
            count = math.sqrt(width) if data.task == "classification" else (width + 1) / 2
        elif isinstance(given, str):
            count = math.sqrt(width) if given == "sqrt" else math.log2(width)
        else:
            count = given * width if given <= 1 else given
        return min(max(int(count), 1), width)

    def fit_binned(self, data: Dataset, bins: Bins) -> RandomForestModel:
        from mltui_builtin.trees.grower import Grower, require_memory

        criterion, tried = criterion_for(data, self.criterion), self._columns_tried(data)
        limits = Limits(
            criterion, self.max_depth, min_rows=self.min_samples_leaf, columns=tried, shuffle=True
        )
        waiting = iter(range(self.n_estimators))
        joiner, gains = Joiner(data.X.shape[1]), dict[int, Floats]()

        def plant(_: int) -> None:
            grower = Grower(bins, data, limits)
            try:
                for t in waiting:
                    counts, seed = bootstrap(data.seed, t, data.n_rows)
                    weights = counts if data.weights is None else counts * data.weights
                    growth = grower.fit_target(weights, seed)
                    size = growth.tree.value.nbytes + 17 * len(growth.gain)
                    require_memory(2 * size * self.n_estimators, "Raise min_samples_leaf.")
                    joiner.add(t, growth.tree)
                    gains[t] = growth.importance()
            finally:
                list(waiting)  # After a failure or an interrupt, the other threads stop too.

        parallel(plant, range(min(thread_count(), self.n_estimators)))
        # A count of 1 would be read back as a share: all of the columns.
        used = tried if tried > 1 else 1 / data.X.shape[1]
        return RandomForestModel(
            joiner.finish(),
            data.n_classes,
            np.sum([gains[t] for t in range(self.n_estimators)], axis=0),
            {"criterion": criterion, "max_features": used},
            int(data.seed),
        )

    def steps(self, data: Dataset) -> Iterator[Step]:
        forest, sizes = self.fit_binned(data, self.binned(data)), frames(self.n_estimators)
        for size, score in zip(sizes, forest.out_of_bag(data, sizes), strict=True):
            counts, _ = bootstrap(data.seed, size - 1, data.n_rows)
            drawn = np.flatnonzero(counts)
            leaves = int(forest.trees.starts[size] - forest.trees.starts[size - 1] + 1) // 2
            caption = (
                f"Tree {size} drew {len(drawn):,} different rows of {data.n_rows:,}, and grew "
                f"{counted(leaves, 'leaf', 'leaves')}. Judged on the rows that its trees left out, "
                f"the forest's {_score_name(data)} is {format_number(score, 3)}."
            )
            sample = Marks("This tree's sample", drawn, counts[drawn].astype(np.float64))
            yield Step(forest.first(size), caption, [sample])
