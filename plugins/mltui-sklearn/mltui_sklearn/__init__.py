"""scikit-learn's estimators as mltui algorithms. Importing this does not import scikit-learn."""

from mltui import Algorithm, hookimpl
from mltui_sklearn.discriminant import Discriminant
from mltui_sklearn.neural_network import NeuralNetwork
from mltui_sklearn.wrapper import Fitted, SklearnAlgorithm

__all__ = ["Discriminant", "Fitted", "NeuralNetwork", "SklearnAlgorithm"]


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [NeuralNetwork, Discriminant]
