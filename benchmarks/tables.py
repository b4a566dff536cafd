"""The data that is timed: made-up tables of every shape, and real samples."""

from functools import lru_cache

import numpy as np

# Rows, columns and classes, for a classifier.
SHAPES = {
    "1,000": (1_000, 20, 2),
    "20,000": (20_000, 20, 2),
    "100,000": (100_000, 20, 2),
    "1,000,000": (1_000_000, 20, 2),
    "wide": (2_000, 500, 2),
    "10 classes": (20_000, 20, 10),
}
SAMPLES = {"regression": "house_prices", "classification": "email_spam"}


def made_up(rows, columns, classes):
    """Correlated columns, of which ten matter, with a bend, an interaction and noise."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    X[:, 1:] += 0.5 * X[:, :-1]
    X /= 1.1
    scores = X[:, :10] @ random.normal(size=(10, max(classes, 1)))
    scores[:, 0] += 2 * np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]
    scores += random.standard_normal(scores.shape)
    return X, scores.argmax(axis=1) if classes else scores[:, 0].copy()


@lru_cache(maxsize=1)
def split(name, task, sparse, most_new):
    """Training and validation arrays, the same for every library."""
    if name in SHAPES:
        rows, columns, classes = SHAPES[name]
        X, y = made_up(
            rows + min(max(rows, 10_000), most_new), columns, classes * (task != "regression")
        )
        return X[:rows], y[:rows], X[rows:], y[rows:]
    from mltui import algorithm
    from mltui.data.request import Request
    from mltui.evaluation.pipeline import Prepared
    from mltui.evaluation.splits import hold_out
    from mltui.workflows.training import set_up

    problem, _ = set_up(
        Request(SAMPLES[task] if name == "real" else "social_posts", model="baseline")
    )
    train, held = hold_out(problem, 0.3).split(0)
    prepared = Prepared.of(problem, algorithm("logistic" if sparse else "knn"), train)
    y = problem.y if problem.classes else (problem.y - problem.y.mean()) / problem.y.std()
    return prepared.data.X, y[train], prepared.recipe.matrix(problem.table, held), y[held]
