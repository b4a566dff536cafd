"""The compiled loops of the neighbour search; `index.py` describes the structure they walk.

Distances here are in the index's own scale, and a Euclidean one is still squared. Tree nodes are
numbered as in a heap: the root is 1, and the children of n are 2n and 2n + 1.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from mltui import Floats, Ints, kernel
from mltui_builtin.compiling import LEAN, entry, inner

PANEL = 16
"""Rows screened at once."""
TILE = 4
"""Queries screened at once. With `PANEL`, that makes one 64-bit mask."""

_ROUNDING = 2.0**-23
_UNDERFLOW = 1e-17
# Clipping keeps float32 finite, and it can only shorten a distance, so it loses no neighbour.
_CLIP = 1e15


def _screen_with(manhattan: bool) -> Any:
    """`screen(panels, panel, points, limits, tile)`: which of 4 × 16 pairs are within the limit.

    Bit 16·t + r of the result is set if row r of the panel is within `limits[tile[t]]` of
    `points[tile[t]]`. The 64 sums stay in vector registers from the first column to the last,
    which numba's own vectoriser cannot arrange, so this one loop is spelled in LLVM's terms.
    """
    vector = ir.VectorType(ir.FloatType(), PANEL)
    fused = ("contract",)

    def emit(context: Any, build: Any, signature: Any, args: Any) -> Any:
        def at(position: int, *index: Any) -> Any:
            kind = signature.args[position]
            array = context.make_array(kind)(context, build, args[position])
            return cgutils.get_item_pointer(context, build, kind, array, index)

        def spread(pointer: Any) -> Any:
            first = build.insert_element(vector(None), build.load(pointer), zero)
            return build.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PANEL)(None))

        def term(gap: Any) -> Any:
            if not manhattan:
                return build.fmul(gap, gap, flags=fused)
            shape = ir.FunctionType(vector, [vector])
            fabs = cgutils.get_or_insert_function(build.module, shape, f"llvm.fabs.v{PANEL}f32")
            return build.call(fabs, [gap])

        mask = zero = ir.IntType(64)(0)
        points = context.make_array(signature.args[2])(context, build, args[2])
        queries = cgutils.unpack_tuple(build, args[4])
        sums = [cgutils.alloca_once_value(build, vector(None)) for _ in queries]
        with cgutils.for_range(build, build.extract_value(points.shape, 1)) as loop:
            address = build.bitcast(at(0, args[1], loop.index, zero), vector.as_pointer())
            column = build.load(address, align=4)
            for query, total in zip(queries, sums, strict=True):
                gap = build.fsub(column, spread(at(2, query, loop.index)))
                build.store(build.fadd(build.load(total), term(gap), flags=fused), total)
        for t, (query, total) in enumerate(zip(queries, sums, strict=True)):
            within = build.fcmp_ordered("<=", build.load(total), spread(at(3, query)))
            bits = build.zext(build.bitcast(within, ir.IntType(PANEL)), mask.type)
            mask = build.or_(mask, build.shl(bits, mask.type(PANEL * t)))
        return mask

    def screen(_: Any, panels: Any, panel: Any, points: Any, limits: Any, tile: Any) -> Any:
        return types.int64(panels, types.int64, points, limits, tile), emit

    return intrinsic(screen)


_screen_euclidean = _screen_with(manhattan=False)
_screen_manhattan = _screen_with(manhattan=True)


@inner
def _rough(value: float, center: float, scale: float) -> np.float32:
    """A coordinate as the screen sees it."""
    value = (value - center) * scale
    return np.float32(_CLIP if value > _CLIP else -_CLIP if value < -_CLIP else value)


@entry
def find_leaves(X: Floats, columns: Ints, cuts: Floats, nodes: Any) -> None:
    """Move each row's entry in `nodes` from the root down to its leaf."""
    for start in range(0, len(X), 256):
        # A level at a time, so that the processor can overlap the rows.
        while nodes[start] < len(cuts):
            for i in range(start, start + 256 if start + 256 < len(X) else len(X)):
                node = nodes[i]
                nodes[i] = 2 * node + (X[i, columns[node]] > cuts[node])


