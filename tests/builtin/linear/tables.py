"""Data for the linear family's tests, encoded as the host encodes it."""

from pathlib import Path

import numpy as np
import pandas as pd

from mltui import Dataset, Deferred, Feature

REPO = Path(__file__).parents[3]
REGRESSION = ["auto_mpg", "concrete_strength", "house_prices", "apartment_prices"]


def encode(frame, task="regression", scaled=False, weights=None):
    """The last column is the target. Text becomes one column for each level."""
    frame = frame.dropna()
    columns, features = [], []
    for name in frame.columns[:-1]:
        values = frame[name]
        if pd.api.types.is_numeric_dtype(values):
            center, scale = (values.mean(), values.std(ddof=0) or 1.0) if scaled else (0.0, 1.0)
            columns.append((values - center) / scale)
            features.append(Feature(name, name, center=center, scale=scale))
        else:
            for level in sorted(set(values)):
                columns.append(values == level)
                features.append(Feature(f"{name}={level}", name, "level", level))
    y, classes = frame.iloc[:, -1].to_numpy(), ()
    if task == "classification":
        classes, y = np.unique(y.astype(str), return_inverse=True)
    X = np.column_stack(columns)
    labels = tuple(map(str, classes))
    return Dataset(X, y, task, weights, 0, tuple(features), labels, frame.columns[-1])


def read(name):
    return pd.read_csv(REPO / "sample_data" / f"{name}.csv")


def sample(name, task="regression", scaled=False):
    return encode(read(name), task, scaled)


def random_regression(rows=60, width=4, seed=0, weighted=False):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1)) + 0.5
    y = 3 + X[:, :4] @ [2.0, -1.0, 0.5, 0.0][:width] + rng.normal(size=rows)
    return Dataset(X, y, weights=rng.integers(1, 4, rows) if weighted else None)


def take(data, rows):
    weights = None if data.weights is None else data.weights[rows]
    return Dataset(data.X[rows], data.y[rows], data.task, weights, 0, data.features, data.classes)


def refits(algorithm, data):
    """Leave-one-out the slow way."""
    rows = np.arange(data.n_rows)
    return [algorithm.fit(take(data, rows != i)).predict(data.X[[i]])[0] for i in rows]


def r2(y, predicted):
    return 1 - np.square(y - predicted).sum() / np.square(y - y.mean()).sum()


def validation_r2(algorithm, data, seed=0):
    folds = np.random.default_rng(seed).permutation(data.n_rows) % 5
    predicted = np.empty(data.n_rows)
    for k in range(5):
        predicted[folds == k] = algorithm.fit(take(data, folds != k)).predict(data.X[folds == k])
    return r2(data.y, predicted)


def view(model, data, name):
    (found,) = (view for view in model.views(data) if view.name == name)
    return found.compute() if isinstance(found, Deferred) else found


def terms(model, data):
    return {term.term: term for term in view(model, data, "coefficients").terms}


def findings(model, data):
    return {finding.code: finding for finding in model.findings(data)}
