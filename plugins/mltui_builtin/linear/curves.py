"""The named curves, and where to start fitting a formula when the user has not said.

Every named curve is b1 + b2·shape(x). For a given shape, b1 and b2 are a straight-line fit, so a
start is found by trying a few dozen shapes that suit the range of x.
"""

from collections.abc import Mapping

import numpy as np

from mltui import Dataset, Feature, Floats, InputError, as_dense
from mltui_builtin.linear.formula import Formula, parse
from mltui_builtin.linear.marquardt import CurveFit, marquardt
from mltui_builtin.linear.moments import Moments

CURVES = {
    "exponential": "b1 + b2*exp(b3*{shifted})",
    "saturation": "b1 + b2*{shifted}/(b3 + {shifted})",
    "power": "b1 + b2*{x}^b3",
    "logistic": "b1 + b2/(1 + exp(-b3*({x} - b4)))",
}
_LINE = "b1 + b2*{x}"
_TRIAL_ROWS = 2_000


def named_curve(name: str, data: Dataset) -> tuple[str, Formula, Floats]:
    """The curve, or for `auto` the best of them, on the column most correlated with the target.

    Returns its name, formula and start. Too few distinct values give a `line` or a `constant`.
    """
    moments = Moments.of(data)
    varying = np.flatnonzero(moments.varies).tolist()
    usable = [j for j in varying if data.features[j].kind == "number"] or varying
    if not usable or moments.yy == 0:
        return "constant", parse("b1", ()), np.array([moments.y_mean])
    j = int(usable[np.abs(moments.xy[usable] / moments.sd[usable]).argmax()])
    feature = data.features[j]
    x = as_dense(data.X)[:, j] * feature.scale + feature.center
    if name == "power" and x.min() < 0:
        raise InputError(
            f"A power curve needs values of 0 or more, but {feature.name} has negative ones. "
            "Use another curve, or another column."
        )
    if len(np.unique(x[:_TRIAL_ROWS])) < 4 and len(np.unique(x)) < 4:
        return "line", _formula(_LINE, feature, j, 0.0), np.array([moments.y_mean, 0.0])

    rows, low, span = _trial_rows(data), float(x.min()), float(np.ptp(x))
    # Far from zero, as years are, exp(b3*x) would overflow; below it, x/(b3 + x) has its pole.
    origin = 0.0 if 0 <= low <= span else low
    names = [name] if name != "auto" else [n for n in CURVES if n != "power" or 0 < low <= span]
    ranked = []
    for curve in names:
        fit = CurveFit(_formula(CURVES[curve], feature, j, origin), data, rows)
        start = _best_shape(fit, _shapes(curve, low, span))
        if name != "auto":
            return name, fit.formula, start
        end = marquardt(fit, start, 15, 1e-6)[-1]
        has_pole = curve == "saturation" and end.b[2] + low - origin <= 0
        # A fourth parameter has to earn its place.
        score = np.inf if has_pole else end.squares * (1.02 if curve == "logistic" else 1.0)
        ranked.append((score, curve, fit.formula, start))
    return min(ranked, key=lambda entry: entry[0])[1:]


def search_start(formula: Formula, data: Dataset, given: Mapping[int, float]) -> Floats:
    """Fill in the starts that are not `given`, by trying the sizes that the data suggests."""
    count = len(formula.parameters)
    if len(given) == count:
        return np.array([given[k] for k in range(count)])
    fit = CurveFit(formula, data, _trial_rows(data))
    sizes = [1.0, 0.5, float(fit.y.mean()), float(np.abs(fit.y).max())]
    for column in fit.columns.values():
        size = float(np.abs(column).mean()) or 1.0
        sizes += [size, 1 / size, sizes[3] / size]
    rng = np.random.default_rng(data.seed)
    trials = rng.choice(sizes, (200, count)) * rng.choice([1, 1, 1, -1], (200, count))
    trials *= rng.uniform(0.7, 1.4, trials.shape)  # Equal starts would leave like terms tied.
    trials[0] = 1.0
    trials[:, list(given)] = list(given.values())
    squares = np.array([fit.residuals(trial)[1] for trial in trials])
    # The closest are often flat lines with no slope to follow, so try those of the right shape too.
    with np.errstate(all="ignore"):
        likeness = np.array([_likeness(fit.values(trial), fit.y) for trial in trials])
    promising = sorted({*np.argsort(squares)[:5], *np.argsort(-likeness)[:5]})
    best: list[Floats] = [trials[k] for k in promising if np.isfinite(squares[k])]
    if not best:
        return np.array(trials[0])
    return min(best, key=lambda b: marquardt(fit, b, 20, 1e-6)[-1].squares)


def _likeness(curve: Floats, y: Floats) -> float:
    """The correlation, times a constant. It is NaN for a flat or undefined curve."""
    centred = curve - curve.mean()
    return float(centred @ (y - y.mean()) / np.linalg.norm(centred))


def _trial_rows(data: Dataset) -> slice:
    return slice(None, None, max(1, data.n_rows // _TRIAL_ROWS))


def _formula(template: str, feature: Feature, column: int, origin: float) -> Formula:
    """The template over one column, whose name may be anything."""

    def written(x: str) -> str:
        shift = f"{'-' if origin > 0 else '+'} {abs(origin):.15g}"
        return template.format(x=x, shifted=f"({x} {shift})" if origin else x)

    parsed = parse(written("x"), [Feature("x", "x")])
    program = tuple((op, float(column) if op == "column" else n) for op, n in parsed.program)
    name = feature.name if feature.name.isidentifier() else f'"{feature.name}"'
    return Formula(written(name), program, parsed.parameters)


def _shapes(curve: str, low: float, span: float) -> list[list[float]]:
    """Values for b3, and b4 if there is one. x runs from `low` over `span`."""
    if curve == "exponential":
        return [[sign * rate / span] for rate in (0.2, 0.5, 1, 2, 4, 8, 16) for sign in (1, -1)]
    if curve == "saturation":
        return [[half * span] for half in (0.01, 0.03, 0.1, 0.3, 1, 3, 10)]
    if curve == "power":
        return [[power] for power in (-2, -1, -0.5, 0.2, 0.5, 1, 1.5, 2, 3)]
    middles = low + span * np.linspace(0.1, 0.9, 5)
    return [[rate / span, middle] for rate in (3, 8, 25) for middle in middles]


def _best_shape(fit: CurveFit, shapes: list[list[float]]) -> Floats:
    weights = fit.roots**2 / np.square(fit.roots).sum()
    y_mean = weights @ fit.y
    best, best_gain = np.array([y_mean, 0.0, *shapes[-1]]), 0.0
    for shape in shapes:
        with np.errstate(all="ignore"):
            curve = fit.values(np.array([0.0, 1.0, *shape]))
            mean = weights @ curve
            covariance = weights @ ((curve - mean) * (fit.y - y_mean))
            slope = covariance / (weights @ np.square(curve - mean))
            if best_gain < slope * covariance < np.inf:
                best, best_gain = (
                    np.array([y_mean - slope * mean, slope, *shape]),
                    slope * covariance,
                )
    return best
