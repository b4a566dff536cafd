"""ŷ = β₀ + x·β, whichever way the coefficients were found."""

from collections.abc import Sequence

import numpy as np

from mltui import Coefficients, Dataset, Floats, Model, View, as_dense, as_matrix
from mltui_builtin.linear.terms import contributions, equation, plain_terms
from mltui_builtin.soundness import require_finite, require_floats


class LinearModel(Model):
    coef: Floats
    intercept: float

    def predict(self, X: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return require_finite(as_matrix(X, len(self.coef)) @ self.coef + self.intercept)

    def views(self, data: Dataset) -> Sequence[View]:
        terms = plain_terms(self.intercept, self.coef, data.features)
        table = Coefficients("Coefficients", terms, name="coefficients", note=self.caveat())
        return [table, equation(data.target, terms)]

    def caveat(self) -> str:
        """A line to go beneath the coefficients."""
        return ""

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        values = as_dense(row, len(self.coef))[0]
        return [contributions(self.coef, values, data, data.target, self.intercept)]

    def check(self) -> None:
        require_floats("coef", self.coef, None)
        require_floats("intercept", self.intercept)
