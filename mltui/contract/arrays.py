"""The array types of the contract, and the one layout that kernels may rely on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mltui.contract.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Matrix: TypeAlias = Floats | csr_array[np.float64]
else:
    Matrix = Any  # Listing the catalog must not import scipy.


def as_matrix(X: Any, width: int | None = None) -> Any:
    """`X` as a C-ordered float64 array, or as CSR if it is sparse. Copies only if it must.

    A model passes the `width` that it was trained on, so that no kernel reads past a row.
    """
    if hasattr(X, "tocsr"):
        from scipy.sparse import csr_array

        matrix: Any = csr_array(X, dtype=np.float64)
    else:
        try:
            matrix = np.ascontiguousarray(X, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"X must hold only numbers: {error}") from None
    if matrix.ndim != 2:
        raise InputError(f"X must have rows and columns, but its shape is {matrix.shape}.")
    if width is not None and matrix.shape[1] != width:
        raise InputError(f"The model expects {width} columns, but X has {matrix.shape[1]}.")
    return matrix


def as_dense(X: Any, width: int | None = None) -> Floats:
    """Like `as_matrix`, for a model that cannot use a sparse matrix."""
    dense: Floats = as_matrix(X.toarray() if hasattr(X, "toarray") else X, width)
    return dense
