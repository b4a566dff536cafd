"""CART: split the rows by the question that most lowers their impurity, then split each part.

Gini impurity is 1 − Σ pₖ², entropy is −Σ pₖ log₂ pₖ, and for a number impurity is its variance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from mltui import (
    Dataset,
    Floats,
    Ints,
    Step,
    Table,
    Tree,
    View,
    as_dense,
    counted,
    format_number,
    param,
)
from mltui_builtin.frames import frames
from mltui_builtin.soundness import is_array, require
from mltui_builtin.trees.family import TreeFamily, TreeFamilyModel
from mltui_builtin.trees.growth import Growth, Limits, criterion_for, row_counts
from mltui_builtin.trees.rules import Phrases
from mltui_builtin.trees.settings import (
    criterion_param,
    max_bins_param,
)

if TYPE_CHECKING:
    from mltui_builtin.trees.binning import Bins

_IMPURITY_NAMES = {"gini": "Gini impurity", "entropy": "Entropy", "squared_error": "Variance"}


class DecisionTreeModel(TreeFamilyModel):
    rows: Ints
    """How many training rows reached each node."""

    def estimates(self, X: Floats) -> Floats:
        return self.leaf_sums(X)

    def rules(self, phrases: Phrases) -> Tree:
        def outcome(node: int) -> str:
            return f"{phrases.verdict(self.trees.value[node])}, {counted(self.rows[node], 'row')}"

        return phrases.rules(self.trees, f"Rules for {phrases.data.target}", outcome)

    def views(self, data: Dataset) -> Sequence[View]:
        return [self.rules(Phrases(data)), *super().views(data)]

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        phrases = Phrases(data)
        path = [
            (condition, int(self.rows[node]), phrases.verdict(self.trees.value[node]))
            for node, condition in phrases.path(self.trees, as_dense(row, self.trees.width))
        ]
        columns = "condition", "rows", data.target
        return [Table("The path through the tree", columns, path, [len(path) - 1], name="path")]

    def check(self) -> None:
        super().check()
        require(self.trees.count == 1, "the number of trees")
        require(is_array(self.rows, np.int64, len(self.trees.left)), "rows")


class DecisionTree(TreeFamily):
    """Ask a chain of yes-or-no questions, and answer as the training rows at its end did."""

    name = "decision_tree"
    title = "Decision tree"
    sklearn = "DecisionTreeClassifier, DecisionTreeRegressor"
    cost = 2

    criterion: Literal["auto", "gini", "entropy", "squared_error"] = criterion_param()
    max_depth: int | None = param(
        None, low=1, high=10_000, grid=(2, 3, 5, 8, None), help="The most questions in one chain."
    )
    min_samples_leaf: int | Literal["auto"] = param(
        "auto",
        low=1,
        high=1e9,
        log=True,
        grid=("auto", 2, 5, 10, 20),
        help="The fewest rows in a leaf. Auto is 1 for classes, and up to 5 for a number.",
    )
    max_leaf_nodes: int | None = param(
        None, low=2, high=20_000, log=True, help="The most leaves; the best splits are made first."
    )
    ccp_alpha: float | Literal["auto"] = param(
        "auto",
        low=0,
        log=True,
        symbol="α",
        help="Prune what lowers impurity by less than this a leaf. "
        "Auto prunes a tree of classes, unless another setting limits its size.",
    )
    max_bins: int | Literal["auto"] = max_bins_param()

    def fit_binned(self, data: Dataset, bins: Bins) -> DecisionTreeModel:
        return self._model(self._grow(data, bins), data)

    def _min_rows(self, data: Dataset) -> int:
        if self.min_samples_leaf != "auto":
            return self.min_samples_leaf
        return 1 if data.n_classes else max(_enough_rows(data), 1)

    def _alpha(self, data: Dataset) -> float:
        """Auto asks each leaf to remove a few rows' worth of the impurity at the root."""
        if self.ccp_alpha != "auto":
            return self.ccp_alpha
        limited = self.max_depth or self.max_leaf_nodes or self.min_samples_leaf != "auto"
        if limited or not data.n_classes:
            return 0.0
        shares = np.bincount(data.y, data.weights) / data.row_weights.sum()
        impurity = _class_impurity(shares, criterion_for(data, self.criterion))
        return float(impurity * _enough_rows(data) / row_counts(data).sum())

    def _grow(self, data: Dataset, bins: Bins) -> Growth:
        from mltui_builtin.trees.grower import Grower

        criterion = criterion_for(data, self.criterion)
        limits = Limits(criterion, self.max_depth, self.max_leaf_nodes, self._min_rows(data))
        growth = Grower(bins, data, limits).fit_target(data.row_weights)
        alpha = self._alpha(data)
        return growth.pruned(alpha) if alpha else growth

    def _model(self, growth: Growth, data: Dataset) -> DecisionTreeModel:
        return DecisionTreeModel(
            growth.tree,
            data.n_classes,
            growth.importance(),
            {
                "criterion": criterion_for(data, self.criterion),
                "min_samples_leaf": self._min_rows(data),
                "ccp_alpha": self._alpha(data),
            },
            growth.rows,
        )

    def superset(self, candidates: Sequence[Self]) -> Self:
        """A shallower or pruned tree is the top of a larger one, unless leaves are rationed."""
        depths = [other.max_depth or 0 for other in candidates]
        deepest = max(depths) if all(depths) else None
        return replace(
            self, ccp_alpha=0.0, max_depth=self.max_depth if self.max_leaf_nodes else deepest
        )

    def fit_nested(
        self, nested: Sequence[Self], data: Dataset, bins: Bins
    ) -> Iterator[DecisionTreeModel]:
        whole = self._grow(data, bins)
        return (one._model(whole.pruned(one._alpha(data), one.max_depth), data) for one in nested)

    def steps(self, data: Dataset) -> Iterator[Step]:
        growth, phrases = self._grow(data, self.binned(data)), Phrases(data)
        criterion, splits = criterion_for(data, self.criterion), growth.splits()
        measure, impurity = _IMPURITY_NAMES[criterion], _impurities(growth, data, criterion)
        for made in [0, *frames(len(splits))]:
            if made:
                node = splits[made - 1]
                caption = (
                    f"Split {made}: {counted(growth.rows[node], 'row')}, by "
                    f"{phrases.sides(growth.tree, node)[0]}. {measure} "
                    f"{_fall(growth, impurity, node)}."
                )
            else:
                caption = (
                    f"Before any split, all {counted(growth.rows[0], 'row')} get one answer: "
                    f"{phrases.verdict(growth.tree.value[0])}. "
                    f"{measure} is {format_number(impurity[0], 3)}."
                )
            model = self._model(growth.first(made), data)
            yield Step(model, caption, [model.rules(phrases)])


