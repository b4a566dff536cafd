"""Naive Bayes: P(class | x) ∝ P(class) · Π P(xⱼ | class).

A number's likelihood is a bell curve with its class's mean and variance. That of a level or a word
is its smoothed share of its source column in that class, (count + α) / (total + α · choices), and
a word counts once for each time it occurs. A missing value is left out of the product.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui import Algorithm, Dataset, Floats, Ints, Model, Value, View, as_matrix, param
from mltui_builtin.bayes import views
from mltui_builtin.bayes.tally import Tally, blocks, tally, tamed
from mltui_builtin.soundness import require, require_floats, require_indices

_LEAST_ALPHA = 1e-10  # At exactly 0, two unseen words could rule out every class.
_FAR = 1e100


class ClassLikelihoods(Model):
    """Each class's prior and likelihoods. Every matrix is (classes, columns of its kind).

    The columns `numbers` have `means` (measured from `center`) and `deviations`. The level and
    word columns `events` have `log_rates`. A constant column is in neither list.
    """

    width: int
    log_prior: Floats
    numbers: Ints
    center: Floats
    means: Floats
    deviations: Floats
    events: Ints
    log_rates: Floats

    def log_joint(self, X: Floats) -> Floats:
        """log P(class) + Σ log P(xⱼ | class), less a constant, as (classes, rows)."""
        X = as_matrix(X, self.width)
        classes = len(self.log_prior)
        scores = np.repeat(self.log_prior[:, None], X.shape[0], axis=1)
        # The bell's log, −(x − μ)²/2σ² − log σ, multiplied out so that matrix products sum it.
        square, linear = -0.5 / self.deviations**2, self.means / self.deviations**2
        constant = square * self.means**2 - np.log(self.deviations)
        constants = constant.sum(axis=1, keepdims=True)
        with np.errstate(over="ignore", invalid="ignore"):
            for span, block in blocks(X, self.numbers, classes, dense=True):
                gaps = block - self.center
                part = linear @ gaps.T
                part += square @ np.square(gaps, out=gaps).T
                if np.isfinite(part).all():
                    part += constants
                else:
                    reach = _FAR * self.deviations.min(axis=0)
                    gaps = np.clip(tamed(block - self.center, np.inf), -reach, reach)
                    part = linear @ gaps.T + square @ gaps.T**2 + constant @ ~np.isnan(block.T)
                scores[:, span] += part
            for span, block in blocks(X, self.events, classes, dense=False):
                part = block @ self.log_rates.T
                if not np.isfinite(part).all():
                    part = tamed(block, _FAR) @ self.log_rates.T
                scores[:, span] += part.T
        return scores

    @staticmethod
    def posterior(scores: Floats) -> Floats:
        """Turn `log_joint` into probabilities in place. P(x) is whatever makes them sum to 1."""
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=0)
        return scores

    def predict_proba(self, X: Floats) -> Floats:
        return self.posterior(self.log_joint(X)).T

    def views(self, data: Dataset) -> Sequence[View]:
        return (*views.telling_words(self, data), views.class_summary(self, data))

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        return (views.factor_by_factor(self, row, data),)

    def check(self) -> None:
        require_floats("the prior", self.log_prior, None)
        classes = len(self.log_prior)
        require(type(self.width) is int and classes > 0, "the number of columns or classes")
        for columns in (self.numbers, self.events):
            require_indices("a column", columns, self.width, None)
            require((np.diff(columns) > 0).all(), "the order of the columns")
        require_floats("the center", self.center, len(self.numbers))
        require_floats("a mean", self.means, classes, len(self.numbers))
        require_floats("a deviation", self.deviations, classes, len(self.numbers))
        require((self.deviations > 0).all(), "a deviation")
        require_floats("a rate", self.log_rates, classes, len(self.events))


class NaiveBayes(Algorithm):
    """Multiply each class's prior by the likelihood of every feature, as if independent."""

    name = "naive_bayes"
    title = "Naive Bayes"
    tasks = ("classification",)
    sklearn = "GaussianNB, CategoricalNB, MultinomialNB"
    takes_missing = True
    takes_sparse = True
    takes_weights = True
    thread_safe = True
    cost = 1

    alpha: float = param(
        1.0,
        low=0,
        high=1e6,
        log=True,
        symbol="α",
        grid=(0.03, 0.1, 0.3, 1.0, 3.0),
        help="Added to every count of a level or word, so that an unseen one rules no class out.",
    )
    variance_floor: float = param(
        1e-3,
        low=1e-9,
        high=100,
        log=True,
        grid=(1e-5, 1e-3, 0.01, 0.1, 0.5),
        help="The least variance a class may have in a number, as a share of that column's own.",
    )

    def fit(self, data: Dataset) -> ClassLikelihoods:
        return self._estimate(tally(data), data.X.shape[1])

    def _estimate(self, t: Tally, width: int) -> ClassLikelihoods:
        seen = np.maximum(t.seen.sum(axis=0), 1e-300)
        overall_mean = t.sums.sum(axis=0) / seen
        overall_variance = t.squares.sum(axis=0) / seen - overall_mean**2
        rounding = np.maximum(4 * np.spacing(np.abs(t.center)), 1e-140)
        varies = np.sqrt(np.maximum(overall_variance, 0)) > rounding

        # A class in which a column is always missing is taken to be like all the rows.
        known = t.seen > 0
        weight = np.where(known, t.seen, 1)
        means = np.where(known, t.sums / weight, overall_mean)
        variances = np.where(known, t.squares / weight - means**2, overall_variance)
        variances = np.maximum(variances, self.variance_floor * overall_variance)

        smoothed = t.counts + max(self.alpha, _LEAST_ALPHA)
        totals = np.array([np.bincount(t.groups, row)[t.groups] for row in smoothed])
        return ClassLikelihoods(
            width=width,
            log_prior=np.log(t.sizes / t.sizes.sum()),
            numbers=t.numbers[varies],
            center=t.center[varies],
            means=means[:, varies],
            deviations=np.sqrt(variances[:, varies]),
            events=t.events,
            log_rates=np.log(smoothed / totals),
        )

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[NDArray[Any]]:
        """The rows are counted once, since no setting changes the counts."""
        counted, width = tally(train), train.X.shape[1]
        return (candidate._estimate(counted, width).predict_proba(X) for candidate in candidates)

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        """Only the settings that these columns feel."""
        felt = {"variance_floor" if f.kind == "number" else "alpha" for f in data.features}
        return {name: values for name, values in super().grid(data).items() if name in felt}
