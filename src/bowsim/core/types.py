"""The closed set of types. Run-time checks, strategies and the compiler all read annotations here.

Match on a ``Type`` and end with ``assert_never``, and mypy names every case that is missed.
"""

from __future__ import annotations

import collections.abc
import dataclasses
import operator
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, Flag
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias, TypeVar, assert_never

from typing_extensions import TypeAliasType

from bowsim.core.dims import Dim, Index, One, Pow, Prod, Succ, Sum
from bowsim.core.marks import PrimitiveMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Field, Numbers, Scalar
from bowsim.core.statements import InfiniteDomain, Statement
from bowsim.core.vectors import Vec


class Basic(Enum):
    """The types that have no parts. No annotation gives the last four."""

    INT = "int"
    BOOL = "bool"
    RATIONAL = "Fraction"
    TEXT = "str"
    STATEMENT = "Statement"
    PROPOSITION = "a condition"  # a bool that Lean has as a decidable Prop, and does not store
    EXACT = "int | Fraction"  # as a sum of Fractions that may be empty
    NEVER = "Never"  # the items of [], until something says what they are
    REFUSED = "…"  # of an expression that was refused


class Kind(Enum):
    """What a type variable ranges over."""

    DIMENSION = "dimension"
    SCALAR = "scalar"
    FIELD = "field"
    FORMAT = "format"
    ANY = "any"


class Listing(Enum):
    """The classes whose values Lean has as lists."""

    TUPLE = "tuple"
    LIST = "list"
    RANGE = "range"
    ITERABLE = "Iterable"
    DEQUE = "deque"
    SEQUENCE = "Sequence"  # which is only read
    BYTES = "bytes"
    UNORDERED = "the items of a set"  # no annotation gives it


class DictKind(Enum):
    """The classes of dictionaries, which differ in what a missing key gives."""

    DICT = "dict"
    COUNTER = "Counter"
    DEFAULTDICT = "defaultdict"


@dataclass(frozen=True)
class Var:
    """A type variable. A tag class is one too: a dimension that is fixed within a signature."""

    name: str
    kind: Kind
    tag: type[Dim] | None = None


@dataclass(frozen=True)
class FixedSize:
    """A dimension of one size."""

    size: int


@dataclass(frozen=True)
class DimType:
    """``One``, or ``Succ``, ``Sum``, ``Prod`` or ``Pow`` of dimensions."""

    cls: type[Dim]
    operands: tuple[Type, ...] = ()


@dataclass(frozen=True)
class FixedFormat:
    """The float format F(p, q)."""

    p: int
    q: int


@dataclass(frozen=True)
class FloatType:
    """``Float``, in a format that is a variable or is fixed."""

    format: Type


@dataclass(frozen=True)
class NumbersType:
    """``Numbers[S]``. A ``FloatFormat`` is the number system of its floats."""

    scalar: Type


@dataclass(frozen=True)
class IndexType:
    """``Index[N]``."""

    dimension: Type


@dataclass(frozen=True)
class VecType:
    """``Vec[N, T]``."""

    dimension: Type
    entry: Type


@dataclass(frozen=True)
class MatType:
    """``Mat[N, D, S]``."""

    rows: Type
    columns: Type
    entry: Type


@dataclass(frozen=True)
class TupleType:
    """A tuple of fixed length."""

    items: tuple[Type, ...]


@dataclass(frozen=True)
class ListType:
    """Any number of items of one type, in order."""

    item: Type
    listing: Listing


@dataclass(frozen=True)
class SetType:
    """``set[T]`` or ``frozenset[T]``."""

    item: Type
    frozen: bool


@dataclass(frozen=True)
class DictType:
    """``dict[K, V]``, or one of its kin."""

    key: Type
    value: Type
    lookup: DictKind
    default: int | str | None = None
    """What a defaultdict gives for a missing key, unless that is the empty value of its type."""


@dataclass(frozen=True)
class OptionType:
    """``T | None``."""

    value: Type


@dataclass(frozen=True)
class EnumType:
    """An ``Enum``."""

    cls: type[Enum]


@dataclass(frozen=True)
class UnionType:
    """Two or more dataclasses or basic types, in the order that ``union_of`` gives them."""

    members: tuple[Type, ...]


@dataclass(frozen=True)
class ActionType:
    """Lean's ``Py T``: a run that returns, raises or does not end. No annotation gives it."""

    result: Type


@dataclass(frozen=True)
class FunctionType:
    """``Callable[[A, B], C]``."""

    inputs: tuple[Type, ...]
    output: Type


