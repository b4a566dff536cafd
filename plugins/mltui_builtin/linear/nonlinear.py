"""Non-linear least squares: minimise Σ w·(y - f(x, b))² by iterating from a start."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mltui import (
    Algorithm,
    Dataset,
    InputError,
    Plot,
    Series,
    Step,
    Value,
    as_dense,
    counted,
    format_number,
    listed,
    param,
)
from mltui_builtin.frames import thinned
from mltui_builtin.linear.curves import CURVES, named_curve, search_start
from mltui_builtin.linear.formula import Formula, parse, parse_start
from mltui_builtin.linear.marquardt import CurveFit, Estimate, marquardt
from mltui_builtin.linear.moments import MAX_CELLS, require_task
from mltui_builtin.linear.nonlinear_model import NonlinearModel
from mltui_builtin.soundness import require_finite

_TOLERANCE = 1e-15
# On nearly straight data a named curve flattens for ever, gaining ever less.
_NAMED_TOLERANCE = 1e-8


class Nonlinear(Algorithm):
    """Fit a named curve, or a formula of your own, by iterating from a start."""

    name = "nonlinear"
    title = "Non-linear regression"
    tasks = ("regression",)
    cost = 2
    takes_weights = True
    thread_safe = True

    formula: str = param(
        "auto",
        symbol="f",
        help="exponential, saturation, power or logistic; auto for the best of those; or your own, "
        'such as b1*(1-exp(-b2*x)). Quote an awkward column name: "floor area".',
    )
    start: str = param(
        "auto", help="First guesses, such as b1=500,b2=1e-4. Any left out are searched for."
    )
    max_iter: int = param(1000, low=1, high=100_000, log=True, help="The most steps to take.")

    def fit(self, data: Dataset) -> NonlinearModel:
        curve, formula, path = self._solve(data)
        return _model(data, curve, formula, len(path) - 1, path[-1])

    def steps(self, data: Dataset) -> Iterator[Step]:
        curve, formula, path = self._solve(data)
        shown = thinned(len(path), 60)
        squares = np.array([path[count].squares for count in shown])
        log_y = bool(squares.max() > 100 * squares.min() > 0)
        for frame, count in enumerate(shown, 1):
            now = path[count]
            pairs = zip(formula.parameters, now.b, strict=True)
            values = listed((f"{name[:8]} = {format_number(b)}" for name, b in pairs), 4)
            if count == 0:
                caption = f"Start from {values}. Squared residuals: {format_number(now.squares)}."
            else:
                how = "shortened to be safe" if now.damping else "in full"
                caption = (
                    f"Step {count}, {how}: {values}. Squared residuals "
                    f"{format_number(path[count - 1].squares, 5)} → "
                    f"{format_number(now.squares, 5)}."
                )
            if curve:
                caption = f"ŷ = {formula.text[:70]}.\n{caption}"
            line = [Series("", shown[:frame], squares[:frame])]
            axes = "step", "squared residuals", line, (0, shown[-1])
            plot = Plot("Loss", *axes, log_y=log_y, name="loss")
            yield Step(_model(data, curve, formula, count, now), caption, [plot])

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        if self._curve() is None or parse_start(self.start):
            return {}
        lows = zip(data.features, as_dense(data.X).min(axis=0), strict=True)
        positive = all(feature.unscale(low) >= 0 for feature, low in lows)
        return {"formula": [curve for curve in CURVES if positive or curve != "power"]}

    def _curve(self) -> str | None:
        name = self.formula.strip().casefold()
        return name if name == "auto" or name in CURVES else None

    def _solve(self, data: Dataset) -> tuple[str, Formula, list[Estimate]]:
        """The named curve or "", its formula, and every estimate from the start to the end."""
        require_task(data, "regression")
        given = parse_start(self.start)
        if name := self._curve():
            curve, formula, start = named_curve(name, data)
            for k, value in _places(given, formula).items():
                start[k] = value
        else:
            require_finite(as_dense(data.X))
            curve, formula = "", parse(self.formula, data.features, given)
            _require_room(data.n_rows, len(formula.parameters))
            start = search_start(formula, data, _places(given, formula))
        fit = CurveFit(formula, data)
        if fit.residuals(start)[1] == np.inf:
            raise InputError(
                f"At its start, {formula.text[:80]} is undefined or overflows for some rows. Look "
                "for a log or root of a negative number, a division by zero or a large exp, and "
                "give another start."
            )
        tolerance = _NAMED_TOLERANCE if curve else _TOLERANCE
        return curve, formula, marquardt(fit, start, self.max_iter, tolerance)


def _places(given: Mapping[str, float], formula: Formula) -> dict[int, float]:
    names = [name.casefold() for name in formula.parameters]
    if strangers := [name for name in given if name not in names]:
        raise InputError(
            f"start gives {listed(strangers)}, but the parameters of {formula.text[:80]} are "
            f"{listed(formula.parameters)}."
        )
    return {names.index(name): value for name, value in given.items()}


def _require_room(rows: int, parameters: int) -> None:
    sizes = f"{counted(parameters, 'parameter')} and {counted(rows, 'row')}"
    if rows < parameters:
        raise InputError(f"The formula has {sizes} to fit them. Use fewer parameters or more rows.")
    if 4 * rows * parameters > MAX_CELLS:
        raise InputError(f"{sizes} need too much memory. Use fewer of either.")


def _model(data: Dataset, curve: str, formula: Formula, count: int, at: Estimate) -> NonlinearModel:
    return NonlinearModel(
        text=formula.text,
        program=formula.program,
        names=formula.parameters,
        parameters=at.b,
        center=np.array([feature.center for feature in data.features], dtype=float),
        scale=np.array([feature.scale for feature in data.features], dtype=float),
        fallback=float(np.average(data.y, weights=data.weights)),
        curve=curve,
        iterations=count,
        converged=at.converged,
    )
