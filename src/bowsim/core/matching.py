"""Matching values against types at run time, so that each variable takes one size or system."""

from __future__ import annotations

import operator
import typing
from abc import ABC
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from functools import reduce
from itertools import repeat
from types import GenericAlias, UnionType
from typing import Any, TypeAlias, assert_never, cast

from bowsim.core import types
from bowsim.core.dims import Dim, One, OutOfRangeError, Succ
from bowsim.core.errors import ArgumentError, NumberSystemError, ShapeError
from bowsim.core.marks import PrimitiveMark, is_marked_structure, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, Scalar, find_numbers
from bowsim.core.signatures import fields_of, memo, own_type
from bowsim.core.statements import InfiniteDomain, Prop, Statement
from bowsim.core.types import (
    ANY_DIMENSION,
    ANYTHING,
    BASIC_CLASSES,
    NONE,
    RATIONAL,
    STATEMENT,
    Basic,
    DictKind,
    Foreign,
    Kind,
    Listing,
    StructureType,
    Type,
    Var,
    as_ancestor,
    describe,
    is_dimension,
    parameters_of,
    parts,
    within,
)
from bowsim.core.vectors import Vec


class Match:
    """One call's state: what each variable is bound to, and which argument bound it."""

    __slots__ = ("bound", "owner", "pending", "place")

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.place = ""
        self.bound: dict[str, tuple[Any, str]] = {}
        self.pending: list[tuple[Type, int | Dim, str]] = []

    def finish(self) -> None:
        """Check the indices and untagged dimensions that waited for the variables' sizes."""
        for pattern, value, place in self.pending:
            self.place = place
            size = self.size(pattern)
            if isinstance(value, Dim):
                if size not in (None, value.size):
                    raise self.misfit(f"{describe(pattern)} = {size}", value)
            elif value < 0 or (size is not None and value >= size):
                raise OutOfRangeError(
                    f"{self.owner}: {self.place} is {value}, which is no index of "
                    f"{describe(pattern)}" + (f" = {size}" if size else "")
                )
        self.pending.clear()

    def size(self, t: Type) -> int | None:
        """The size of a dimension type, if its variables are bound."""
        if isinstance(t, Var):
            return self.bound[t.name][0].size if t.name in self.bound else None
        if not isinstance(t, types.DimType):
            return t.size if isinstance(t, types.FixedSize) else None
        sizes = [size for arg in t.operands if (size := self.size(arg)) is not None]
        if len(sizes) < len(t.operands):
            return None
        return int(cast(Any, t.cls).combine(*sizes)) if len(sizes) == 2 else sum(sizes) + 1

    def misfit(self, expected: str, found: Dim) -> ShapeError:
        """The error for a dimension that is not the one expected."""
        detail = f"in {self.owner}: {self.place} has dimension {found!r} where {expected} is needed"
        return ShapeError("MatchingShapes", detail, {"argument": self.place, "found": found})

    def mistyped(self, t: Type, value: object) -> ArgumentError:
        """The error for a value of the wrong type."""
        found = f"{value!r:.60} ({type(value).__name__})"
        wanted = "a dimension, such as Dim(3)" if is_dimension(t) else describe(t)
        return ArgumentError(f"{self.owner}: {self.place} must be {wanted}, but holds {found}")


Matcher: TypeAlias = Callable[[Any, Match], None]


def dimension_matcher(t: Type) -> Matcher:
    """A function that raises unless a dimension fits t, and binds t's variables."""
    if isinstance(t, Var) and t != ANY_DIMENSION:
        return _dimension_variable(t)
    if not isinstance(t, types.DimType):
        return lambda dim, match: None
    parts = [dimension_matcher(arg) for arg in t.operands]

    def check(dim: Any, match: Match) -> None:
        if issubclass(type(dim), t.cls):
            inner = () if t.cls is One else (dim.base,) if t.cls is Succ else (dim.a, dim.b)
            for check_part, part in zip(parts, inner, strict=True):
                check_part(part, match)
        elif (size := match.size(t)) not in (None, dim.size):
            raise match.misfit(f"{describe(t)} = {size}", dim)
        elif type(dim) is not Dim:
            raise match.misfit(describe(t), dim)
        elif t.cls is Succ and dim.size > 1:
            parts[0](Dim(dim.size - 1), match)
        elif t.cls is Succ:
            raise match.misfit(describe(t), dim)
        else:
            match.pending.append((t, dim, match.place))

    return check