@entry
def pack(
    X: Floats, center: Floats, scale: float, rows: Ints, starts: Ints, panels: Any, boxes: Any
) -> None:
    """Fill the panels of the leaves that begin at `starts`, and widen their boxes to fit."""
    for leaf in range(len(boxes)):
        for slot in range(starts[leaf] * PANEL, starts[leaf + 1] * PANEL):
            row = rows[slot]
            for j in range(X.shape[1]):
                value = _rough(X[row, j], center[j], scale) if row >= 0 else np.float32(np.nan)
                panels[slot // PANEL, j, slot % PANEL] = value
                low, high = boxes[leaf, 0, j], boxes[leaf, 1, j]
                boxes[leaf, 0, j] = value if value < low else low
                boxes[leaf, 1, j] = value if value > high else high


@kernel(fastmath={"reassoc", "contract", "nsz"}, **LEAN)
def search(
    X: Floats,
    center: Floats,
    scale: float,
    manhattan: bool,
    tree: tuple[Ints, Floats, Any, Ints, Ints, Any],
    Q: Floats,
    order: Ints,
    groups: Ints,
    scratch: tuple[Any, Any, Floats, Ints, Ints, Ints],
    distances: Floats,
    nearest: Ints,
) -> None:
    """Improve `distances` and `nearest` (queries, k), which start at infinity and len(X).

    The queries `order[groups[g]:groups[g + 1]]` walk the tree together, so that each panel is
    fetched once for them all. `active[level]` lists those that the boxes so far have not ruled out.
    """
    columns, cuts, boxes, starts, rows, panels = tree
    points, limits, slack, active, counts, stack = scratch
    width, last, leaves = X.shape[1], distances.shape[1] - 1, len(cuts)
    stretch = 1 + (width + 8) * _ROUNDING
    nothing = np.float32(0)
    for group in range(len(groups) - 1):
        first = groups[group]
        counts[0] = groups[group + 1] - first
        for q in range(counts[0]):
            size = 0.0
            for j in range(width):
                points[q, j] = _rough(Q[order[first + q], j], center[j], scale)
                size += abs(points[q, j])
            # Rounding moves a point by a share of its size, and a near row has about that size.
            slack[q] = 2 * _ROUNDING * size + _UNDERFLOW
            limits[q], active[0, q] = np.inf, q

        stack[0, 0], stack[0, 1], height = 1, 0, 1
        while height:
            height -= 1
            node, level = stack[height, 0], stack[height, 1] + 1
            count = 0
            for a in range(counts[level - 1]):
                q = active[level - 1, a]
                to_box = nothing
                for j in range(width):
                    below = boxes[node, 0, j] - points[q, j]
                    above = points[q, j] - boxes[node, 1, j]
                    outside = below if below > above else above
                    outside = outside if outside > nothing else nothing
                    to_box += outside if manhattan else outside * outside
                active[level, count] = q
                count += to_box <= limits[q]
            counts[level] = count
            if count == 0:
                continue
            if node < leaves:
                lead = order[first + active[level, count // 2]]
                near = 2 * node + (Q[lead, columns[node]] > cuts[node])
                stack[height, 0], stack[height, 1] = near ^ 1, level
                stack[height + 1, 0], stack[height + 1, 1] = near, level
                height += 2
                continue

            # Entries of `active` past `count` are stale but in range, and their bits are dropped.
            ids = active[level]
            for panel in range(starts[node - leaves], starts[node - leaves + 1]):
                for a in range(0, count, TILE):
                    tile = (ids[a], ids[a + 1], ids[a + 2], ids[a + 3])
                    if manhattan:
                        mask = _screen_manhattan(panels, panel, points, limits, tile)
                    else:
                        mask = _screen_euclidean(panels, panel, points, limits, tile)
                    while mask:
                        bit = trailing_zeros(mask)
                        mask &= mask - 1
                        if a + bit // PANEL >= count:
                            break
                        q, row = ids[a + bit // PANEL], rows[panel * PANEL + bit % PANEL]
                        query = order[first + q]
                        exact = 0.0
                        for j in range(width):
                            gap = (X[row, j] - Q[query, j]) * scale
                            exact += abs(gap) if manhattan else gap * gap

                        place = last + 1
                        while place > 0:
                            rival, other = distances[query, place - 1], nearest[query, place - 1]
                            if rival < exact or (rival == exact and other < row):
                                break
                            if place <= last:
                                distances[query, place], nearest[query, place] = rival, other
                            place -= 1
                        if place <= last:
                            distances[query, place], nearest[query, place] = exact, row
                            worst = distances[query, last]
                            reach = (worst if manhattan else worst**0.5) * stretch + slack[q]
                            limits[q] = reach if manhattan else reach * reach
