"""Tuples used as sets and as dictionaries, with which the planner and the builders share work.

Lean searches a list from its head. Python hashes, so that compiling takes linear time: the three
primitives here are those hashed forms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from bowsim.core.definition import definition
from bowsim.core.folds import fold
from bowsim.core.marks import primitive
from bowsim.core.variables import T, U
from bowsim.numbers.formats import Float, FloatFormat


class _Distinct(tuple[T, ...]):
    """Items without repeats, each of which is found in constant time."""

    @cached_property
    def places(self) -> dict[T, int]:
        return {item: place for place, item in enumerate(self)}

    def __contains__(self, item: object) -> bool:
        return item in self.places


@primitive("List.eraseDups", needs=("DecidableEq T",))
def without_repeats(items: tuple[T, ...]) -> tuple[T, ...]:
    """The first copy of each item, in order."""
    return _Distinct(dict.fromkeys(items))


@primitive("List.idxOf", needs=("DecidableEq T",))
def first_place(item: T, items: tuple[T, ...]) -> int:
    """``items.index(item)``, which takes constant time after ``without_repeats``."""
    if isinstance(items, _Distinct) and item in items:
        return items.places[item]
    return items.index(item)


@definition
@dataclass(frozen=True)
class Numbering(Generic[T]):
    """Consecutive numbers from ``start``, one for each of some items that do not repeat."""

    items: tuple[T, ...]
    start: int

    def of(self, item: T) -> int:
        """An item's number."""
        return self.start + first_place(item, self.items)

    def stop(self) -> int:
        """The first number that no item has."""
        return self.start + len(self.items)

    def again(self) -> "Numbering[T]":
        """The next numbers, for the same items."""
        return Numbering(self.items, self.stop())


@definition
def group_by_key(pairs: tuple[tuple[T, U], ...]) -> tuple[tuple[T, tuple[U, ...]], ...]:
    """Each key, in the order of first use, with all its values."""
    keys = without_repeats(tuple(pair[0] for pair in pairs))
    return tuple((key, tuple(pair[1] for pair in pairs if pair[0] == key)) for key in keys)


@primitive("groupByKey", needs=("DecidableEq T",))
def grouped(pairs: tuple[tuple[T, U], ...]) -> tuple[tuple[T, tuple[U, ...]], ...]:
    """``group_by_key``, in one pass."""
    groups: dict[T, list[U]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return tuple((key, tuple(values)) for key, values in groups.items())


@definition
def weight_at(F: FloatFormat, weights: tuple[tuple[int, Float], ...], place: int) -> Float:
    """The last weight that is listed for a place, or 0."""
    return fold(lambda found, entry: entry[1] if entry[0] == place else found, F(0), weights)
