"""Send rows down trees.

One row's walk is a chain of loads, each waiting for the last. So a block of rows moves down a level
at a time, without a branch, and the processor overlaps their walks.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mltui import Floats
from mltui_builtin.compiling import entry, inlined, inner

Trees: TypeAlias = tuple[Any, Any, Any, Any]
"""`FlatTrees` as starts, packed nodes, missing_left and value."""
Indices: TypeAlias = NDArray[np.uint32]


@inlined
def _child(tree: Any, at: Any, X: Floats, row: Any) -> Any:
    nodes, missing_left = tree
    node = nodes[at]
    x = X[row, node.feature]
    return np.uint32(node.left + (x > node.threshold if x == x else not missing_left[at]))


@inner
def _descend(trees: Trees, t: int, X: Floats, scratch: Indices) -> None:
    """Leave in `scratch[0]` the leaf of tree `t` that each row reaches."""
    starts, all_nodes, missing_left, _ = trees
    root, at, walking = starts[t], scratch[0], scratch[1]
    nodes = all_nodes[root:]
    tree = nodes, missing_left[root:]
    for i in range(len(X)):
        at[i] = _child(tree, np.uint32(0), X, np.uint32(i))
    # A balanced tree of this size would be this deep, so nearly every row needs these steps.
    size = (starts[t + 1] - root) >> 1
    while size > 1:
        size >>= 1
        for i in range(len(X)):
            at[i] = _child(tree, at[i], X, np.uint32(i))
    count = 0
    for i in range(len(X)):
        walking[np.uint64(count)] = i
        count += nodes[at[i]].left != at[i]
    while count:
        before, count = count, 0
        for i in range(before):
            row = walking[np.uint64(count)] = walking[i]
            node = at[row] = _child(tree, at[row], X, row)
            count += nodes[node].left != node


@entry
def add_values(trees: Trees, X: Floats, totals: Floats, scratch: Indices) -> None:
    starts, value, block = trees[0], trees[3], scratch.shape[1]
    outputs, at = value.shape[1], scratch[0]
    for top in range(0, len(X), block):
        rows, into = X[top : top + block], totals[top : top + block]
        for t in range(len(starts) - 1):
            _descend(trees, t, rows, scratch)
            values = value[starts[t] :]
            if outputs == 1:
                turn = np.uint64(t % totals.shape[1])
                for i in range(len(rows)):
                    into[i, turn] += values[at[i], 0]
            else:
                for i in range(len(rows)):
                    for k in range(outputs):
                        into[i, k] += values[at[i], k]


@entry
def find_leaves(trees: Trees, X: Floats, found: Indices, scratch: Indices) -> None:
    starts, block = trees[0], scratch.shape[1]
    for top in range(0, len(X), block):
        rows, into = X[top : top + block], found[top : top + block]
        for t in range(len(starts) - 1):
            _descend(trees, t, rows, scratch)
            for i in range(len(rows)):
                into[i, t] = starts[t] + scratch[0, i]
