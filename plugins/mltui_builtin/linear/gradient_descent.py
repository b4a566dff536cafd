"""Linear regression by gradient descent, on all rows at once, in mini-batches, or row by row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from mltui import (
    Algorithm,
    Dataset,
    Finding,
    Floats,
    InputError,
    Plot,
    Series,
    Step,
    Value,
    View,
    counted,
    format_number,
    param,
)
from mltui_builtin.frames import thinned
from mltui_builtin.linear.descent import Bowl, Position
from mltui_builtin.linear.least_squares import LeastSquares
from mltui_builtin.linear.linear_model import LinearModel
from mltui_builtin.linear.moments import Moments
from mltui_builtin.soundness import require_floats

_SURFACE = 48


class GradientDescentModel(LinearModel):
    """`losses` holds the training MSE at the start and after each epoch."""

    learning_rate: float
    losses: Floats
    converged: bool

    def views(self, data: Dataset) -> Sequence[View]:
        shown = thinned(len(self.losses), 300)
        return [_loss_plot(np.array(shown, float), self.losses[shown]), *super().views(data)]

    def settings_used(self) -> dict[str, Value]:
        return {"learning_rate": self.learning_rate}

    def findings(self, data: Dataset) -> Sequence[Finding]:
        moments = Moments.of(data)
        best = moments.residual_squares(LeastSquares(moments, data.features).coef) / moments.total
        if self.losses[-1] <= 1.02 * best + 1e-6 * moments.yy / moments.total or not moments.yy:
            return []
        numbers = np.array([feature.kind == "number" for feature in data.features], dtype=bool)
        spreads = moments.sd[moments.varies & numbers]
        unscaled = ((spreads > 5) | (spreads < 0.2)).any()
        remedy = "Scale the columns" if unscaled else "Raise max_iter, or try another learning_rate"
        message = (
            f"After {counted(len(self.losses) - 1, 'epoch')} the training MSE is "
            f"{format_number(self.losses[-1])}, and least squares reaches {format_number(best)}. "
            f"{remedy}, to get closer."
        )
        return [Finding("not_converged", message, lesson="gradient_descent")]

    def check(self) -> None:
        super().check()
        require_floats("losses", self.losses, None)


class GradientDescent(Algorithm):
    """Find the least-squares line by stepping downhill on the error, again and again."""

    name = "gradient_descent"
    title = "Gradient descent"
    tasks = ("regression",)
    sklearn = "SGDRegressor"
    cost = 1
    wants_scaled = True
    takes_weights = True
    thread_safe = True

    learning_rate: float | Literal["auto"] = param(
        "auto",
        above=0,
        high=1e6,
        log=True,
        symbol="η",
        help="The size of a step, against the gradient of half the MSE. auto picks a safe one.",
    )
    max_iter: int = param(
        1000,
        low=1,
        high=1_000_000,
        log=True,
        grid=(10, 30, 100, 300, 1000, 3000),
        help="The most epochs, which are passes over all the rows.",
    )
    batch_size: int | Literal["all"] = param(
        "all",
        low=1,
        high=1_000_000_000,
        log=True,
        help="Rows in each step: all is batch descent, 1 is stochastic, and between is mini-batch.",
    )

    def fit(self, data: Dataset) -> GradientDescentModel:
        bowl, rate = self._bowl(data)
        losses = []
        for position in bowl.descend(rate, self.max_iter):
            losses.append(2 * position.loss)
        if self._diverged(bowl, rate, losses[0] / 2, position):
            raise InputError(f"Gradient descent diverged. {_explain_divergence(bowl, rate)}")
        return _model(bowl, rate, position, losses)

    def steps(self, data: Dataset) -> Iterator[Step]:
        """A run that diverges is shown too, although `fit` refuses it."""
        bowl, rate = self._bowl(data)
        path = list(bowl.descend(rate, self.max_iter, detailed=True))
        diverged = self._diverged(bowl, rate, path[0].loss, path[-1])
        losses = [2 * position.loss for position in path if not position.batch]
        shown = thinned(len(path))
        figures = _surface_plots if bowl.moments.width == 1 else _loss_plots
        for index, plot in zip(shown, figures(bowl, [path[i] for i in shown]), strict=True):
            position = path[index]
            caption = _caption(bowl, path[max(index - 1, 0)], position)
            if position.rate < rate and not position.converged:
                caption += " η was cut, to calm the wobble."
            if diverged and (position.loss > path[0].loss or position is path[-1]):
                caption = f"MSE {format_number(2 * position.loss)}: it is diverging. "
                caption += _explain_divergence(bowl, rate)
            yield Step(_model(bowl, rate, position, losses[: position.epoch + 1]), caption, [plot])

    def _bowl(self, data: Dataset) -> tuple[Bowl, float]:
        bowl = Bowl(data, None if self.batch_size == "all" else self.batch_size)
        return bowl, bowl.safe_rate() if self.learning_rate == "auto" else self.learning_rate

    def _diverged(self, bowl: Bowl, rate: float, first_loss: float, last: Position) -> bool:
        if last.converged:
            return False
        cut_short = last.epoch < self.max_iter or last.batch > 0
        too_steep = bowl.full_batch and rate * bowl.steepest > 2 + 1e-9
        return cut_short or too_steep or last.loss > 2 * first_loss


def _model(bowl: Bowl, rate: float, at: Position, losses: list[float]) -> GradientDescentModel:
    slopes = at.theta[:-1].copy()
    intercept = float(at.theta[-1] - bowl.moments.x_mean @ slopes)
    return GradientDescentModel(slopes, intercept, rate, np.array(losses), at.converged)


def _explain_divergence(bowl: Bowl, rate: float) -> str:
    limit = f", as any above {format_number(2 / bowl.steepest, 3)} does" * bowl.full_batch
    return (
        f"A learning rate of {format_number(rate)} overshoots the minimum by more each time"
        f"{limit}. learning_rate={bowl.safe_rate():g} works here."
    )


def _caption(bowl: Bowl, before: Position, now: Position) -> str:
    mse = format_number(2 * now.loss)
    if now is before:
        return f"Start with a flat line at {format_number(now.theta[-1])}. Its MSE is {mse}."
    where = f"Step {now.epoch}" if bowl.full_batch else f"Epoch {now.epoch}"
    where += f", batch {now.batch}" if now.batch else "" if bowl.full_batch else ", last batch"
    j = int(np.abs(now.gradient[:-1]).argmax()) if bowl.moments.width > 1 else 0

    def update(name: str, j: int) -> str:
        new, gradient = now.theta[j], now.gradient[j]
        old = new + now.rate * gradient
        numbers = [format_number(value, 3) for value in (old, now.rate, gradient, new)]
        return "{} {} − {} × ({}) = {}".format(name, *numbers)

    slope = "slope" if bowl.moments.width <= 1 else f"{bowl.data.features[j].name[:24]} slope"
    return (
        f"{where}, old − η × gradient:\n{update(slope, j)};\n{update('level', -1)}.\n"
        f"MSE {format_number(2 * before.loss)} → {mse}.{' It has settled.' * now.converged}"
    )


def _loss_plot(epochs: Floats, losses: Floats) -> Plot:
    log_y = bool(losses.max() > 100 * losses.min() > 0)
    return Plot("Loss", "epoch", "MSE", [Series("", epochs, losses)], log_y=log_y, name="loss")


def _loss_plots(bowl: Bowl, path: list[Position]) -> Iterable[Plot]:
    rows = bowl.data.n_rows
    epochs = np.array([p.batch * bowl.size / rows if p.batch else p.epoch for p in path], float)
    losses = np.array([2 * position.loss for position in path])
    return (_loss_plot(epochs[:end], losses[:end]) for end in range(1, len(path) + 1))


def _surface_plots(bowl: Bowl, path: list[Position]) -> Iterable[Plot]:
    """The path so far over the loss, in a frame that holds the start and the minimum."""
    m, thetas = bowl.moments, np.array([position.theta for position in path])
    sd = float(m.sd[0]) if m.varies[0] else 1.0
    best = np.array([m.xy[0] / m.total / sd**2, m.y_mean])
    reach = 1.4 * np.maximum(np.abs(thetas[0] - best), np.sqrt(m.yy / m.total) / [sd, 1.0])
    reach[reach == 0] = 1.0
    across = np.linspace(-1, 1, _SURFACE)
    squares = np.add.outer(np.square(across * reach[1]), np.square(across * reach[0] * sd))
    # The root keeps the shades evenly spaced, where the square would leave the floor blank.
    surface = np.sqrt(squares + m.residual_squares(best[:1]) / m.total)
    x_limits, y_limits = zip((best - reach).tolist(), (best + reach).tolist(), strict=True)
    for end in range(1, len(path) + 1):
        series = [
            Series("", thetas[:end, 0], thetas[:end, 1]),
            Series("", thetas[:end, 0][:20], thetas[:end, 1][:20], "points", 1),
            Series("minimum", best[:1], best[1:], "cursor"),
            Series("now", thetas[end - 1, :1], thetas[end - 1, 1:], "marks"),
        ]
        slope = "slope" if bowl.data.features[0].scale == 1 else "slope, per SD of x"
        axes = slope, "level at mean x", series, x_limits, y_limits
        yield Plot("Loss surface", *axes, surface=surface, name="surface")
