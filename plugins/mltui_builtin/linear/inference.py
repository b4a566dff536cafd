"""What an unpenalised least-squares fit can say about its own uncertainty."""

import math

import numpy as np

from mltui import Coefficients, Deferred, Floats, Influence, Term, View, listed
from mltui_builtin.linear.least_squares import LeastSquares
from mltui_builtin.linear.moments import MAX_CELLS
from mltui_builtin.linear.terms import equation, in_own_units, unit_change, with_errors


def least_squares_views(fit: LeastSquares, target: str, change: Floats | None = None) -> list[View]:
    """`change` turns (intercept, slopes) into the user's units, where scaling alone does not."""
    table = _coefficients(fit, change)
    views = [table, equation(target, table.terms)]
    if fit.moments.rows * fit.moments.width <= MAX_CELLS:
        views.append(Deferred("Influence", lambda: _influence(fit), name="influence"))
    return views


def shown_terms(fit: LeastSquares, estimates: Floats) -> tuple[list[int], list[str]]:
    """The places in (intercept, slopes) that are in use, and their names."""
    used = estimates != 0
    used[0] |= fit.moments.center
    used[fit.kept + 1] = True
    names = ["intercept", *(feature.name for feature in fit.features)]
    places = np.flatnonzero(used).tolist()
    return places, [names[place] for place in places]


def reference_note(fit: LeastSquares) -> str:
    names = listed((fit.features[j].name for j in fit.references), 3)
    return f"Levels are measured from the commonest: {names}." if names else ""


def _coefficients(fit: LeastSquares, change: Floats | None) -> Coefficients:
    """Var(β) = s²·(XᵀWX)⁻¹, where s² is the weighted residual sum of squares over n - k."""
    moments = fit.moments
    if change is None:
        estimates = np.append(*in_own_units(fit.intercept, fit.coef, fit.features))
    else:
        estimates = change @ np.append(fit.intercept, fit.coef)
    places, names = shown_terms(fit, estimates)
    freedom = moments.rows - fit.n_parameters
    statistics: dict[str, float] = {}
    if freedom < 1 or moments.wide:
        terms = list(map(Term, names, estimates[places].tolist()))
        note = "There are too few rows for standard errors."
    else:
        squares = np.square(fit.residuals())
        variance = float(squares.sum() if moments.weights is None else squares @ moments.weights)
        variance /= freedom
        # The intercept is ȳ - x̄·β, and ȳ is uncorrelated with the slopes.
        change = (unit_change(fit.features) if change is None else change)[places]
        contrasts = change[:, 1:] - np.outer(change[:, 0], moments.x_mean)
        spread = np.square(contrasts @ fit.whitening).sum(axis=1)
        spread += moments.center * np.square(change[:, 0]) / moments.total
        errors = np.where(fit.determined(contrasts), np.sqrt(variance * spread), np.nan)
        terms = with_errors(names, estimates[places], errors, freedom)
        statistics, note = _statistics(fit, variance, freedom), reference_note(fit)
    return Coefficients("Coefficients", terms, statistics, name="coefficients", note=note)


def _statistics(fit: LeastSquares, variance: float, freedom: int) -> dict[str, float]:
    """Those that are defined: a constant target has no R², and an exact fit has no F."""
    from scipy.special import fdtrc

    moments, statistics = fit.moments, {}
    if moments.yy > 0:
        statistics["adjusted_r2"] = 1 - variance * (moments.rows - moments.center) / moments.yy
    if fit.rank and variance > 1e-30 * moments.yy / moments.rows:
        f = float(fit.projection @ fit.projection) / fit.rank / variance
        statistics |= {"f_statistic": f, "f_p_value": float(fdtrc(fit.rank, freedom, f))}
    return statistics | {"residual_sd": math.sqrt(variance)}


def _influence(fit: LeastSquares) -> Influence:
    columns = fit.independent_columns()
    design = fit.moments.X[:]
    if len(columns) < fit.moments.width:
        design = design[:, columns]
    names = [fit.features[j].name for j in columns]
    return Influence("Influence", design, names, fit.leverage(), fit.n_parameters, name="influence")
