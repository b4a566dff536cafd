"""The compiled inner loop of sequential minimal optimisation; see `smo.py`."""

from typing import Any

import numpy as np

from mltui import Floats, kernel
from mltui_builtin.compiling import LEAN

# A search for the largest value vectorises only over integers. So each value's bits, which sort
# as the value does, carry its position in their last 16 places.
_PLACE = 0xFFFF
_MAGNITUDE = (1 << 63) - 1
_FLAT = 1e-12


@kernel(**LEAN, fastmath={"contract"})
def move_pairs(
    K: Any,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    epsilon: float,
    beta: Floats,
    error: Floats,
    up: Floats,
    down: Floats,
    tolerance: float,
    budget: int,
    last: Floats,
) -> int:
    """Move up to `budget` pairs and say how many. `last` gets (i, j, gap, curvature, step)."""
    best: Any
    key: Any
    i = j = moved = 0
    step = 0.0
    while True:
        row_i, row_j, best = K[i], K[j], -_MAGNITUDE
        for k in range(len(beta)):
            error[k] -= step * (np.float64(row_i[k]) - row_j[k])
            bits = np.float64(error[k] + up[k]).view(np.int64)
            key = (bits ^ (bits >> 63 & _MAGNITUDE)) & ~_PLACE | k
            best = key if key > best else best
        if moved >= budget:
            return moved

        # The partner is the row whose pairing with i gains most: gap² / curvature.
        i, best = best & _PLACE, 0
        row_i, top, own = K[i], error[i] + up[i], diagonal[i]
        for k in range(len(beta)):
            gap, curvature = top - (error[k] + down[k]), own + diagonal[k] - 2.0 * row_i[k]
            gain = np.float64(gap * gap / (curvature if curvature > _FLAT else _FLAT))
            key = (gain.view(np.int64) & ~_PLACE | k) * (gap > tolerance)
            best = key if key > best else best
        if best == 0:
            return moved

        j = best & _PLACE
        gap, curvature = top - (error[j] + down[j]), own + diagonal[j] - 2.0 * row_i[j]
        # |β| has a corner at 0, so a coefficient stops there as it does at a bound.
        ceiling = 0.0 if beta[i] < 0 else high[i]
        floor = 0.0 if beta[j] > 0 else low[j]
        room_i, room_j = ceiling - beta[i], beta[j] - floor
        step = gap / (curvature if curvature > _FLAT else _FLAT)
        step = step if step < room_i else room_i
        step = step if step < room_j else room_j
        beta[i] = ceiling if step == room_i else beta[i] + step
        beta[j] = floor if step == room_j else beta[j] - step
        for k in (i, j):
            up[k] = -np.inf if beta[k] >= high[k] else epsilon if beta[k] < 0 else -epsilon
            down[k] = np.inf if beta[k] <= low[k] else -epsilon if beta[k] > 0 else epsilon
        last[0], last[1], last[2], last[3], last[4] = i, j, gap, curvature, step
        moved += 1
