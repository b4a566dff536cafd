"""Estimators as skops archives, which may hold plain data and a few listed types.

Left to itself, skops trusts every scikit-learn estimator, including those whose compiled code
believes any index that it is given. So an archive's schema is audited here before skops sees it.
"""

import io
import json
import pkgutil
import zipfile
from collections.abc import Iterable
from typing import Any

_OLDEST_PROTOCOL = 2  # An older one selects older, laxer loaders.
_SCALARS = {
    *(f"builtins.{name}" for name in ("bool", "int", "float", "str")),
    *(f"numpy.{name}" for name in ("bool", "float32", "float64", "str_")),
    *(f"numpy.{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
}
# A loader may call the type that a node names, so each is held to its own.
_PLAIN_DATA = {
    "JsonNode": {"builtins.str"},
    "DictNode": {"builtins.dict"},
    "ListNode": {"builtins.list"},
    "TupleNode": {"builtins.tuple"},
    "SetNode": {"builtins.set"},
    "NdArrayNode": {"numpy.ndarray", *_SCALARS},
    "DTypeNode": {"numpy.dtype"},
    "TypeNode": _SCALARS,
}


def dump(estimator: object, trusted: Iterable[str]) -> bytes:
    """Refuses now what `load` would refuse later."""
    import skops.io

    archive: bytes = skops.io.dumps(estimator)
    if strangers := _untrusted(archive, _real_names(trusted)):
        raise TypeError(
            f"the estimator holds {strangers}. If that is safe to load from a stranger's file, "
            "add it to the algorithm's `trusted`"
        )
    return archive


def load(archive: bytes, trusted: Iterable[str]) -> Any:
    """`trusted` must come from installed code, never from a file: its names are imported."""
    import skops.io

    names = _real_names(trusted)
    if strangers := _untrusted(archive, names):
        raise ValueError(f"it holds {strangers}, which its algorithm does not trust")
    return skops.io.loads(archive, trusted=[*names, "numpy.dtype"])


def _real_names(trusted: Iterable[str]) -> set[str]:
    """Authors give public names, while an archive names the module that defines a type."""
    return {f"{kind.__module__}.{kind.__name__}" for kind in map(pkgutil.resolve_name, trusted)}


def _untrusted(archive: bytes, trusted: set[str]) -> str:
    strangers = set()
    for node in _nodes(archive):
        name = f"{node['__module__']}.{node['__class__']}"
        if name not in trusted and name not in _PLAIN_DATA.get(node["__loader__"], ()):
            strangers.add(name)
    return ", ".join(sorted(strangers))


def _nodes(archive: bytes) -> list[dict[str, Any]]:
    """Everything that skops would build, wherever in the schema it stands."""
    nodes = []

    def collect(entry: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in entry:
            nodes.append(entry)
        return entry

    with zipfile.ZipFile(io.BytesIO(archive)) as members:
        # The host limits the size of its own file, but cannot see into this one.
        if any(member.compress_type != zipfile.ZIP_STORED for member in members.infolist()):
            raise ValueError("its estimator is compressed, which a saved one never is")
        schema = json.loads(members.read("schema.json"), object_hook=collect)
    if schema["protocol"] < _OLDEST_PROTOCOL:
        raise ValueError(f"its estimator uses the old skops protocol {schema['protocol']}")
    return nodes
