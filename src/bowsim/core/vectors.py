"""Vectors: immutable families indexed by a dimension."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from bowsim.core.dims import Dim, Index
from bowsim.core.display import literal
from bowsim.core.errors import ArgumentError, NumberSystemError, ShapeError
from bowsim.core.marks import primitive
from bowsim.core.scalars import Numbers, find_numbers, identity, nearest_float, numbers_of
from bowsim.core.variables import N, S, T


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Vec(Generic[N, T]):
    """A function from the indices of ``dim`` to values. Numbers in it are all of one system."""

    dim: N
    entries: tuple[T, ...]

    def __init__(self, dim: N, entries: Iterable[T]) -> None:
        if not isinstance(dim, Dim):
            raise ArgumentError(f"expected a dimension, such as Dim(3), not {dim!r:.60}")
        if isinstance(entries, str):
            raise ArgumentError(f"expected a list of entries, not the one string {entries!r:.60}")
        held = tuple(entries)
        if len(held) != dim.size:
            detail = f"for a vector over {dim!r}: it is given {len(held)} entries"
            raise ShapeError("MatchingShapes", detail, {"expected": dim.size, "found": len(held)})
        _require_one_system(held)
        object.__setattr__(self, "dim", dim)
        object.__setattr__(self, "entries", held)

    @property
    def numbers(self: Vec[N, S]) -> Numbers[S]:
        """The number system of the entries."""
        return numbers_of(self.entries[0])

    def __getitem__(self, i: int) -> T:
        return self.entries[i if 0 <= i < len(self.entries) else self.dim.index(i)]

    def __iter__(self) -> Iterator[T]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vec) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        numbers = find_numbers(self.entries[0])
        if numbers is None:
            return f"{type(self).__name__}({self.dim!r}, {list(self.entries)!r})"
        return f"vector({[literal(x, numbers) for x in self]!r}, {numbers!r})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_numpy(), dtype=dtype)

    def to_list(self) -> list[T]:
        """The entries, as they are."""
        return list(self.entries)

    def to_numpy(self) -> NDArray[Any]:
        """A new array: of the nearest float64s if the entries are scalars."""
        if find_numbers(self.entries[0]) is None:
            return np.array(self.entries)
        return np.fromiter(map(nearest_float, self.entries), np.float64)

    def _key(self) -> tuple[object, ...]:
        return find_numbers(self.entries[0]), *map(identity, self.entries)


@primitive("vec", source="Blueprint: vector")
def vec(dim: N, entry: Callable[[Index[N]], T]) -> Vec[N, T]:
    """The vector whose coordinate i is ``entry(i)``."""
    return Vec(dim, map(entry, dim))


def _require_one_system(entries: tuple[Any, ...]) -> None:
    first = entries[0]
    if len(set(map(type, entries))) == 1:
        if not hasattr(first, "numbers") or find_numbers(first) is None:
            return
        system = first.numbers
        if all(x.numbers is system for x in entries):
            return
    kinds = [_kind(x) for x in entries]
    for place, kind in enumerate(kinds):
        if kind != kinds[0]:
            raise NumberSystemError(
                f"a vector's entries are of one kind, but entry 0 is {first!r:.40} "
                f"and entry {place} is {entries[place]!r:.40}"
            )


def _kind(x: object) -> object:
    return find_numbers(x) or (type(x) if isinstance(x, int | float | np.number) else None)
