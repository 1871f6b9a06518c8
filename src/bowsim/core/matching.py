"""Matching values against types at run time, so that each variable takes one size or system."""

from __future__ import annotations

import operator
import typing
from abc import ABC
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from functools import reduce
from itertools import repeat
from types import GenericAlias
from typing import Any, assert_never

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, NumberSystemError
from bowsim.core.marks import DefinitionMark, PrimitiveMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.memo import memo
from bowsim.core.scalars import Numbers, Scalar, find_numbers
from bowsim.core.signatures import fields_of, own_type
from bowsim.core.sizes import Match, Matcher, dimension_matcher
from bowsim.core.statements import Domain, Prop, Statement
from bowsim.core.types import (
    ANYTHING,
    BASIC_CLASSES,
    NONE,
    RATIONAL,
    STATEMENT,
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
    Lookup,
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
    as_ancestor,
    describe,
    is_dimension,
    parameters_of,
    parts,
)
from bowsim.core.vectors import Vec

_BINDINGS = "_bowsim_bindings"
_BASIC: dict[Basic, Any] = {t: cls for cls, t in BASIC_CLASSES.items()}
_BASIC |= {STATEMENT: (bool, Statement), Basic.NEVER: ()}
_CONTAINERS: dict[Listing | Lookup, Any] = {
    Listing.TUPLE: tuple,
    Listing.LIST: list,
    Listing.RANGE: range,
    Listing.DEQUE: deque,
    Listing.SEQUENCE: Sequence,
    Listing.BYTES: bytes,
    Lookup.DICT: Mapping,
    Lookup.COUNTER: Counter,
    Lookup.DEFAULTDICT: defaultdict,
}


@memo
def matcher(t: Type) -> Matcher:
    """A function that raises unless a value has type t, and binds t's variables."""
    match t:
        case Foreign(annotation) if t != ANYTHING:
            return lambda value, match: check_foreign(annotation, value, match, t)
        case Foreign() | Var(kind=Kind.ANY) | TypeType() | ListType(_, Listing.ITERABLE):
            return lambda value, match: None
        case Var(kind=Kind.DIMENSION) | DimType() | FixedSize():
            return _instance(t, Dim, dimension_matcher(t))
        case Var():
            return _scalar(t)
        case Basic():
            return _instance(t, class_of(t))
        case FloatType(format):
            return _instance(t, _Float, _format(format, lambda x: x.numbers))
        case NumbersType(FloatType(format)):
            return _instance(t, _FloatFormat, _format(format, lambda F: F))
        case NumbersType():
            return _instance(t, Numbers, _system(t.scalar))
        case IndexType(dimension):
            return _instance(t, int, lambda i, m: m.pending.append((dimension, i, m.place)))
        case VecType():
            return _instance(t, Vec, _vector(t.dimension, t.entry))
        case MatType():
            return _instance(t, Mat, _matrix(t))
        case TupleType() | ListType(_, Listing.TUPLE):
            return _instance(t, tuple, _items(t))
        case ListType() | SetType() | DictType() | OptionType() | UnionType():
            return _container(t)
        case FunctionType() | EnumType() | ActionType() | DomainType() | FixedFormat():
            return _instance(t, class_of(t))
        case StructureType():
            return _instance(t, t.cls, _structure(t))
    assert_never(t)


def class_of(t: Type) -> Any:
    """The class of the values of type t."""
    match t:
        case Basic():
            return _BASIC.get(t, object)
        case Var(kind=Kind.DIMENSION) | DimType() | FixedSize():
            return Dim
        case Var(kind=Kind.SCALAR | Kind.FIELD):
            return Scalar
        case FloatType():
            return _Float
        case Var() | Foreign() | ActionType() | TypeType():
            return object
        case ListType():
            return _CONTAINERS.get(t.listing, object)
        case DictType():
            return _CONTAINERS[t.lookup]
        case SetType():
            return frozenset if t.frozen else Set
        case OptionType():
            return (type(None), class_of(t.value))
        case UnionType():
            return tuple(map(class_of, t.members))
        case StructureType() | EnumType():
            return t.cls
        case NumbersType(FloatType()) | FixedFormat():
            return _FloatFormat
        case NumbersType():
            return Numbers
        case IndexType():
            return int
        case VecType():
            return Vec
        case MatType():
            return Mat
        case TupleType():
            return tuple
        case FunctionType():
            return Callable
        case DomainType():
            return Domain
    assert_never(t)


