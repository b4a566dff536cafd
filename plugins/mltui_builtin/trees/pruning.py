"""Cost-complexity pruning: keep a branch only if it lowers impurity by more than α a leaf."""

import numpy as np
from numpy.typing import NDArray

from mltui import Bools, Floats
from mltui_builtin.compiling import entry


@entry
def keep_worthwhile(left: NDArray[np.uint32], profit: Floats, split: Bools) -> None:
    """Clear `split` wherever a branch does not pay. `profit` starts as each split's gain less α.

    Children come after their parent, so one pass up totals each branch, and one pass down drops
    whatever hangs below a cut.
    """
    for node in range(len(left) - 1, -1, -1):
        if split[node]:
            profit[node] += profit[left[node]] + profit[left[node] + 1]
            split[node] = profit[node] > 0
        if not split[node]:
            profit[node] = 0.0
    for node in range(len(left)):
        if left[node] != node and not split[node]:
            split[left[node]] = split[left[node] + 1] = False
