"""Walking down L = ½·MSE, by θ ← θ - η·∇L.

θ is (slopes, level), where the level is the prediction at the columns' means. Measured there, it
does not have to move whenever a slope does.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mltui import Dataset, Floats, as_dense
from mltui_builtin.linear.moments import Moments, over_blocks

_LARGEST_AUTO_RATE = 0.2
_TOLERANCE = 1e-6  # On the correlation between a column and the residuals.
_RUNAWAY = 1e8  # Times the first loss.
_HALVINGS = 12
_RUN = 25
_BATCHES_SHOWN = 40


class Position(NamedTuple):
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
        self._pull: Floats = np.append(self.moments.xy / self.moments.total, self.moments.y_mean)

    def safe_rate(self) -> float:
        """A step diverges above 2/curvature, and one row alone can curve far more than all do."""
        curvature, m = self.steepest, self.moments
        if not self.full_batch:
            lengths = over_blocks(lambda r: np.square(m.X[r] - m.x_mean).sum(axis=1), *m.X.shape)
            curvature += ((np.concatenate(lengths) + 1) * self._weights()).max() / self.size
        return float(f"{min(1 / curvature, _LARGEST_AUTO_RATE):.2g}")

    def gradient(self, theta: Floats) -> Floats:
        """From the sums of products, so that a step costs the same for any number of rows."""
        m = self.moments
        if m.wide:
            return np.append(m.times(theta[:-1]) / m.total, theta[-1]) - self._pull
        return self._curvature @ theta - self._pull

    @cached_property
    def _curvature(self) -> Floats:
        curvature = np.pad(self.moments.gram / self.moments.total, (0, 1))
        curvature[-1, -1] = 1
        return curvature

    def loss(self, theta: Floats, gradient: Floats) -> Floats:
        """Of one θ, or of one in each row."""
        m = self.moments
        squares = m.yy / m.total + np.vecdot(gradient[..., :-1] - m.xy / m.total, theta[..., :-1])
        return np.asarray((np.maximum(squares, 0) + gradient[..., -1] ** 2) / 2)

    def descend(self, rate: float, epochs: int, detailed: bool = False) -> Iterator[Position]:
        """The start, and the position after each epoch; if `detailed`, after early batches too."""
        m = self.moments
        theta = np.append(np.zeros(m.width), m.y_mean)
        if m.width == 1 and abs(m.sd[0] - 1) < 0.1 and m.yy > 0:
            theta[-1] = 0  # The textbook's start, where both coefficients can be seen to move.
        gradient = self.gradient(theta)
        start = Position(theta, float(self.loss(theta, gradient)), gradient, rate, 0)
        yield start
        walk = self._whole(start) if self.full_batch else self._batches(start, detailed)
        for position in walk:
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
            # Judging a run of steps at once costs far less than judging each as it is taken.
            thetas, gradients = [], [gradient]
            with np.errstate(all="ignore"):
                for _ in range(_RUN):
                    thetas.append(theta := theta - start.rate * gradient)
                    gradients.append(gradient := self.gradient(theta))
                ends = np.array(gradients[1:])
                losses = self.loss(np.array(thetas), ends).tolist()
                settled = (np.abs(ends / scales).max(axis=1) <= flat).tolist()
            for at, loss, used, converged in zip(thetas, losses, gradients, settled, strict=False):
                yield Position(at, loss, used, start.rate, epoch := epoch + 1, 0, converged)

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
                with np.errstate(all="ignore"):
                    loss = float(self.loss(theta, self.gradient(theta)))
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
