"""The compiled loop of dual coordinate descent; see `descent.py`."""

from typing import Any

from mltui import Floats, Ints
from mltui_builtin.compiling import entry


@entry
def descend(
    X: tuple[Any, Any, Floats],
    problem: tuple[Floats, Floats, Floats, float],
    tolerance: float,
    passes: int,
    visits: int,
    seed: int,
    order: Ints,
    beta: Floats,
    w: Floats,
) -> tuple[float, bool]:
    """Improve `beta` and `w` from zero. Return the intercept, and whether it converged."""
    starts, columns, values = X
    target, low, high, epsilon = problem
    intercept = imbalance = 0.0
    active, patience = len(order), 1e300
    for _ in range(passes):
        visits -= active
        complete, worst, place = active == len(order), 0.0, 0
        while place < active:
            # A linear congruential generator shuffles the rows as the pass goes.
            seed = seed * 6364136223846793005 + 1442695040888963407
            pick = place + ((seed >> 33 & 0x7FFFFFFF) * (active - place) >> 31)
            i = order[pick]
            order[pick], order[place] = order[place], i

            error, curvature = target[i] - intercept, 1.0
            for at in range(starts[i], starts[i + 1]):
                error -= w[columns[at]] * values[at]
                curvature += values[at] * values[at]
            rise = -1e300 if beta[i] >= high[i] else error + (epsilon if beta[i] < 0 else -epsilon)
            fall = -1e300 if beta[i] <= low[i] else (epsilon if beta[i] > 0 else -epsilon) - error
            gain = rise if rise > fall else fall
            if gain < -patience:  # Firmly at a bound: leave it out until the final check.
                active -= 1
                order[place], order[active] = order[active], i
                continue
            place += 1
            if gain <= 0:
                continue

            worst = gain if gain > worst else worst
            if rise > fall:
                new, limit = beta[i] + gain / curvature, 0.0 if beta[i] < 0 else high[i]
                new = new if new < limit else limit
            else:
                new, limit = beta[i] - gain / curvature, 0.0 if beta[i] > 0 else low[i]
                new = new if new > limit else limit
            step, beta[i] = new - beta[i], new
            for at in range(starts[i], starts[i + 1]):
                w[columns[at]] += step * values[at]
            intercept += step
            imbalance += step

        patience = worst
        if worst <= tolerance and abs(imbalance) <= tolerance:
            if complete:
                return intercept, True
            active, patience = len(order), 1e300
        elif active == 0 or worst <= tolerance:
            active = len(order)
        if visits <= 0:
            break
        intercept += imbalance / 2
    return intercept, False
