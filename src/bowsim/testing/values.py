"""A value of any annotated type, with each type variable fixed once for the whole case."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from itertools import count, product
from typing import Any, assert_never

from bowsim.core import types
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError
from bowsim.core.matching import class_of, format_key, matcher
from bowsim.core.matrices import mat
from bowsim.core.memo import memo
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import fields_of, types_in
from bowsim.core.sizes import Match
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BOOL,
    FORMAT,
    INT,
    NONE,
    RATIONAL,
    TEXT,
    ActionType,
    Basic,
    DictType,
    DimType,
    DomainType,
    EnumType,
    FixedFormat,
    FixedSize,
    FloatType,
    Foreign,
    FunctionType,
    IndexType,
    Kind,
    Listing,
    ListType,
    MatType,
    NumbersType,
    OptionType,
    SetType,
    StructureType,
    TupleType,
    Type,
    TypeType,
    UnionType,
    Var,
    VecType,
    describe,
    parameters_of,
)
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS, Real
from bowsim.testing import foreign, structures
from bowsim.testing.functions import Lookup, Scatter
from bowsim.testing.scalars import Scalars
from bowsim.testing.sources import NoCase

_SYSTEMS: dict[Type, Numbers[Any]] = {
    RATIONAL: RATIONALS,
    Foreign(float): DOUBLES,
    Foreign(Real): REALS,
}
_LARGEST_TABLE = 100
_DEEPEST = 20
_DEEPEST_RECURSION = 6
_BUILT_AS: dict[Listing, Any] = {Listing.LIST: list, Listing.DEQUE: deque}


@dataclasses.dataclass(frozen=True)
class Scope:
    """What type variables range over. A system of None is a float format, drawn for each case."""

    numbers: Numbers[Any] | None = RATIONALS
    field: Numbers[Any] = RATIONALS
    format: FloatFormat | None = None
    max_size: int = 4
    sizes: Mapping[str, int] = dataclasses.field(default_factory=dict)


class Values:
    """The values of one case."""

    def __init__(self, draw: Scalars, scope: Scope) -> None:
        self.draw, self.scope = draw, scope
        self.bound: dict[str, Any] = {}
        self.depth = 0
        self._fresh = count()
        draw.format = scope.format

    def adopt(self, t: Type, value: object, match: Match) -> None:
        """Fix the variables of t as a value that was made elsewhere fixes them."""
        matcher(t)(value, match)
        self.bound.update({name: bound for name, (bound, _) in match.bound.items()})
        entry = value[0] if isinstance(value, Vec) else value
        system = self.bound.get(format_key(FORMAT), getattr(entry, "numbers", entry))
        if self.draw.format is None and isinstance(system, FloatFormat):
            self.draw.format = system

    def of(self, t: Type) -> Any:
        """A value of type t."""
        if self.depth > _DEEPEST:
            self._reach()
            raise NoCase
        self.depth += 1
        try:
            return self._of(t)
        finally:
            self.depth -= 1

    def dimension(self, t: Type) -> Any:
        """The dimension that t stands for."""
        if isinstance(t, FixedSize):
            return Dim(t.size)
        if isinstance(t, DimType):
            return t.cls(*map(self.dimension, t.operands))
        if not isinstance(t, Var) or t == ANY_DIMENSION:
            return Dim(self._size())
        if t.name not in self.bound:
            self.bound[t.name] = (t.tag or Dim)(self.scope.sizes.get(t.name) or self._size())
        return self.bound[t.name]

    def system(self, t: Type) -> Numbers[Any] | None:
        """The number system whose scalars have type t, if they are scalars."""
        if isinstance(t, Var) and t.kind in (Kind.SCALAR, Kind.FIELD):
            chosen = self.scope.field if t.kind is Kind.FIELD else self.scope.numbers
            system: Numbers[Any] = self.bound.get(t.name) or chosen or self._format()
            return system
        return self._format(t.format) if isinstance(t, FloatType) else _SYSTEMS.get(t)

    def numbers(self, t: Type) -> Numbers[Any]:
        """The system of t, or the case's own if t leaves it open."""
        return self.system(t) or self.scope.numbers or self._format()

    def length(self) -> int:
        """The length of a collection. Deep inside a value, it is short."""
        if self.depth > 2:
            return self.draw.source.natural(2) if self.depth <= self._reach() else 0
        if self.draw.source.systematic:
            return self.draw.source.natural(0)
        return self.draw.integer(0, self.draw.choice((3, 3, 3, 6, 12)))

    def named(self, t: StructureType) -> StructureType:
        """A structure's type, with a new variable for each argument that it leaves open."""
        arguments = (
            Var(f"{own.name} {next(self._fresh)}", own.kind)
            if arg in (ANYTHING, ANY_DIMENSION)
            else arg
            for own, arg in zip(parameters_of(t.cls), t.arguments, strict=True)
        )
        return StructureType(t.cls, tuple(arguments))

    def _of(self, t: Type) -> Any:
        draw = self.draw
        match t:
            case Var(kind=Kind.DIMENSION) | DimType() | FixedSize():
                return self.dimension(t)
            case Var() | FloatType() | Basic() | Foreign() if numbers := self.system(t):
                return draw.single(numbers)
            case Foreign(annotation) if t != ANYTHING:
                return foreign.value(self, annotation)
            case Var() | FloatType() | Foreign():
                return draw.source.natural(3)
            case Basic.INT:
                return draw.whole()
            case Basic.TEXT:
                return draw.text()
            case Basic():
                return draw.choice((False, True))
            case FixedFormat():
                return self._format(t)
            case NumbersType():
                return self.numbers(t.scalar)
            case IndexType():
                return draw.integer(0, self.dimension(t.dimension).size - 1)
            case VecType():
                dim, system = self.dimension(t.dimension), self.system(t.entry)
                return vec(dim, lambda _: draw.entry(system) if system else self.of(t.entry))
            case MatType():
                rows, columns = self.dimension(t.rows), self.dimension(t.columns)
                entries = self.numbers(t.entry)
                return mat(rows, columns, lambda i, j: draw.entry(entries))
            case TupleType():
                return tuple(map(self.of, t.items))
            case ListType(_, Listing.RANGE):
                start, step = self._small(), draw.choice((1, 1, 2, -1, -3))
                return range(start, start + step * self.length(), step)
            case ListType(_, Listing.BYTES):
                return bytes(draw.integer(0, 255) for _ in range(self.length()))
            case ListType():
                return _BUILT_AS.get(t.listing, tuple)(self._items(t.item))
            case SetType():
                return (frozenset if t.frozen else set)(self._items(t.item))
            case DictType():
                return self._dictionary(t)
            case OptionType(value):
                return (
                    self._one_of((NONE, *getattr(value, "members", [value]))) if t != NONE else None
                )
            case UnionType():
                return self._one_of(t.members)
            case EnumType():
                return draw.choice(list(t.cls))
            case FunctionType():
                return self._function(t.inputs, t.output)
            case StructureType():
                return structures.value(self, self.named(t))
            case TypeType(instance):
                return class_of(instance) if isinstance(instance, Basic | StructureType) else int
            case DomainType() | ActionType():
                raise ArgumentError(
                    f"no values of {describe(t)} can be drawn; give the claim its `cases`"
                )
        assert_never(t)

    def _items(self, item: Type) -> list[Any]:
        size = self.length()
        heavy = isinstance(item, StructureType) and item.arguments
        item = INT if item == ANYTHING else item
        return [self.of(item) for _ in range(min(size, 2) if heavy else size)]

    def _dictionary(self, t: DictType) -> dict[Any, Any]:
        items = {key: self.of(t.value) for key in self._items(t.key)}
        if t.lookup is types.Lookup.DEFAULTDICT:
            return defaultdict(_factory(t.value), items)
        return Counter(items) if t.lookup is types.Lookup.COUNTER else items

    def _one_of(self, members: tuple[Type, ...]) -> Any:
        """The lowest members are the simplest, and deep in a recursive type the only ones."""
        ordered = sorted(members, key=_height)
        if any(map(_is_recursive, types_in(*members))) and self.depth > self._reach():
            ordered = [t for t in ordered if _height(t) == _height(ordered[0])]
        return self._of(self.draw.choice(ordered))

    def _reach(self) -> int:
        return min(_DEEPEST_RECURSION, 1 + self.draw.source.reach(_DEEPEST_RECURSION))

    def _small(self) -> int:
        return self.draw.source.natural(4) * self.draw.choice((1, -1))

    def _function(self, inputs: tuple[Type, ...], result: Type) -> Lookup:
        domains = [self._finite(t) for t in inputs]
        if all(domains) and len(points := list(product(*domains))) <= _LARGEST_TABLE:
            table = {point: self.of(result) for point in points}
            return Lookup(table, table[points[0]])
        if result == BOOL:
            outputs = self.draw.choice(([False, True], [False], [True], [True, False]))
        else:
            outputs = [self.of(result) for _ in range(self.draw.integer(1, 5))]
        return Scatter(outputs, self.draw.source.natural(255))

    def _finite(self, t: Type) -> list[Any]:
        if isinstance(t, IndexType):
            return list(self.dimension(t.dimension))
        return list(t.cls) if isinstance(t, EnumType) else [False, True] if t == BOOL else []

    def _size(self) -> int:
        most = self.scope.max_size
        if most > 4 and not self.draw.source.systematic:
            most = self.draw.choice((4, 4, 4, most))
        return 1 + self.draw.source.natural(most - 1)

    def _format(self, t: Type = FORMAT) -> FloatFormat:
        if isinstance(t, FixedFormat):
            return FloatFormat(t.p, t.q)
        if t == FORMAT:
            self.draw.format = self.draw.format or self.draw.some_format()
            return self.draw.format
        if (key := format_key(t)) not in self.bound:
            self.bound[key] = self.scope.format or self.draw.some_format()
        other: FloatFormat = self.bound[key]
        return other


def _factory(t: Type) -> Any:
    """What a ``defaultdict`` with such values is usually built on."""
    if isinstance(t, SetType | DictType):
        return set if isinstance(t, SetType) else dict
    return class_of(t) if t in (INT, BOOL, TEXT, RATIONAL) or isinstance(t, ListType) else None


@memo
def _height(t: Type, inside: frozenset[type] = frozenset()) -> float:
    """How many dataclasses deep the lowest value of t is."""
    match t:
        case StructureType(cls) if cls in inside:
            return math.inf
        case StructureType(cls):
            return 1 + max((_height(f, inside | {cls}) for f in fields_of(cls).values()), default=0)
        case UnionType(members):  # the lowest value of one member holds no other
            return min(_height(m, inside | _classes(members) - _classes([m])) for m in members)
        case TupleType(items):
            return max((_height(item, inside) for item in items), default=0)
    return 0


def _classes(types: Iterable[Type]) -> set[type]:
    return {t.cls for t in types if isinstance(t, StructureType)}


@memo
def _is_recursive(t: Type) -> bool:
    """Whether t is a dataclass that can hold another of its class."""
    return isinstance(t, StructureType) and t.cls in _classes(types_in(*fields_of(t.cls).values()))
