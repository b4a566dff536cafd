"""What the grower is told, and what it reports."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mltui import Bools, Dataset, Floats, InputError, Ints
from mltui_builtin.compiling import read_only
from mltui_builtin.trees.flat import FlatTrees

_MOST_REPEATS = 100

Criterion = Literal["gini", "entropy", "squared_error", "gradient"]


@dataclass(frozen=True)
class Limits:
    """How a split is scored, and when to stop. None means no limit."""

    criterion: Criterion
    max_depth: int | None = None
    max_leaves: int | None = None
    min_rows: int = 1
    min_weight: float = 0.0
    l2: float = 0.0
    l1: float = 0.0
    min_gain: float = 0.0
    columns: int | None = None
    """How many columns a split may try; with `shuffle`, a fresh draw each time."""
    shuffle: bool = False


@dataclass(frozen=True, eq=False)
class Growth:
    """A tree, and each node's arithmetic. Nodes come in the order in which they were made.

    `weight` sums the weights or hessians, and `total` the weighted targets or negative gradients.
    `gain` is the fall in weight × impurity, or the rise in similarity; it is 0 in a leaf.
    """

    tree: FlatTrees
    depth: NDArray[np.int32]
    rows: Ints
    weight: Floats
    total: Floats
    gain: Floats

    def importance(self) -> Floats:
        """The gain of each column."""
        return np.bincount(self.tree.feature, self.gain, self.tree.width).astype(np.float64)

    def splits(self) -> Ints:
        """The nodes that were split, level by level from the root."""
        nodes = np.flatnonzero(self.tree.is_split())
        return nodes[np.argsort(self.depth[nodes], kind="stable")]

    def first(self, count: int) -> Self:
        """The tree after the first `count` of its `splits`."""
        made = np.zeros(len(self.gain), np.bool_)
        made[self.splits()[:count]] = True
        return self._keeping(made)

    def pruned(self, alpha: float, max_depth: int | None = None) -> Self:
        """The subtree within `max_depth` with the least impurity + alpha × leaves."""
        from mltui_builtin.trees.pruning import keep_worthwhile

        kept = self.tree.is_split() & (self.depth < (max_depth or len(self.depth)))
        if alpha > 0:
            profit = self.gain / self.weight[0] - alpha * (1 + 1e-9)  # A tie is pruned.
            keep_worthwhile(read_only(self.tree.left, np.uint32), profit, kept)
        return self._keeping(kept)

    def _keeping(self, split: Bools) -> Self:
        """Only these splits, each of whose ancestors must be among them."""
        tree, alive = self.tree, np.zeros_like(split)
        alive[0] = alive[tree.left[split]] = alive[tree.left[split] + 1] = True
        position = np.cumsum(alive) - 1
        smaller = replace(
            tree,
            starts=np.array([0, alive.sum()]),
            feature=np.where(split, tree.feature, 0)[alive],
            threshold=np.where(split, tree.threshold, np.inf)[alive],
            missing_left=(tree.missing_left | ~split)[alive],
            left=np.where(split, position[tree.left], position)[alive].astype(np.uint32),
            value=tree.value[alive],
        )
        gain = np.where(split, self.gain, 0.0)
        records: list[Any] = [self.depth, self.rows, self.weight, self.total, gain]
        return type(self)(smaller, *(record[alive] for record in records))


def row_counts(data: Dataset) -> NDArray[np.uint8]:
    """What each row counts toward min_samples_leaf: small whole weights stand for repeated rows."""
    weights = data.weights
    if weights is None or weights.max() > _MOST_REPEATS or (weights % 1).any():
        return np.ones(data.n_rows, np.uint8)
    return weights.astype(np.uint8)


def criterion_for(data: Dataset, chosen: str = "auto") -> Criterion:
    """The impurity to use, which must suit the task."""
    suitable: tuple[Criterion, ...] = (
        ("gini", "entropy") if data.task == "classification" else ("squared_error",)
    )
    for criterion in suitable:
        if chosen in ("auto", criterion):
            return criterion
    raise InputError(f"criterion {chosen} does not suit {data.task}; use {' or '.join(suitable)}.")
