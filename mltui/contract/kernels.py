"""Compiled loops: one way to declare them, so that the host can say when it is compiling."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, overload

Function = TypeVar("Function", bound=Callable[..., Any])

compile_watchers: list[Callable[[bool], None]] = []
"""Each is called with True when compiling starts, and with False when it ends."""


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk and free of the GIL. Further options go to numba.

    It imports numba, so keep kernels in a module of their own and import that inside `fit`.
    """

    def compiled(function: Function) -> Function:
        import numba

        _watch_compiler()
        chosen = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **chosen)(function))
        except RuntimeError:  # Neither the install folder nor the home folder is writable.
            return cast(Function, numba.njit(**chosen)(function))

    return compiled if function is None else compiled(function)


@cache
def _watch_compiler() -> None:
    from numba.core import event

    class Watcher(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _: object) -> None:
            self.move(+1)

        def on_end(self, _: object) -> None:
            self.move(-1)

        def move(self, change: int) -> None:
            before, self.depth = self.depth, self.depth + change
            if 0 in (before, self.depth):
                for watcher in compile_watchers:
                    watcher(self.depth > 0)

    event.register("numba:compile", Watcher())
