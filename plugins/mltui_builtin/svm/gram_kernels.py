"""Compiled loops for kernel values, written so that each one vectorises."""

from typing import Any

import numpy as np

from mltui import Floats, Ints, kernel
from mltui_builtin.compiling import LEAN

_FUSED = {**LEAN, "fastmath": {"contract"}}
_BAND = 24
_ONE = np.float32(1)
_LARGEST = np.float32(1e30)
_FADED = np.float32(80)
_LOG2_E = np.float32(1 / np.log(2))
_LN2_HEAD = np.float32(355 / 512)
_LN2_TAIL = np.float32(np.log(2) - 355 / 512)
_C2, _C3, _C4, _C5, _C6 = (np.float32(1 / factorial) for factorial in (2, 6, 24, 120, 720))
_HALF = np.float32(0.5)


@kernel(**_FUSED)
def finish(values: Any, degree: int, coef0: np.float32) -> None:
    """In place: exp(−v) for degree 0, and otherwise (v + coef0) ** degree, up to degree 15."""
    if degree == 0:
        for i in range(len(values)):
            # The library's exp does not vectorise. exp(−v) = 2⁻ᵏ·exp(r), with |r| ≤ ln(2)/2.
            v = values[i] if values[i] < _FADED else _FADED
            k = np.int32(v * _LOG2_E + _HALF)
            r = np.float32(k) * _LN2_HEAD - v + np.float32(k) * _LN2_TAIL
            square = r * r
            tail = _C2 + r * _C3 + square * (_C4 + r * _C5 + square * _C6)
            values[i] = (_ONE + r + square * tail) * np.int32((127 - k) << 23).view(np.float32)
    else:
        for i in range(len(values)):
            v = values[i] + coef0
            square = v * v
            fourth = square * square
            v = (v if degree & 1 else _ONE) * (square if degree & 2 else _ONE)
            v *= (fourth if degree & 4 else _ONE) * (fourth * fourth if degree & 8 else _ONE)
            values[i] = _LARGEST if v > _LARGEST else -_LARGEST if v < -_LARGEST else v


@kernel(**_FUSED)
def fill(
    points: Any, blocks: Any, first: int, degree: int, coef0: np.float32, table: Any, slots: Ints
) -> None:
    """Write K(points[p], every row of the blocks) into `table[slots[p]]`, from block `first` on.

    `blocks` is (blocks, columns, rows), with a multiple of four columns.
    """
    size = blocks.shape[2]
    for b in range(len(blocks)):
        # A band of columns stays in the first-level cache while all the points pass over it.
        for band in range(0, max(points.shape[1], 1), _BAND):
            end = min(band + _BAND, points.shape[1])
            for p in range(len(points)):
                out = table[slots[p]][(first + b) * size : (first + b + 1) * size]
                for i in range(0 if band else size):
                    out[i] = 0
                for j in range(band, end, 4):
                    p0, p1, p2, p3 = (
                        points[p, j],
                        points[p, j + 1],
                        points[p, j + 2],
                        points[p, j + 3],
                    )
                    x0, x1, x2, x3 = (
                        blocks[b, j],
                        blocks[b, j + 1],
                        blocks[b, j + 2],
                        blocks[b, j + 3],
                    )
                    if degree == 0:
                        for i in range(size):
                            d0, d1, d2, d3 = x0[i] - p0, x1[i] - p1, x2[i] - p2, x3[i] - p3
                            out[i] = out[i] + d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3
                    else:
                        for i in range(size):
                            out[i] = out[i] + x0[i] * p0 + x1[i] * p1 + x2[i] * p2 + x3[i] * p3
                if end == points.shape[1]:
                    finish(out, degree, coef0)


@kernel(**_FUSED)
def add_rows(
    table: Any, slots: Ints, start: int, stop: int, amounts: Floats, targets: Ints, sums: Floats
) -> None:
    """`sums[targets[p, t]] += amounts[p, t] * table[slots[p]]`, between `start` and `stop`."""
    for p in range(len(slots)):
        row = table[slots[p]][start:stop]
        for t in range(amounts.shape[1]):
            amount, total = amounts[p, t], sums[targets[p, t]][start:stop]
            if amount != 0:
                for i in range(len(row)):
                    total[i] += amount * row[i]
