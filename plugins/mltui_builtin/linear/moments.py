"""The sums that every squared-error fit starts from, gathered without copying X."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from mltui import Bools, Dataset, Floats, InputError, Ints, Task, as_dense, parallel
from mltui_builtin.soundness import require_finite

Part = TypeVar("Part")

MAX_CELLS = 100_000_000
"""The most numbers in any one matrix that a solver allocates: 800 MB."""

_BLOCK_CELLS = 1 << 16  # A block stays in cache between being shifted and being multiplied.


class Rows(Protocol):
    """A matrix that is read by slices of rows, so that it need never exist whole."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Floats: ...


def require_task(data: Dataset, task: Task) -> None:
    if data.task != task:
        raise InputError(f"This model is for {task}, but the data's task is {data.task}.")


def over_blocks(work: Callable[[slice], Part], rows: int, width: int) -> list[Part]:
    """`work` on each block of rows. The blocks do not depend on the number of threads."""
    size = max(_BLOCK_CELLS // max(width, 1), 2 * width)
    blocks = [slice(start, start + size) for start in range(0, rows, size)]

    def quietly(block: slice) -> Part:
        with np.errstate(all="ignore"):
            return work(block)

    return parallel(quietly, blocks)


def typical_row(X: Rows) -> Floats:
    """The mean of a few hundred rows. For a constant column it is that constant exactly."""
    sample = X[:: max(1, X.shape[0] // 256)]
    with np.errstate(all="ignore"):
        return require_finite(sample[0] + (sample - sample[0]).mean(axis=0))


class Moments:
    """Weighted means and centred sums of products. With Xc and yc centred, and rows times √w:

    `xy` = Xcᵀyc, `yy` = ycᵀyc, `squares` = diag(XcᵀXc), and `total` = Σw.
    Tall data keeps `gram` = XcᵀXc; `wide` data, for which that is larger than X, keeps
    `centred` = [Xc yc]. With `center=False` every mean is taken to be zero.
    """

    def __init__(self, X: Rows, y: Floats, weights: Floats | None, center: bool = True) -> None:
        self.X, self.y, self.weights, self.center = X, y, weights, center
        self.rows, self.width = X.shape
        self.wide = self.width > self.rows
        if self.width * min(X.shape) > MAX_CELLS:
            raise InputError(
                f"{self.rows:,} rows of {self.width:,} columns need too much memory for this "
                "model. Use fewer columns."
            )
        self.total = float(self.rows if weights is None else weights.sum())
        # Shifting by a rough mean lets one pass give centred sums without cancellation.
        shift = np.zeros(self.width + 1)
        if center:
            shift = np.append(typical_row(X), typical_row(y[:, None]))
        with np.errstate(all="ignore"):
            offset, squares, products = self._wide(shift) if self.wide else self._tall(shift)
        require_finite(squares)
        self.means = shift + offset
        self.x_mean, self.y_mean = self.means[:-1], float(self.means[-1])
        self.squares, self.xy, self.yy = squares[:-1], products[:-1], float(squares[-1])
        self.sd: Floats = np.sqrt(self.squares / self.total)
        self.varies: Bools = self.sd > 1e-14 * np.abs(self.x_mean)

    @classmethod
    def of(cls, data: Dataset, center: bool = True) -> "Moments":
        require_task(data, "regression")
        if np.prod(data.X.shape) > MAX_CELLS and not isinstance(data.X, np.ndarray):
            raise InputError("This sparse X is too large to make dense. Use fewer columns.")
        return cls(as_dense(data.X), data.y, data.weights, center)

    def times(self, coef: Floats) -> Floats:
        """XcᵀXc · coef."""
        if self.wide:
            return self.centred[:, :-1] @ coef @ self.centred[:, :-1]
        return self.gram @ coef

    def residual_squares(self, coef: Floats) -> float:
        """‖yc - Xc·coef‖², with no pass over the rows of tall data."""
        return max(self.yy + float(coef @ (self.times(coef) - 2 * self.xy)), 0.0)

    def gram_of(self, columns: Ints) -> Floats:
        """XcᵀXc for some of the columns."""
        if self.wide:
            chosen = self.centred[:, columns]
            return chosen.T @ chosen
        return self.gram.take(columns, axis=0).take(columns, axis=1)

    def intercept(self, coef: Floats) -> float:
        """The best intercept for these slopes: the fit passes through the means."""
        return self.y_mean - float(self.x_mean @ coef)

    @cached_property
    def factor(self) -> Floats:
        """A short matrix with the same sums of products as [Xc yc]: the R of its QR.

        Working from it loses half as many digits as working from the Gram matrix.
        """
        if self.wide:
            return self.centred

        def reduce(rows: slice) -> Floats:
            # The leading column of ones takes up the rounding error of the means.
            block = np.roll(self._block(rows, self.means), int(self.center), axis=1)
            return _triangle(block if self.center else block[:, :-1])

        R = _triangle(np.vstack(over_blocks(reduce, self.rows, self.width + 2)))
        return R[1:, 1:] if self.center else R

    def _block(self, rows: slice, shift: Floats) -> Floats:
        """√w · [X - shift, y - shift, 1] for some rows."""
        y = self.y[rows]
        block = np.empty((len(y), self.width + 2))
        np.subtract(self.X[rows], shift[:-1], out=block[:, :-2])
        block[:, -2], block[:, -1] = y - shift[-1], 1.0
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows, None])
        return block

    def _tall(self, shift: Floats) -> tuple[Floats, Floats, Floats]:
        def products(rows: slice) -> Floats:
            block = self._block(rows, shift)
            return block.T @ block

        sums = sum(over_blocks(products, self.rows, self.width + 2), np.zeros((1, 1)))
        offset = sums[-1, :-1] / self.total * self.center
        sums = sums[:-1, :-1] - self.total * np.outer(offset, offset)
        self.gram: Floats = np.ascontiguousarray(sums[:-1, :-1])
        return offset, np.maximum(sums.diagonal(), 0), sums[-1]

    def _wide(self, shift: Floats) -> tuple[Floats, Floats, Floats]:
        block = self._block(slice(None), shift)
        roots, centred = block[:, -1], block[:, :-1]
        offset = roots @ centred / self.total * self.center
        centred -= offset if self.weights is None else np.outer(roots, offset)
        self.centred: Floats = centred
        return offset, np.einsum("ij,ij->j", centred, centred), centred[:, -1] @ centred


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))
