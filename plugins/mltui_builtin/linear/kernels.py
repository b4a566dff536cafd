"""The two loops of this family that numpy cannot express."""

from mltui import Floats, Ints
from mltui_builtin.compiling import entry


@entry
def coordinate_sweeps(
    gram: Floats, pull: Floats, coef: Floats, l1: float, l2: float, slack: Floats, sweeps: int
) -> int:
    """Move each coefficient in turn to its best value, and return how many sweeps that took.

    `pull` is Xᵀ·residuals, kept up to date from `gram` so that no row is read. It stops after a
    sweep in which no coefficient was pulled harder than its `slack`.
    """
    for sweep in range(sweeps):
        settled = True
        for j in range(len(coef)):
            alone = pull[j] + gram[j, j] * coef[j]
            best = 0.0
            if alone > l1:
                best = (alone - l1) / (gram[j, j] + l2)
            elif alone < -l1:
                best = (alone + l1) / (gram[j, j] + l2)
            move = best - coef[j]
            if move != 0.0:
                coef[j] = best
                for k in range(len(coef)):
                    pull[k] -= move * gram[j, k]
                if abs(move) * (gram[j, j] + l2) > slack[j]:
                    settled = False
        if settled:
            return sweep + 1
    return sweeps


@entry
def descend_batches(
    X: Floats,
    y: Floats,
    weights: Floats,
    means: Floats,
    order: Ints,
    size: int,
    rate: float,
    theta: Floats,
    gradient: Floats,
) -> None:
    """One gradient step on `theta`, which is (slopes, level), for each `size` rows of `order`.

    A short last batch takes a step that is shorter in proportion. `gradient` is left holding the
    last one used.
    """
    width = len(means)
    for start in range(0, len(order), size):
        for j in range(width + 1):
            gradient[j] = 0.0
        for place in range(start, min(start + size, len(order))):
            row = order[place]
            error = theta[width] - y[row]
            for j in range(width):
                error += theta[j] * (X[row, j] - means[j])
            error *= weights[row] / size
            for j in range(width):
                gradient[j] += error * (X[row, j] - means[j])
            gradient[width] += error
        for j in range(width + 1):
            theta[j] -= rate * gradient[j]
