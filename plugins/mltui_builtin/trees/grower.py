"""One grower for all five algorithms. It owns the memory, and reads the kernel's tree out of it."""

import os
from dataclasses import dataclass

import numpy as np

from mltui import Dataset, Floats, InputError, Ints, parallel, thread_count
from mltui_builtin.compiling import read_only
from mltui_builtin.trees import splitting, workspace
from mltui_builtin.trees.binning import Bins
from mltui_builtin.trees.flat import FlatTrees
from mltui_builtin.trees.growth import Growth, Limits, row_counts

_POOL_BYTES = 256 << 20
_TEAM_ENTRIES = 100_000
_MOST_THREADS = 8
_SHARED_ROWS = 2_000


@dataclass(frozen=True)
class _Plan:
    """Which way of summing suits this table. The choice changes the speed, never the tree."""

    pooled_rows: int
    shared_rows: int
    threads: int


def _plan(bins: Bins, rows: int, tried: int, cell_width: int, shuffle: bool) -> _Plan:
    entries = (bins.by_row.size + bins.entries.size) / rows + 1
    cells = int(bins.offsets[-1]) * cell_width / 2
    # A whole histogram costs something for each cell, and then saves something on each row.
    saving = 4 * tried - 0.6 * entries
    pooled = int(3 * cells / saving) if saving > 0 and 16 * cells < _POOL_BYTES / 4 else rows + 1
    in_team = rows * entries + 20 * cells >= _TEAM_ENTRIES and not shuffle
    threads = min(thread_count(), _MOST_THREADS) if in_team else 1
    return _Plan(pooled, max(int(4 * cells / entries), _SHARED_ROWS), threads)


def require_memory(size: float, remedy: str) -> None:
    """Refuse work that is sure to need more bytes than the machine has."""
    if hasattr(os, "sysconf") and size > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise InputError(f"The trees would need about {size / 1e9:,.0f} GB of memory. {remedy}")


