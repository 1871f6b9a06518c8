"""A value of any annotated type, with each type variable fixed once for the whole case.

The structures whose contracts chance would seldom meet are built to meet them.
"""

from __future__ import annotations

import dataclasses
import inspect
import math
import typing
from collections import Counter, abc, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from itertools import count, product
from typing import Any, assert_never

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, AssumedContinuous, Compose
from bowsim.core import types
from bowsim.core.dims import Dim, One, Prod, Sum
from bowsim.core.errors import ArgumentError, ContractError, ShapeError
from bowsim.core.matching import Match, class_of, format_key, matcher
from bowsim.core.matrices import mat
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import fields_of, memo, own_type, signature_of, types_in
from bowsim.core.statements import probe
from bowsim.core.structures import contracts_of
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BOOL,
    FORMAT,
    INT,
    NONE,
    RATIONAL,
    STATEMENT,
    TEXT,
    Basic,
    Foreign,
    Kind,
    Listing,
    StructureType,
    Type,
    Var,
    as_ancestor,
    bindings_of,
    describe,
    parameters_of,
    substitute,
    type_of,
)
from bowsim.core.vectors import Vec, vec
from bowsim.floats.symmetry import Permutation
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS, Real
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.embedding import BowEmbedding, bow_embedding
from bowsim.similarity.occurrence import Occurrence
from bowsim.testing.functions import Complement, Lookup, Scatter
from bowsim.testing.scalars import Scalars
from bowsim.testing.sources import NoCase, Seeded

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
class Ranges:
    """What type variables range over. A system of None is a float format, drawn for each case."""

    numbers: Numbers[Any] | None = RATIONALS
    field: Numbers[Any] = RATIONALS
    format: FloatFormat | None = None
    max_size: int = 4
    sizes: Mapping[str, int] = dataclasses.field(default_factory=dict)


class Sampler:
    """The values of one case."""

    def __init__(self, draw: Scalars, ranges: Ranges) -> None:
        self.draw, self.ranges = draw, ranges
        self.bound: dict[str, Any] = {}
        self.depth = 0
        self._fresh = count()
        draw.format = ranges.format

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
        if isinstance(t, types.FixedSize):
            return Dim(t.size)
        if isinstance(t, types.DimType):
            return t.cls(*map(self.dimension, t.operands))
        if not isinstance(t, Var) or t == ANY_DIMENSION:
            return Dim(self._size())
        if t.name not in self.bound:
            self.bound[t.name] = (t.tag or Dim)(self.ranges.sizes.get(t.name) or self._size())
        return self.bound[t.name]

    def system(self, t: Type) -> Numbers[Any] | None:
        """The number system whose scalars have type t, if they are scalars."""
        if isinstance(t, Var) and t.kind in (Kind.SCALAR, Kind.FIELD):
            chosen = self.ranges.field if t.kind is Kind.FIELD else self.ranges.numbers
            system: Numbers[Any] = self.bound.get(t.name) or chosen or self._format()
            return system
        return self._format(t.format) if isinstance(t, types.FloatType) else _SYSTEMS.get(t)

    def numbers(self, t: Type) -> Numbers[Any]:
        """The system of t, or the case's own if t leaves it open."""
        return self.system(t) or self.ranges.numbers or self._format()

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
            case Var(kind=Kind.DIMENSION) | types.DimType() | types.FixedSize():
                return self.dimension(t)
            case Var() | types.FloatType() | Basic() | Foreign() if numbers := self.system(t):
                return draw.single(numbers)
            case Foreign(annotation) if t != ANYTHING:
                return _foreign(self, annotation)
            case Var() | types.FloatType() | Foreign():
                return draw.source.natural(3)
            case Basic.INT:
                return draw.whole()
            case Basic.TEXT:
                return draw.text()
            case Basic():
                return draw.choice((False, True))
            case types.FixedFormat():
                return self._format(t)
            case types.NumbersType():
                return self.numbers(t.scalar)
            case types.IndexType():
                return draw.integer(0, self.dimension(t.dimension).size - 1)
            case types.VecType():
                dim, system = self.dimension(t.dimension), self.system(t.entry)
                return vec(dim, lambda _: draw.entry(system) if system else self.of(t.entry))
            case types.MatType():
                rows, columns = self.dimension(t.rows), self.dimension(t.columns)
                entries = self.numbers(t.entry)
                return mat(rows, columns, lambda i, j: draw.entry(entries))
            case types.TupleType():
                return tuple(map(self.of, t.items))
            case types.ListType(_, Listing.RANGE):
                start, step = self._small(), draw.choice((1, 1, 2, -1, -3))
                return range(start, start + step * self.length(), step)
            case types.ListType(_, Listing.BYTES):
                return bytes(draw.integer(0, 255) for _ in range(self.length()))
            case types.ListType():
                return _BUILT_AS.get(t.listing, tuple)(self._items(t.item))
            case types.SetType():
                return (frozenset if t.frozen else set)(self._items(t.item))
            case types.DictType():
                return self._dictionary(t)
            case types.OptionType(value):
                return (
                    self._one_of((NONE, *getattr(value, "members", [value]))) if t != NONE else None
                )
            case types.UnionType():
                return self._one_of(t.members)
            case types.EnumType():
                return draw.choice(list(t.cls))
            case types.FunctionType():
                return self._function(t.inputs, t.output)
            case StructureType():
                return _instance(self, self.named(t))
            case types.TypeType(instance):
                return class_of(instance) if isinstance(instance, Basic | StructureType) else int
            case types.DomainType() | types.ActionType():
                raise ArgumentError(
                    f"no values of {describe(t)} can be drawn; give the claim its `cases`"
                )
        assert_never(t)

    def _items(self, item: Type) -> list[Any]:
        size = self.length()
        heavy = isinstance(item, StructureType) and item.arguments
        item = INT if item == ANYTHING else item
        items = [self.of(item) for _ in range(min(size, 2) if heavy else size)]
        if size < 2 or item not in (INT, RATIONAL, TEXT) or self.draw.source.systematic:
            return items
        # Premises often ask for these, and chance would meet them in short lists only.
        arrangements = (items, items, items, sorted(items), sorted(set(items)))
        return self.draw.choice(arrangements)

    def _dictionary(self, t: types.DictType) -> dict[Any, Any]:
        items = {key: self.of(t.value) for key in self._items(t.key)}
        if t.lookup is types.DictKind.DEFAULTDICT:
            return defaultdict(_factory(t.value), items)
        return Counter(items) if t.lookup is types.DictKind.COUNTER else items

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
        if isinstance(t, types.IndexType):
            return list(self.dimension(t.dimension))
        return list(t.cls) if isinstance(t, types.EnumType) else [False, True] if t == BOOL else []

    def _size(self) -> int:
        most = self.ranges.max_size
        if most > 4 and not self.draw.source.systematic:
            most = self.draw.choice((4, 4, 4, most))
        return 1 + self.draw.source.natural(most - 1)

    def _format(self, t: Type = FORMAT) -> FloatFormat:
        if isinstance(t, types.FixedFormat):
            return FloatFormat(t.p, t.q)
        if t == FORMAT:
            self.draw.format = self.draw.format or self.draw.some_format()
            return self.draw.format
        if (key := format_key(t)) not in self.bound:
            self.bound[key] = self.ranges.format or self.draw.some_format()
        other: FloatFormat = self.bound[key]
        return other


