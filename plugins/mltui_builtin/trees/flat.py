"""Any number of trees in a few flat arrays: the form in which they predict and are saved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui import Bools, Floats, Ints, Model, as_dense, parallel, thread_count
from mltui_builtin.compiling import read_only
from mltui_builtin.soundness import is_array, require

_STEPS_PER_THREAD = 50_000
_CACHED_NODES = 20_000
_CACHED_VALUES = 40_000
_PACKED = np.dtype([("threshold", "f8"), ("feature", "u4"), ("left", "u4")], align=True)
_NODE_FIELDS = {
    "feature": np.uint32,
    "threshold": np.float64,
    "missing_left": np.bool_,
    "left": np.uint32,
    "value": np.float64,
}


class FlatTrees(Model):
    """Tree t is the nodes `starts[t]` to `starts[t + 1]`, and numbers them from its root, 0.

    A row goes to `left` if `x[feature] <= threshold`, and otherwise to `left + 1`. A leaf sends
    every row to itself. `value` is (nodes, outputs), and `width` is the number of columns of X.
    """

    width: int
    starts: Ints
    feature: NDArray[np.uint32]
    threshold: Floats
    missing_left: Bools
    left: NDArray[np.uint32]
    value: Floats

    @staticmethod
    def joined(trees: Sequence[FlatTrees]) -> FlatTrees:
        """Single trees as one ensemble."""
        joiner = Joiner(trees[0].width)
        for number, tree in enumerate(trees):
            joiner.add(number, tree)
        return joiner.finish()

    @property
    def count(self) -> int:
        return len(self.starts) - 1

    def part(self, first: int, last: int) -> FlatTrees:
        """The trees from `first` up to `last`, sharing this one's memory."""
        starts = self.starts[first : last + 1]
        arrays = {name: getattr(self, name)[starts[0] : starts[-1]] for name in _NODE_FIELDS}
        return FlatTrees(self.width, starts - starts[0], **arrays)

    def is_split(self) -> Bools:
        split: Bools = self.left != self._positions()
        return split

    def add_to(self, X: Floats, totals: Floats) -> Floats:
        """Add each tree's leaf values to `totals` (rows, outputs), and return it.

        Trees that hold one value a leaf take turns at the outputs, as a booster's classes do.
        """
        from mltui_builtin.trees.predictor import add_values

        self._in_blocks(add_values, X, totals)
        return totals

    def leaves(self, X: Floats) -> NDArray[np.uint32]:
        """(rows, trees): the leaf that each row reaches, as an index into `value`."""
        from mltui_builtin.trees.predictor import find_leaves

        found = np.empty((len(X), self.count), np.uint32)
        self._in_blocks(find_leaves, X, found)
        return found

    def _in_blocks(self, walk: Callable[..., None], X: Floats, out: NDArray[Any]) -> None:
        X = read_only(as_dense(X, self.width))
        starts, missing_left = read_only(self.starts, np.int64), read_only(self.missing_left, bool)
        trees = starts, self._packed(), missing_left, read_only(self.value)
        # Small trees and a small block fit the cache together. Large trees need more rows a visit.
        block = 128 if len(self.left) <= _CACHED_NODES else 4096
        block = max(min(block, _CACHED_VALUES // self.width), 32)
        threads = min(thread_count(), 1 + len(X) * self.count // _STEPS_PER_THREAD)
        step = len(X) // threads + 1

        def walk_rows(first: int) -> None:
            rows = slice(first, first + step)
            walk(trees, X[rows], out[rows], np.empty((2, block), np.uint32))

        parallel(walk_rows, range(0, len(X), step))

    def _packed(self) -> NDArray[Any]:
        """Each node in 16 bytes, so that a step touches one cache line and not four."""
        if "_nodes" not in vars(self):
            nodes = np.empty(len(self.left), _PACKED)
            nodes["threshold"], nodes["left"] = self.threshold, self.left
            nodes["feature"] = self.feature
            vars(self)["_nodes"] = nodes
        packed: NDArray[Any] = vars(self)["_nodes"]
        return packed

    def _positions(self) -> Ints:
        """Each node's number within its tree."""
        return np.arange(len(self.left)) - np.repeat(self.starts[:-1], np.diff(self.starts))

    def check(self) -> None:
        require(isinstance(self.width, int) and self.width > 0, "the number of columns")
        require(is_array(self.starts, np.int64, None) and len(self.starts) > 1, "the list of trees")
        rising = (self.starts[1:] > self.starts[:-1]).all()
        require(self.starts[0] == 0 and rising, "the list of trees")
        for name, kind in _NODE_FIELDS.items():
            shape = [self.starts[-1], *[None] * (name == "value")]
            require(is_array(getattr(self, name), kind, *shape), f"the nodes' {name}")
        require(self.value.shape[1] > 0 and np.isfinite(self.value).all(), "a node's value")
        require(int(self.feature.max()) < self.width, "a split's column")
        sizes, split = np.diff(self.starts), self.is_split()
        onward = (self.left > self._positions()) & (self.left < np.repeat(sizes, sizes) - 1)
        stays = (self.threshold == np.inf) & self.missing_left
        require(np.where(split, onward, stays).all(), "a node's children")


class Joiner:
    """Lays single trees end to end as threads finish them, so that a forest is never held twice."""

    def __init__(self, width: int) -> None:
        self._width, self._sizes = width, list[int]()
        self._early: dict[int, FlatTrees] = {}
        self._bytes = {name: bytearray() for name in _NODE_FIELDS}
        self._lock = Lock()

    def add(self, number: int, tree: FlatTrees) -> None:
        """Trees are numbered from 0, and may come in any order."""
        with self._lock:
            self._early[number] = tree
            while due := self._early.pop(len(self._sizes), None):
                self._sizes.append(len(due.left))
                for name, kind in _NODE_FIELDS.items():
                    self._bytes[name] += np.asarray(getattr(due, name), kind).tobytes()

    def finish(self) -> FlatTrees:
        arrays: dict[str, Any] = {
            name: np.frombuffer(self._bytes[name], kind) for name, kind in _NODE_FIELDS.items()
        }
        arrays["value"] = arrays["value"].reshape(sum(self._sizes), -1)
        return FlatTrees(self._width, np.cumsum([0, *self._sizes]), **arrays)
