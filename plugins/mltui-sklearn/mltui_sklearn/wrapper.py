"""Any scikit-learn-compatible estimator as an algorithm, and a fitted one as a model."""

import warnings
from collections import defaultdict
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mltui import Algorithm, Dataset, Finding, Floats, InputError, Model, as_matrix
from mltui_sklearn import saving

# Filled as installed plugins are imported. A file can choose an entry, but never add to one.
_TRUSTED: defaultdict[str, set[str]] = defaultdict(set)


class Fitted(Model):
    """A fitted estimator. For regression it learned `(y - center) / scale`."""

    estimator: Any
    algorithm: str
    width: int
    takes_missing: bool = False
    center: float = 0.0
    scale: float = 1.0
    converged: bool = True

    def predict(self, X: Floats) -> NDArray[Any]:
        if self.has_probabilities():
            return super().predict(X)
        predicted = np.ravel(self.estimator.predict(_usable(X, self.width, self.takes_missing)))
        if hasattr(self.estimator, "classes_"):
            return predicted.astype(np.int64)
        return predicted.astype(np.float64) * self.scale + self.center

    def predict_proba(self, X: Floats) -> Floats:
        if not self.has_probabilities():
            return super().predict_proba(X)
        chances = self.estimator.predict_proba(_usable(X, self.width, self.takes_missing))
        return np.asarray(chances, dtype=np.float64)

    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def findings(self, data: Dataset) -> list[Finding]:
        message = f"{self.algorithm} stopped before it settled. Allow it more iterations."
        return [] if self.converged else [Finding("not_converged", message, lesson=self.algorithm)]

    def to_state(self) -> dict[str, Any]:
        archive = saving.dump(self.estimator, _TRUSTED[self.algorithm])
        return super().to_state() | {"estimator": archive}

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        estimator = saving.load(state["estimator"], _TRUSTED.get(state["algorithm"], ()))
        return cls(**state | {"estimator": estimator})


class SklearnAlgorithm(Algorithm):
    """Give `name`, `tasks`, `trusted` and any settings, and define `estimator`."""

    trusted: ClassVar[tuple[str, ...]] = ()
    """The dotted names of the only types, besides plain data, that a saved file may hold."""
    scales_target: ClassVar[bool] = False
    """Whether a regression learns the standardised target, so that its units do not matter."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _TRUSTED[getattr(cls, "name", "")].update(cls.trusted)

    def estimator(self, data: Dataset) -> Any:
        """A new, unfitted estimator. Import it in here, so that listing the catalog stays quick."""
        raise NotImplementedError(f"{type(self).__name__} must define estimator(data)")

    def fit(self, data: Dataset) -> Fitted:
        from sklearn.exceptions import ConvergenceWarning

        width = data.X.shape[1]
        X, y, center, scale = _usable(data.X, width, self.takes_missing), data.y, 0.0, 1.0
        if self.scales_target and data.task == "regression":
            center, scale = _center_and_scale(data)
            y = (y - center) / scale
        estimator = _seeded(self.estimator(data), data.seed)
        last_step = "".join(f"{name}__" for name, _ in getattr(estimator, "steps", [])[-1:])
        weights = {} if data.weights is None else {f"{last_step}sample_weight": data.weights}
        if weights and not self.takes_weights:
            raise InputError(f"{self.name} takes no row weights.")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                estimator.fit(X, y, **weights)
            except ValueError as error:  # This is how scikit-learn refuses data or a setting.
                raise InputError(f"{self.name} cannot be fitted: {error}") from error
        converged = not any(issubclass(one.category, ConvergenceWarning) for one in caught)
        return Fitted(estimator, self.name, width, self.takes_missing, center, scale, converged)


def _usable(X: Any, width: int, takes_missing: bool) -> Any:
    matrix = as_matrix(X, width)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if np.isinf(values).any() or (not takes_missing and np.isnan(values).any()):
        raise InputError("X holds a missing or infinite value. Fill it, or use mltui.train.")
    return matrix


def _center_and_scale(data: Dataset) -> tuple[float, float]:
    center = float(np.average(data.y, weights=data.weights))
    spread = float(np.sqrt(np.average((data.y - center) ** 2, weights=data.weights)))
    return center, spread or 1.0


def _seeded(estimator: Any, seed: int) -> Any:
    """Set each `random_state` that the author left open, in a pipeline's steps too."""
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed % 2**32))
