"""All the preprocessing between a table and an algorithm's matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats, Ints
from mltui.contract.dataset import Feature
from mltui.data import limits
from mltui.data.encoders import Encoder, Levels, Number, Words, learn_encoders
from mltui.data.table import Column, Table

_BLOCK_CELLS = 400_000


@dataclass(frozen=True)
class Recipe:
    encoders: tuple[Encoder, ...]
    keep_missing: bool = False
    sparse: bool = False

    @classmethod
    def learn(
        cls, columns: Sequence[Column], rows: Ints, algorithm: Algorithm, scale: bool
    ) -> Self:
        """Learn from these rows alone what this algorithm needs."""
        scaled = scale and algorithm.wants_scaled
        sparse = algorithm.takes_sparse and any(column.kind == "text" for column in columns)
        encoders = [e for column in columns for e in learn_encoders(column, rows, scaled, sparse)]
        return cls(tuple(encoders), algorithm.takes_missing, sparse)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(feature for encoder in self.encoders for feature in encoder.features())

    def matrix(self, table: Table, rows: Ints | None = None) -> Any:
        rows = np.arange(table.n_rows) if rows is None else rows
        return self._sparse(table, rows) if self.sparse else self._dense(table, rows)

    def _dense(self, table: Table, rows: Ints) -> Floats:
        width = len(self.features)
        limits.require_within(
            len(rows) * width,
            limits.MATRIX_CELLS,
            f"cells once categories and words are spread out ({len(rows):,} by {width:,})",
            "Leave out a wide column with --drop.",
        )
        X = np.zeros((len(rows), width))
        numbers: list[tuple[int, Number]] = []
        start = 0
        for encoder in self.encoders:
            column = table[encoder.source]
            if isinstance(encoder, Number):
                numbers.append((start, encoder))
                start += 1
            elif isinstance(encoder, Levels):
                X[np.arange(len(rows)), start + encoder.encode(column, rows)] = 1
                start += len(encoder.levels)
            else:
                counts = encoder.encode(column, rows).tocoo()
                X[counts.row, start + counts.col] = counts.data
                start += len(encoder.words)
        # Numbers arrive as columns but are stored in rows; a block at a time stays in the cache.
        step = max(_BLOCK_CELLS // max(width, 1), 2000)
        for first in range(0, len(rows), step):
            block, some = X[first : first + step], rows[first : first + step]
            for place, number in numbers:
                block[:, place] = number.encode(table[number.source], some, self.keep_missing)
        return X

    def _sparse(self, table: Table, rows: Ints) -> Any:
        from scipy import sparse

        parts = [
            encoder.encode(table[encoder.source], rows)
            if isinstance(encoder, Words)
            else sparse.csr_array(Recipe((encoder,), self.keep_missing).matrix(table, rows))
            for encoder in self.encoders
        ]
        X: Any = sparse.hstack(parts, format="csr")
        X.sort_indices()
        return X