class Grower:
    """Grows trees on one binned table, one after another, in the same memory.

    `fit_target` grows a tree that predicts the target. A booster fills `inputs` instead, a hessian
    and a negative gradient for each row, and calls `fit_gradients`.
    """

    def __init__(self, bins: Bins, data: Dataset, limits: Limits) -> None:
        self.bins, self.data, self.limits = bins, data, limits
        rows, columns = data.X.shape
        self.are_classes = data.task == "classification" and limits.criterion != "gradient"
        # With two classes, Gini impurity is twice the variance of the 0/1 label: one sum will do.
        per_class = self.are_classes and (data.n_classes > 2 or limits.criterion == "entropy")
        width = 1 + data.n_classes if per_class else 2
        self.counts = row_counts(data)
        count = int(self.counts.sum())
        self.count_bits = count.bit_length()
        self.tried = limits.columns or columns
        self.plan = _plan(bins, rows, self.tried, width, limits.shuffle)
        self.max_depth = min(limits.max_depth or rows, rows)
        leaves = min(rows, count // limits.min_rows, 2 ** min(self.max_depth, 40))
        leaves = max(1, min(leaves, limits.max_leaves or rows))
        require_memory(2 * leaves * (48 + 32 * width), "Limit max_depth, or use fewer classes.")
        size = int(bins.offsets[-1]) * width if self.plan.pooled_rows <= rows else 1
        slots = min(limits.max_leaves or 40, _POOL_BYTES // (8 * size)) + 1
        most_bins = int(np.diff(bins.offsets).max())
        self.columns = np.arange(columns)
        self.work = workspace.Workspace(
            pairs=np.empty(2 * rows, np.int64),
            target=read_only(() if limits.criterion == "gradient" else data.y),
            rows=np.empty(rows, np.uint32),
            spare_rows=np.empty(rows, np.uint32),
            features=self.columns,
            nodes=np.empty(2 * leaves + 1, workspace.NODE),
            sums=np.empty((2 * leaves + 1, width), np.int64),
            left_sums=np.empty((2 * leaves + 1, width), np.int64),
            frontier=np.empty(leaves + 1, np.int64),
            pool=np.empty((self.plan.threads - 1 + slots, size), np.int64),
            free=np.empty(slots + 1, np.int64),
            scratch=np.zeros((2, 3, (most_bins + 8) * width), np.int64),
            board=np.zeros(workspace.LEFT_COUNTS + self.plan.threads, np.int64),
        )
        self.inputs = self.work.pairs.view(np.float64)
        # Sums taken about a typical value keep their digits under a large offset or an outlier.
        plain = limits.criterion == "squared_error"
        self.center = float(np.median(data.y[:: 1 + rows // 1000])) if plain else 0.0

    def fit_target(self, weights: Floats | Ints, seed: int = 0) -> Growth:
        """A tree on the rows whose weight is above zero. `seed` draws each split's columns."""
        self.inputs[::2] = weights
        self.inputs[1::2] = (
            self.data.y if self.are_classes else weights * (self.data.y - self.center)
        )
        self.work.board[workspace.RANDOM] = seed
        self.columns.sort()
        return self._grow(self.work, 1.0)

    def fit_gradients(self, rate: float, columns: Ints | None = None) -> Growth:
        """A tree whose leaves hold `rate` × the Newton step, from `columns` or from all of them."""
        work = self.work if columns is None else self.work._replace(features=columns)
        return self._grow(work, rate)

    def add_leaf_values(self, values: Floats | Ints, scores: Floats) -> None:
        """Add to `scores` the value of each row's leaf in the latest tree, if it saw that row."""
        workspace.add_leaf_values(self.work.nodes, self.work.rows, read_only(values), scores)

    def _grow(self, work: workspace.Workspace, rate: float) -> Growth:
        limits, plan, bits = self.limits, self.plan, self.count_bits
        rows, weight_unit, target_unit = workspace.load_rows(
            self.inputs, self.counts, bits, self.are_classes, work.pairs, work.rows, work.sums[0]
        )
        if rows == 0:
            raise InputError("The sums overflowed. Rescale the target, or lower learning_rate.")
        value_unit = target_unit / weight_unit
        rules = workspace.Rules(
            max_depth=self.max_depth,
            max_leaves=limits.max_leaves or 0,
            min_count=limits.min_rows,
            min_weight=limits.min_weight / weight_unit,
            l2=limits.l2 / weight_unit,
            l1=limits.l1 / target_unit,
            min_gain=limits.min_gain / target_unit / value_unit,
            entropy=limits.criterion == "entropy",
            tried=self.tried,
            shuffle=limits.shuffle,
            count_bits=bits,
            pooled_rows=plan.pooled_rows,
            shared_rows=plan.shared_rows,
            threads=plan.threads,
        )
        work.board[workspace.CLOSED] = 0
        size = parallel(
            lambda thread: splitting.grow(self.bins, work, rules, rows, thread > 0),
            range(plan.threads),
        )[0]
        nodes, sums = work.nodes[:size], work.sums[:size]
        whole = sums[:, :1] >> bits
        weight, gain = whole[:, 0] * weight_unit, nodes["gain"] * (target_unit * value_unit)
        total: Floats = sums[:, 1].astype(np.float64) * target_unit
        if not self.are_classes:
            pull = total - np.clip(total, -limits.l1, limits.l1) if limits.l1 else total
            value = (self.center + rate * pull / (weight + limits.l2))[:, None]
        elif sums.shape[1] > 2:
            value = (sums[:, 1:] >> bits) / whole
        else:
            value, gain = np.hstack([whole - sums[:, 1:], sums[:, 1:]]) / whole, 2 * gain
        tree = FlatTrees(
            width=len(self.columns),
            starts=np.array([0, size]),
            feature=nodes["feature"].astype(np.uint32),
            threshold=nodes["threshold"].copy(),
            missing_left=nodes["missing_left"].copy(),
            left=nodes["left"].astype(np.uint32),
            value=value,
        )
        counts = sums[:, 0] & ((1 << bits) - 1)
        return Growth(tree, nodes["depth"].copy(), counts, weight, total, gain)
