"""Vectors: immutable families indexed by a dimension."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from bowsim.core import display
from bowsim.core.dims import Index, require_room, size_of
from bowsim.core.errors import ArgumentError, InputError, NumberSystemError, ShapeError
from bowsim.core.marks import primitive
from bowsim.core.scalars import (
    Numbers,
    Scalar,
    find_numbers,
    identity,
    nearest_float,
    numbers_of,
    require_numbers,
)
from bowsim.core.subclasses import check_subclasses
from bowsim.core.variables import N, S, T

_Other = TypeVar("_Other", bound=Scalar)
_REPR_ENTRIES = 200


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Vec(Generic[N, T]):
    """A function from the indices of ``dim`` to values. Numbers in it are all of one system."""

    dim: N
    entries: tuple[T, ...]

    def __init__(self, dim: N, entries: Iterable[T]) -> None:
        size = size_of(dim)
        held = tuple(
            entries if type(entries) in (list, tuple, map) else ordered(entries, "entries")
        )
        if len(held) != size:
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
        plain = type(i) is int and 0 <= i < len(self.entries)
        return self.entries[i if plain else self.dim.index(i)]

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
        if len(self) > _REPR_ENTRIES:
            return f"<{self._caption()}: {self}>"
        if numbers is None:
            return f"{type(self).__name__}({self.dim!r}, [{', '.join(map(display.brief, self))}])"
        return f"vector({[display.literal(x, numbers) for x in self]!r}, {numbers!r})"

    def __str__(self) -> str:
        return f"({', '.join(display.listed(self.entries, display.brief))})"

    def _repr_html_(self) -> str:
        return display.as_html([display.listed(self.entries, display.brief)], self._caption())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        require_copy(copy)
        return np.asarray(self.to_numpy(), dtype=dtype)

    def to(self: Vec[N, S], numbers: Numbers[_Other]) -> Vec[N, _Other]:
        """The vector in another number system, each entry rounded once."""
        return Vec(self.dim, map(require_numbers(numbers), self.entries))

    def to_list(self) -> list[T]:
        """The entries, as they are."""
        return list(self.entries)

    def to_numpy(self) -> NDArray[Any]:
        """A new array: of the nearest float64s if the entries are scalars."""
        if find_numbers(self.entries[0]) is not None:
            return np.fromiter(map(nearest_float, self.entries), np.float64)
        if all(isinstance(x, int | str | np.generic) for x in self):
            return np.array(self.entries)
        return np.fromiter(self.entries, object)

    def to_scipy(self: Vec[N, S]) -> Any:
        """A new one-dimensional ``scipy.sparse.coo_array`` of the nearest float64s."""
        from scipy.sparse import coo_array

        return coo_array(self.to_numpy())

    def _caption(self) -> str:
        numbers = find_numbers(self.entries[0])
        return f"vector of {len(self):,} {numbers.name if numbers else 'entries'}"

    def _key(self) -> tuple[object, ...]:
        return find_numbers(self.entries[0]), *map(identity, self.entries)


check_subclasses(Vec, lambda v: Vec.__init__(v, v.dim, v.entries))


@primitive("vec", source="Blueprint: vector")
def vec(dim: N, entry: Callable[[Index[N]], T]) -> Vec[N, T]:
    """The vector whose coordinate i is ``entry(i)``."""
    require_room(size_of(dim))
    return Vec(dim, map(entry, dim))


def ordered(items: object, what: str) -> Iterable[Any]:
    """What a user gave as a list. A string is no list, and a set has no order."""
    if isinstance(items, str | bytes | Set | Mapping) or not isinstance(items, Iterable):
        raise ArgumentError(f"expected a list of {what}, not {items!r:.60}")
    return items


def require_copy(copy: bool | None) -> None:
    """NumPy's protocol: ``copy=False`` asks for a view, and a frozen value gives none."""
    if copy is False:
        raise InputError("an array cannot share the memory of a frozen vector or matrix")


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
