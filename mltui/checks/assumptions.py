"""The assumptions of least squares, each with a statistic, a verdict and a remedy.

With enough rows any test rejects, so a verdict needs both a small p-value and an effect large
enough to matter.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mltui.contract.arrays import Floats
from mltui.contract.views import Influence

Verdict = Literal["ok", "warn", "fail"]

_SIGNIFICANT = 0.01


@dataclass(frozen=True)
class Assumption:
    """`test` names the `statistic`, and `figure` the plot that shows it."""

    name: str
    verdict: Verdict
    test: str
    statistic: float | None
    p_value: float | None
    message: str
    figure: str


@dataclass(frozen=True, eq=False)
class Residuals:
    """A least-squares fit's errors, already multiplied by the roots of any weights."""

    fitted: Floats
    errors: Floats
    influence: Influence
    times: Floats | None

    @cached_property
    def variance(self) -> float:
        spare = len(self.errors) - self.influence.n_parameters
        return float(self.errors @ self.errors / spare) if spare > 0 else 0.0

    @property
    def is_exact(self) -> bool:
        return self.variance <= 1e-22 * float(np.mean(self.fitted**2))

    @cached_property
    def in_order(self) -> Floats:
        order = slice(None) if self.times is None else np.argsort(self.times, kind="stable")
        return self.errors[order]

    @cached_property
    def cooks_distance(self) -> Floats:
        leverage = self.influence.leverage
        # A row with a term to itself is fitted exactly, and tells nothing either way.
        pull = np.where(leverage < 1 - 1e-9, leverage / np.maximum(1 - leverage, 1e-9) ** 2, 0)
        return self.errors**2 * pull / ((self.variance or 1.0) * self.influence.n_parameters)

    @cached_property
    def _standard_design(self) -> Floats:
        centred = self.influence.design - self.influence.design.mean(axis=0)
        lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
        centred /= np.where(lengths > 0, lengths, 1)
        return np.asarray(centred)

    @cached_property
    def _inverse_correlations(self) -> Floats:
        design = self._standard_design
        return np.linalg.pinv(design.T @ design, rcond=1e-15, hermitian=True).astype(np.float64)

    @property
    def vif(self) -> Floats:
        return self._inverse_correlations.diagonal()

    def unexplained(self, values: Floats) -> Floats:
        """What is left of `values` after a regression on the terms and an intercept."""
        design, centred = self._standard_design, values - values.mean(axis=0)
        left: Floats = centred - design @ (self._inverse_correlations @ (design.T @ centred))
        return left


def check_assumptions(fit: Residuals) -> list[Assumption]:
    checks = {
        "independence": (_independence, "Durbin-Watson", "order"),
        "linearity": (_linearity, "RESET F", "residuals"),
        "normality": (_normality, "Jarque-Bera", "qq"),
        "constant_variance": (_constant_variance, "Breusch-Pagan", "scale"),
        "collinearity": (_collinearity, "largest VIF", "vif"),
        "influence": (_influence, "largest Cook's D", "leverage"),
    }
    too_few = len(fit.errors) < fit.influence.n_parameters + 4
    assumptions = []
    for name, (check, test, figure) in checks.items():
        if name != "collinearity" and (too_few or fit.is_exact):
            why = "there are too few rows" if too_few else "the fit is exact"
            outcome: _Outcome = ("ok", None, None, f"Not judged: {why}.")
        else:
            outcome = check(fit)
        assumptions.append(Assumption(name, outcome[0], test, *outcome[1:], figure))
    return assumptions


_Outcome = tuple[Verdict, float | None, float | None, str]


def _verdict(effect: float, warn: float, fail: float, p_value: float = 0.0) -> Verdict:
    if p_value > _SIGNIFICANT or effect < warn:
        return "ok"
    return "warn" if effect < fail else "fail"


def _chi_square_tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, statistic))


def _independence(fit: Residuals) -> _Outcome:
    statistic = float(np.sum(np.diff(fit.in_order) ** 2) / (fit.errors @ fit.errors))
    if fit.times is None:
        return "ok", statistic, None, "Not judged: it measures row order, and there is no time."
    correlation = 1 - statistic / 2
    p_value = _chi_square_tail(len(fit.errors) * correlation**2, 1)
    verdict = _verdict(abs(correlation), 0.25, 0.5, p_value)
    message = (
        f"Each error echoes the one before (r = {correlation:.2f}), so p-values are too small. "
        "Validate by time, and add earlier values as columns."
    )
    return verdict, statistic, p_value, "Errors do not echo." if verdict == "ok" else message


