"""Which steps of a long training to show."""

import numpy as np


def frames(total: int, most: int = 100) -> list[int]:
    """Which of the steps 1 to `total` to show: all of the first, then ever fewer, and the last."""
    if total <= most:
        return list(range(1, total + 1))
    later = np.geomspace(most // 2, total, most - most // 2).round().astype(int).tolist()
    return sorted({*range(1, most // 2), *later})


def thinned(count: int, most: int = 100) -> list[int]:
    """The same, as indices into `count` items."""
    return [step - 1 for step in frames(count, most)]
