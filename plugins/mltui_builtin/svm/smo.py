"""Sequential minimal optimisation: solve the dual by moving two coefficients at a time.

Raising βᵢ gains errorᵢ + upᵢ for each unit, and lowering βⱼ loses errorⱼ + downⱼ, where the error
is t − Σ β K, and `up` and `down` are ±ε, or infinite at a bound. While some pair's gap between the
two is above the tolerance, move that pair by gap / curvature.

A large problem is shrunk, round by round, to a working set: the rows that are worst off and those
still in play. The other rows' errors are brought up to date once a round, which threads can share.
"""

import numpy as np

from mltui import Floats, Ints
from mltui_builtin.svm.dual import TOLERANCE, Problem, Solution
from mltui_builtin.svm.gram import Points, RowCache

WHOLE = 1024
"""Up to this many rows, the working set is all of them."""

_LARGE = 4096  # From here on, a round costs enough to repay a working set of full size.
_WIDE = 200
_PROGRESS_PER_ROUND = 0.1


class Smo:
    """A solver that can be paused. For up to `WHOLE` rows, pausing changes nothing."""

    def __init__(self, problem: Problem, cache: RowCache) -> None:
        self.problem, self.cache, self.points = problem, cache, cache.points
        self.beta = np.zeros(self.points.count)
        self.padded_error = np.zeros((1, self.points.padded))
        self.error = self.padded_error[0, : self.points.count]
        self.error[:] = problem.target
        self.up = np.where(problem.high > 0, -problem.epsilon, -np.inf)
        self.down = np.where(problem.low < 0, problem.epsilon, np.inf)
        self.working: Ints = np.arange(0)
        self.moves, self.converged, self.last = 0, False, np.zeros(5)

    def run(self, until: int) -> Solution:
        """Go on until it has converged, or has moved `until` pairs in all."""
        while not self.converged and self.moves < until:
            before = self.moves
            if self._is_whole:
                every = np.arange(self.points.count)
                self.error[:] = self._solve(every, self.points, TOLERANCE, until)
            else:
                self._round(until)
            self.converged = self.moves == before or self.gap() <= TOLERANCE
        return self._solution()

    @property
    def _is_whole(self) -> bool:
        """With wide rows, computing each kernel value once matters more than a small set does."""
        count, width = self.points.rows.shape
        return bool(count <= WHOLE or (count <= _LARGE and width >= _WIDE and self.points.dense))

    def gap(self) -> float:
        return float((self.error + self.up).max() - (self.error + self.down).min())

    def _round(self, until: int) -> None:
        rows = self.working = self._choose()
        before = self.beta[rows]
        tolerance = max(TOLERANCE, _PROGRESS_PER_ROUND * self.gap())
        points = Points(self.points.kernel, self.points.rows[rows])
        self._solve(rows, points, tolerance, min(until, self.moves + 20 * len(rows)))
        change = self.beta[rows] - before
        self.cache.add(rows[change != 0], -change[change != 0], self.padded_error)

    def _choose(self) -> Ints:
        """Up to half a working set of the last one's unsettled rows, and then the worst rows."""
        unsettled = self.working[self.up[self.working] == self.down[self.working]]
        size = WHOLE if self.points.count >= _LARGE else WHOLE // 2
        kept = unsettled[-size // 2 :]
        chosen, each = [kept], (size - len(kept)) // 2
        for rank in (-(self.error + self.up), self.error + self.down):
            rank[np.concatenate(chosen)] = np.inf
            cut = np.partition(rank, each)[each]
            # Ties go by row order, whichever way numpy partitions.
            tied = np.flatnonzero(rank == cut)[: each if np.isfinite(cut) else 0]
            chosen.append(np.concatenate([np.flatnonzero(rank < cut), tied])[:each])
        return np.concatenate(chosen)

    def _solve(self, rows: Ints, points: Points, tolerance: float, until: int) -> Floats:
        """Move pairs among `rows`, and return those rows' new errors."""
        from mltui_builtin.svm.smo_kernels import move_pairs

        K, part = points.square, self.problem.part(rows)
        beta, error, up, down = self.beta[rows], self.error[rows], self.up[rows], self.down[rows]
        terms = K, K.diagonal().astype(np.float64), part.low, part.high, part.epsilon
        state = beta, error, up, down
        self.moves += move_pairs(*terms, *state, tolerance, until - self.moves, self.last)
        self.beta[rows], self.up[rows], self.down[rows] = beta, up, down
        return error

    def _solution(self) -> Solution:
        """Rows strictly between their bounds lie on the margin, which fixes the intercept."""
        rise, fall, free = self.error + self.up, self.error + self.down, self.up == self.down
        intercept = float(rise[free].mean() if free.any() else (rise.max() + fall.min()) / 2)
        scores = self.problem.target - self.error + intercept
        return Solution(self.beta.copy(), intercept, scores, self.converged)
