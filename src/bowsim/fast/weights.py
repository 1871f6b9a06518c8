"""A matrix of weights as the kernels take it: a float64 array, or its non-zero entries by rows."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

# The sparse product takes about this many times as long for each weight as the dense one.
_SPARSE_COST = 8


class SparseRows(NamedTuple):
    """Row i has ``values[starts[i]:starts[i + 1]]``, at those ``columns``, which increase."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Array


Weights: TypeAlias = Array | SparseRows


def compressed(dense: Array) -> SparseRows:
    """The non-zero entries of an array."""
    rows, columns = np.nonzero(dense)
    starts = np.searchsorted(rows, np.arange(len(dense) + 1))
    return SparseRows(starts.astype(np.int64), columns.astype(np.int64), dense[rows, columns])


def is_sparse(non_zero: int, size: int) -> bool:
    """Whether the sparse product is the quicker one."""
    return non_zero * _SPARSE_COST < size


def height(weights: Weights) -> int:
    """The number of rows."""
    return len(weights.starts) - 1 if isinstance(weights, SparseRows) else len(weights)


def is_zero(weights: Weights) -> bool:
    """Whether every weight is zero."""
    return not (weights.values if isinstance(weights, SparseRows) else weights).any()
