"""A value of any annotated type, with each type variable fixed once for the whole case."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from itertools import count, product
from typing import Any

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError
from bowsim.core.matching import matcher
from bowsim.core.matrices import Mat, mat
from bowsim.core.scalars import Numbers
from bowsim.core.sizes import Match
from bowsim.core.statements import Statement
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BOOL,
    INT,
    RATIONAL,
    TEXT,
    Con,
    Foreign,
    Form,
    Kind,
    Type,
    Var,
    describe,
    is_dimension,
    is_structure,
    parameters_of,
)
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import Float, FloatFormat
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
        system = getattr(entry, "numbers", entry)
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
        if isinstance(t, Con):
            return Dim(t.head) if isinstance(t.head, int) else t.head(*map(self.dimension, t.args))
        if isinstance(t, Foreign) or t == ANY_DIMENSION:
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
        return self._format() if isinstance(t, Con) and t.head is Float else _SYSTEMS.get(t)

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

    def named(self, t: Con) -> Con:
        """A structure's type, with a new variable for each argument that it leaves open."""
        arguments = (
            Var(f"{own.name} {next(self._fresh)}", own.kind)
            if arg in (ANYTHING, ANY_DIMENSION)
            else arg
            for own, arg in zip(parameters_of(t.head), t.args, strict=True)
        )
        return Con(t.head, tuple(arguments))

    def _of(self, t: Type) -> Any:
        draw = self.draw
        if is_dimension(t):
            return self.dimension(t)
        if (numbers := self.system(t)) is not None:
            return draw.single(numbers)
        if isinstance(t, Var) or t == ANYTHING:
            return draw.source.natural(3)
        if isinstance(t, Foreign):
            return foreign.value(self, t.annotation)
        if t in (INT, TEXT):
            return draw.whole() if t == INT else draw.text()
        if t == BOOL or t.head in (Statement, Form.PROPOSITION):
            return draw.choice((False, True))
        return structures.value(self, self.named(t)) if is_structure(t) else self._constructed(t)

    def _constructed(self, t: Con) -> Any:
        head, args = t.head, t.args
        if head is Form.INDEX:
            return self.draw.integer(0, self.dimension(args[0]).size - 1)
        if head is Vec:
            dim, system = self.dimension(args[0]), self.system(args[1])
            return vec(dim, lambda _: self.draw.entry(system) if system else self.of(args[1]))
        if head is Mat:
            rows, columns = map(self.dimension, args[:2])
            numbers = self.numbers(args[2])
            return mat(rows, columns, lambda i, j: self.draw.entry(numbers))
        if head is Numbers:
            return self.numbers(args[0])
        if head is FloatFormat:
            return self._format()
        if head is tuple:
            return tuple(map(self.of, args))
        if head in (Form.SEQUENCE, Form.ITERABLE):
            return self._sequence(args[0])
        if head is Form.FUNCTION:
            return self._function(args[:-1], args[-1])
        if head is type:
            return args[0].head if isinstance(args[0], Con) else int
        raise ArgumentError(f"no values of {describe(t)} can be drawn; give the claim its `cases`")

    def _sequence(self, item: Type) -> tuple[Any, ...]:
        size = self.length()
        heavy = isinstance(item, Con) and is_structure(item) and item.args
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
        if isinstance(t, Con) and t.head is Form.INDEX:
            return list(self.dimension(t.args[0]))
        return [False, True] if t == BOOL else []

    def _size(self) -> int:
        most = self.scope.max_size
        if most > 4 and not self.draw.source.systematic:
            most = self.draw.choice((4, 4, 4, most))
        return 1 + self.draw.source.natural(most - 1)

    def _format(self) -> FloatFormat:
        self.draw.format = self.draw.format or self.draw.some_format()
        return self.draw.format
