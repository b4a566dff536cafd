"""What training produces: a frozen value that predicts, explains itself and can be saved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, dataclass_transform

from numpy.typing import NDArray

from mltui.contract.arrays import Floats
from mltui.contract.dataset import Dataset
from mltui.contract.findings import Finding
from mltui.contract.params import Value
from mltui.contract.views import View


@dataclass_transform(frozen_default=True, eq_default=False)
class Model:
    """Subclasses are frozen dataclasses whose fields hold what was learned.

    Define `predict`, or `predict_proba` for a classifier. The other methods are optional. Those
    that take `data` get the rows that the model was trained on, so it need not keep them.
    """

    state_version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        for name in vars(cls).get("__annotations__", ()):
            if callable(getattr(Model, name, None)):
                raise TypeError(f"{cls.__name__}.{name} hides a method of Model: rename the field")
        dataclass(frozen=True, eq=False)(cls)

    def predict(self, X: Floats) -> NDArray[Any]:
        """One number or class code for each row."""
        if not self.has_probabilities():
            raise NotImplementedError(f"{type(self).__name__} must define predict(X)")
        codes: NDArray[Any] = self.predict_proba(X).argmax(axis=1)
        return codes

    def predict_proba(self, X: Floats) -> Floats:
        """(rows, classes), each row summing to 1."""
        raise NotImplementedError(f"{type(self).__name__} gives no probabilities")

    def has_probabilities(self) -> bool:
        return type(self).predict_proba is not Model.predict_proba

    def outputs(self, X: Floats, task: str) -> NDArray[Any]:
        """The most that the model can say: probabilities if it has them, or else predictions."""
        if task == "classification" and self.has_probabilities():
            return self.predict_proba(X)
        return self.predict(X)

    def margin(self, X: Floats) -> Floats | None:
        """For each row, a score that is ±1 on the margin, or for regression a band's half-width."""
        return None

    def views(self, data: Dataset) -> Sequence[View]:
        """The model's own figures, the most telling first."""
        return ()

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        """Why one row, of shape (1, columns), gets its prediction."""
        return ()

    def findings(self, data: Dataset) -> Sequence[Finding]:
        """What only the model knows, such as that it did not converge."""
        return ()

    def settings_used(self) -> Mapping[str, Value]:
        """The values that settings such as `auto` came to."""
        return {}

    def to_state(self) -> dict[str, Any]:
        """Numbers, text, bytes, numeric arrays and other models, in any lists, tuples and dicts."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        """Rebuild a model saved under `state_version` `version`. Migrate older states here."""
        return cls(**state)

    def check(self) -> None:
        """Raise ValueError if a state read from a file could send a kernel out of bounds."""


@dataclass(frozen=True, eq=False)
class Step:
    """One frame of training: the model so far, that step's arithmetic, and views to go with it."""

    model: Model
    caption: str
    views: Sequence[View] = ()
