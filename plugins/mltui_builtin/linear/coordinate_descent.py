"""Minimise ‖y - Xβ‖²/(2n) + l1·Σ|β| + (l2/2)·Σβ², for lasso and elastic net.

Each round picks a working set (the coefficients in use, and those pulled hardest to join them) and
sweeps it one coefficient at a time. Sweeps find out quickly which coefficients are zero, but crawl
when columns are correlated. So a round that has not settled ends by solving for the rest directly.
"""

from dataclasses import dataclass

import numpy as np

from mltui import Floats
from mltui_builtin.linear.moments import Moments

_TOLERANCE = 1e-9  # On the correlation between a column and the residuals.
_SMALLEST_SET = 64
_SWEEPS = 20
_JUMP_WORK = 1e8  # For one round, in which each jump costs about the cube of the columns in use.


@dataclass(frozen=True, eq=False)
class Descent:
    coef: Floats
    sweeps: int
    converged: bool


def coordinate_descent(
    moments: Moments, l1: float, l2: float, max_sweeps: int, start: Floats | None = None
) -> Descent:
    from mltui_builtin.linear.kernels import coordinate_sweeps

    l1, l2 = l1 * moments.total, l2 * moments.total
    coef = np.zeros(moments.width) if start is None else start.copy()
    lengths = np.where(moments.varies, np.sqrt(moments.squares), np.inf)
    slack = _TOLERANCE * np.sqrt(moments.yy * moments.squares)
    sweeps = 0
    while True:
        pull = moments.xy - moments.times(coef)
        # At the optimum the penalty balances the pull on a coefficient, or holds it at zero.
        used = coef != 0
        excess = np.where(used, np.abs(pull - l2 * coef - l1 * np.sign(coef)), np.abs(pull) - l1)
        converged = not ((excess > slack) & moments.varies).any()
        if converged or sweeps >= max_sweeps:
            return Descent(coef, sweeps, converged)

        chosen = np.flatnonzero(moments.varies)
        if len(chosen) > (size := max(_SMALLEST_SET, 2 * int(used.sum()))):
            urgency = np.where(used, np.inf, excess / lengths)[chosen]
            chosen = np.sort(chosen[np.argpartition(-urgency, size)[:size]])
        gram, part, pull = moments.gram_of(chosen), coef[chosen], pull[chosen]
        patience = max(_SWEEPS, len(chosen) // 10)
        allowed = min(patience, max_sweeps - sweeps)
        taken = coordinate_sweeps(gram, pull, part, l1, l2, slack[chosen] / 10, allowed)
        sweeps += taken
        if taken == patience:
            _jump(gram, pull, part, l1, l2)
        coef[chosen] = part


def _jump(gram: Floats, pull: Floats, coef: Floats, l1: float, l2: float) -> None:
    """With the signs fixed the loss is quadratic, so step straight to its minimum, in place.

    Where that would change a sign, stop as that coefficient reaches zero and go on without it.
    """
    for _ in range(2 + int(_JUMP_WORK / (1 + np.count_nonzero(coef)) ** 3)):
        used = np.flatnonzero(coef)
        if not len(used):
            return
        values, rows = coef[used], gram[used]
        system = rows[:, used]
        # The nudge turns a singular system's answer into a long step that ends at a zero.
        np.fill_diagonal(system, system.diagonal() * (1 + 1e-12) + l2)
        step = np.linalg.solve(system, pull[used] - l2 * values - l1 * np.sign(values))
        speeds = -step / values
        first = int(speeds.argmax())
        blocked = l1 > 0 and speeds[first] > 1
        if blocked:
            step /= speeds[first]
            step[first] = -values[first]
        coef[used] += step
        pull -= step @ rows
        if not blocked:
            return
