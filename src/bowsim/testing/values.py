"""A value of any annotated type, with each type variable fixed once for the whole case."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from itertools import count, product
from typing import Any, assert_never

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError
from bowsim.core.matching import format_key, matcher
from bowsim.core.matrices import mat
from bowsim.core.scalars import Numbers
from bowsim.core.sizes import Match
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BASIC_CLASSES,
    BOOL,
    FORMAT,
    RATIONAL,
    Basic,
    DimType,
    DomainType,
    FixedFormat,
    FixedSize,
    FloatType,
    Foreign,
    FunctionType,
    IndexType,
    Kind,
    ListType,
    MatType,
    NumbersType,
    StructureType,
    TupleType,
    Type,
    TypeType,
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
_DEEPEST = 12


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
            return self.draw.source.natural(2) if self.depth < 7 else 0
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
            case ListType():
                return self._sequence(t.item)
            case FunctionType():
                return self._function(t.inputs, t.output)
            case StructureType():
                return structures.value(self, self.named(t))
            case TypeType(instance):
                classes = {basic: cls for cls, basic in BASIC_CLASSES.items()}
                return (
                    classes.get(instance, int)
                    if isinstance(instance, Basic)
                    else getattr(instance, "cls", int)
                )
            case DomainType():
                raise ArgumentError(
                    f"no values of {describe(t)} can be drawn; give the claim its `cases`"
                )
        assert_never(t)

    def _sequence(self, item: Type) -> tuple[Any, ...]:
        size = self.length()
        heavy = isinstance(item, StructureType) and item.arguments
        return tuple(self.of(item) for _ in range(min(size, 2) if heavy else size))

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
        return [False, True] if t == BOOL else []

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
