"""ŷ = β₀ + x·β, whichever way the coefficients were found."""

from collections.abc import Sequence

import numpy as np

from mltui import Coefficients, Dataset, Floats, Model, View, as_dense, as_matrix
from mltui_builtin.linear.moments import require_finite
from mltui_builtin.linear.terms import contributions, equation, plain_terms


def check_numbers(name: str, values: object, *shape: int | None) -> None:
    """Refuse a saved field that is not finite floats of this shape. None is any length."""
    if not isinstance(values, np.ndarray if shape else (int, float)):
        raise ValueError(f"{name} has the wrong type")
    array = np.asarray(values if shape else float(values))
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not (fits and array.dtype == np.float64 and np.isfinite(array).all()):
        raise ValueError(f"{name} has the wrong shape or values")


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
        check_numbers("coef", self.coef, None)
        check_numbers("intercept", self.intercept)
