import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import make_circles

import mltui.testing
from mltui import Dataset, InputError
from mltui_sklearn import Discriminant, NeuralNetwork, SklearnAlgorithm

X = np.random.default_rng(0).normal(size=(120, 2))
CLASSES = (X[:, 0] + X[:, 1] ** 2 > 1).astype(int)


class RandomFeatures(SklearnAlgorithm):
    """A pipeline with a random step and no probabilities."""

    name = "random_features"
    tasks = ("classification",)
    trusted = (
        "sklearn.pipeline.Pipeline",
        "sklearn.kernel_approximation.RBFSampler",
        "sklearn.linear_model.RidgeClassifier",
        "sklearn.preprocessing.LabelBinarizer",
    )

    def estimator(self, data):
        from sklearn.kernel_approximation import RBFSampler
        from sklearn.linear_model import RidgeClassifier
        from sklearn.pipeline import make_pipeline

        return make_pipeline(RBFSampler(), RidgeClassifier())


@pytest.mark.parametrize(
    "algorithm",
    [NeuralNetwork(), Discriminant(), Discriminant(boundary="quadratic"), RandomFeatures()],
    ids=repr,
)
def test_conforms(algorithm):
    mltui.testing.assert_conforms(algorithm)


@pytest.mark.parametrize("boundary", ["linear", "quadratic"])
def test_discriminant_is_bayes_rule_on_normal_classes(boundary):
    groups = [X[code == CLASSES] for code in (0, 1)]
    priors = [len(group) / len(X) for group in groups]
    shapes = [np.cov(group.T, bias=True) for group in groups]
    if boundary == "linear":
        shapes = [np.average(shapes, axis=0, weights=priors)] * 2
    joint = np.column_stack(
        [
            prior * multivariate_normal(group.mean(axis=0), shape).pdf(X)
            for prior, group, shape in zip(priors, groups, shapes, strict=True)
        ]
    )
    model = Discriminant(boundary=boundary, shrinkage=0).fit(Dataset(X, CLASSES, "classification"))
    assert model.predict_proba(X) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))


def test_the_default_network_separates_rings():
    rings, ring = make_circles(400, noise=0.1, factor=0.4, random_state=0)
    rings /= rings.std()
    model = NeuralNetwork().fit(Dataset(rings[:200], ring[:200], "classification"))
    assert (model.predict(rings[200:]) == ring[200:]).mean() > 0.95


def test_the_network_does_not_depend_on_the_units_of_the_target():
    y = np.sin(2 * X[:, 0])
    small, large = (NeuralNetwork().fit(Dataset(X, y * unit)) for unit in (1, 2**20))
    assert large.predict(X) == pytest.approx(small.predict(X) * 2**20)
    assert np.mean((small.predict(X) - y) ** 2) < 0.5 * y.var()


def test_stopping_early_is_a_finding():
    data = Dataset(X, CLASSES, "classification")
    assert [f.code for f in NeuralNetwork(max_iter=2).fit(data).findings(data)] == ["not_converged"]
    assert not NeuralNetwork().fit(data).findings(data)


def test_the_loss_falls_from_frame_to_frame():
    losses = [step.model.estimator.loss_ for step in NeuralNetwork().steps(Dataset(X, X[:, 0]))]
    assert len(losses) > 3
    assert losses == sorted(losses, reverse=True)


@pytest.mark.parametrize(
    ("algorithm", "data", "remedy"),
    [
        (NeuralNetwork(), Dataset(X * np.nan, X[:, 0]), "missing or infinite"),
        (NeuralNetwork(units=2000, layers=10), Dataset(X, X[:, 0]), "fewer units"),
        (Discriminant(), Dataset(X, X[:, 0]), "predicts classes"),
        (Discriminant(), Dataset(X, CLASSES, "classification", np.ones(120)), "no row weights"),
        (Discriminant(), Dataset(np.ones((3, 8000)), [0, 0, 1], "classification"), "too many"),
        (
            Discriminant(boundary="quadratic"),
            Dataset(X, np.arange(120) == 0, "classification"),
            "boundary=linear",
        ),
    ],
)
def test_what_cannot_be_fitted_is_bad_input(algorithm, data, remedy):
    with pytest.raises(InputError, match=remedy):
        algorithm.fit(data)
