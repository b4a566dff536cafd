"""A fitted logistic regression: its probabilities, its tests, and when it has no optimum."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mltui import (
    Coefficients,
    Dataset,
    Finding,
    Floats,
    Ints,
    Model,
    Table,
    Term,
    Text,
    View,
    as_dense,
    as_matrix,
    counted,
    listed,
)
from mltui_builtin.linear.inference import reference_note, shown_terms
from mltui_builtin.linear.least_squares import LeastSquares
from mltui_builtin.linear.likelihood import class_scores, softmax
from mltui_builtin.linear.logit_problem import LogitProblem
from mltui_builtin.linear.separation import is_separated, separation_finding
from mltui_builtin.linear.terms import (
    contributions,
    plain_terms,
    sum_of_terms,
    unit_change,
    with_errors,
)
from mltui_builtin.soundness import require, require_finite, require_floats

_WORDS = 12


class LogisticModel(Model):
    """`coef` is (classes, columns). With two classes, or no penalty, the first row is zero."""

    coef: Floats
    intercept: Floats
    penalized: bool
    iterations: int
    converged: bool

    def predict(self, X: Floats) -> Ints:
        """The highest score has the highest probability, so no exponential is needed."""
        X = as_matrix(X, self.coef.shape[1])
        with np.errstate(all="ignore"):
            if len(self.coef) > 2:
                scores = require_finite(X @ self.coef.T + self.intercept)
                return np.asarray(scores.argmax(axis=1), dtype=np.int64)
            return (require_finite(X @ self.coef[1] + self.intercept[1]) > 0).astype(np.int64)

    def predict_proba(self, X: Floats) -> Floats:
        X = as_matrix(X, self.coef.shape[1])
        with np.errstate(all="ignore"):
            if len(self.coef) > 2:
                scores = require_finite(class_scores(X, self.coef, self.intercept))
                softmax(scores)
                return np.ascontiguousarray(scores.T)
            log_odds = require_finite(X @ self.coef[1] + self.intercept[1])
            odds = np.exp(np.clip(log_odds, -700, 700))
            return np.column_stack([1 / (1 + odds), odds / (1 + odds)])

    def views(self, data: Dataset) -> Sequence[View]:
        classes, note = self._terms(data)
        many = data.n_classes > 2
        terms = [
            replace(term, term=f"{label}: {term.term}") if many else term
            for label, own in classes.items()
            for term in own
        ]
        score, meaning = "score", "Softmax turns the classes' scores into probabilities."
        if self._has_reference():
            which = "each class" if many else data.classes[1]
            score, meaning = "log-odds", f"Log-odds of {which} against {data.classes[0]}."
        table = Coefficients(
            "Coefficients", terms, name="coefficients", note=f"{meaning} {note}".strip()
        )
        lines = [f"{score}({label}) = {sum_of_terms(own)}" for label, own in classes.items()]
        formula = Text("Equation", "\n".join(lines), name="equation", note=meaning)
        return [*self._telling_words(data), table, formula]

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        values = as_dense(row, self.coef.shape[1])
        best, second = np.argsort(-self.predict_proba(values)[0], kind="stable")[:2]
        if data.n_classes == 2:  # As the coefficients are, so that signs never flip.
            best, second = 1, 0
        axis = f"log-odds of {data.classes[best]} against {data.classes[second]}"
        base = self.intercept[best] - self.intercept[second]
        return [contributions(self.coef[best] - self.coef[second], values[0], data, axis, base)]

    def findings(self, data: Dataset) -> Sequence[Finding]:
        found = []
        if not self.penalized:
            problem = LogitProblem(data, math.inf)
            found += problem.basis.findings() if problem.basis else []
            if is_separated(problem, self.coef, self.intercept, self.converged, data):
                return [separation_finding(self.coef, data), *found]
        if not self.converged:
            message = (
                f"The likelihood was still rising after {counted(self.iterations, 'step')}. "
                "Raise max_iter, lower C, or scale the columns."
            )
            found.append(Finding("not_converged", message, lesson="logistic"))
        return found

    def check(self) -> None:
        require_floats("intercept", self.intercept, None)
        require_floats("coef", self.coef, len(self.intercept), None)
        require(len(self.intercept) >= 2, "the number of classes")

    def _has_reference(self) -> bool:
        return len(self.coef) == 2 or not self.penalized

    def _terms(self, data: Dataset) -> tuple[dict[str, list[Term]], str]:
        """Each class's terms, with z tests where those are valid, and a note that says so."""
        terms = {
            data.classes[k]: plain_terms(float(self.intercept[k]), self.coef[k], data.features)
            for k in range(self._has_reference(), data.n_classes)
        }
        if self.penalized:
            return terms, "Set C=inf for standard errors."
        problem = LogitProblem(data, math.inf)
        if problem.basis is None:
            return terms, "There are too many coefficients for standard errors."
        places, names = shown_terms(problem.basis, np.zeros(len(data.features) + 1))
        terms = {label: [own[place] for place in places] for label, own in terms.items()}
        if is_separated(problem, self.coef, self.intercept, self.converged, data):
            return terms, "The classes are separated, so the sizes are arbitrary."
        if not self.converged:
            return terms, "The fit has not converged, so it has no standard errors."
        errors = self._errors(problem, problem.basis, unit_change(data.features)[places])
        for (label, own), error in zip(terms.items(), errors, strict=True):
            terms[label] = with_errors(names, np.array([t.estimate for t in own]), error, None)
        return terms, reference_note(problem.basis)

    def _errors(self, problem: LogitProblem, basis: LeastSquares, change: Floats) -> list[Floats]:
        """Var(θ) is the inverse of the curvature at the optimum; `change` picks out the terms."""
        problem.likelihood.evaluate(problem.theta(self.coef, self.intercept))
        hessian = problem.likelihood.hessian()
        lengths = np.outer(*[np.sqrt(hessian.diagonal())] * 2)
        covariance = np.linalg.pinv(hessian / lengths, hermitian=True) / lengths
        contrasts = change[:, 1:] - np.outer(change[:, 0], problem.shift)
        from_theta = np.column_stack([contrasts @ basis.whitening, change[:, 0]])
        errors = []
        for row in problem.class_rows()[1:]:
            mapping = np.kron(row, from_theta)
            variances = np.maximum(((mapping @ covariance) * mapping).sum(axis=1), 0)
            errors.append(np.where(basis.determined(contrasts), np.sqrt(variances), np.nan))
        return errors

    def _telling_words(self, data: Dataset) -> list[View]:
        words = [j for j, feature in enumerate(data.features) if feature.kind == "word"]
        if not words:
            return []
        pulls = (self.coef - self.coef.mean(axis=0))[:, words]
        tops = [
            [data.features[words[j]].label for j in np.argsort(-pull)[:_WORDS] if pull[j] > 0]
            for pull in pulls
        ]
        note = "The words that most raise each class's probability, strongest first."
        rows = [[label, listed(top, _WORDS)] for label, top in zip(data.classes, tops, strict=True)]
        if data.n_classes > 4:
            return [Table("Telling words", ["class", "words"], rows, name="words", note=note)]
        ranks = range(max(map(len, tops)))
        rows = [[top[rank] if rank < len(top) else "" for top in tops] for rank in ranks]
        return [Table("Telling words", data.classes, rows, name="words", note=note)]
