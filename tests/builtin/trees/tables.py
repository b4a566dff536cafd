"""Tables for the tree tests."""

from pathlib import Path

import numpy as np
import pandas as pd

from mltui import Dataset, Feature

SAMPLES = Path(__file__).parents[3] / "sample_data"


def made_up(classes=0, rows=400, width=5, seed=0, missing=0.0, weights=None):
    """Values that float32 holds exactly, since the peers round to it. No classes means a number.

    `weights` are given, or drawn at random if they are "real".
    """
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width)).astype(np.float32).astype(np.float64)
    y = X[:, 0] + X[:, 0] * X[:, -1] + 0.5 * random.normal(size=rows)
    X[random.random(X.shape) < missing] = np.nan
    if isinstance(weights, str):
        weights = random.uniform(0.2, 3, rows)
    if not classes:
        return Dataset(X, y, weights=weights)
    codes = np.searchsorted(np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1] ** 1.2), y)
    return Dataset(X, codes, "classification", weights)


def sample(name):
    """A sample file with its categories one-hot. The target is the last column."""
    table = pd.read_csv(SAMPLES / f"{name}.csv")
    *sources, target = table.columns
    columns, features = [], []
    for source in sources:
        if pd.api.types.is_numeric_dtype(table[source]):
            columns.append(table[source])
            features.append(Feature(source, source))
            continue
        for level in sorted(table[source].dropna().unique()):
            columns.append(table[source] == level)
            features.append(Feature(f"{source}={level}", source, "level", level))
    X, named = np.column_stack(columns), {"features": tuple(features), "target": target}
    if pd.api.types.is_numeric_dtype(table[target]):
        return Dataset(X, table[target], **named)
    classes, y = np.unique(table[target], return_inverse=True)
    return Dataset(X, y, "classification", classes=tuple(classes), **named)


def outputs(algorithm, data, X=None):
    return algorithm.fit(data).outputs(data.X if X is None else X, data.task)


def peer_outputs(peer, data, X=None):
    peer.fit(data.X, data.y, sample_weight=data.weights)
    X = data.X if X is None else X
    return peer.predict_proba(X) if data.n_classes else peer.predict(X)
