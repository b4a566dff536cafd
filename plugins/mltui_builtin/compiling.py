"""How the built-in kernels are declared, and how arrays are handed to them."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mltui import kernel

Function = TypeVar("Function", bound=Callable[..., Any])

LEAN = {"_nrt": False, "no_cfunc_wrapper": True}
"""For a kernel that allocates nothing: counting references costs time to compile and to run."""


def entry(function: Function) -> Function:
    """A lean kernel that Python calls."""
    return kernel(**LEAN)(function)


def inner(function: Function) -> Function:
    """A kernel that only kernels call. Leaving out its Python wrapper shortens compiling."""
    return kernel(**LEAN, no_cpython_wrapper=True)(function)


def inlined(function: Function) -> Function:
    """An `inner` kernel so small or so hot that a call would cost more than its body."""
    return kernel(**LEAN, no_cpython_wrapper=True, forceinline=True)(function)


def read_only(array: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only, C-ordered view, so that a kernel compiles once whatever it is given."""
    view: NDArray[Any] = np.ascontiguousarray(array, dtype).view()
    if not view.flags.aligned:
        view = view.copy()
    view.flags.writeable = False
    return view


def aligned(*shape: int) -> NDArray[np.float32]:
    """An empty float32 array that starts on a cache line, so no vector load straddles two."""
    memory = np.empty(math.prod(shape) + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip - 16].reshape(shape)
