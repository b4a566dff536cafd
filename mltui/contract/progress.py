"""How long work tells whoever is waiting for it how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_listeners: list[Callable[[object], None]] = []

unfinished_files: set[Path] = set()
"""Those being written. A worker that is told to end removes them first."""


@dataclass(frozen=True)
class Progress:
    doing: str
    done: float = 0
    total: float | None = None


@dataclass(frozen=True)
class Compiling:
    """Kernels have started, or finished, their one-time compilation."""

    active: bool


def announce(event: object) -> None:
    """Pass on progress or a partial result. This is also where cancelled work stops."""
    for listener in _listeners[::-1]:
        listener(event)


@contextmanager
def listening(listener: Callable[[object], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
