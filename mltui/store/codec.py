"""Values as JSON plus numbered binary parts, with nothing in them that can run.

Reading builds only classes that the caller lists, or `Model` subclasses that the installed
plugins have already defined. A file can never cause an import.
"""

import io
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from mltui.contract.model import Model


class Codec:
    def __init__(self, records: Iterable[type] = (), parts: Mapping[str, bytes] | None = None):
        self.records = {record.__name__: record for record in records}
        self.parts = dict(parts or {})

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if isinstance(value, tuple | range):
            return {"tuple": [self.encode(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": [[self.encode(k), self.encode(item)] for k, item in value.items()]}
        if isinstance(value, bytes):
            return {"bytes": self._keep(value, "bin")}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            return {"array": self._keep(buffer.getvalue(), "npy")}
        if isinstance(value, Model):
            if "<locals>" in (name := type(value).__qualname__):
                raise TypeError(f"{name} could not be loaded again. Define it outside any function")
            if not isinstance(state := value.to_state(), dict):
                raise TypeError("to_state must return a dict")
            state = self._encode_fields(state)
            return {
                "model": _model_name(type(value)),
                "version": value.state_version,
                "state": state,
            }
        for record in type(value).__mro__:
            if self.records.get(record.__name__) is record:
                given = {field.name: getattr(value, field.name) for field in fields(record)}
                return {"record": record.__name__, "fields": self._encode_fields(given)}
        raise TypeError(
            f"{type(value).__name__} cannot be saved. Define to_state and from_state, using "
            "numbers, text, bytes and numeric arrays"
        )

    def decode(self, data: Any) -> Any:
        match data:
            case list():
                return [self.decode(item) for item in data]
            case {"float": str(text)}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(map(self.decode, items))
            case {"dict": list(pairs)}:
                return {self.decode(key): self.decode(item) for key, item in pairs}
            case {"bytes": str(part)}:
                return self.parts[part]
            case {"array": str(part)}:
                return np.lib.format.read_array(io.BytesIO(self.parts[part]), allow_pickle=False)
            case {"record": str(name), "fields": dict(given)}:
                return self.records[name](**self._decode_fields(given))
            case {"model": str(name), "version": int(version), "state": dict(state)}:
                return _rebuild(name, version, self._decode_fields(state))
            case dict():
                raise ValueError("it holds a value of an unknown type")
        return data

    def _encode_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in given.items()}

    def _decode_fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in given.items()}

    def _keep(self, content: bytes, suffix: str) -> str:
        name = f"parts/{len(self.parts)}.{suffix}"
        self.parts[name] = content
        return name


class ForeignModel(ValueError):
    """The state was written by another version of its plugin."""


def _rebuild(name: str, version: int, state: dict[str, Any]) -> Model:
    known = {_model_name(model): model for model in _descendants(Model)}
    if name not in known:
        raise ForeignModel(f"no installed plugin defines its model, {name}. Train it again")
    if version > known[name].state_version:
        raise ForeignModel(f"it was written by a newer plugin, for {name}. Upgrade to open it")
    try:
        model = known[name].from_state(state, version)
    except (TypeError, KeyError, ImportError) as error:
        reason = f"the installed {name} cannot read its state of version {version} ({error!r})"
        raise ForeignModel(reason) from None
    model.check()
    return model


def _model_name(model: type) -> str:
    """The package and the class, but not the module, so that files outlive a reorganisation."""
    return f"{model.__module__.partition('.')[0]}:{model.__qualname__}"


def _descendants(model: type[Model]) -> Iterator[type[Model]]:
    for child in model.__subclasses__():
        yield child
        yield from _descendants(child)