@dataclass(frozen=True)
class StructureType:
    """A dataclass, on an argument for each of its type variables."""

    cls: type[Any]
    arguments: tuple[Type, ...] = ()


@dataclass(frozen=True)
class TypeType:
    """``type[T]``."""

    instance: Type


@dataclass(frozen=True)
class DomainType:
    """``InfiniteDomain[T]``: infinitely many values, for ``forall`` and ``exists``."""

    item: Type


@dataclass(frozen=True)
class Foreign:
    """An annotation outside the exportable subset, which typeguard checks."""

    annotation: Any = dataclasses.field(hash=False)  # metadata in it may be unhashable


Type: TypeAlias = (
    Basic
    | Var
    | FixedSize
    | DimType
    | FixedFormat
    | FloatType
    | NumbersType
    | IndexType
    | VecType
    | MatType
    | TupleType
    | ListType
    | SetType
    | DictType
    | OptionType
    | EnumType
    | UnionType
    | ActionType
    | FunctionType
    | StructureType
    | TypeType
    | DomainType
    | Foreign
)

INT, BOOL, RATIONAL, TEXT, STATEMENT, PROPOSITION, EXACT, NEVER, REFUSED = Basic
NONE = OptionType(NEVER)
ANYTHING = Foreign(Any)
ANY_DIMENSION = Var("Dim", Kind.DIMENSION, Dim)
FORMAT = Var("F", Kind.FORMAT)
"""The format of a plain ``Float`` or ``FloatFormat``. ``Annotated[Float, "G"]`` is in another."""

DIMENSION_CLASSES = (One, Succ, Sum, Prod, Pow)
BASIC_CLASSES: dict[type, Basic] = {
    int: INT,
    bool: BOOL,
    Fraction: RATIONAL,
    str: TEXT,
    Statement: STATEMENT,
}
_GENERIC: dict[object, Callable[..., Type]] = {
    Vec: VecType,
    Mat: MatType,
    Numbers: NumbersType,
    InfiniteDomain: DomainType,
}
# Each collection, with the number of its type arguments.
_COLLECTIONS: dict[object, tuple[int, Callable[..., Type]]] = {
    list: (1, lambda item: ListType(item, Listing.LIST)),
    range: (0, lambda: ListType(INT, Listing.RANGE)),
    bytes: (0, lambda: ListType(INT, Listing.BYTES)),
    collections.deque: (1, lambda item: ListType(item, Listing.DEQUE)),
    collections.abc.Sequence: (1, lambda item: ListType(item, Listing.SEQUENCE)),
    set: (1, lambda item: SetType(item, frozen=False)),
    frozenset: (1, lambda item: SetType(item, frozen=True)),
    collections.abc.Set: (1, lambda item: SetType(item, frozen=False)),
    dict: (2, lambda key, value: DictType(key, value, DictKind.DICT)),
    collections.abc.Mapping: (2, lambda key, value: DictType(key, value, DictKind.DICT)),
    collections.Counter: (1, lambda key: DictType(key, INT, DictKind.COUNTER)),
    collections.defaultdict: (2, lambda key, value: DictType(key, value, DictKind.DEFAULTDICT)),
}
_ALIASES = (TypeAliasType, getattr(typing, "TypeAliasType", TypeAliasType))


