"""Dimensions: positive sizes that carry a static tag, and the indices that they range over."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from typing_extensions import TypeAliasType

from bowsim.core.errors import ArgumentError, BowsimError, LimitError, ShapeError
from bowsim.core.marks import primitive
from bowsim.core.subclasses import check_subclasses

N = TypeVar("N", bound="Dim")
M = TypeVar("M", bound="Dim")
T = TypeVar("T")

MAX_ENTRIES = 1 << 27
MAX_POWER_BITS = 10_000

Index = TypeAliasType("Index", int, type_params=(T,))
"""A plain ``int`` in ``0 … size − 1``. The annotation makes it ``Fin n`` in Lean."""


class OutOfRangeError(BowsimError, IndexError):
    """An index is outside its dimension. Negative indices always are."""


@dataclass(frozen=True, eq=False, repr=False)
class Dim:
    """A positive size. Subclass it for a tag that mypy tells apart: ``class Words(Dim): ...``.

    Iterating gives the indices. Two dimensions are equal when their sizes are.
    """

    size: int

    def __post_init__(self) -> None:
        if isinstance(self.size, bool) or not hasattr(self.size, "__index__"):
            raise ArgumentError(f"a dimension is a whole number, not {self.size!r}")
        object.__setattr__(self, "size", operator.index(self.size))
        if self.size < 1:
            detail = f"for {self!r}: a dimension is at least 1"
            raise ShapeError("PositiveDimension", detail, {"size": self.size})

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.size))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dim) and self.size == other.size

    def __hash__(self) -> int:
        return hash(self.size)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.size})"

    @primitive("index", needs=("NeZero N",))
    def index(self: N, k: int) -> Index[N]:
        """The integer k as an index of this dimension."""
        if type(k) is not int:
            if not hasattr(k, "__index__"):
                raise ArgumentError(f"an index is a whole number, not {k!r:.60}")
            k = operator.index(k)
        if not 0 <= k < self.size:
            raise OutOfRangeError(f"index {k} is outside 0 to {self.size - 1}")
        return k


check_subclasses(Dim, Dim.__post_init__)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class One(Dim):
    """The dimension 1."""

    size: int = field(init=False)

    def __init__(self) -> None:
        super().__init__(1)

    def __repr__(self) -> str:
        return "One()"


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Succ(Dim, Generic[N]):
    """n + 1: the indices of n, and then one more."""

    size: int = field(init=False)
    base: N

    def __init__(self, base: N) -> None:
        super().__init__(size_of(base) + 1)
        object.__setattr__(self, "base", base)

    def __repr__(self) -> str:
        return f"Succ({self.base!r})"

    @property
    @primitive("Fin.last")
    def last(self: Succ[N]) -> Index[Succ[N]]:
        """The index that n lacks."""
        return self.size - 1

    @primitive("succIndex")
    def lift(self: Succ[N], i: Index[N]) -> Index[Succ[N]]:
        """An index of n, as the same index of n + 1."""
        return self.base.index(i)

    @primitive("succCases")
    def cases(self: Succ[N], k: Index[Succ[N]], lifted: Callable[[Index[N]], T], last: T) -> T:
        """``lifted(i)`` if k is the index i of n, and ``last`` if k is the one more."""
        return lifted(k) if self.index(k) < self.base.size else last


@dataclass(frozen=True, eq=False, repr=False, init=False)
class _Compound(Dim, Generic[N, M]):
    size: int = field(init=False)
    a: N
    b: M

    def __init__(self, a: N, b: M) -> None:
        super().__init__(self.combine(size_of(a), size_of(b)))
        object.__setattr__(self, "a", a)
        object.__setattr__(self, "b", b)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.a!r}, {self.b!r})"

    @staticmethod
    def combine(a: int, b: int) -> int:
        """The size of the whole, from the sizes of its parts."""
        raise NotImplementedError


class Sum(_Compound[N, M]):
    """a + b: the indices of a, and then those of b."""

    @staticmethod
    def combine(a: int, b: int) -> int:
        return a + b

    @primitive("leftIndex")
    def left(self: Sum[N, M], i: Index[N]) -> Index[Sum[N, M]]:
        """The place of a's index i."""
        return self.a.index(i)

    @primitive("rightIndex")
    def right(self: Sum[N, M], j: Index[M]) -> Index[Sum[N, M]]:
        """The place of b's index j."""
        return self.a.size + self.b.index(j)

    @primitive("sumCases")
    def cases(
        self: Sum[N, M],
        k: Index[Sum[N, M]],
        left: Callable[[Index[N]], T],
        right: Callable[[Index[M]], T],
    ) -> T:
        """``left(i)`` if k is a's index i, and ``right(j)`` if k is b's index j."""
        return left(k) if self.index(k) < self.a.size else right(k - self.a.size)


class Prod(_Compound[N, M]):
    """a · b: pairs of indices, in lexicographic order."""

    @staticmethod
    def combine(a: int, b: int) -> int:
        return a * b

    @primitive("pairIndex")
    def pair(self: Prod[N, M], i: Index[N], j: Index[M]) -> Index[Prod[N, M]]:
        """The place of the pair (i, j)."""
        return self.a.index(i) * self.b.size + self.b.index(j)

    @primitive("firstIndex")
    def first(self: Prod[N, M], k: Index[Prod[N, M]]) -> Index[N]:
        """The first member of the pair at k."""
        return self.index(k) // self.b.size

    @primitive("secondIndex")
    def second(self: Prod[N, M], k: Index[Prod[N, M]]) -> Index[M]:
        """The second member of the pair at k."""
        return self.index(k) % self.b.size


class Pow(_Compound[N, M]):
    """aᵇ: functions from b's indices to a's, in lexicographic order."""

    @staticmethod
    def combine(a: int, b: int) -> int:
        if a > 1 and b > MAX_POWER_BITS / math.log2(a):
            raise LimitError(f"the dimension {a}^{b} is past the limit of 2^{MAX_POWER_BITS}")
        return int(a**b)

    @primitive("digitIndex")
    def digit(self: Pow[N, M], k: Index[Pow[N, M]], t: Index[M]) -> Index[N]:
        """The value at t of the function at k."""
        weight: int = self.a.size ** (self.b.size - 1 - self.b.index(t))
        return self.index(k) // weight % self.a.size


def size_of(dim: object) -> int:
    """The size of what a user gave as a dimension."""
    if not isinstance(dim, Dim):
        raise ArgumentError(f"expected a dimension, such as Dim(3), not {dim!r:.60}")
    return dim.size


def require_room(entries: int) -> None:
    """Refuse at once to compute more entries, one by one, than memory would hold."""
    if entries > MAX_ENTRIES:
        raise LimitError(
            f"{entries:,} entries are past the limit of {MAX_ENTRIES:,} for a vector or a dense "
            "matrix; use smaller dimensions, or sparse(…) and .nonzeros()"
        )
