"""Walking down L = ½·MSE, by θ ← θ - η·∇L.

θ is (slopes, level), where the level is the prediction at the columns' means. Measured there, it
does not have to move whenever a slope does.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mltui import Dataset, Floats, as_dense
from mltui_builtin.linear.moments import Moments, over_blocks

_LARGEST_AUTO_RATE = 0.2
_TOLERANCE = 1e-6  # On the correlation between a column and the residuals.
_RUNAWAY = 1e8  # Times the first loss.
_HALVINGS = 12
_BATCHES_SHOWN = 40


@dataclass(frozen=True, eq=False)
class Position:
    """`theta` after a step of `rate` against `gradient`. `batch` counts within a partial epoch."""

    theta: Floats
    loss: float
    gradient: Floats
    rate: float
    epoch: int
    batch: int = 0
    converged: bool = False


class Bowl:
    """The loss over θ for one dataset. `size` is the rows in each step."""

    def __init__(self, data: Dataset, batch_size: int | None) -> None:
        self.data, self.moments = data, Moments.of(data)
        self.size = min(batch_size or data.n_rows, data.n_rows)
        self.full_batch = self.size == data.n_rows
        self.steepest = self._steepest()

    def safe_rate(self) -> float:
        """A step diverges above 2/curvature, and one row alone can curve far more than all do."""
        curvature, m = self.steepest, self.moments
        if not self.full_batch:
            lengths = over_blocks(lambda r: np.square(m.X[r] - m.x_mean).sum(axis=1), *m.X.shape)
            curvature += ((np.concatenate(lengths) + 1) * self._weights()).max() / self.size
        return float(f"{min(1 / curvature, _LARGEST_AUTO_RATE):.2g}")

    def loss_and_gradient(self, theta: Floats) -> tuple[float, Floats]:
        """From the sums of products, so that a step costs the same for any number of rows."""
        m, slopes = self.moments, theta[:-1]
        gradient = np.empty(len(theta))
        gradient[:-1], gradient[-1] = (m.times(slopes) - m.xy) / m.total, theta[-1] - m.y_mean
        squares = (m.yy - m.xy @ slopes) / m.total + gradient[:-1] @ slopes
        return float(max(squares, 0) + gradient[-1] ** 2) / 2, gradient

    def descend(self, rate: float, epochs: int, detailed: bool = False) -> Iterator[Position]:
        """The start, and the position after each epoch; if `detailed`, after early batches too."""
        m = self.moments
        theta = np.append(np.zeros(m.width), m.y_mean)
        if m.width == 1 and abs(m.sd[0] - 1) < 0.1 and m.yy > 0:
            theta[-1] = 0  # The textbook's start, where both coefficients can be seen to move.
        start = Position(theta, *self.loss_and_gradient(theta), rate, 0)
        yield start
        walk = self._whole(start) if self.full_batch else self._batches(start, detailed)
        while True:
            with np.errstate(all="ignore"):
                position = next(walk)
            if not position.loss < 1e250:
                return
            yield position
            if position.batch == 0 and (position.converged or position.epoch == epochs):
                return
            if position.batch == 0 and position.loss > _RUNAWAY * start.loss:
                return

    def _whole(self, start: Position) -> Iterator[Position]:
        m, theta, gradient, epoch = self.moments, start.theta, start.gradient, 0
        scales = np.append(np.where(m.varies, m.sd, np.inf), 1)
        flat = _TOLERANCE * np.sqrt(m.yy / m.total)
        while True:
            theta, used, epoch = theta - start.rate * gradient, gradient, epoch + 1
            loss, gradient = self.loss_and_gradient(theta)
            converged = bool(np.abs(gradient / scales).max() <= flat)
            yield Position(theta, loss, used, start.rate, epoch, 0, converged)

    def _batches(self, start: Position, detailed: bool) -> Iterator[Position]:
        """Batches disagree, so a fixed step never settles: halve it when an epoch gains nothing."""
        from mltui_builtin.linear.kernels import descend_batches

        m, rng = self.moments, np.random.default_rng(self.data.seed)
        arrays = as_dense(self.data.X), self.data.y, self._weights(), m.x_mean
        X, y, weights, means = (np.require(array, requirements=["C", "W"]) for array in arrays)
        theta, gradient = start.theta.copy(), np.empty_like(start.theta)
        before, epoch, halvings = start.loss, 0, 0
        while True:
            epoch, rate, order = epoch + 1, start.rate / 2**halvings, rng.permutation(m.rows)
            cuts = range(self.size, m.rows, self.size)[:_BATCHES_SHOWN]
            pieces = np.split(order, cuts) if detailed and epoch == 1 else [order]
            for batch, rows in enumerate(pieces, 1):
                descend_batches(X, y, weights, means, rows, self.size, rate, theta, gradient)
                loss = self.loss_and_gradient(theta)[0]
                if batch < len(pieces):
                    yield Position(theta.copy(), loss, gradient.copy(), rate, epoch, batch)
            if not loss < before * (1 - 1e-5) and loss <= 2 * start.loss:
                halvings += 1
            before = loss
            settled = halvings > _HALVINGS
            yield Position(theta.copy(), loss, gradient.copy(), rate, epoch, 0, settled)

    def _weights(self) -> Floats:
        return self.data.row_weights * (self.data.n_rows / self.moments.total)

    def _steepest(self) -> float:
        """The largest curvature: the top eigenvalue of the covariances, or the level's 1."""
        m = self.moments
        if m.width <= 200 and not m.wide:
            return float(np.linalg.eigvalsh(m.gram / m.total).max(initial=1.0))
        vector, top = np.random.default_rng(0).normal(size=m.width), 0.0
        for _ in range(50):
            vector = m.times(vector / (np.linalg.norm(vector) or 1.0)) / m.total
            top = float(np.linalg.norm(vector))
        return max(top, 1.0)
