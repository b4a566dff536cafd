"""Short ways to run the product on the few rows of a worked example."""

import re
from dataclasses import replace

import numpy as np

from mltui import Dataset
from mltui.catalog import catalog
from mltui.evaluation.metrics import METRICS, Outcomes
from mltui.workflows.learn.rows import problem_of


def dataset(X, y, task="regression", **more):
    return Dataset(np.reshape(X, (len(y), -1)), y, task, **more)


def algorithm(name, **settings):
    return catalog().algorithm(name)(**settings)


def fit(name, X, y, task="regression", **settings):
    return algorithm(name, **settings).fit(dataset(X, y, task))


def at(model, *x):
    return model.predict(np.array(x, float)[:, None])


def table(*columns):
    return np.column_stack(columns).ravel().tolist()


def score(name, actual, predicted):
    return METRICS[name].formula(Outcomes(np.array(actual, float), np.array(predicted, float)))


def problem(x, y, classes=(), **request):
    made = problem_of({"x": np.array(x, float)}, np.array(y), "y", classes)
    return replace(made, request=replace(made.request, **request))


def said(caption):
    return [float(text) for text in re.findall(r"-?\d+(?:\.\d+)?", caption)]
