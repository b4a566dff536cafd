"""Replace each value by the number of its bin, once, so that no tree ever sorts.

On small data every distinct value has its own bin, and splits are exact. On large data a column
has at most 255 bins of about equal numbers of rows, but none so wide that it would swallow a long
tail. A column's last bin holds its missing values.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltui import Floats, InputError, Ints, parallel, thread_count
from mltui_builtin.compiling import entry, read_only

EXACT_ROWS = 10_000
BYTE_BINS = 255
_SAMPLED_ROWS = 50_000
_BLOCK_VALUES = 500_000
_TILE = 512
_TAIL_SHARE = 7.3  # At most one cut in this many is for width. Not round, so that no value ties.
_SPARSE_SHARE = 0.3


class Bins(NamedTuple):
    """Column j owns the cells `offsets[j]` to `offsets[j + 1]` of a histogram, one for each bin.

    The bin numbers are kept by column, in `narrow` or else in `wide`. They are kept again by row:
    in `by_row`, or else as the cells `entries[starts[i] : starts[i + 1]]`, which leave out each
    column's `usual` bin. Whichever arrays are not in use are empty.
    """

    offsets: Ints
    low: Floats
    """The least training value in each cell; `high` is the greatest."""
    high: Floats
    narrow: NDArray[np.uint8]
    wide: NDArray[np.uint16]
    by_row: NDArray[np.uint8]
    starts: Ints
    entries: NDArray[np.uint32]
    usual: Ints


def bin_columns(X: Floats, max_bins: int | str, seed: int) -> Bins:
    rows, width = X.shape
    if width == 0:
        raise InputError("X has no columns to learn from.")
    if isinstance(max_bins, str):
        max_bins = rows if rows <= EXACT_ROWS else BYTE_BINS
    X, most = read_only(X), min(max_bins, rows)
    sample: Any = slice(None)
    if rows > _SAMPLED_ROWS:
        sample = np.sort(np.random.default_rng(seed).integers(rows, size=_SAMPLED_ROWS))
    narrow = np.empty((width, rows if most <= BYTE_BINS else 0), np.uint8)
    wide = np.empty((width, rows - narrow.shape[1]), np.uint16)
    sizes, usual = np.empty(width, np.int64), np.empty(width, np.int64)
    step = max(1, min(-(-width // thread_count()), _BLOCK_VALUES // min(rows, _SAMPLED_ROWS)))

    def bin_block(first: int) -> Floats:
        block = slice(first, first + step)
        ordered = X[sample, block].T.copy()
        ordered.sort()
        edges = np.empty((len(ordered), 2 * most))
        ranges = np.empty((len(ordered), most + 1, 2))
        _place_edges(ordered, most, edges, ranges, sizes[block], usual[block])
        tile = np.empty(_TILE), np.empty(_TILE, np.uint32)
        _encode(X, first, edges, sizes[block], ranges, narrow, wide, *tile)
        return np.concatenate([ranges[j, :size] for j, size in enumerate(sizes[block].tolist())])

    low, high = np.concatenate(parallel(bin_block, range(0, width, step))).T.copy()
    if low.min() == -np.inf or high.max() == np.inf:
        raise InputError("X holds an infinite value; replace it, or mark it missing with NaN.")
    if wide.size and sizes.max() <= BYTE_BINS + 1:
        narrow, wide = wide.astype(np.uint8), np.empty((width, 0), np.uint16)
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    return Bins(offsets, low, high, narrow, wide, *_by_row(narrow, wide, offsets, usual), usual)


def _by_row(
    narrow: NDArray[np.uint8], wide: NDArray[np.uint16], offsets: Ints, usual: Ints
) -> tuple[NDArray[np.uint8], Ints, NDArray[np.uint32]]:
    codes = wide if wide.size else narrow
    commonest = usual.astype(codes.dtype)[:, None]
    some = codes[:, :: codes.shape[1] // _SAMPLED_ROWS + 1]
    if narrow.size and np.count_nonzero(some != commonest) > _SPARSE_SHARE * some.size:
        return narrow.T.copy(), np.empty(0, np.int64), np.empty(0, np.uint32)
    unusual = codes != commonest
    starts = np.concatenate([[0], np.cumsum(unusual.sum(axis=0, dtype=np.int64))])
    entries = np.empty(starts[-1], np.uint32)
    _list_entries(unusual, narrow, wide, offsets, starts.copy(), entries)
    return np.empty((0, 0), np.uint8), starts, entries


@entry
def _place_edges(
    ordered: Floats, most: int, edges: Floats, ranges: Floats, sizes: Ints, usual: Ints
) -> None:
    """Cut each sorted column into bins. An edge is the greatest value of its bin."""
    for j in range(len(ordered)):
        values, known, distinct = ordered[j], 0, 0
        for i in range(len(values)):
            known += values[i] == values[i]
            distinct += values[i] > values[i - 1 if i else 0]
        cuts = taken = usual[j] = 0
        top = values[max(known - 1, 0)]
        widest = (top - values[0]) * _TAIL_SHARE / most
        for i in range(1, known):
            if values[i] == values[i - 1] or cuts == most - 1:
                continue
            spare = most - cuts - (top - values[i]) / widest  # The rest may be needed for width.
            full = (i - taken) * spare >= known - taken or values[i] - values[taken] > widest
            common_next = values[i] == values[min(i + known // most, known - 1)]
            if distinct < most or full or (common_next and i + known // most < known):
                edges[j, cuts] = values[i - 1]
                cuts, taken = cuts + 1, i
                usual[j] += 2 * i <= known
        sizes[j] = cuts + 2
        for i in range(cuts, 2 * cuts + 1):
            edges[j, i] = np.inf
        for i in range(cuts + 2):
            ranges[j, i, 0], ranges[j, i, 1] = np.inf, -np.inf


@entry
def _encode(
    X: Floats,
    first: int,
    edges: Floats,
    sizes: Ints,
    ranges: Floats,
    narrow: NDArray[np.uint8],
    wide: NDArray[np.uint16],
    values: Floats,
    found: NDArray[np.uint32],
) -> None:
    """Find each value's bin. A tile of binary searches advances together, without a branch."""
    for top in range(0, len(X), _TILE):
        tile = X[top : top + _TILE]
        for j in range(len(sizes)):
            column, missing, reach = np.uint64(first + j), sizes[j] - 1, 1
            for i in range(len(tile)):
                values[i], found[i] = tile[i, column], 0
            while reach < missing:
                reach *= 2
            while reach > 1:
                reach //= 2
                ahead = edges[j, reach - 1 :]
                for i in range(len(tile)):
                    found[i] += reach * (ahead[found[i]] < values[i])
            spans = ranges[j]
            for i in range(len(tile)):
                value = values[i]
                code = found[i] if value == value else np.uint32(missing)
                spans[code, 0] = value if value < spans[code, 0] else spans[code, 0]
                spans[code, 1] = value if value > spans[code, 1] else spans[code, 1]
                if narrow.size:
                    narrow[column, np.uint64(top + i)] = code
                else:
                    wide[column, np.uint64(top + i)] = code


@entry
def _list_entries(
    unusual: NDArray[np.bool_],
    narrow: NDArray[np.uint8],
    wide: NDArray[np.uint16],
    offsets: Ints,
    ends: Ints,
    entries: NDArray[np.uint32],
) -> None:
    for j in range(unusual.shape[0]):
        for i in range(unusual.shape[1]):
            if unusual[j, i]:
                entries[ends[i]] = offsets[j] + (narrow[j, i] if narrow.size else wide[j, i])
                ends[i] += 1
