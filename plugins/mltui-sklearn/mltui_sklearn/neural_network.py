"""A multi-layer perceptron: layers of h = f(Wx + b), trained by L-BFGS on

(summed loss + alpha/2 × Σ w²) / rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from mltui import Dataset, InputError, Step, counted, format_number, param
from mltui_sklearn.wrapper import SklearnAlgorithm

_FRAMES = (1, 2, 3, 5, 10, 20, 50)
# L-BFGS keeps about 25 copies of the weights, and a pass two of every row's activations.
_MOST_NUMBERS = 250_000_000


class NeuralNetwork(SklearnAlgorithm):
    """Add up many small bends, and learn where each one goes."""

    name = "neural_network"
    title = "Neural network"
    sklearn = "MLPRegressor, MLPClassifier"
    tasks = ("regression", "classification")
    wants_scaled = takes_weights = scales_target = True
    cost = 9
    trusted = (
        "sklearn.neural_network.MLPRegressor",
        "sklearn.neural_network.MLPClassifier",
        "sklearn.preprocessing.LabelBinarizer",
        "numpy.random.RandomState",
    )

    units: int = param(
        32, low=1, high=2000, log=True, grid=(8, 32), help="How many units each hidden layer has."
    )
    alpha: float = param(
        3.0,
        low=0,
        high=1e6,
        log=True,
        symbol="λ",
        grid=(0.1, 0.3, 1, 3, 10),
        help="The penalty on large weights. More is smoother.",
    )
    layers: int = param(1, low=1, high=10, help="How many hidden layers there are.")
    activation: Literal["tanh", "relu", "logistic"] = param("tanh", help="The bend in each unit.")
    max_iter: int = param(300, low=1, high=100_000, log=True, help="The most steps to take.")

    def estimator(self, data: Dataset) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        inputs = data.X.shape[1] + (self.layers - 1) * self.units + data.n_classes
        if self.units * (25 * inputs + 2 * data.n_rows * self.layers) > _MOST_NUMBERS:
            raise InputError("This network needs over 2 GB. Use fewer units, layers or rows.")
        network = MLPClassifier if data.task == "classification" else MLPRegressor
        return network(
            hidden_layer_sizes=(self.units,) * self.layers,
            activation=self.activation,
            solver="lbfgs",
            alpha=self.alpha,
            max_iter=self.max_iter,
            max_fun=10 * self.max_iter + 100,
            tol=1e-3,
        )

    def steps(self, data: Dataset) -> Iterator[Step]:
        """The seed fixes the path, so a fit that is stopped early is a point on it."""
        final = self.fit(data)
        earlier = (limit for limit in _FRAMES if limit < final.estimator.n_iter_)
        for model in [*(replace(self, max_iter=limit).fit(data) for limit in earlier), final]:
            taken, loss = counted(model.estimator.n_iter_, "step"), model.estimator.loss_
            yield Step(model, f"After {taken}, loss + penalty is {format_number(loss, 3)}.")

    def practical_rows(self) -> int:
        return 20_000
