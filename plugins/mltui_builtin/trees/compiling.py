"""How this family's kernels are declared, and how arrays are handed to them."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mltui import kernel

Function = TypeVar("Function", bound=Callable[..., Any])


def entry(function: Function) -> Function:
    """A kernel that Python calls. It allocates nothing, so it need not count references."""
    return kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def inner(function: Function) -> Function:
    """A kernel that only kernels call. Leaving out its Python wrapper shortens compiling."""
    return kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)(function)


def inlined(function: Function) -> Function:
    """An `inner` kernel so small or so hot that a call would cost more than its body."""
    options = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True, "forceinline": True}
    return kernel(_nrt=False, **options)(function)


def read_only(array: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only, C-ordered view, so that a kernel compiles once whatever it is given."""
    view: NDArray[Any] = np.ascontiguousarray(array, dtype).view()
    if not view.flags.aligned:
        view = view.copy()
    view.flags.writeable = False
    return view
