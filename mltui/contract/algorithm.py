"""An algorithm: frozen settings, and a way to turn a dataset into a model."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Any, ClassVar, Self, dataclass_transform, get_type_hints

from numpy.typing import NDArray

from mltui.contract.arrays import Floats
from mltui.contract.dataset import Dataset
from mltui.contract.errors import InputError, unknown
from mltui.contract.model import Model, Step
from mltui.contract.params import Param, Value, kind_and_choices


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Algorithm:
    """Subclasses are frozen dataclasses whose fields are settings, each declared with `param`.

    Give `name` and `tasks`, and define `fit`. The first line of the docstring is the summary.
    A file `<name>.md` beside the module is the lesson; without one, the docstring serves.
    """

    name: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]]
    title: ClassVar[str] = ""
    sklearn: ClassVar[str] = ""
    """The nearest scikit-learn class, for the docs."""

    wants_scaled: ClassVar[bool] = False
    takes_missing: ClassVar[bool] = False
    takes_sparse: ClassVar[bool] = False
    takes_weights: ClassVar[bool] = False
    thread_safe: ClassVar[bool] = False
    """Whether folds may be fitted at the same time."""
    compiled: ClassVar[bool] = False
    """Whether it runs a `kernel`, which the app then compiles ahead of use."""
    cost: ClassVar[int] = 5
    """From 0 (instant) to 9. A comparison runs the cheapest first."""

    def __init_subclass__(cls) -> None:
        if own := vars(cls).get("__post_init__"):

            def checked(self: Algorithm) -> None:
                Algorithm.__post_init__(self)
                try:
                    own(self)
                except ValueError as error:
                    raise InputError(str(error)) from None

            cls.__post_init__ = checked  # type: ignore[method-assign]
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for setting in self.params():
            object.__setattr__(self, setting.name, setting.parse(getattr(self, setting.name)))

    def fit(self, data: Dataset) -> Model:
        """Learn from `data`, leaving it unchanged. Take any randomness from `data.seed`."""
        raise NotImplementedError(f"{type(self).__name__} must define fit(data)")

    def steps(self, data: Dataset) -> Iterator[Step]:
        """Training frame by frame. The last frame's model predicts as that of `fit` does."""
        yield Step(self.fit(data), "")

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[NDArray[Any]]:
        """Each candidate's `Model.outputs` for `X`, in order. Override it to share the work."""
        return (candidate.fit(train).outputs(X, train.task) for candidate in candidates)

    def leave_one_out(self, data: Dataset) -> NDArray[Any] | None:
        """Each row's output from a fit without it, if a closed form gives that."""
        return None

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        """The values that tuning tries: those declared or, with none, some near the defaults."""
        settings = [setting for setting in self.params() if setting.task in (None, data.task)]
        declared = {setting.name: setting.grid for setting in settings if setting.grid}
        return declared or {s.name: s.nearby() for s in settings[:2] if len(s.nearby()) > 1}

    def practical_rows(self) -> int | None:
        """Above this many rows, a comparison trains on a sample."""
        return None

    @property
    def settings(self) -> dict[str, Value]:
        return {setting.name: getattr(self, setting.name) for setting in self.params()}

    @classmethod
    def params(cls) -> tuple[Param, ...]:
        algorithm: type = cls
        return _declared_params(algorithm)

    @classmethod
    def summary(cls) -> str:
        docstring = inspect.cleandoc(cls.__doc__ or "")
        # A dataclass without a docstring is given its signature as one.
        return "" if docstring.startswith(f"{cls.__name__}(") else docstring.split("\n")[0]

    @classmethod
    def with_settings(cls, settings: Mapping[str, object]) -> Self:
        """An instance from settings as a user gave them, in any letter case."""
        names = {setting.name.casefold(): setting.name for setting in cls.params()}
        for key in settings:
            if key.casefold() not in names:
                raise unknown(f"{cls.name} setting", key, names.values())
        return cls(**{names[key.casefold()]: value for key, value in settings.items()})


@cache
def _declared_params(algorithm: Any) -> tuple[Param, ...]:
    annotations = get_type_hints(algorithm)
    params = []
    for field in fields(algorithm):
        if field.default is MISSING:
            raise TypeError(f"the setting {field.name} needs a default: use param(default)")
        kind, choices = kind_and_choices(annotations[field.name])
        params.append(Param(field.name, field.default, kind, choices, **field.metadata))
    return tuple(params)