def type_of(annotation: Any, format: Var = FORMAT, _inside: tuple[Any, ...] = ()) -> Type:
    """The type of an evaluated annotation, with its floats in ``format`` unless it says so."""
    if isinstance(annotation, TypeVar):
        return Var(annotation.__name__, _kind(annotation.__bound__))
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if head is typing.Annotated:
        named = (Var(x, Kind.FORMAT) for x in args[1:] if isinstance(x, str) and x.isidentifier())
        return type_of(args[0], next(named, format), _inside)
    if (meaning := spelled_out(annotation)) is not annotation:
        if head in _inside and head in _aliases_in(getattr(head, "__value__", None), set()):
            return Foreign(annotation)
        return type_of(meaning, format, (*_inside, head))

    def each(annotations: collections.abc.Iterable[Any]) -> tuple[Type, ...]:
        return tuple(type_of(x, format, _inside) for x in annotations)

    if head is None or head is types.NoneType:
        return NONE
    if head is Index and args:
        return IndexType(*each(args))
    if head in (types.UnionType, typing.Union):
        if union := union_of(each(args)):
            return union
        present = tuple(x for x in args if x is not types.NoneType)
        foreign = Foreign(
            reduce(operator.or_, present) if head is types.UnionType else head[present]
        )
        return foreign if present == args else OptionType(foreign)
    if head is tuple and annotation not in (tuple, typing.Tuple):  # noqa: UP006
        uniform = args[-1:] == (Ellipsis,)
        return ListType(each(args[:1])[0], Listing.TUPLE) if uniform else TupleType(each(args))
    if head in (collections.abc.Iterable, collections.abc.Iterator) and args:
        return ListType(each(args)[0], Listing.ITERABLE)
    if head is collections.abc.Callable and args and isinstance(args[0], list):
        return FunctionType(each(args[0]), *each(args[1:]))
    if head is type and args:
        return TypeType(*each(args))
    if not isinstance(head, type):
        return Foreign(annotation)
    if head in _COLLECTIONS:
        count, collection = _COLLECTIONS[head]
        fits = len(args) in (0, count)
        return collection(*each(args or (Any,) * count)) if fits else Foreign(annotation)
    if issubclass(head, Enum):  # flags combine, and so are more than their members
        return Foreign(annotation) if issubclass(head, Flag) else EnumType(head)
    arguments = each(args) or (ANYTHING,) * len(parameters_of(head))
    if issubclass(head, Dim):
        built = head in DIMENSION_CLASSES
        return DimType(head, arguments) if built else Var(head.__name__, Kind.DIMENSION, head)
    if isinstance(mark_of(head), PrimitiveMark):  # Float and FloatFormat, which import this
        return NumbersType(FloatType(format)) if issubclass(head, Numbers) else FloatType(format)
    if make := _GENERIC.get(head):
        return make(*arguments)
    if issubclass(head, Vec):
        bases = vars(head).get("__orig_bases__", head.__bases__)
        parent = next(t for t in each(bases) if isinstance(t, VecType))
        return substitute(parent, dict(zip(parameters_of(head), arguments, strict=True)))
    if dataclasses.is_dataclass(head) and head not in BASIC_CLASSES:
        return StructureType(head, arguments)
    return BASIC_CLASSES.get(head) or Foreign(annotation)


def spelled_out(annotation: Any) -> Any:
    """What an alias, a ``NewType``, ``Final`` or ``InitVar`` stands for. Any other is itself."""
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if isinstance(head, _ALIASES) and head is not Index:
        return with_arguments(head.__value__, dict(zip(head.__type_params__, args, strict=False)))
    if isinstance(annotation, dataclasses.InitVar):
        return annotation.type
    if head is typing.Final and args:
        return args[0]
    return annotation.__supertype__ if isinstance(annotation, typing.NewType) else annotation


def with_arguments(annotation: Any, arguments: Mapping[Any, Any]) -> Any:
    """An annotation with these values for its type variables, and ``Any`` for the rest."""
    if isinstance(annotation, TypeVar):
        return arguments.get(annotation, Any)
    variables = getattr(annotation, "__parameters__", ()) if typing.get_args(annotation) else ()
    return annotation[tuple(arguments.get(v, Any) for v in variables)] if variables else annotation


def union_of(alternatives: collections.abc.Iterable[Type]) -> Type | None:
    """The type that is any of these, or None if they are too unlike to have one."""
    members: set[Type] = set()
    optional, waiting = False, list(alternatives)
    while waiting:
        t = waiting.pop()
        optional |= isinstance(t, OptionType)
        if isinstance(t, OptionType | UnionType):
            waiting += parts(t)
        else:
            members.add(t)
    members -= {NEVER, BOOL} if STATEMENT in members else {NEVER}
    if len(members) > 1 and not all(isinstance(t, Basic | StructureType) for t in members):
        return None
    ordered = sorted(members, key=lambda t: (describe(t), repr(t))) or [NEVER]
    whole = UnionType(tuple(ordered)) if len(ordered) > 1 else ordered[0]
    return OptionType(whole) if optional else whole


def parameters_of(cls: type) -> tuple[Var, ...]:
    """The type variables of a generic class."""
    return tuple(Var(v.__name__, _kind(v.__bound__)) for v in getattr(cls, "__parameters__", ()))


def is_dimension(t: Type) -> bool:
    """Whether the values of t are dimensions."""
    return isinstance(t, FixedSize | DimType) or (isinstance(t, Var) and t.kind is Kind.DIMENSION)


def parts(t: Type) -> tuple[Type, ...]:
    """The types that t is built from, from left to right."""
    found: list[Type] = []
    for value in () if isinstance(t, Basic | Var | Foreign) else vars(t).values():
        found += value if isinstance(value, tuple) else [value] * isinstance(value, _TYPES)
    return tuple(found)