def _dimension_variable(t: Var) -> Matcher:
    def check(dim: Dim, match: Match) -> None:
        if t.tag and type(dim) is not Dim and not isinstance(dim, t.tag):
            raise match.misfit(t.name, dim)
        first, place = match.bound.setdefault(t.name, (dim, match.place))
        if first is not dim:
            if not _agree(first, dim):
                raise match.misfit(f"{t.name} = {first!r} (from {place})", dim)
            if type(first) is Dim:
                match.bound[t.name] = dim, match.place

    return check


def _agree(x: Any, y: Any) -> bool:
    """Equal in size, and in tag wherever both have one."""
    if x.size != y.size or type(x) is Dim or type(y) is Dim:
        return bool(x.size == y.size)
    parts = [name for name in ("base", "a", "b") if name in vars(x)]
    return type(x) is type(y) and all(_agree(getattr(x, p), getattr(y, p)) for p in parts)


BINDINGS = "_bowsim_bindings"
_UNIONS = (UnionType, typing.Union)
_BASIC: dict[Basic, Any] = {t: cls for cls, t in BASIC_CLASSES.items()}
_BASIC |= {STATEMENT: (bool, Statement), Basic.NEVER: ()}
_CONTAINERS: dict[Listing | DictKind, Any] = {
    Listing.TUPLE: tuple,
    Listing.LIST: list,
    Listing.RANGE: range,
    Listing.DEQUE: deque,
    Listing.SEQUENCE: Sequence,
    Listing.BYTES: bytes,
    DictKind.DICT: Mapping,
    DictKind.COUNTER: Counter,
    DictKind.DEFAULTDICT: defaultdict,
}


@memo
def matcher(t: Type) -> Matcher:
    """A function that raises unless a value has type t, and binds t's variables."""
    match t:
        case Foreign(annotation) if t != ANYTHING:
            return _foreign(annotation)
        case types.ListType(item, Listing.ITERABLE) if _has_sizes(item):
            return _held(item)
        case (
            Foreign() | Var(kind=Kind.ANY) | types.TypeType() | types.ListType(_, Listing.ITERABLE)
        ):
            return lambda value, match: None
        case Var(kind=Kind.DIMENSION) | types.DimType() | types.FixedSize():
            return _instance(t, Dim, dimension_matcher(t))
        case Var():
            return _scalar(t)
        case Basic():
            return _instance(t, class_of(t))
        case types.FloatType(format):
            return _instance(t, _Float, _format(format, lambda x: x.numbers))
        case types.NumbersType(types.FloatType(format)):
            return _instance(t, _FloatFormat, _format(format, lambda F: F))
        case types.NumbersType():
            return _instance(t, Numbers, _system(t.scalar))
        case types.IndexType(dimension):
            return _instance(t, int, lambda i, m: m.pending.append((dimension, i, m.place)))
        case types.VecType():
            return _instance(t, Vec, _vector(t.dimension, t.entry))
        case types.MatType():
            return _instance(t, Mat, _matrix(t))
        case types.TupleType() | types.ListType(_, Listing.TUPLE):
            return _instance(t, tuple, _items(t))
        case (
            types.ListType()
            | types.SetType()
            | types.DictType()
            | types.OptionType()
            | types.UnionType()
        ):
            return _container(t)
        case (
            types.FunctionType()
            | types.EnumType()
            | types.ActionType()
            | types.DomainType()
            | types.FixedFormat()
        ):
            return _instance(t, class_of(t))
        case StructureType():
            return _instance(t, t.cls, _structure(t))
    assert_never(t)


