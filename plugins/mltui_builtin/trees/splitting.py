"""The compiled loop that grows every tree: sum rows into bins, find the best cut, part the rows.

A split's gain is score(left) + score(right) − score(parent). With G the sum of targets and H the
sum of weights, the score is G²/(H + λ). That is XGBoost's similarity, and with λ = 0 its gain is
the fall in squared error. Summed over classes, its gain is the fall in Gini impurity.
"""

import math
from typing import Any

import numpy as np

from mltui import Ints
from mltui_builtin.compiling import entry, inlined, inner
from mltui_builtin.trees import instructions as cpu, workspace as at
from mltui_builtin.trees.binning import Bins
from mltui_builtin.trees.workspace import Rules, Workspace

_TIE = 1e-11  # Scores this close, relatively, differ by rounding alone: the first one wins.
_PAST_MIDDLE = 0.5 + 1e-9  # A value at the very midpoint goes left, in whatever units it comes.
_PATIENCE = 1_000_000
_AHEAD = 12
u: Any = np.uint64  # Numba skips its test for a negative index when the index is unsigned.
signed: Any = np.int64


@inlined
def _add(cells: Ints, cell: int, width: int, mass: int, target: int) -> None:
    if width == 2:
        cpu.add_pair(cells, 2 * cell, mass, target)
    else:
        cells[u(width * cell)] += mass
        cells[u(width * cell + 1 + target)] += mass


@inner
def _histogram(bins: Bins, pairs: Ints, rows: Any, width: int, cells: Ints) -> None:
    """Sum `rows` into the bins of every column at once."""
    for cell in range(len(cells)):
        cells[cell] = 0
    columns, offsets = bins.by_row.shape[1], bins.offsets
    for i in range(len(rows)):
        row, soon = rows[i], rows[u(min(i + _AHEAD, len(rows) - 1))]
        mass, target = pairs[u(2 * row)], pairs[u(2 * row + 1)]
        cpu.prefetch(pairs, 2 * soon)
        if columns:
            cpu.prefetch(bins.by_row, soon * columns)
            cpu.prefetch(bins.by_row, soon * columns + columns - 1)
            codes = bins.by_row[row]
            for j in range(0, columns - 3, 4):
                # Four places are read before any is written, since a write might alias them.
                a, b = offsets[u(j)] + codes[u(j)], offsets[u(j + 1)] + codes[u(j + 1)]
                c, d = offsets[u(j + 2)] + codes[u(j + 2)], offsets[u(j + 3)] + codes[u(j + 3)]
                for cell in (a, b, c, d):
                    _add(cells, cell, width, mass, target)
            for j in range(columns & ~3, columns):
                _add(cells, offsets[u(j)] + codes[u(j)], width, mass, target)
        else:
            for cell in bins.entries[bins.starts[row] : bins.starts[row + 1]]:
                _add(cells, cell, width, mass, target)


@inlined
def _score(sums: Ints, total: Ints, of_rest: bool, rules: Rules) -> float:
    """The score of the rows that add up to `sums`, or of the rest of `total`."""
    weight = float((total[0] - sums[0] if of_rest else sums[0]) >> rules.count_bits)
    score = 0.0
    for k in range(1, len(total)):
        whole = total[k] - sums[k] if of_rest else sums[k]
        part = float(whole >> rules.count_bits if len(total) > 2 else whole)
        if not rules.entropy:
            score += max(abs(part) - rules.l1, 0.0) ** 2
        elif part > 0:
            score += part * math.log2(part / weight)
    return score if rules.entropy else score / (weight + rules.l2)


