"""A formula with its fitted parameters."""

import math
from collections.abc import Sequence

import numpy as np

from mltui import (
    Coefficients,
    Dataset,
    Finding,
    Floats,
    Model,
    Term,
    Text,
    Value,
    View,
    as_dense,
    counted,
    format_number,
    listed,
)
from mltui_builtin.linear.formula import Formula
from mltui_builtin.linear.marquardt import CurveFit
from mltui_builtin.linear.program import Operation, check_program, columns_of, values
from mltui_builtin.linear.terms import with_errors
from mltui_builtin.soundness import require_finite, require_floats

_LARGEST = 1e100  # So that a squared error is finite too.


class NonlinearModel(Model):
    """`curve` is the named curve, if any. `center` and `scale` undo any scaling of the columns.

    Where the formula is undefined, as for the log of a negative number, it predicts `fallback`.
    """

    text: str
    program: tuple[Operation, ...]
    names: tuple[str, ...]
    parameters: Floats
    center: Floats
    scale: Floats
    fallback: float
    curve: str
    iterations: int
    converged: bool

    def predict(self, X: Floats) -> Floats:
        X = as_dense(X, len(self.center))
        columns = {
            j: require_finite(X[:, j]) * self.scale[j] + self.center[j]
            for j in columns_of(self.program)
        }
        predictions = values(self.program, columns, self.parameters, len(X))
        return np.where(np.abs(predictions) <= _LARGEST, predictions, self.fallback)

    def settings_used(self) -> dict[str, Value]:
        return {"formula": self.text} if self.curve else {}

    def views(self, data: Dataset) -> Sequence[View]:
        """Near the optimum the curve is nearly linear in b, so Var(b) ≈ s²·(JᵀJ)⁻¹."""
        terms = list(map(Term, self.names, self.parameters.tolist()))
        statistics, freedom = {}, data.n_rows - len(self.names)
        note = "Only a converged fit with rows to spare has standard errors."
        if self.converged and freedom > 0:
            fit = self._fit(data)
            statistics["residual_sd"] = sd = math.sqrt(fit.residuals(self.parameters)[1] / freedom)
            terms = with_errors(self.names, self.parameters, sd * self._spreads(fit), freedom)
            note = "Errors are approximate, as the curve is not linear in these."
        fitted = ", ".join(f"{term.term} = {format_number(term.estimate, 6)}" for term in terms)
        text = f"{data.target} = {self.text}\n{fitted}"
        undefined = (
            f"Where this is undefined, it predicts the mean, {format_number(self.fallback)}."
        )
        return [
            Coefficients("Parameters", terms, statistics, name="coefficients", note=note),
            Text("Equation", text, name="equation", note=undefined),
        ]

    def findings(self, data: Dataset) -> Sequence[Finding]:
        found = []
        used = tuple(dict.fromkeys(data.features[j].source for j in columns_of(self.program)))
        if self.curve in ("constant", "line"):
            message = f"The data has too few distinct values for a curve, so it got a {self.curve}."
            found.append(Finding("adjusted", message, used, "nonlinear"))
        elif self.curve and len({feature.source for feature in data.features}) > 1:
            message = (
                f"The {self.curve} curve uses only {used[0]}, the column most correlated with "
                f"{data.target}. To use others, write a formula."
            )
            found.append(Finding("adjusted", message, used, "nonlinear"))
        if not self.converged:
            message = (
                f"The parameters were still moving after {counted(self.iterations, 'step')}. "
                "Give a closer start, raise max_iter, or try a simpler curve."
            )
            found.append(Finding("not_converged", message, lesson="nonlinear"))
        elif (loose := np.isnan(self._spreads(self._fit(data)))).any():
            message = (
                f"The data does not determine {listed(np.array(self.names)[loose].tolist())}: "
                "other values fit as well. Give another start, or use fewer parameters."
            )
            found.append(Finding("collinear", message, lesson="nonlinear"))
        return found

    def check(self) -> None:
        require_floats("center", self.center, None)
        require_floats("scale", self.scale, len(self.center))
        require_floats("parameters", self.parameters, None)
        require_floats("fallback", self.fallback)
        check_program(self.program, len(self.center), len(self.parameters))

    def _fit(self, data: Dataset) -> CurveFit:
        return CurveFit(Formula(self.text, self.program, self.names), data)

    def _spreads(self, fit: CurveFit) -> Floats:
        """√diag (JᵀJ)⁻¹, and NaN for a parameter whose change the others could make up for."""
        J = fit.jacobian(self.parameters)
        lengths = np.linalg.norm(J, axis=0)
        lengths[lengths == 0] = 1
        _, singular, Vt = np.linalg.svd(J / lengths, full_matrices=False)
        real = singular > 1e-11
        spreads = np.linalg.norm(Vt[real].T / singular[real], axis=1) / lengths
        return np.where(np.square(Vt[real]).sum(axis=0) > 1 - 1e-8, spreads, np.nan)