def _factory(t: Type) -> Any:
    """What a ``defaultdict`` with such values is usually built on."""
    if isinstance(t, types.SetType | types.DictType):
        return set if isinstance(t, types.SetType) else dict
    return (
        class_of(t) if t in (INT, BOOL, TEXT, RATIONAL) or isinstance(t, types.ListType) else None
    )


@memo
def _height(t: Type, inside: frozenset[type] = frozenset()) -> float:
    """How many dataclasses deep the lowest value of t is."""
    match t:
        case StructureType(cls) if cls in inside:
            return math.inf
        case StructureType(cls):
            return 1 + max((_height(f, inside | {cls}) for f in fields_of(cls).values()), default=0)
        case types.UnionType(members):  # the lowest value of one member holds no other
            return min(_height(m, inside | _classes(members) - _classes([m])) for m in members)
        case types.TupleType(items):
            return max((_height(item, inside) for item in items), default=0)
    return 0


def _classes(members: Iterable[Type]) -> set[type]:
    return {t.cls for t in members if isinstance(t, StructureType)}


@memo
def _is_recursive(t: Type) -> bool:
    """Whether t is a dataclass that can hold another of its class."""
    return isinstance(t, StructureType) and t.cls in _classes(types_in(*fields_of(t.cls).values()))


def _foreign(values: Sampler, annotation: Any) -> Any:
    """A value of ``annotation``. What is not known here is left to Hypothesis."""
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    choice = values.draw.choice
    if head is typing.Literal:
        return choice(args)
    if head in (type(int | str), typing.Union):
        return values.of(type_of(choice(args)))
    if isinstance(head, type) and issubclass(head, Enum):
        return choice(list(head))
    if head in (tuple, abc.Collection):
        item = type_of(args[0] if args else int)
        return tuple(values.of(item) for _ in range(values.length()))
    if isinstance(head, type) and issubclass(head, tuple) and hasattr(head, "_fields"):
        hints = typing.get_type_hints(head)
        return head(*(values.of(type_of(hints.get(name, int))) for name in head._fields))
    try:
        return values.draw.source.sample(st.from_type(annotation))
    except InvalidArgument as error:
        raise ArgumentError(
            f"no values of {describe(Foreign(annotation))} can be drawn; give the claim its "
            "`cases`, or register a strategy for the type with Hypothesis"
        ) from error


_ATTEMPTS = 8
_PROBES = 10