def _enough_rows(data: Dataset) -> int:
    """How many rows make a pattern worth a leaf: five, or fewer in a tiny table."""
    return min(int(row_counts(data).sum()) // 10, 5)


def _class_impurity(shares: Floats, criterion: str) -> Floats:
    if criterion == "gini":
        return np.asarray(1 - (shares**2).sum(axis=-1))
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def _impurities(growth: Growth, data: Dataset, criterion: str) -> Floats:
    tree = growth.tree
    if data.n_classes:
        return _class_impurity(tree.value, criterion)
    leaves = tree.leaves(as_dense(data.X))[:, 0]
    errors = data.row_weights * (data.y - tree.value[leaves, 0]) ** 2
    squares = np.bincount(leaves, errors, len(tree.left))
    for node in growth.splits()[::-1]:
        squares[node] = squares[tree.left[node]] + squares[tree.left[node] + 1] + growth.gain[node]
    return squares / growth.weight


def _fall(growth: Growth, impurity: Floats, node: int) -> str:
    """The impurity before a split, and the weighted mean of its two sides'."""
    sides = [int(growth.tree.left[node]) + i for i in range(2)]
    shares = growth.weight[sides] / growth.weight[node]
    terms = " + ".join(
        f"{format_number(share, 3)} × {format_number(impurity[side], 3)}"
        for share, side in zip(shares, sides, strict=True)
    )
    after = format_number(float(shares @ impurity[sides]), 3)
    return f"goes from {format_number(impurity[node], 3)} to {terms} = {after}"
