"""Matrices as the kernels take them: a float64 array, or the non-zero entries by rows."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.matrices import Mat, from_array, storage_of
from bowsim.core.scalars import Numbers
from bowsim.core.storage import ArrayStorage, SparseStorage
from bowsim.core.variables import D, N, S
from bowsim.fast.choice import holds
from bowsim.numbers.formats import FloatFormat

Array: TypeAlias = NDArray[np.float64]

_SPARSE_COST = 8  # The sparse product takes about this many times as long for each weight,
_SPARSE_START = 64  # and as long to start as this many dense weights take.


class SparseRows(NamedTuple):
    """Row i has ``values[starts[i]:starts[i + 1]]``, at those ``columns``, which increase."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Array
    shape: tuple[int, int]


Weights: TypeAlias = Array | SparseRows


def as_array(matrix: Mat[Any, Any, Any]) -> Array:
    """Every entry, not to be written to."""
    held = storage_of(matrix)
    return held.array if isinstance(held, ArrayStorage) else matrix.to_numpy()


def as_weights(matrix: Mat[Any, Any, Any]) -> Weights:
    """A left factor, in whichever form multiplies faster."""
    held = storage_of(matrix)
    size = matrix.rows.size * matrix.columns.size
    if isinstance(held, SparseStorage) and _is_sparse(len(held.indices), size):
        return SparseRows(held.indptr, held.indices, held.floats(), matrix.shape)
    dense = as_array(matrix)
    return compressed(dense) if _is_sparse(int(np.count_nonzero(dense != 0)), size) else dense


def as_matrix(rows: N, columns: D, numbers: Numbers[S], array: Array) -> Mat[N, D, S]:
    """A kernel's result as a matrix. Processors differ in the NaN that they make; this has one."""
    undefined = np.isnan(array)
    if undefined.any():
        array = np.where(undefined, np.nan, array)
    return from_array(rows, columns, numbers, array)


def narrowest(array: Array, format: Any) -> NDArray[Any]:
    """A format's values as float32 if that holds them all, and otherwise as float64."""
    return array.astype(np.float32 if holds(FloatFormat(23, 8), format) else np.float64, order="C")


def compressed(dense: Array) -> SparseRows:
    """The non-zero entries of an array."""
    rows, columns = np.nonzero(dense)
    starts = np.searchsorted(rows, np.arange(len(dense) + 1))
    values = dense[rows, columns].astype(np.float64)
    return SparseRows(starts.astype(np.int64), columns.astype(np.int64), values, dense.shape)


def _is_sparse(non_zero: int, size: int) -> bool:
    return non_zero * _SPARSE_COST + _SPARSE_START < size
