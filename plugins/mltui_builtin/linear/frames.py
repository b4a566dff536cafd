"""Which steps of a long run to show."""

import numpy as np

MOST_FRAMES = 120


def thinned(count: int, most: int = MOST_FRAMES) -> list[int]:
    """At most `most` indices below `count`: every early one, then ever fewer, and the last."""
    if count <= most:
        return list(range(count))
    early = most // 3
    late = np.geomspace(early, count - 1, most - early).round().astype(int)
    return sorted({*range(early), *late.tolist()})
