"""Converts the array arguments of the bindings. Each result is C-contiguous, and is copied only if necessary."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kerf._errors import ArgumentError

MAX_INDEX = 2**32 - 1


def _to_matrix(value: ArrayLike, column_count: int, description: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{description} must have {column_count} numbers in each row: {error}") from None
    if array.shape == (0,):
        return array.reshape(0, column_count)
    if array.ndim != 2 or array.shape[1] != column_count:
        raise ArgumentError(f"{description} must have shape (N, {column_count}), got {array.shape}")
    return array


def to_float_matrix(value: ArrayLike, column_count: int) -> NDArray[np.float64]:
    array = _to_matrix(value, column_count, "a matrix or an array of points")
    try:
        if array.dtype.kind in "biufO":  # Objects include fractions and very large integers.
            return np.ascontiguousarray(array, np.float64)
    except (TypeError, ValueError):
        pass
    raise ArgumentError(f"a matrix or an array of points must contain real numbers, got dtype {array.dtype}")


def to_index_matrix(value: ArrayLike, column_count: int) -> NDArray[np.uint32]:
    array = _to_matrix(value, column_count, "an array of vertex indices")
    if array.size > 0:
        if array.dtype.kind not in "iu":
            raise ArgumentError(f"vertex indices must be integers, got dtype {array.dtype}")
        for index in int(array.min()), int(array.max()):
            if not 0 <= index <= MAX_INDEX:
                raise ArgumentError(f"a vertex index must be nonnegative and less than the vertex count, got {index}")
    return np.ascontiguousarray(array, np.uint32)