def class_of(t: Type) -> Any:
    """The class of the values of type t."""
    match t:
        case Basic():
            return _BASIC.get(t, object)
        case Var(kind=Kind.DIMENSION) | types.DimType() | types.FixedSize():
            return Dim
        case Var(kind=Kind.SCALAR | Kind.FIELD):
            return Scalar
        case types.FloatType():
            return _Float
        case Var() | Foreign() | types.ActionType() | types.TypeType():
            return object
        case types.ListType():
            return _CONTAINERS.get(t.listing, object)
        case types.DictType():
            return _CONTAINERS[t.lookup]
        case types.SetType():
            return frozenset if t.frozen else Set
        case types.OptionType():
            return (type(None), class_of(t.value))
        case types.UnionType():
            return tuple(map(class_of, t.members))
        case StructureType() | types.EnumType():
            return t.cls
        case types.NumbersType(types.FloatType()) | types.FixedFormat():
            return _FloatFormat
        case types.NumbersType():
            return Numbers
        case types.IndexType():
            return int
        case types.VecType():
            return Vec
        case types.MatType():
            return Mat
        case types.TupleType():
            return tuple
        case types.FunctionType():
            return Callable
        case types.DomainType():
            return InfiniteDomain
    assert_never(t)


def _loose(t: Type) -> Any:
    """t as typeguard reads it, where a bool is an int and no variable has a size."""
    generic: Any = {Listing.LIST: list, Listing.SEQUENCE: Sequence}
    inner = tuple(map(_loose, parts(t)))
    match t:
        case Foreign(annotation):
            return annotation
        case types.OptionType(value):
            return None if t == NONE else typing.Optional[_loose(value)]  # noqa: UP045
        case types.UnionType():
            return reduce(operator.or_, inner)
        case Basic.STATEMENT:
            return Prop
        case types.ListType(_, Listing.TUPLE) | types.TupleType():
            return GenericAlias(tuple, inner + (...,) * isinstance(t, types.ListType))
        case types.ListType(_, listing) if listing in generic:
            return generic[listing][inner]
        case types.SetType():
            return GenericAlias(class_of(t), inner)
        case types.DictType(lookup=DictKind.DICT):
            return GenericAlias(Mapping, inner)
    return class_of(t)


def _container(t: Type) -> Matcher:
    """The plainest values are passed at once, and typeguard judges all else but sizes."""
    cls, annotation = class_of(t), _loose(t)
    plain = {class_of(p) for p in parts(t) if isinstance(p, Basic | StructureType | types.EnumType)}

    sized = [(k, class_of(p), matcher(p)) for k, p in enumerate(parts(t)) if _has_sizes(p)]

    def check(value: Any, match: Match) -> None:
        if isinstance(t, types.OptionType | types.UnionType):
            fits = type(value) in plain or (value is None and isinstance(t, types.OptionType))
        else:
            fits = cls is list and isinstance(value, list) and {*map(type, value)} <= plain
        if not fits:
            check_foreign(annotation, value, match, t)
        for k, member, check_part in sized:
            if not isinstance(t, types.OptionType | types.UnionType):
                _each(repeat(check_part), value.values() if k else value, match)
            elif value is not None and isinstance(value, member):
                check_part(value, match)

    return check


def _held(item: Type) -> Matcher:
    """An iterator is not looked into, since that would use it up."""
    check_item = matcher(item)

    def check(value: Any, match: Match) -> None:
        if isinstance(value, Collection):
            _each(repeat(check_item), value, match)

    return check


def _foreign(annotation: Any) -> Matcher:
    """typeguard judges all but the sizes in a union, a named tuple or a collection."""
    head, inner = typing.get_origin(annotation), _foreign_parts(annotation)
    is_sized = any(map(_has_sizes, inner))

    def check(value: Any, match: Match) -> None:
        check_foreign(annotation, value, match)
        if not is_sized:
            return
        if head in _UNIONS:
            fitting = [t for t in inner if not isinstance(t, Foreign) and _is_a(value, t)]
            if len(fitting) == 1:
                matcher(fitting[0])(value, match)
        elif hasattr(head, "_fields"):
            _each(map(matcher, inner), value, match)
        else:
            _held(inner[-1])(value.values() if isinstance(value, Mapping) else value, match)

    return check