@inlined
def _best_cut(
    cells: Ints, used: Ints, total: Ints, left: Ints, bar: float, rules: Rules
) -> tuple[int, float]:
    """How many of the `used` bins to send left, if any cut scores above `bar`; and the new bar."""
    width, bits, best = len(total), rules.count_bits, 0
    all_mass, all_target, mass, target = total[0], total[1], 0, 0
    for k in range(width):
        left[k] = 0
    for i in range(len(used) - 1):
        mass += cells[u(used[i] * width)]
        rest = all_mass - mass
        if width == 2:
            left[1] = target = target + cells[u(used[i] * 2 + 1)]
            on_left, on_right = float(target) ** 2, float(all_target - target) ** 2
        else:
            on_left = on_right = 0.0
            for k in range(1, width):
                left[k] = sent = left[k] + cells[u(used[i] * width + k)]
                on_left += float(sent >> bits) ** 2
                on_right += float((total[k] - sent) >> bits) ** 2
        # Nearly every cut fails this bound on its score, which needs no division.
        a, b = float(mass >> bits) + rules.l2, float(rest >> bits) + rules.l2
        if on_left * b + on_right * a <= bar * a * b and not rules.entropy:
            continue
        count = min(mass & ((1 << bits) - 1), rest & ((1 << bits) - 1))
        if count >= rules.min_count and min(mass, rest) >> bits >= rules.min_weight:
            left[0] = mass
            score = _score(left, total, False, rules) + _score(left, total, True, rules)
            if score > bar:
                best, bar = i + 1, score + _TIE * abs(score)
    return best, bar


@inlined
def _sum_column(bins: Bins, j: int, pairs: Ints, rows: Any, width: int, scratch: Ints) -> int:
    """Sum `rows` into one column's bins. A bit mask finds the few that a small node uses."""
    cells, mask, used = scratch[0], scratch[1], scratch[2]
    spread = 0 if bins.offsets[j + 1] - bins.offsets[j] <= 64 * 64 else 2
    groups = count = 0
    for row in rows:
        code = signed(bins.narrow[u(j), row] if bins.narrow.size else bins.wide[u(j), row])
        _add(cells, code, width, pairs[u(2 * row)], pairs[u(2 * row + 1)])
        mask[u(code >> 6)] |= 1 << (code & 63)
        groups |= 1 << (code >> 6 >> spread)
    while groups:
        group, groups = cpu.lowest_bit(groups), groups & (groups - 1)
        for word in range(group << spread, (group + 1) << spread):
            bits, mask[u(word)] = mask[u(word)], 0
            while bits:
                count += 1
                used[u(count)], bits = 64 * word + cpu.lowest_bit(bits), bits & (bits - 1)
    return count


@inner
def _search(bins: Bins, work: Workspace, rules: Rules, index: int, part: int) -> None:
    """Record in a node its best split, if it has one."""
    node, total, scratch = work.nodes[index], work.sums[index], work.scratch[part]
    rows, width, used = work.rows[node.start : node.end], len(total), scratch[2]
    left, features = scratch[1, -width:], work.features
    parent = _score(total, total, False, rules)
    bar = -np.inf if len(work.target) else parent * (1 + 10 * _TIE) + rules.min_gain
    varied = False
    for turn in range(len(features)):
        if turn >= rules.tried and varied:
            break
        if rules.shuffle:
            state = work.board[at.RANDOM] * 6364136223846793005 + 1442695040888963407
            other = turn + (((state >> 32) & 0xFFFFFFFF) * (len(features) - turn) >> 32)
            features[turn], features[other] = features[other], features[turn]
            work.board[at.RANDOM] = state
        j = features[turn]
        first, missing = bins.offsets[j], bins.offsets[j + 1] - bins.offsets[j] - 1
        if node.slot < 0:
            cells, count = scratch[0], _sum_column(bins, j, work.pairs, rows, width, scratch)
        else:
            cells, count = work.pool[node.slot, first * width :], 0
            for k in range(width if len(bins.starts) else 0):
                unlisted = total[k]  # The usual bin holds whatever the others do not.
                for code in range(missing + 1):
                    unlisted -= cells[u(code * width + k)]
                cells[bins.usual[j] * width + k] += unlisted
            for code in range(missing + 1):
                used[u(count + 1)] = code
                count += cells[u(code * width)] != 0
        varied |= count > 1
        used[0] = missing
        # The missing values come last, and so go right. If there are any, try them first too.
        for side in range(0 if count < 2 else 2 if used[count] == missing else 1):
            order = used[1 - side : 1 - side + count]
            cut, bar = _best_cut(cells, order, total, left, bar, rules)
            if cut:
                for k in range(width):
                    sent = 0
                    for code in order[:cut]:
                        sent += cells[u(code * width + k)]
                    work.left_sums[index, k] = sent
                below, above = bins.high[first + order[cut - 1]], bins.low[first + order[cut]]
                middle = below * (1 - _PAST_MIDDLE) + above * _PAST_MIDDLE
                inside = below <= middle < above or above == np.inf
                node.feature, node.bin, node.gain = j, order[cut - 1], max(bar - parent, 0.0)
                node.threshold = middle if inside else below
                heavier = work.left_sums[index, 0] > total[0] - work.left_sums[index, 0]
                node.missing_left = side == 1 if used[count] == missing else heavier
        for code in used[1 : 1 + (count if node.slot < 0 else 0)]:
            cells[u(code * width)] = cells[u(code * width + 1)] = 0
            for k in range(2, width):
                cells[u(code * width + k)] = 0


