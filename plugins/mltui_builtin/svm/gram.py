"""Kernel values: computing them, caching them, and adding them up.

Values are float32 and sums are float64. Each value is computed by itself and each sum runs in
the order of its terms, so neither threads nor the other rows of a batch change any bit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mltui import Floats, Ints, parallel, thread_count
from mltui_builtin.compiling import aligned

CACHE_BYTES = 256 << 20
"""The most that one machine spends on kernel rows while it trains."""

_BLOCK = 256
_CLIP = 1e15  # Products stay within float32.
_VALUES_PER_THREAD = 200_000


@dataclass(frozen=True, eq=False)
class Kernel:
    """exp(−γ‖a − b‖²) if `degree` is 0, and otherwise (γ a·b + coef0) ** degree.

    Dense rows are first moved by `center`, so that an offset does not use up float32's digits.
    """

    gamma: float
    degree: int
    coef0: float
    center: Floats

    def points(self, X: Any) -> "Points":
        """The rows times √γ: float32 with zero columns up to a multiple of four, or CSR."""
        if not isinstance(X, np.ndarray):
            scaled = X * self.gamma**0.5
            np.clip(scaled.data, -_CLIP, _CLIP, out=scaled.data)
            return Points(self, scaled)
        rows = np.zeros((len(X), X.shape[1] + -X.shape[1] % 4), np.float32)
        with np.errstate(over="ignore"):
            rows[:, : X.shape[1]] = (X - self.center) * self.gamma**0.5
        return Points(self, np.clip(rows, -_CLIP, _CLIP, out=rows))


class Points:
    """Rows made ready for a kernel. Tables of values against them are `padded` wide."""

    def __init__(self, kernel: Kernel, rows: Any) -> None:
        self.kernel, self.rows, self.count = kernel, rows, rows.shape[0]
        self.padded = self.count + -self.count % _BLOCK
        self.dense = isinstance(rows, np.ndarray)
        self._square: Any = None
        if self.dense:
            padded = np.zeros((self.padded, rows.shape[1]), np.float32)
            padded[: self.count] = rows
            blocks = padded.reshape(self.padded // _BLOCK, _BLOCK, rows.shape[1])
            self.blocks = aligned(len(blocks), rows.shape[1], _BLOCK)
            self.blocks[:] = blocks.transpose(0, 2, 1)
        else:
            self.columns, self.norms = rows.T.tocsr(), rows.multiply(rows).sum(axis=1)

    def table(self, rows: int) -> Any:
        return aligned(rows, self.padded)

    def spans(self, rows: int) -> list[tuple[int, int]]:
        """How threads share the columns of a table of this many rows."""
        blocks = self.padded // _BLOCK
        parts = min(thread_count(), blocks, rows * self.count // _VALUES_PER_THREAD)
        parts = max(parts, 1) if self.dense else 1
        edges = [blocks * part // parts * _BLOCK for part in range(parts + 1)]
        return [(edges[part], edges[part + 1]) for part in range(parts)]

    def fill(self, others: Any, table: Any, slots: Ints, start: int, stop: int) -> None:
        """Write K(others[p], these points) into `table[slots[p]]`, within one of the `spans`."""
        from mltui_builtin.svm.gram_kernels import fill, finish

        form = self.kernel.degree, np.float32(self.kernel.coef0)
        if self.dense:
            blocks = self.blocks[start // _BLOCK : stop // _BLOCK]
            fill(others, blocks, start // _BLOCK, *form, table, slots)
            return
        batch = max((1 << 20) // self.padded, 1)
        for first in range(0, len(slots), batch):
            some = others[first : first + batch]
            values = (some @ self.columns).toarray()
            if self.kernel.degree == 0:
                values *= -2
                values += some.multiply(some).sum(axis=1)[:, None] + self.norms
                np.maximum(values, 0, out=values)
            for slot, row in zip(slots[first : first + batch], values, strict=True):
                table[slot, : self.count], table[slot, self.count :] = row, 0
                finish(table[slot], *form)

    @property
    def square(self) -> Any:
        """K between every two of these points."""
        if self._square is None:
            table, slots = self.table(self.count), np.arange(self.count)
            parallel(lambda span: self.fill(self.rows, table, slots, *span), self.spans(self.count))
            self._square = table
        return self._square


class RowCache:
    """Rows of the kernel matrix within `CACHE_BYTES`; the least recently used make way."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self.capacity = min(max(CACHE_BYTES // (4 * points.padded), 1), points.count)
        self.table = points.table(self.capacity)
        self.slot_of = np.full(points.count, -1)
        self.row_in = np.full(self.capacity, -1)
        self.last_used = np.zeros(self.capacity, np.int64)
        self.clock = 0

    def add(self, rows: Ints, amounts: Floats, sums: Floats) -> None:
        """`sums += amounts @ K[rows]`, where `sums` is (1, padded)."""
        for first in range(0, len(rows), self.capacity):
            batch = slice(first, first + self.capacity)
            self._add_batch(rows[batch], amounts[batch].reshape(-1, 1), sums)

    def _add_batch(self, rows: Ints, amounts: Floats, sums: Floats) -> None:
        from mltui_builtin.svm.gram_kernels import add_rows

        self.clock += 1
        held = self.slot_of[rows] >= 0
        self.last_used[self.slot_of[rows[held]]] = self.clock
        missing = rows[~held]
        free = (
            np.argsort(self.last_used, kind="stable")[: len(missing)] if len(missing) else missing
        )
        evicted = self.row_in[free]
        self.slot_of[evicted[evicted >= 0]] = -1
        self.slot_of[missing], self.row_in[free], self.last_used[free] = free, missing, self.clock
        others, slots = self.points.rows[missing], self.slot_of[rows]
        targets = np.zeros(amounts.shape, np.int64)

        def work(span: tuple[int, int]) -> None:
            self.points.fill(others, self.table, free, *span)
            add_rows(self.table, slots, *span, amounts, targets, sums)

        parallel(work, self.points.spans(len(rows)))


def expand(vectors: Points, dual: Floats, machines: Ints, count: int, X: Any) -> Floats:
    """Σ β K(support vector, x) for each of `count` machines and each row x of `X`.

    Support vector p has the coefficient `dual[p, t]` in the machine `machines[p, t]`.
    """
    from mltui_builtin.svm.gram_kernels import add_rows

    # Dense tiles of values fit the second-level cache; sparse ones repay scipy's overhead.
    across, down = (2 * _BLOCK, 128) if vectors.dense else (4 * _BLOCK, 1024)

    def work(first: int) -> Floats:
        queries = vectors.kernel.points(X[first : first + across])
        table, sums = queries.table(down), np.zeros((count, queries.padded))
        for start in range(0, vectors.count, down):
            some = slice(start, start + down)
            slots = np.arange(len(dual[some]))
            queries.fill(vectors.rows[some], table, slots, 0, queries.padded)
            add_rows(table, slots, 0, queries.padded, dual[some], machines[some], sums)
        return sums[:, : queries.count]

    return np.hstack([np.zeros((count, 0)), *parallel(work, range(0, X.shape[0], across))])
