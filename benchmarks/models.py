"""Fitting and predicting on bare arrays, for every contest and shape of table."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from benchmarks.contests import CONTESTS, build, library_of
from benchmarks.measuring import Apart, best_of, duration, heading, is_wanted, marked, ratio
from benchmarks.tables import split

_NAMES = {"sklearnex": "intelex"}


@dataclass(frozen=True)
class Timing:
    fit: float
    predict: float
    score: float


def fitter(contest, path, X, y):
    """A function that fits one side, on `X` and `y` unless it is given others."""
    if path != "mltui":
        return lambda X=X, y=y: build(path, contest.peers[path]).fit(X, y)
    import mltui

    algorithm = mltui.algorithm(contest.model, **contest.settings)
    return lambda X=X, y=y: algorithm.fit(mltui.Dataset(X, y, contest.task))


def few_of(X, y):
    stride = len(y) // 600
    return X[::stride], y[::stride]


def as_it_runs(path):
    """The host holds BLAS to one thread, and gives the rest to the algorithm."""
    warnings.simplefilter("ignore")
    if path != "mltui":
        return nullcontext()
    from mltui.evaluation.crossval import one_blas_thread

    return one_blas_thread()


def measure(contest, table, path):
    X, y, new, truth = split(
        table, contest.task, contest.model in ("svm", "logistic"), contest.most_new
    )
    fit = fitter(contest, path, X, y)
    with as_it_runs(path):
        fit(*few_of(X, y)).predict(new[:9])  # Imports and kernels load here, off the clock.
        if contest.model == "knn":  # Which of the two builds the index is a matter of taste.
            fitting, predicted = best_of(lambda: fit().predict(new))
            predicting = 0.0
        else:
            fitting, model = best_of(fit)
            predicting, predicted = best_of(lambda: model.predict(new), 0.3)
    if contest.task == "regression":
        return Timing(fitting, predicting, 1 - np.mean((truth - predicted) ** 2) / truth.var())
    return Timing(fitting, predicting, np.mean(truth == predicted))


def rows(words):
    yield from heading(
        "model",
        "table",
        "fit",
        "fastest peer",
        "fit ratio",
        "vs sklearn",
        "predict ratio",
        "score",
        "peer's",
    )
    with Apart() as apart:
        for contest in CONTESTS:
            for table in (t for t in contest.tables if is_wanted(words, contest.title, t)):
                ours = apart.run("mltui", measure, contest, table, "mltui")
                timings = {
                    library_of(path): apart.run(library_of(path), measure, contest, table, path)
                    for path in contest.entrants(table)
                }
                yield _row(contest, table, ours, {name: t for name, t in timings.items() if t})


def _row(contest, table, ours, peers):
    name, fastest = min(peers.items(), key=lambda peer: peer[1].fit)
    judged = [peers[contest.against]] if contest.against else list(peers.values())
    sklearn_target = 10 if contest.model == "random_forest" else contest.target
    return [
        contest.title,
        table,
        duration(ours.fit),
        _NAMES.get(name, name),
        ratio(fastest.fit, ours.fit, 0 if contest.against else contest.target),
        ratio(peers["sklearn"].fit, ours.fit, sklearn_target) if "sklearn" in peers else "–",
        ratio(min(peer.predict for peer in judged), ours.predict, 2) if ours.predict else "–",
        marked(f"{ours.score:.3f}", ours.score >= fastest.score - 0.005),
        f"{fastest.score:.3f}",
    ]