@inner
def _share(bins: Bins, work: Workspace, rules: Rules, job: int, index: int, parts: int) -> None:
    """Post a job in `parts`, and do those that no other thread claims; or with HELP, only claim."""
    board, leading = work.board, job != at.HELP
    if leading:
        board[at.JOB], board[at.NODE_INDEX], board[at.PARTS] = job, index, parts
        board[at.UNFINISHED] = parts
        cpu.atomic_swap(board, at.UNCLAIMED, parts)
    while cpu.atomic_read(board, at.UNCLAIMED) > 0:
        claim = cpu.atomic_add(board, at.UNCLAIMED, -1)
        if claim <= 0:
            break
        job, index, parts = board[at.JOB], board[at.NODE_INDEX], board[at.PARTS]
        node, part = work.nodes[index], parts - claim
        size = node.end - node.start
        start, end = node.start + size * part // parts, node.start + size * (part + 1) // parts
        rows, spare = work.rows[start:end], work.spare_rows[start:end]
        if job == at.HISTOGRAM:
            cells = work.pool[part - 1 if part else node.slot]
            _histogram(bins, work.pairs, rows, work.sums.shape[1], cells)
        elif job == at.PARTITION:
            j, last, lefts = u(node.feature), node.bin, 0
            missing = bins.offsets[node.feature + 1] - bins.offsets[j] - 1
            also = missing if node.missing_left else -1
            for i in range(len(rows)):
                row = rows[u(lefts)] = spare[u(i - lefts)] = rows[i]
                code = bins.narrow[j, row] if bins.narrow.size else bins.wide[j, row]
                lefts += (code <= last) | (code == also)
            board[at.LEFT_COUNTS + part] = lefts
        else:
            for sibling in range(index + part, index + (2 if index else 1), parts):
                if work.nodes[sibling].gain < 0:
                    _search(bins, work, rules, sibling, part)
        cpu.atomic_add(board, at.UNFINISHED, -1)
    while leading and cpu.atomic_read(board, at.UNFINISHED):
        cpu.atomic_poll(board, at.UNFINISHED)


@inlined
def _open(work: Workspace, rules: Rules, index: int, start: int, end: int, depth: int) -> bool:
    """Make a leaf. If it is worth searching for a split, say so, and mark it with a gain of -1."""
    node, mass = work.nodes[index], work.sums[index, 0]
    node.start, node.end, node.depth, node.slot, node.left = start, end, depth, -1, index
    worth = (
        depth < rules.max_depth
        and mass & ((1 << rules.count_bits) - 1) >= 2 * rules.min_count
        and mass >> rules.count_bits >= 2 * rules.min_weight
    )
    if worth and len(work.target):
        other = start + 1
        while other < end and work.target[work.rows[other]] == work.target[work.rows[start]]:
            other += 1
        worth = other < end
    node.gain = -1.0 if worth else 0.0
    node.feature = -1
    return bool(worth)


@inlined
def _join_parts(work: Workspace, start: int, end: int, parts: int) -> int:
    """Put the left rows of every part before their right rows. Returns where they meet."""
    filled = middle = start
    for side in range(2):
        middle = filled
        for part in range(parts):
            first, lefts = start + (end - start) * part // parts, work.board[at.LEFT_COUNTS + part]
            rights = start + (end - start) * (part + 1) // parts - first - lefts
            source = (work.spare_rows if side else work.rows)[first:]
            into = work.rows[filled : filled + (rights if side else lefts)]
            for i in range(len(into) if side or part else 0):
                into[i] = source[i]
            filled += len(into)
    return middle