def _loose(t: Type) -> Any:
    """t as typeguard reads it, where a bool is an int and no variable has a size."""
    generic: Any = {Listing.LIST: list, Listing.SEQUENCE: Sequence}
    inner = tuple(map(_loose, parts(t)))
    match t:
        case Foreign(annotation):
            return annotation
        case OptionType(value):
            return None if t == NONE else typing.Optional[_loose(value)]  # noqa: UP045
        case UnionType():
            return reduce(operator.or_, inner)
        case Basic.STATEMENT:
            return Prop
        case ListType(_, Listing.TUPLE) | TupleType():
            return GenericAlias(tuple, inner + (...,) * isinstance(t, ListType))
        case ListType(_, listing) if listing in generic:
            return generic[listing][inner]
        case SetType():
            return GenericAlias(class_of(t), inner)
        case DictType(lookup=Lookup.DICT):
            return GenericAlias(Mapping, inner)
    return class_of(t)


def _container(t: Type) -> Matcher:
    """The plainest values are passed at once, and typeguard judges the rest."""
    cls, annotation = class_of(t), _loose(t)
    plain = {class_of(p) for p in parts(t) if isinstance(p, Basic | StructureType | EnumType)}

    def check(value: Any, match: Match) -> None:
        if isinstance(t, OptionType | UnionType):
            fits = type(value) in plain or (value is None and isinstance(t, OptionType))
        else:
            fits = cls is list and isinstance(value, list) and {*map(type, value)} <= plain
        if not fits:
            check_foreign(annotation, value, match, t)

    return check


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


def _matrix(t: MatType) -> Matcher:
    rows, columns = dimension_matcher(t.rows), dimension_matcher(t.columns)
    system = _system(t.entry)

    def check(value: Mat[Any, Any, Any], match: Match) -> None:
        rows(value.rows, match)
        columns(value.columns, match)
        system(value.numbers, match)

    return check


def _items(t: TupleType | ListType) -> Matcher:
    checks = [matcher(part) for part in parts(t)]

    def check(value: tuple[Any, ...], match: Match) -> None:
        each = checks if isinstance(t, TupleType) else checks * len(value)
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


def bind(instance: object) -> dict[str, Any]:
    """Check a structure's fields, and give the dimension or system of each of its variables."""
    match = Match(type(instance).__name__)
    for match.place, t in fields_of(type(instance)).items():
        matcher(t)(getattr(instance, match.place), match)
    match.finish()
    bindings = {name: value for name, (value, _) in match.bound.items()}
    if hasattr(instance, "__dict__"):
        vars(instance)[_BINDINGS] = bindings
    return bindings


def _bindings(instance: object) -> dict[str, Any]:
    """A structure with slots has nowhere to keep them, and a plain dataclass has none."""
    bindings: dict[str, Any] | None = getattr(instance, _BINDINGS, None)
    if bindings is not None:
        return bindings
    return bind(instance) if is_marked_structure(type(instance)) else {}


def is_marked_structure(cls: type) -> bool:
    """Whether ``cls`` is, or extends, a dataclass that is marked ``@definition``."""
    return any(isinstance(mark_of(home), DefinitionMark) for home in cls.__mro__)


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
    if isinstance(t, DimType):
        operands = [_evaluate(operand, bindings) for operand in t.operands]
        return None if any(x is None for x in operands) else t.cls(*operands)
    return None