def map_parts(t: Type, change: Callable[[Type], Type]) -> Type:
    """t with each of its parts changed."""
    if isinstance(t, Basic | Var | Foreign):
        return t

    def changed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(change, value))
        return change(value) if isinstance(value, _TYPES) else value

    return type(t)(*map(changed, vars(t).values()))


def within(t: Type) -> Iterator[Type]:
    """t and every type in it, from left to right."""
    yield t
    for part in parts(t):
        yield from within(part)


def variables_in(t: Type) -> Iterator[Var]:
    """The variables of t from left to right, with repeats."""
    return (part for part in within(t) if isinstance(part, Var))


def substitute(t: Type, bindings: Mapping[Var, Type]) -> Type:
    """t with its variables replaced, all at once."""
    if isinstance(t, Var):
        return bindings.get(t, t)
    return map_parts(t, lambda part: substitute(part, bindings))


def bindings_of(t: StructureType) -> dict[Var, Type]:
    """What t makes of each type variable of its class."""
    return dict(zip(parameters_of(t.cls), t.arguments, strict=False))


def as_ancestor(t: StructureType, ancestor: type) -> StructureType | None:
    """A subclass's type as the type of ``ancestor`` that it is, or None if it is not one."""
    if t.cls is ancestor:
        return t
    if not issubclass(t.cls, ancestor):
        return None
    for base in vars(t.cls).get("__orig_bases__", t.cls.__bases__):
        parent = substitute(type_of(base), bindings_of(t))
        if isinstance(parent, StructureType) and (found := as_ancestor(parent, ancestor)):
            return found
    return None


def describe(t: Type) -> str:
    """t as Python would spell it."""

    def applied(name: str) -> str:
        bare = all(part in (ANYTHING, NEVER) for part in parts(t))
        return name if bare else f"{name}[{', '.join(map(describe, parts(t)))}]"

    match t:
        case Basic():
            return "bool" if t is PROPOSITION else t.value
        case Var():
            return t.name
        case FixedSize():
            return str(t.size)
        case FixedFormat():
            return f"p{t.p}q{t.q}"
        case FloatType():
            return "Float" if t.format == FORMAT else f"Float in {describe(t.format)}"
        case NumbersType():
            return "FloatFormat" if isinstance(t.scalar, FloatType) else applied("Numbers")
        case DimType() | StructureType() | EnumType():
            return applied(t.cls.__name__)
        case IndexType() | VecType() | MatType() | DomainType():
            return applied(type(t).__name__.removesuffix("Type"))
        case TupleType() | TypeType():
            return applied(type(t).__name__.removesuffix("Type").lower())
        case ListType(item, Listing.TUPLE):
            return f"tuple[{describe(item)}, ...]"
        case ListType(_, Listing.RANGE | Listing.BYTES | Listing.UNORDERED):
            return t.listing.value
        case ListType():
            return applied(t.listing.value)
        case SetType():
            return applied("frozenset" if t.frozen else "set")
        case DictType(key, _, DictKind.COUNTER):
            return f"Counter[{describe(key)}]"
        case DictType():
            return applied(t.lookup.value)
        case OptionType():
            return "None" if t == NONE else f"{describe(t.value)} | None"
        case UnionType():
            return " | ".join(map(describe, t.members))
        case ActionType():
            return describe(t.result)
        case FunctionType():
            return f"Callable[[{', '.join(map(describe, t.inputs))}], {describe(t.output)}]"
        case Foreign(annotation):
            plain = isinstance(annotation, type) and not typing.get_args(annotation)
            return str(annotation.__name__ if plain else annotation).removeprefix("typing.")
    assert_never(t)


_TYPES = typing.get_args(Type)


def _aliases_in(annotation: Any, found: set[Any]) -> set[Any]:
    """The aliases that an annotation leads to. One that leads to itself is recursive."""
    head = typing.get_origin(annotation) or annotation
    if isinstance(head, _ALIASES) and head not in found:
        found.add(head)
        _aliases_in(head.__value__, found)
    for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        _aliases_in(argument, found)
    return found


def _kind(bound: Any) -> Kind:
    if isinstance(bound, typing.ForwardRef):
        bound = {"Dim": Dim, "Scalar": Scalar, "Field": Field}.get(bound.__forward_arg__)
    if bound is Scalar:
        return Kind.SCALAR
    if bound is Field:
        return Kind.FIELD
    return Kind.DIMENSION if isinstance(bound, type) and issubclass(bound, Dim) else Kind.ANY