@entry
def grow(bins: Bins, work: Workspace, rules: Rules, n_rows: int, helping: bool) -> int:
    """Grow a tree on `work.rows[:n_rows]`, and return its number of nodes.

    Other threads may call this at the same time with `helping`. The leader never waits for one to
    arrive, and the tree is the same whether any does.
    """
    nodes, pool, free, board, frontier = work.nodes, work.pool, work.free, work.board, work.frontier
    idle = zero = signed(0)  # Not a literal, for which numba would compile each callee again.
    while helping and idle < _PATIENCE and not cpu.atomic_poll(board, at.CLOSED):
        idle += 1
        if cpu.atomic_read(board, at.UNCLAIMED) > 0:
            _share(bins, work, rules, zero + at.HELP, zero, zero)
            idle = zero
    if helping:
        return 0
    free[0] = len(free) - 1
    for i in range(1, len(free)):
        free[i] = len(pool) - i
    small = large = first = waiting = zero
    count, inherited = 1, -1
    worth = _open(work, rules, zero, zero, n_rows, zero)
    while True:
        # Sum the smaller child. Its sibling's histogram is the parent's less that one.
        size = nodes[large].end - nodes[large].start
        if worth and free[0] and size >= rules.pooled_rows and (inherited >= 0 or not first):
            nodes[large].slot, nodes[small].slot = inherited, free[free[0]]
            free[0], inherited, cells = free[0] - 1, -1, pool[nodes[small].slot]
            shared = nodes[small].end - nodes[small].start >= rules.shared_rows
            parts = rules.threads if shared else 1
            _share(bins, work, rules, zero + at.HISTOGRAM, small, parts)
            for part in range(parts - (first == 0)):
                into = cells if part < parts - 1 else pool[nodes[large].slot]
                source, sign = (pool[part], 0) if part < parts - 1 else (cells, -1)
                for cell in range(len(cells)):
                    into[cell] += (source[cell] ^ sign) - sign
        if inherited >= 0:
            free[free[0] + 1], free[0] = inherited, free[0] + 1
        if worth:
            _share(bins, work, rules, zero + at.SEARCH, first, min(rules.threads, count - first))
        for turn in range(count - first):
            node = nodes[small if turn else large]
            if node.feature >= 0:
                frontier[waiting], waiting = node.left, waiting + 1
            if node.slot >= 0 and (node.feature < 0 or node.end - node.start < rules.pooled_rows):
                free[free[0] + 1], free[0], node.slot = node.slot, free[0] + 1, -1
        if waiting == 0 or count == 2 * rules.max_leaves - 1:
            break
        waiting = chosen = waiting - 1
        for i in range(waiting if rules.max_leaves else 0):
            if nodes[frontier[i]].gain > nodes[frontier[chosen]].gain * (1 + 1e3 * _TIE):
                chosen = i
        index = frontier[chosen]
        frontier[chosen], node = frontier[waiting], nodes[index]
        start, end, depth = zero + node.start, zero + node.end, node.depth + 1
        parts = rules.threads if end - start >= rules.shared_rows else 1
        _share(bins, work, rules, zero + at.PARTITION, index, parts)
        middle = _join_parts(work, start, end, parts)
        node.left, first, count, inherited = count, count, count + 2, node.slot
        for k in range(work.sums.shape[1]):
            work.sums[first, k] = work.left_sums[index, k]
            work.sums[first + 1, k] = work.sums[index, k] - work.left_sums[index, k]
        worth = False
        for side in range(2):
            low, high = (middle, end) if side else (start, middle)
            worth |= _open(work, rules, first + side, low, high, depth)
        worth &= count != 2 * rules.max_leaves - 1
        small, large = (first, first + 1) if middle - start <= end - middle else (first + 1, first)
    cpu.atomic_swap(board, at.CLOSED, 1)
    for index in range(count):
        node = nodes[index]
        if node.left == index:
            node.feature, node.threshold, node.missing_left, node.gain = 0, np.inf, True, 0.0
    return count
