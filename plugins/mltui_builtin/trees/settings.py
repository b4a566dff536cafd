"""The settings that several of the five algorithms declare alike."""

from typing import Any

from mltui import param

MOST_TREES = 100_000


def max_bins_param() -> Any:
    about = "How many thresholds a column offers. Auto is all up to 10,000 rows, and then 255."
    return param("auto", low=2, high=16_000, log=True, help=about)


def criterion_param() -> Any:
    about = "How impurity is measured. Auto is gini for classes, squared_error otherwise."
    return param("auto", help=about)


def rounds_param() -> Any:
    grid = 25, 50, 100, 200, 400
    return param(100, low=1, high=MOST_TREES, log=True, grid=grid, help="How many rounds.")


def learning_rate_param() -> Any:
    return param(0.1, above=0, high=2, log=True, symbol="η", help="How much of each tree is added.")


def subsample_param() -> Any:
    about = "The share of the rows that each round draws."
    return param(1.0, above=0, high=1, step=0.1, help=about)
