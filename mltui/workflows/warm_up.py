"""Compiling kernels ahead of use, by running each compiled algorithm on a toy problem."""

from contextlib import suppress

import numpy as np

from mltui.catalog import catalog
from mltui.contract.algorithm import Algorithm
from mltui.contract.dataset import Dataset
from mltui.contract.progress import Progress, announce


def warm_up() -> None:
    algorithms = [algorithm for algorithm in catalog().algorithms.values() if algorithm.compiled]
    for done, algorithm in enumerate(sorted(algorithms, key=lambda algorithm: algorithm.cost)):
        announce(Progress("Compiling", done, len(algorithms)))
        for task in algorithm.tasks:
            rehearse(algorithm, task)


def rehearse(algorithm: type[Algorithm], task: str) -> None:
    X = np.random.default_rng(0).normal(size=(24, 2))
    with suppress(Exception):  # A real fit will report the failure, to someone who is waiting.
        if task == "regression":
            data = Dataset(X, X[:, 0], "regression")
        else:
            data = Dataset(X, X[:, 0] > 0, "classification")
        algorithm().fit(data).outputs(X, task)
