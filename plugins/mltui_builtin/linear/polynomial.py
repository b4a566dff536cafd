"""Least squares on powers and products of the numeric columns: ŷ = β₀ + β₁x + β₂x² + …

Category levels and word counts enter once, as they are. A power of an indicator is the indicator,
and a product with a rare level would fit a curve to a handful of rows.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mltui import (
    Algorithm,
    Coefficients,
    Dataset,
    Finding,
    Floats,
    InputError,
    Ints,
    Model,
    Term,
    Value,
    View,
    as_dense,
    counted,
    param,
)
from mltui_builtin.linear import monomials
from mltui_builtin.linear.inference import least_squares_views
from mltui_builtin.linear.least_squares import LeastSquares, left_out
from mltui_builtin.linear.moments import Moments, over_blocks
from mltui_builtin.linear.monomials import Expansion
from mltui_builtin.linear.shrinkage import RidgeEquations
from mltui_builtin.linear.terms import equation
from mltui_builtin.soundness import require, require_finite, require_floats, require_indices

MAX_DEGREE = 20
MAX_TERMS = 2_000
MAX_TERM_CELLS = 250_000_000
"""Rows times terms, above which interactions are left out. It bounds time, not memory."""


class PolynomialModel(Model):
    """`factors` is (terms, degree): the standardised columns in each term, padded with -1."""

    center: Floats
    scale: Floats
    factors: Ints
    coef: Floats
    intercept: float
    alpha: float
    interactions_left_out: bool

    def predict(self, X: Floats) -> Floats:
        design = self._design(require_finite(as_dense(X, len(self.center))))
        parts = over_blocks(lambda rows: design[rows] @ self.coef, *design.shape)
        return np.concatenate([np.empty(0), *parts]) + self.intercept

    def views(self, data: Dataset) -> Sequence[View]:
        design = self._design(as_dense(data.X))
        with np.errstate(all="ignore"):
            change = design.unit_change(data.features)
            if not np.isfinite(np.square(change)).all():
                return []  # In such units the raw coefficients are beyond a float's range.
        if self.alpha == 0:
            return least_squares_views(_least_squares(design, data), data.target, change)
        names = ["intercept", *(feature.name for feature in design.features(data.features))]
        terms = list(map(Term, names, (change @ np.append(self.intercept, self.coef)).tolist()))
        note = "A penalised fit has no standard errors."
        table = Coefficients("Coefficients", terms, name="coefficients", note=note)
        return [table, equation(data.target, terms)]

    def findings(self, data: Dataset) -> Sequence[Finding]:
        found = []
        if self.interactions_left_out:
            message = (
                f"Interactions (products of different columns) were left out: they would make "
                f"more than the {counted(_most_terms(data.n_rows), 'term')} allowed for "
                f"{counted(data.n_rows, 'row')}. To include them, use fewer columns or a lower "
                "degree."
            )
            found.append(Finding("adjusted", message, lesson="polynomial"))
        if self.alpha == 0:
            found += _least_squares(self._design(as_dense(data.X)), data).findings()
        return found

    def check(self) -> None:
        require_floats("center", self.center, None)
        require_floats("scale", self.scale, len(self.center))
        require_floats("coef", self.coef, None)
        require_floats("intercept", self.intercept)
        require((self.scale > 0).all() and len(self.coef) <= MAX_TERMS, "the scale or the terms")
        require(isinstance(self.factors, np.ndarray), "a term")
        require_indices("a term", self.factors + 1, len(self.center) + 1, len(self.coef), None)
        require(1 <= self.factors.shape[1] <= MAX_DEGREE, "the degree")

    def _design(self, X: Floats) -> Expansion:
        return Expansion(X, self.center, self.scale, self.factors)


class Polynomial(Algorithm):
    """Fit a curve by least squares on powers and products of the numeric columns."""

    name = "polynomial"
    title = "Polynomial regression"
    tasks = ("regression",)
    sklearn = "PolynomialFeatures"
    cost = 2
    takes_weights = True
    thread_safe = True

    degree: int = param(
        2, low=1, high=MAX_DEGREE, step=1, symbol="n", help="The highest power. 1 is a line."
    )
    alpha: float = param(
        0.0,
        low=0,
        high=1e12,
        log=True,
        symbol="λ",
        help="A ridge penalty on the terms of the standardised columns. 0 is least squares.",
    )

    def fit(self, data: Dataset) -> PolynomialModel:
        design, cut = self._expand(data)
        moments = Moments(design, data.y, data.weights)
        if self.alpha == 0:
            coef = LeastSquares(moments, design.features(data.features)).coef
        else:
            coef = RidgeEquations(moments).solve(self.alpha)
        terms = design.center, design.scale, design.factors
        return PolynomialModel(*terms, coef, moments.intercept(coef), self.alpha, cut)

    def leave_one_out(self, data: Dataset) -> Floats | None:
        # A penalty depends on the scaling, and the terms on the row count: one row can move both.
        if self.alpha > 0:
            return None
        design, cut = self._expand(data)
        if len(design.factors) > _most_terms(data.n_rows - 1) or (cut and self._nearly_fits(data)):
            return None
        solution = _least_squares(design, data)
        return left_out(data, solution.residuals(), solution.leverage(), self.fit)

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        numbers = sum(feature.kind == "number" for feature in data.features)
        highest = 6 if numbers <= 2 else 3 if numbers <= 20 else 2
        return {"degree": range(1, highest + 1), "alpha": (0.0, 1.0, 10.0, 100.0)}

    def _nearly_fits(self, data: Dataset) -> bool:
        """Whether losing a row could lose a column a power, and so let the interactions in."""
        X = as_dense(data.X)
        powers = monomials.highest_powers(X, data.features, self.degree + 1)
        fewer = [max(power - 1, 0) for power in powers]
        return monomials.all_terms(fewer, self.degree, _most_terms(data.n_rows)) is not None

    def _expand(self, data: Dataset) -> tuple[Expansion, bool]:
        """The design, and whether interactions had to be left out of it."""
        columns, X = Moments.of(data), as_dense(data.X)
        powers = monomials.highest_powers(X, data.features, self.degree)
        powers = [
            power * bool(varies) for power, varies in zip(powers, columns.varies, strict=True)
        ]
        terms = monomials.all_terms(powers, self.degree, _most_terms(data.n_rows))
        cut = terms is None and sum(map(bool, powers)) > 1
        terms = terms or monomials.pure_terms(powers)
        if len(terms) > MAX_TERMS:
            raise InputError(
                f"Degree {self.degree} on these columns makes {len(terms):,} terms, and the limit "
                f"is {MAX_TERMS:,}. Use a lower degree or fewer columns."
            )
        curved = np.array(powers) > 0
        center, scale = np.where(curved, columns.x_mean, 0.0), np.where(curved, columns.sd, 1.0)
        return Expansion(X, center, scale, monomials.as_factors(terms)), cut


def _most_terms(rows: int) -> int:
    """Besides the intercept."""
    return min(rows - 1, MAX_TERMS, MAX_TERM_CELLS // max(rows, 1))


def _least_squares(design: Expansion, data: Dataset) -> LeastSquares:
    return LeastSquares(Moments(design, data.y, data.weights), design.features(data.features))
