"""A recipe and a model, fitted together: from table rows to predictions in the user's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import FrozenInstanceError, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats, Ints
from mltui.contract.dataset import Dataset
from mltui.contract.errors import InputError, MltuiError, ModelError, place_of
from mltui.contract.model import Model
from mltui.data.problem import Problem
from mltui.data.recipe import Recipe
from mltui.data.table import Table
from mltui.evaluation.baseline import Baseline
from mltui.evaluation.metrics import Outcomes

_BATCH_CELLS = 4_000_000
_LARGEST_LOG = 230.0  # Keeps the square of an error finite.


@dataclass(frozen=True, eq=False)
class Target:
    """How a model's outputs become predictions.

    A fold may lack some classes; `seen` lists the codes of those that the model was shown.
    """

    name: str
    classes: tuple[str, ...] = ()
    seen: tuple[int, ...] = ()
    positive: int | None = None
    threshold: float | None = None
    log: bool = False

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    def decode(self, given: Any, rows: int, algorithm: str) -> NDArray[Any]:
        """Checked outputs as numbers, or as probabilities or codes of all the classes."""
        outputs = _checked(given, rows, len(self.seen), algorithm)
        if not self.classes:
            return np.exp(np.minimum(outputs, _LARGEST_LOG)) if self.log else outputs
        if outputs.ndim == 1:
            if self.threshold is not None and len(self.seen) > 1:
                raise InputError(f"--threshold needs probabilities, which {algorithm} lacks.")
            codes: Ints = np.array(self.seen)[outputs.astype(np.int64)]
            return codes
        if len(self.seen) == len(self.classes):
            return outputs
        probabilities = np.zeros((rows, len(self.classes)))
        probabilities[:, self.seen] = outputs
        return probabilities

    def decide(self, outputs: NDArray[Any]) -> NDArray[Any]:
        """Decoded outputs as one number or class code a row."""
        if outputs.ndim == 1:
            return outputs
        if self.threshold is None or self.positive is None:
            codes: Ints = outputs.argmax(axis=1)
            return codes
        is_positive = outputs[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive)

    def outcomes(
        self, actual: NDArray[Any], outputs: NDArray[Any], weights: Floats | None = None
    ) -> Outcomes:
        probabilities = outputs if outputs.ndim == 2 else None
        predicted = self.decide(outputs)
        return Outcomes(actual, predicted, probabilities, weights, len(self.classes), self.positive)


@dataclass(frozen=True, eq=False)
class Pipeline:
    algorithm: str
    recipe: Recipe
    model: Model
    target: Target

    def outputs(self, table: Table, rows: Ints | None = None) -> NDArray[Any]:
        """Numbers, probabilities, or class codes from a classifier that has none."""
        rows = np.arange(table.n_rows) if rows is None else rows
        width = 50 if self.recipe.sparse else max(len(self.recipe.features), 1)
        batches = np.array_split(rows, len(rows) * width // _BATCH_CELLS + 1)
        return np.concatenate([self.of_matrix(self.recipe.matrix(table, b)) for b in batches])

    def of_matrix(self, X: Any) -> NDArray[Any]:
        with blaming(self.algorithm):
            outputs = self.model.outputs(X, self.target.task)
        return self.target.decode(outputs, X.shape[0], self.algorithm)


@dataclass(frozen=True, eq=False)
class Prepared:
    """Some rows of a problem, made ready for an algorithm."""

    recipe: Recipe
    data: Dataset
    target: Target

    @classmethod
    def of(cls, problem: Problem, algorithm: Algorithm, rows: Ints | None = None) -> Self:
        request = problem.request
        rows = np.arange(problem.n_rows) if rows is None else rows
        if (request.weight or request.balance) and not algorithm.takes_weights:
            raise InputError(f"{algorithm.name} takes no row weights, so no --weight or --balance.")
        columns = [] if isinstance(algorithm, Baseline) else problem.columns
        recipe = Recipe.learn(columns, rows, algorithm, scale=not request.no_scale)
        y = problem.y[rows]
        weights = None if problem.weights is None else problem.weights[rows]
        seen = np.flatnonzero(np.bincount(y)) if problem.classes else np.zeros(0, np.int64)
        if problem.classes:
            y = np.searchsorted(seen, y)
        if request.balance:
            totals = np.bincount(y, weights)
            weights = (totals.mean() / totals)[y] * (1 if weights is None else weights)
        data = Dataset(
            recipe.matrix(problem.table, rows),
            np.log(y) if request.log_target else y,
            problem.task,
            # With a mean of 1, the weights' own units cannot change how hard a penalty bites.
            None if weights is None else weights / weights.mean(),
            request.seed,
            recipe.features,
            tuple(problem.classes[code] for code in seen),
            f"log({problem.target})" if request.log_target else problem.target,
        )
        return cls(recipe, data, target_of(problem, tuple(seen.tolist())))

    def fit(self, algorithm: Algorithm) -> Pipeline:
        # With one class among the rows, there is nothing for an algorithm to tell apart.
        learner = Baseline() if self.data.n_classes == 1 else algorithm
        with blaming(algorithm.name):
            model = learner.fit(self.data)
        if not isinstance(model, Model):
            raise ModelError(f"{algorithm.name}: fit must return a Model, not {model!r:.60}.")
        return self.around(model, algorithm)

    def around(self, model: Model, algorithm: Algorithm) -> Pipeline:
        return Pipeline(algorithm.name, self.recipe, model, self.target)


def target_of(problem: Problem, seen: tuple[int, ...] = ()) -> Target:
    threshold, log = problem.request.threshold, problem.request.log_target
    return Target(problem.target, problem.classes, seen, problem.positive, threshold, log)


@contextmanager
def blaming(algorithm: str) -> Iterator[None]:
    """Turn whatever an algorithm's own code raises into a message that names it."""
    try:
        yield
    except (MltuiError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        where = place_of(error, dir(Algorithm) + dir(Model))
        reason = f"{type(error).__name__}: {error}"
        if isinstance(error, FrozenInstanceError):
            reason += ". Let fit return a Model whose fields hold what was learned."
        raise ModelError(f"{algorithm} failed{where}: {reason}") from error


def _checked(given: Any, rows: int, n_classes: int, algorithm: str) -> Floats:
    with blaming(algorithm):
        outputs = np.asarray(given, dtype=np.float64)
    shapes = [(rows,), (rows, n_classes)] if n_classes else [(rows,)]
    if outputs.shape not in shapes:
        expected = " or ".join(map(str, shapes))
        raise ModelError(f"{algorithm} predicted the shape {outputs.shape}, not {expected}.")
    if not np.isfinite(outputs).all():
        raise ModelError(f"{algorithm} predicted NaN or infinity.")
    if outputs.ndim == 2:
        sums = outputs @ np.ones(n_classes)
        if outputs.min() < 0 or np.abs(sums - 1).max() > 1e-5:
            raise ModelError(
                f"{algorithm} gave probabilities that are negative or do not sum to 1."
            )
    elif n_classes and not np.isin(outputs, np.arange(n_classes)).all():
        raise ModelError(f"{algorithm} predicted values that are not the codes of classes.")
    return outputs