def _linearity(fit: Residuals) -> _Outcome:
    """Ramsey's RESET: do the square and the cube of the fitted values explain the errors?"""
    from scipy.special import fdtrc

    standard = (fit.fitted - fit.fitted.mean()) / (fit.fitted.std() or 1.0)
    powers = fit.unexplained(np.column_stack([standard**2, standard**3]))
    directions, lengths, _ = np.linalg.svd(powers, full_matrices=False)
    directions = directions[:, lengths > 1e-6 * np.sqrt(len(standard))]
    added = directions.shape[1]
    if added == 0:
        return "ok", None, None, "Not judged: the fit has too few different values to bend."
    share = min(
        float(np.sum((fit.errors @ directions) ** 2) / (fit.errors @ fit.errors)), 1 - 1e-15
    )
    spare = len(standard) - fit.influence.n_parameters - added
    statistic = share / added / ((1 - share) / spare)
    p_value = float(fdtrc(added, spare, statistic))
    verdict = _verdict(share, 0.03, 0.15, p_value)
    message = (
        f"A curve would remove {share:.0%} of the squared error. "
        "Try polynomial terms, a log target or a tree ensemble."
    )
    return verdict, statistic, p_value, "No bend is left over." if verdict == "ok" else message


def _normality(fit: Residuals) -> _Outcome:
    offset = float(fit.errors.mean() / fit.errors.std())
    standard = fit.errors / fit.errors.std() - offset
    squares = standard * standard
    skew, tails = float(np.mean(squares * standard)), float(np.mean(squares * squares)) - 3
    statistic = len(standard) * (skew**2 / 6 + tails**2 / 24)
    p_value = _chi_square_tail(statistic, 2)
    off_centre = _verdict(abs(offset), 0.1, 0.3, _chi_square_tail(len(standard) * offset**2, 1))
    if off_centre != "ok":
        return off_centre, statistic, p_value, "The errors do not average zero. Fit an intercept."
    verdict = _verdict(max(abs(skew) / 0.7, abs(tails) / 2), 1, 2.5, p_value)
    message = (
        f"Errors are not bell-shaped (skew {skew:.1f}, excess kurtosis {tails:.1f}), so p-values "
        "are rough. Try a log target, and look at the worst rows."
    )
    return verdict, statistic, p_value, "Errors are near normal." if verdict == "ok" else message


def _constant_variance(fit: Residuals) -> _Outcome:
    """Koenker's form, which does not assume normal errors."""
    squares = fit.errors**2
    left = fit.unexplained(squares)
    explained = max(1 - float(left.var() / squares.var()), 0.0) if squares.var() else 0.0
    statistic = len(squares) * explained
    p_value = _chi_square_tail(statistic, max(len(fit.influence.terms), 1))
    thirds = np.array_split(squares[np.argsort(squares - left)], 3)
    ratio = float(np.sqrt(thirds[-1].mean() / max(thirds[0].mean(), 1e-12 * squares.mean())))
    verdict = _verdict(ratio, 1.5, 2.5, p_value)
    message = (
        f"Errors are {ratio:.1f} times as wide for some rows as for others, so standard errors "
        "mislead. Try a log target or row weights."
    )
    return verdict, statistic, p_value, "Errors are evenly spread." if verdict == "ok" else message


def _collinearity(fit: Residuals) -> _Outcome:
    if len(fit.influence.terms) < 2:
        return "ok", None, None, "Not judged: there is only one term."
    worst = int(fit.vif.argmax())
    statistic = float(fit.vif[worst])
    verdict = _verdict(statistic, 10, 100)
    message = (
        f"The other terms nearly determine '{fit.influence.terms[worst]}', so its coefficient is "
        "unsteady. Predictions do not suffer. Drop a term, or use ridge."
    )
    return verdict, statistic, None, "Each term adds something." if verdict == "ok" else message


def _influence(fit: Residuals) -> _Outcome:
    statistic = float(fit.cooks_distance.max())
    verdict = _verdict(statistic, 0.5, 1)
    message = "One row moves the whole fit. Find it in the leverage figure, and check its values."
    return verdict, statistic, None, "No row steers the fit." if verdict == "ok" else message
