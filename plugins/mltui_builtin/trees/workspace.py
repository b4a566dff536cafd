"""The memory that a tree is grown in, and the whole numbers that its sums are kept in.

Each row is two 64-bit integers. The first, its *mass*, is its weight (or hessian) in the high bits
and its count in the low bits. The second is its weighted target (or negative gradient), or its
class. Sums of integers are exact, so a histogram can be subtracted from another, splits that part
the rows alike tie exactly, and the order in which threads add changes nothing.

A histogram's cell is a mass and a target sum, or else a mass and then the mass of each class.

The constants here are compiled into `splitting.py`: after changing one, delete `__pycache__`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltui import Floats, Ints
from mltui_builtin.compiling import entry

NODE = np.dtype(
    [(name, np.int32) for name in ("start", "end", "depth", "slot", "feature", "bin", "left")]
    + [("missing_left", np.bool_), ("threshold", np.float64), ("gain", np.float64)],
    align=True,
)
"""A node owns `rows[start:end]`, and the histogram `pool[slot]` unless `slot` is -1."""

# The fields of the board on which the leading thread posts jobs, and the jobs.
UNCLAIMED, UNFINISHED, JOB, PARTS, NODE_INDEX, CLOSED, RANDOM, LEFT_COUNTS = range(8)
HELP, PARTITION, HISTOGRAM, SEARCH = range(4)


class Rules(NamedTuple):
    """When a node may be split. Weights, penalties and gains are in the whole-number units."""

    max_depth: int
    max_leaves: int
    """Zero for no limit; otherwise the best split anywhere is made first."""
    min_count: int
    min_weight: float
    l2: float
    l1: float
    min_gain: float
    entropy: bool
    tried: int
    """How many columns a node tries. They are drawn afresh if `shuffle` is set."""
    shuffle: bool
    count_bits: int
    pooled_rows: int
    """A node of this many rows keeps a whole histogram. Smaller ones go column by column."""
    shared_rows: int
    """Work on this many rows is shared among `threads`."""
    threads: int


class Workspace(NamedTuple):
    pairs: Ints
    """(2 × rows,): each row's two integers."""
    target: Floats
    """A node is split while these differ within it. Boosters leave it empty, and go by gain."""
    rows: NDArray[np.uint32]
    spare_rows: NDArray[np.uint32]
    features: Ints
    nodes: NDArray[Any]
    sums: Ints
    """(nodes, cell width). `left_sums` is what a node's best split would send to the left."""
    left_sums: Ints
    frontier: Ints
    pool: Ints
    """(slots, cells × cell width). The first slots serve the threads that help."""
    free: Ints
    """A stack of unused slots, whose height is `free[0]`."""
    scratch: Ints
    """(2, 3, …): for each of two searches, one column's cells, their bit mask and their list."""
    board: Ints


@entry
def _unit(total: float, bits: int) -> float:
    """The least power of two in which `total` is below 2 ** bits."""
    return math.ldexp(1.0, math.frexp(max(total, 1e-280))[1] - bits)


@entry
def load_rows(
    values: Floats,
    counts: NDArray[np.uint8],
    count_bits: int,
    are_classes: bool,
    pairs: Ints,
    rows: NDArray[np.uint32],
    root: Ints,
) -> tuple[int, float, float]:
    """Round `values`, a weight and a target for each row, into `pairs`, which may be its memory.

    Lists the rows that have any weight, and sums them into `root`. Returns how many there are (none
    if a sum overflows), and the units of weight and of target.
    """
    weight = size = 0.0
    for i in range(len(counts)):
        weight += values[2 * i]
        size += abs(values[2 * i + 1])
    if not weight + size < np.inf:
        return 0, 1.0, 1.0
    weight_unit = _unit(weight, 62 - count_bits)
    target_unit = weight_unit if are_classes else _unit(size, 62)
    per_weight, per_target = 1 / weight_unit, 1 / target_unit
    for k in range(len(root)):
        root[k] = 0
    kept = masses = targets = 0
    for i in range(len(counts)):
        present = values[2 * i] > 0
        whole = max(int(values[2 * i] * per_weight + 0.5), 1) * present
        mass = ((whole << count_bits) + counts[i]) * present
        if not are_classes:
            target = int(values[2 * i + 1] * per_target)
        elif len(root) == 2:
            target = whole * int(values[2 * i + 1])
        else:
            target = int(values[2 * i + 1])
            root[1 + target] += mass
        pairs[2 * i], pairs[2 * i + 1], rows[np.uint64(kept)] = mass, target, i
        kept, masses, targets = kept + present, masses + mass, targets + target
    root[0] = masses
    if len(root) == 2:
        root[1] = targets
    return kept, weight_unit, target_unit


@entry
def add_leaf_values(
    nodes: NDArray[Any], rows: NDArray[np.uint32], values: Floats, scores: Floats
) -> None:
    """Add to each row's score the value of the leaf in which growing left it."""
    for index in range(len(values)):
        if nodes[index].left == index:
            value = values[index]
            for row in rows[nodes[index].start : nodes[index].end]:
                scores[row] += value
