"""Exact nearest neighbours, found by ruling rows out cheaply.

A k-d tree sorts the rows into leaves, and a leaf is skipped when its bounding box is farther than
the k-th best row so far. The rows that remain are screened in float32, with an allowance for
rounding, and the few that pass are measured in float64. Only that last measure decides, with ties
going to the earlier row, so the answer does not depend on the tree, the batch or the threads.
"""

from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np

from mltui import Floats, Ints, parallel, thread_count
from mltui_builtin.compiling import aligned

Metric: TypeAlias = Literal["euclidean", "manhattan", "cosine"]

# With few columns boxes rule out most leaves, so leaves are small and each query starts in its own.
_FEW_COLUMNS = 8
_SMALL_LEAF, _LARGE_LEAF = 64, 256
_MAX_DEPTH = 15  # Node numbers fit 16 bits, which numpy sorts in linear time.
_SAMPLED_PER_LEAF = 4
_GROUP = 128
_ROWS_PER_THREAD = 20_000
_QUERIES_PER_JOB = 128


class Index:
    """The rows of `X` (rows, columns), which must be finite, arranged for searching."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.metric = metric
        self.X = X = self._prepared(X, spare=0)
        self.narrow = X.shape[1] <= _FEW_COLUMNS
        leaves = len(X) // (_SMALL_LEAF if self.narrow else _LARGE_LEAF)
        self.depth = min(max(leaves.bit_length() - 1, 0), _MAX_DEPTH)
        size = max(_SAMPLED_PER_LEAF << self.depth, 32)
        sample = X[np.arange(size) * len(X) // size]

        # Centred and scaled, columns with any offset and unit survive the trip to float32.
        self.center = np.sort(sample, axis=0)[size // 2]
        reach = np.abs(sample / 2 - self.center / 2).max(initial=0)
        self.scale = 2.0 ** -max(int(np.frexp(reach)[1]), -1000)
        self.columns, self.cuts = _median_splits(sample, self.depth, self.scale)
        self.tree = (self.columns, self.cuts, *self._packed())

    def query(self, Q: Floats, k: int) -> tuple[Floats, Ints]:
        """The distances to each query's `k` nearest rows, and those rows: both (queries, k)."""
        from mltui_builtin.neighbors.kernels import TILE, search

        Q = self._prepared(Q, spare=1)
        distances = np.full((len(Q), k), np.inf)
        nearest = np.full((len(Q), k), len(self.X))
        leaves = self._leaves(Q)
        order = np.argsort(leaves, kind="stable")
        begins = np.arange(len(Q) + 1) % _GROUP == 0
        begins[-1] = True
        if self.narrow:
            begins[1:-1] |= np.diff(leaves[order]) != 0
        manhattan = self.metric == "manhattan"

        def run(groups: Ints) -> None:
            levels = self.depth + 2
            scratch = (
                np.zeros((_GROUP, Q.shape[1]), np.float32),
                np.zeros(_GROUP, np.float32),
                np.zeros(_GROUP),
                np.zeros((levels, _GROUP + TILE), np.int64),
                np.zeros(levels, np.int64),
                np.zeros((levels, 2), np.int64),
            )
            space = self.X, self.center, self.scale, manhattan
            search(*space, self.tree, Q, order, groups, scratch, distances, nearest)

        groups = np.flatnonzero(begins)
        jobs = min(4 * thread_count(), -(-len(Q) // _QUERIES_PER_JOB))
        parallel(run, [groups[a : b + 1] for a, b in _spans(len(groups) - 1, jobs)])
        if self.metric == "cosine":
            return distances / (2 * self.scale**2), nearest
        return (distances if manhattan else np.sqrt(distances)) / self.scale, nearest

    def _prepared(self, X: Floats, spare: int) -> Floats:
        """For cosine, unit vectors: half their squared distance is 1 − cos.

        A row of zeros points along a `spare` axis, at right angles to everything it is compared to.
        """
        if self.metric != "cosine":
            return np.require(X, None, ("C", "W", "A")) if X.shape[1] else np.zeros((len(X), 1))
        largest = np.abs(X).max(axis=1, keepdims=True, initial=0)
        unit = np.zeros((len(X), X.shape[1] + 2))
        np.divide(X, largest, out=unit[:, 2:], where=largest > 0)
        unit[:, spare] = largest[:, 0] == 0
        unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
        return unit

    def _leaves(self, X: Floats) -> Any:
        from mltui_builtin.neighbors.kernels import find_leaves

        nodes = np.ones(len(X), np.uint16)
        parallel(
            lambda part: find_leaves(X[part], self.columns, self.cuts, nodes[part]),
            [slice(*span) for span in _spans(len(X), _threads_for(X))],
        )
        return nodes - len(self.cuts)

    def _packed(self) -> tuple[Any, Ints, Ints, Any]:
        """Each node's box, each leaf's first panel, each slot's row (or -1), and the panels.

        A panel is (columns, 16): sixteen rows of one leaf side by side, padded with NaN.
        """
        from mltui_builtin.neighbors.kernels import PANEL, pack

        X, count = self.X, len(self.cuts)
        leaves = self._leaves(X)
        sizes = np.bincount(leaves, minlength=count)
        padding = -sizes % PANEL
        starts = np.concatenate([[0], np.cumsum(sizes + padding) // PANEL])
        filled = np.repeat(np.tile([True, False], count), np.column_stack([sizes, padding]).ravel())
        rows: Any = np.full(len(filled), -1, np.int32)
        rows[filled] = np.argsort(leaves, kind="stable")

        panels = aligned(len(rows) // PANEL, X.shape[1], PANEL)
        boxes = np.empty((2 * count, 2, X.shape[1]), np.float32)
        boxes[:, 0], boxes[:, 1] = np.inf, -np.inf

        def fill(span: tuple[int, int]) -> None:
            a, b = span
            pack(X, self.center, self.scale, rows, starts[a:], panels, boxes[count + a : count + b])

        parallel(fill, _spans(count, _threads_for(X)))
        while count := count // 2:
            left, right = boxes[2 * count : 4 * count : 2], boxes[2 * count + 1 : 4 * count : 2]
            boxes[count : 2 * count, 0] = np.minimum(left[:, 0], right[:, 0])
            boxes[count : 2 * count, 1] = np.maximum(left[:, 1], right[:, 1])
        return boxes, starts, rows, panels


def _median_splits(sample: Floats, depth: int, scale: float) -> tuple[Ints, Floats]:
    """The column and the cut of each inner node: it halves its sample along the widest column."""
    columns, cuts = np.zeros(1 << depth, np.int64), np.zeros(1 << depth)
    for level in range(depth):
        count = 1 << level
        nodes = sample.reshape(count, -1, sample.shape[1])
        each, half = np.arange(count), nodes.shape[1] // 2
        offsets = nodes * scale - nodes[:, :1] * scale
        sums = np.einsum("nij->nj", offsets)
        widest = (np.einsum("nij,nij->nj", offsets, offsets) - sums**2 / (2 * half)).argmax(axis=1)
        values = nodes[each, :, widest]
        order = np.argpartition(values, half - 1, axis=1)
        columns[count : 2 * count] = widest
        cuts[count : 2 * count] = values[each, order[:, half - 1]]
        sample = sample.take((order + each[:, None] * 2 * half).ravel(), axis=0)
    return columns, cuts


def _threads_for(X: Floats) -> int:
    return min(thread_count(), 1 + len(X) // _ROWS_PER_THREAD)


def _spans(length: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(length * part // max(parts, 1) for part in range(parts + 1)))