def _instance(values: Sampler, t: StructureType) -> Any:
    """An instance of the structure t that meets its contracts."""
    if t.cls in _BUILDERS:
        return _BUILDERS[t.cls](values, *t.arguments)
    if inspect.isabstract(t.cls):
        return values.of(_concrete(values, t))
    for _ in range(1 if values.draw.source.systematic else _ATTEMPTS):
        arguments = {
            p: values.of(substitute(x, bindings_of(t))) for p, x in fields_of(t.cls).items()
        }
        try:
            instance = t.cls(**arguments)
        except ShapeError:
            raise
        except (ContractError, ValueError, AssertionError, ZeroDivisionError):
            continue
        if _survives_probes(instance, values.draw):
            return instance
    raise NoCase


def _survives_probes(instance: object, draw: Scalars) -> bool:
    """No contract that construction cannot decide is refuted. The library's layers have none."""
    cls = type(instance)
    if isinstance(instance, MLP) and cls.__module__.startswith("bowsim."):
        return True
    undecidable = [
        m for _, m in contracts_of(cls).values() if signature_of(m, cls).result == STATEMENT
    ]
    return all(
        probe(method(instance), Scalars(Seeded(seed), draw.hints)) is not False
        for method in undecidable
        for seed in range(_PROBES)
    )


def _concrete(values: Sampler, t: StructureType) -> StructureType:
    """A subclass of the abstract t, with the type arguments that make it one."""
    found, waiting = list[Any](), t.cls.__subclasses__()
    while waiting:
        cls = waiting.pop(0)
        waiting += cls.__subclasses__()
        if dataclasses.is_dataclass(cls) and not inspect.isabstract(cls):
            found.append(cls)
    if not found:
        raise ArgumentError(f"{t.cls.__name__} is abstract, and no dataclass completes it")
    cls = values.draw.choice(found)
    seen_as = as_ancestor(own_type(cls), t.cls)
    given = dict(zip(seen_as.arguments if seen_as else (), t.arguments, strict=False))
    return StructureType(cls, tuple(given.get(own, ANYTHING) for own in parameters_of(cls)))


def some_mlp(draw: Scalars, a: Any, b: Any, numbers: Numbers[Any], depth: int = 2) -> Any:
    """An MLP from dimension a to dimension b, of any of the library's layers that fit."""

    def affine() -> Any:
        W = mat(a, b, lambda i, j: draw.entry(numbers))
        return Affine(W, vec(b, lambda j: draw.entry(numbers)))

    def inner(a: Dim, b: Dim) -> Any:
        return some_mlp(draw, a, b, numbers, depth - 1)

    def two_layers() -> Any:
        hidden = Dim(draw.integer(1, 3))
        first = Compose(some_mlp(draw, a, hidden, numbers, 0), ReLU(hidden, numbers))
        return Compose(first, inner(hidden, b))

    ways: list[Callable[[], Any]] = [affine, affine]
    ways.append(lambda: Select(a, numbers, vec(b, lambda j: draw.integer(0, a.size - 1))))
    if isinstance(b, One):
        ways.append(lambda: Maximum(a, numbers))
    if depth:
        ways += [two_layers, two_layers]
    if depth and isinstance(b, Sum | Prod):
        combine = Concatenate if isinstance(b, Sum) else Kronecker
        ways += [lambda: combine(inner(a, b.a), inner(a, b.b))] * 2
    return draw.choice(ways)()


def _mlp(values: Sampler, a: Type, b: Type, s: Type) -> Any:
    values.draw.source.natural(0)  # there are infinitely many
    return some_mlp(values.draw, values.dimension(a), values.dimension(b), values.numbers(s))


def _assumed_continuous(values: Sampler, a: Type, b: Type, s: Type) -> Any:
    f = _mlp(values, a, b, s)
    return AssumedContinuous(values.dimension(a), values.dimension(b), f.system, f.apply)


def _decision_problem(values: Sampler, n: Type, d: Type, s: Type) -> Any:
    predicate = types.FunctionType((types.MatType(n, d, s),), BOOL)
    valid, yes = values.of(predicate), values.of(predicate)
    rows, columns = values.dimension(n), values.dimension(d)
    return DecisionProblem(rows, columns, values.numbers(s), valid, yes, Complement(yes))


def _embedding(values: Sampler, document: Type, keyword: Type, n: Type, l: Type, s: Type) -> Any:
    doc = values.of(StructureType(Occurrence, (document, keyword)))
    D, K = values.of(types.VecType(n, document)), values.of(types.VecType(l, keyword))
    return bow_embedding(doc, D, K, values.numbers(s))


def _permutation(values: Sampler, n: Type) -> Any:
    dim = values.dimension(n)
    left = list(dim)
    return Permutation(vec(dim, lambda _: left.pop(values.draw.integer(0, len(left) - 1))))


_BUILDERS: dict[type, Callable[..., Any]] = {
    MLP: _mlp,
    AssumedContinuous: _assumed_continuous,
    DecisionProblem: _decision_problem,
    BowEmbedding: _embedding,
    Permutation: _permutation,
}