def _is_a(value: object, t: Type) -> bool:
    return class_of(t) is not object and isinstance(value, class_of(t))


def _foreign_parts(annotation: Any) -> tuple[Type, ...]:
    head, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if head is not None and hasattr(head, "_fields"):
        given = dict(zip(head.__parameters__, arguments, strict=True))
        fields = head.__annotations__.values()
        return tuple(types.type_of(types.with_arguments(each, given)) for each in fields)
    is_standard = getattr(head, "__module__", "") in ("collections", "collections.abc")
    if head in _UNIONS or (is_standard and issubclass(cast(type, head), Collection)):
        return tuple(map(types.type_of, arguments))
    return ()


def _has_sizes(t: Type) -> bool:
    """Whether t says something of sizes or number systems, which typeguard cannot see."""
    return any(
        isinstance(part, types.VecType | types.MatType | types.IndexType)
        or (isinstance(part, Var) and part.kind not in (Kind.ANY, Kind.FORMAT))
        or (isinstance(part, StructureType) and bool(part.arguments))
        or (isinstance(part, Foreign) and any(map(_has_sizes, _foreign_parts(part.annotation))))
        for part in within(t)
    )


def check_foreign(annotation: Any, value: object, match: Match, t: Type | None = None) -> None:
    """Have typeguard check a value, every item of a collection included."""
    if annotation is type(value) or annotation is object:
        return
    from typeguard import CollectionCheckStrategy, TypeCheckError, check_type

    try:
        check_type(value, annotation, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
    except TypeCheckError as error:
        wrong = match.mistyped(t or Foreign(annotation), value)
        raise ArgumentError(f"{wrong}: {error}") from error


def _instance(t: Type, cls: Any, then: Matcher | None = None) -> Matcher:
    def check(value: Any, match: Match) -> None:
        if not isinstance(value, cls) or (cls is int and isinstance(value, bool)):
            raise match.mistyped(t, value)
        if then:
            then(value, match)

    return check


def format_key(t: Type) -> str:
    """The name under which a format variable is bound, which no ``TypeVar`` has."""
    return f"format {describe(t)}"


def _format(t: Type, format_of: Callable[[Any], object]) -> Matcher:
    """The first float names its variable's format. Python lets the others be in any."""
    key = format_key(t)

    def check(value: Any, match: Match) -> None:
        match.bound.setdefault(key, (format_of(value), match.place))

    return check


class _Primitive(ABC):  # noqa: B024
    """Stands for ``Float`` and ``FloatFormat``, which import this module."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        marked = any(isinstance(mark_of(home), PrimitiveMark) for home in other.__mro__)
        return marked and issubclass(other, Numbers) == (cls is _FloatFormat)


_Float, _FloatFormat = (type(name, (_Primitive,), {}) for name in ("Float", "FloatFormat"))


def _matrix(t: types.MatType) -> Matcher:
    rows, columns = dimension_matcher(t.rows), dimension_matcher(t.columns)
    system = _system(t.entry)

    def check(value: Mat[Any, Any, Any], match: Match) -> None:
        rows(value.rows, match)
        columns(value.columns, match)
        system(value.numbers, match)

    return check


def _items(t: types.TupleType | types.ListType) -> Matcher:
    checks = [matcher(part) for part in parts(t)]

    def check(value: tuple[Any, ...], match: Match) -> None:
        each = checks if isinstance(t, types.TupleType) else checks * len(value)
        if len(each) != len(value):
            raise match.mistyped(t, value)
        _each(each, value, match)

    return check


def _each(checks: Iterable[Matcher], items: Iterable[object], match: Match) -> None:
    whole = match.place
    for i, (check, item) in enumerate(zip(checks, items, strict=False)):
        match.place = f"{whole}[{i}]"
        check(item, match)
    match.place = whole


def _vector(dim: Type, entry: Type) -> Matcher:
    check_dim, check_entry = dimension_matcher(dim), matcher(entry)
    # A vector holds numbers of one system, so there its first entry speaks for the rest.
    uniform = entry in (RATIONAL, ANYTHING) or (isinstance(entry, Var) and not is_dimension(entry))

    def check(value: Vec[Any, Any], match: Match) -> None:
        check_dim(value.dim, match)
        if uniform:
            check_entry(value.entries[0], match)
        else:
            _each(repeat(check_entry), value.entries, match)

    return check


def _scalar(t: Var) -> Matcher:
    system = _system(t)

    def check(value: object, match: Match) -> None:
        numbers = find_numbers(value)
        if numbers is None:
            raise ArgumentError(
                f"{match.owner}: {match.place} holds {value!r:.60} ({type(value).__name__}), which "
                "belongs to no number system; convert it with RATIONALS(…), vector(…) or matrix(…)"
            )
        system(numbers, match)

    return check


def _system(t: Type) -> Matcher:
    """Match a number system against the type of its scalars."""
    if not isinstance(t, Var):
        return lambda numbers, match: matcher(t)(numbers(0), match)

    def check(numbers: Numbers[Any], match: Match) -> None:
        first, place = match.bound.setdefault(t.name, (numbers, match.place))
        if first is not numbers and first != numbers:
            raise NumberSystemError(
                f"{match.owner}: {place} is in {first.name} but {match.place} is in "
                f"{numbers.name}; convert one of them"
            )

    return check


def _structure(t: StructureType) -> Matcher:
    checks = [
        dimension_matcher(arg) if own.kind is Kind.DIMENSION else _system(arg)
        for own, arg in zip(parameters_of(t.cls), t.arguments, strict=True)
    ]

    def check(value: object, match: Match) -> None:
        bindings = _bindings(value)
        for arg, check_arg in zip(_seen_as(type(value), t.cls), checks, strict=False):
            if (bound := _evaluate(arg, bindings)) is not None:
                check_arg(bound, match)

    return check


def match_fields(instance: object, cls: type) -> Match:
    """Check an instance's fields against the annotations that ``cls`` gives them."""
    match = Match(type(instance).__name__)
    for match.place, t in fields_of(cls).items():
        matcher(t)(getattr(instance, match.place), match)
    match.finish()
    return match


def bind(instance: object) -> dict[str, Any]:
    """Check a structure's fields, and give the dimension or system of each of its variables."""
    bound = match_fields(instance, type(instance)).bound
    bindings = {name: value for name, (value, _) in bound.items()}
    if hasattr(instance, "__dict__"):
        vars(instance)[BINDINGS] = bindings
    return bindings


def _bindings(instance: object) -> dict[str, Any]:
    """A structure with slots has nowhere to keep them, and a plain dataclass has none."""
    bindings: dict[str, Any] | None = getattr(instance, BINDINGS, None)
    if bindings is not None:
        return bindings
    return bind(instance) if is_marked_structure(type(instance)) else {}


def type_argument(structure: object, ancestor: type, variable: str) -> Any:
    """The dimension or number system that an instance gives to a type variable of ``ancestor``."""
    names = [own.name for own in parameters_of(ancestor)]
    seen_as = _seen_as(type(structure), ancestor)[names.index(variable)]
    value = _evaluate(seen_as, _bindings(structure))
    if value is None:
        raise ArgumentError(
            f"the fields of {type(structure).__name__} do not fix {variable} of "
            f"{ancestor.__name__}; mark it @definition, and give it a field of that type"
        )
    return value


@memo
def _seen_as(cls: type, ancestor: type) -> tuple[Type, ...]:
    found = as_ancestor(own_type(cls), ancestor)
    return found.arguments if found else ()


def _evaluate(t: Type, bindings: dict[str, Any]) -> Any:
    """The dimension or number system that t stands for, if the bindings fix it."""
    if isinstance(t, Var):
        return bindings.get(t.name)
    if t == RATIONAL:
        return find_numbers(Fraction())
    if isinstance(t, types.DimType):
        operands = [_evaluate(operand, bindings) for operand in t.operands]
        return None if any(x is None for x in operands) else t.cls(*operands)
    return None
