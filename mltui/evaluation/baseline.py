"""The score to beat."""

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats
from mltui.contract.dataset import TASKS, Dataset
from mltui.contract.model import Model


class Average(Model):
    value: float

    def predict(self, X: Floats) -> Floats:
        return np.full(np.shape(X)[0], self.value)


class Commonest(Model):
    shares: Floats

    def predict_proba(self, X: Floats) -> Floats:
        return np.tile(self.shares, (np.shape(X)[0], 1))


class Baseline(Algorithm):
    """Ignore the features: always predict the mean, or the commonest class."""

    name = "baseline"
    title = "Baseline"
    sklearn = "DummyRegressor, DummyClassifier"
    tasks = TASKS
    takes_missing = takes_sparse = takes_weights = True
    cost = 0

    def fit(self, data: Dataset) -> Average | Commonest:
        if data.task == "regression":
            return Average(float(np.average(data.y, weights=data.weights)))
        totals = np.bincount(data.y, data.weights)
        return Commonest(totals / totals.sum())
