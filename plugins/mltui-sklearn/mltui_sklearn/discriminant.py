"""Discriminant analysis: each class is a normal distribution, and Bayes' rule picks among them.

score = log prior − ½ (x − μ)ᵀ Σ⁻¹ (x − μ) − ½ log |Σ|, with one Σ for all classes or one for each.
"""

from typing import Any, Literal

import numpy as np

from mltui import Dataset, InputError, param
from mltui_sklearn.wrapper import Fitted, SklearnAlgorithm

_MOST_COVARIANCES = 50_000_000


class Discriminant(SklearnAlgorithm):
    """Fit a bell-shaped cloud to each class, and pick the likeliest."""

    name = "discriminant"
    title = "Discriminant analysis"
    sklearn = "LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis"
    tasks = ("classification",)
    wants_scaled = True
    cost = 3
    trusted = (
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
    )

    boundary: Literal["linear", "quadratic"] = param(
        "linear",
        grid=("linear", "quadratic"),
        help="Linear gives all classes one shape (LDA), and quadratic each its own (QDA).",
    )
    shrinkage: float | Literal["auto"] = param(
        "auto",
        low=0,
        high=1,
        grid=("auto", 0.01, 0.1, 0.3, 0.6),
        help="How far each shape is pulled towards a ball; auto is Ledoit and Wolf's estimate.",
    )

    def estimator(self, data: Dataset) -> Any:
        from sklearn import discriminant_analysis as analysis

        if self.boundary == "linear":
            return analysis.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=self.shrinkage)
        return analysis.QuadraticDiscriminantAnalysis(
            solver="eigen", shrinkage=self.shrinkage, tol=1e-12
        )

    def fit(self, data: Dataset) -> Fitted:
        if data.task != "classification":
            raise InputError("discriminant predicts classes. For a number, choose another model.")
        shapes = 1 if self.boundary == "linear" else data.n_classes
        if shapes * (width := data.X.shape[1]) ** 2 > _MOST_COVARIANCES:
            raise InputError(f"{width:,} columns are too many for discriminant. Drop some.")
        counts = np.bincount(data.y)
        if counts.max() == 1:
            raise InputError("discriminant needs more than one row in some class. Add rows.")
        if self.boundary == "quadratic" and counts.min() == 1:
            lone = data.classes[counts.argmin()]
            raise InputError(f"The class '{lone}' has one row, so no shape. Use boundary=linear.")
        return super().fit(data)
