"""Checks on what comes from outside: a user's arrays, and a model's state from a file."""

from typing import Any

import numpy as np

from mltui import Floats, InputError


def require_finite(values: Floats) -> Floats:
    """Dense or sparse. NaN and infinity spread through sums, so a result vouches for its terms."""
    cells: Any = values if isinstance(values, np.ndarray) else values.data
    # The extremes tell as much as a mask would, without its memory.
    if not -np.inf < cells.min(initial=0) <= cells.max(initial=0) < np.inf:
        raise InputError(
            "The data holds a missing, infinite or huge value. "
            "Fill it in or rescale its column; mltui.train fills missing values for you."
        )
    return values


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is not valid")


def is_array(array: object, kind: type, *shape: int | None) -> bool:
    """None in `shape` is any length."""
    return (
        isinstance(array, np.ndarray)
        and array.dtype == kind
        and array.ndim == len(shape)
        and all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
    )


def require_floats(what: str, values: Any, *shape: int | None) -> None:
    """Finite floats of this shape or, with no shape, one finite number."""
    fits = is_array(values, np.float64, *shape) if shape else isinstance(values, int | float)
    require(fits and np.isfinite(values).all(), what)


def require_indices(what: str, values: Any, bound: int, *shape: int | None) -> None:
    """Whole numbers of this shape, from 0 and below `bound`."""
    require(is_array(values, np.int64, *shape) and ((values >= 0) & (values < bound)).all(), what)
