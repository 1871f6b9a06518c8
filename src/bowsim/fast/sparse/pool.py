"""Arrays of scalars, held as integer codes into one pool of distinct values.

An operation on such arrays runs the number system's own arithmetic, once for each distinct
operand. So it is right in every system, and on binary documents it has little to compute.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from typing import Any, Generic, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.scalars import Numbers, identity
from bowsim.core.variables import S
from bowsim.fast.weights import Array
from bowsim.numbers.formats import Float
from bowsim.numbers.reals import Real

Codes: TypeAlias = NDArray[np.int32]

ZERO, ONE = 0, 1
"""The codes of 0 and 1 in every pool, so a binary array is its own code."""

_TABLE_CELLS = 8  # For each entry of an array, before sorting it is quicker than a table.


class Pool(Generic[S]):
    """The values met so far in one number system. The value of code k is ``values[k]``."""

    def __init__(self, numbers: Numbers[S]) -> None:
        self.numbers = numbers
        self.values: list[S] = []
        self.not_finite: list[int] = []
        self._codes: dict[Hashable, int] = {}
        self.encode([numbers(0), numbers(1)])

    def encode(self, scalars: Iterable[S]) -> Codes:
        """The codes of some scalars."""
        return np.fromiter(map(self._code, scalars), np.int32)

    def decode(self, codes: Codes) -> list[S]:
        """The scalars of a row of codes."""
        return list(map(self.values.__getitem__, codes.tolist()))

    def from_floats(self, array: Array) -> Codes:
        """The codes of an array that holds values of the system."""
        distinct, places = np.unique(array, return_inverse=True)
        return self.encode(map(self.numbers, distinct.tolist()))[places].reshape(array.shape)

    def floats(self) -> Array:
        """The values by code, in a system whose values float64 holds."""
        return np.fromiter(map(float, self.values), np.float64, len(self.values))

    def map(self, function: Callable[[S], S], X: Codes) -> Codes:
        """The function of each entry."""
        distinct, places = _distinct(X, len(self.values))
        return self.encode(map(function, self.decode(distinct))).take(places)

    def combine(self, operation: Callable[[S, S], S], X: Codes, Y: Codes) -> Codes:
        """The operation on each pair of entries, with NumPy's broadcasting."""
        (left, i), (right, j) = (_distinct(each, len(self.values)) for each in (X, Y))
        pairs, places = _distinct(i * len(right) + j, len(left) * len(right))
        firsts, seconds = np.divmod(pairs, len(right))
        results = map(operation, self.decode(left[firsts]), self.decode(right[seconds]))
        return self.encode(results).take(places)

    def add(self, X: Codes, Y: Codes) -> Codes:
        """X + Y."""
        return self.combine(operator.add, X, Y)

    def multiply(self, X: Codes, Y: Codes) -> Codes:
        """X · Y."""
        return self.combine(operator.mul, X, Y)

    def fold(self, operation: Callable[[S, S], S], X: Codes) -> Codes:
        """Each row folded from the left, as a column."""
        if len(X) < X.shape[1] // 16:  # Few long rows: scalars beat so many array operations.
            return self.encode(reduce(operation, self.decode(row)) for row in X)[:, None]
        columns: list[Codes] = list(X.T)
        return reduce(lambda a, b: self.combine(operation, a, b), columns)[:, None]

    def _code(self, x: S) -> int:
        # Two balls with the same bounds may hold different reals.
        key = ("ball", id(x)) if isinstance(x, Real) and not x.is_exact else identity(x)
        code = self._codes.setdefault(key, len(self.values))
        if code == len(self.values):
            self.values.append(x)
            if not _is_finite(x):
                self.not_finite.append(code)
        return code


def _is_finite(x: object) -> bool:
    return x.is_finite if isinstance(x, Float) else not isinstance(x, float) or math.isfinite(x)


def _distinct(codes: NDArray[Any], bound: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct codes, all below ``bound``, and the place of each entry among them."""
    if bound > _TABLE_CELLS * codes.size + 4096:
        distinct, places = np.unique(codes, return_inverse=True)
        return distinct, places.reshape(codes.shape)
    indices = codes.astype(np.intp, copy=False)
    present = np.zeros(bound, np.bool_)
    present[indices] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1).take(indices)
