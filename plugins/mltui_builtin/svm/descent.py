"""The linear machine for sparse rows: dual coordinate descent.

With w = Σ βᵢ xᵢ kept up to date, one coefficient moves to its best value for the price of that
row's nonzero cells. Moving one alone upsets Σ βᵢ = 0, so the intercept acts as that condition's
multiplier: it follows the imbalance until none is left, and is not penalised.
"""

from typing import Any

import numpy as np

from mltui_builtin.svm.dual import TOLERANCE, Problem, Solution

# The last digits come slowly to this method, and change no prediction that matters.
_TOLERANCE = 10 * TOLERANCE
_VISITS_PER_ROW = 500
_LEAST_VISITS = 20_000_000


def solve_by_descent(X: Any, problem: Problem, max_iter: int, seed: int) -> Solution:
    """`X` is CSR, with no cell stored twice."""
    from mltui_builtin.svm.descent_kernels import descend

    rows, width = X.shape
    beta, w = np.zeros(rows), np.zeros(width)
    arrays = X.indptr.astype(np.uint64), X.indices.astype(np.uint32), np.require(X.data, None, "W")
    terms = problem.target, problem.low, problem.high, problem.epsilon
    limits = _TOLERANCE, max_iter, max(_VISITS_PER_ROW * rows, _LEAST_VISITS)
    intercept, converged = descend(
        arrays, terms, *limits, int(seed) % 2**63, np.arange(rows), beta, w
    )
    return Solution(beta, intercept, X @ w + intercept, converged, w)
