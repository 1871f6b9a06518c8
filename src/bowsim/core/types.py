"""Annotations as small trees. Run-time checks, the translator and strategies all read these."""

from __future__ import annotations

import collections.abc
import dataclasses
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from types import UnionType
from typing import Any, TypeAlias, TypeVar

from bowsim.core.dims import Dim, Index, One, Pow, Prod, Succ, Sum
from bowsim.core.marks import PrimitiveMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Field, Numbers, Scalar
from bowsim.core.statements import Domain, Statement
from bowsim.core.vectors import Vec


class Kind(Enum):
    """What a type variable ranges over."""

    DIMENSION = "dimension"
    SCALAR = "scalar"
    FIELD = "field"
    FORMAT = "format"
    ANY = "any"


@dataclass(frozen=True)
class Var:
    """A type variable. A tag class is one too: a dimension that is fixed within a signature."""

    name: str
    kind: Kind
    tag: type[Dim] | None = None


@dataclass(frozen=True)
class Con:
    """A constructor on arguments. The head is a class, a ``Form``, or a fixed size or format."""

    head: Any
    args: tuple[Type, ...] = ()


@dataclass(frozen=True)
class Foreign:
    """An annotation outside the exportable subset, which typeguard checks."""

    annotation: Any


class Form(Enum):
    """The constructors that no one class stands for."""

    INDEX = "Index"
    SEQUENCE = "tuple[…, ...]"
    ITERABLE = "Iterable"
    FUNCTION = "Callable"  # the parameters, and then the result
    PROPOSITION = "bool"  # a decidable Prop, as opposed to a bool that is stored


Type: TypeAlias = Var | Con | Foreign

INT, BOOL, RATIONAL, TEXT, STATEMENT = map(Con, (int, bool, Fraction, str, Statement))
DIMENSION_HEADS = (One, Succ, Sum, Prod, Pow)
ANY_DIMENSION = Var("Dim", Kind.DIMENSION, Dim)
ANYTHING = Foreign(Any)
_PLAIN = (int, bool, Fraction, str, Statement, Mat, Numbers, Domain, *DIMENSION_HEADS)


def type_of(annotation: Any) -> Type:
    """The tree of an evaluated annotation."""
    if isinstance(annotation, TypeVar):
        return Var(annotation.__name__, _kind(annotation.__bound__))
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if head is typing.Annotated:
        return type_of(args[0])
    if head is Index and args:
        return Con(Form.INDEX, (type_of(args[0]),))
    if head in (UnionType, typing.Union) and set(args) == {bool, Statement}:
        return STATEMENT
    if head is tuple and args:
        if args[-1] is Ellipsis:
            return Con(Form.SEQUENCE, (type_of(args[0]),))
        return Con(tuple, tuple(map(type_of, args)))
    if head in (collections.abc.Iterable, collections.abc.Iterator) and args:
        return Con(Form.ITERABLE, (type_of(args[0]),))
    if head is collections.abc.Callable and args and isinstance(args[0], list):
        return Con(Form.FUNCTION, (*map(type_of, args[0]), type_of(args[1])))
    if head is type and args:
        return Con(type, (type_of(args[0]),))
    if not isinstance(head, type):
        return Foreign(annotation)
    if issubclass(head, Dim) and head not in DIMENSION_HEADS:
        return Var(head.__name__, Kind.DIMENSION, head)
    if head in _PLAIN or dataclasses.is_dataclass(head) or is_primitive_class(head):
        arguments = tuple(map(type_of, args)) or (ANYTHING,) * len(parameters_of(head))
        return Con(Vec if issubclass(head, Vec) else head, arguments)
    return Foreign(annotation)


def parameters_of(cls: type) -> tuple[Var, ...]:
    """The type variables of a generic class."""
    return tuple(Var(v.__name__, _kind(v.__bound__)) for v in getattr(cls, "__parameters__", ()))


def is_primitive_class(cls: object) -> bool:
    """Whether ``cls`` is a class with a hand-written Lean counterpart, as a float format is."""
    return isinstance(cls, type) and isinstance(mark_of(cls), PrimitiveMark)


def is_structure(t: Type) -> bool:
    """Whether t is a dataclass of the mathematics, and none of the core's own."""
    return (
        isinstance(t, Con)
        and isinstance(t.head, type)
        and dataclasses.is_dataclass(t.head)
        and t.head not in (*_PLAIN, Vec)
        and not is_primitive_class(t.head)
    )


def is_dimension(t: Type) -> bool:
    """Whether the values of t are dimensions."""
    if isinstance(t, Var):
        return t.kind is Kind.DIMENSION
    return isinstance(t, Con) and (t.head in DIMENSION_HEADS or isinstance(t.head, int))


def variables_in(t: Type) -> Iterator[Var]:
    """The variables of t from left to right, with repeats."""
    if isinstance(t, Var):
        yield t
    elif isinstance(t, Con):
        for arg in t.args:
            yield from variables_in(arg)


def substitute(t: Type, bindings: Mapping[Var, Type]) -> Type:
    """t with its variables replaced, all at once."""
    if isinstance(t, Con):
        return Con(t.head, tuple(substitute(arg, bindings) for arg in t.args))
    return bindings.get(t, t) if isinstance(t, Var) else t


def as_ancestor(t: Con, ancestor: type) -> Con | None:
    """A subclass's type as the type of ``ancestor`` that it is, or None if it is not one."""
    if t.head is ancestor:
        return t
    if not (isinstance(t.head, type) and issubclass(t.head, ancestor)):
        return None
    bindings = dict(zip(parameters_of(t.head), t.args, strict=False))
    for base in vars(t.head).get("__orig_bases__", t.head.__bases__):
        parent = substitute(type_of(base), bindings)
        if isinstance(parent, Con) and (found := as_ancestor(parent, ancestor)):
            return found
    return None


def describe(t: Type) -> str:
    """t as Python would spell it."""
    if isinstance(t, Var):
        return t.name
    if isinstance(t, Foreign):
        plain = isinstance(t.annotation, type) and not typing.get_args(t.annotation)
        return t.annotation.__name__ if plain else str(t.annotation).removeprefix("typing.")
    args = [] if is_primitive_class(t.head) else [describe(arg) for arg in t.args]
    if t.head is Form.FUNCTION:
        return f"Callable[[{', '.join(args[:-1])}], {args[-1]}]"
    if t.head is Form.SEQUENCE:
        return f"tuple[{args[0]}, ...]"
    name = t.head.value if isinstance(t.head, Form) else getattr(t.head, "__name__", t.head)
    return f"{name}[{', '.join(args)}]" if args else str(name)


def _kind(bound: Any) -> Kind:
    if isinstance(bound, typing.ForwardRef):
        bound = {"Dim": Dim, "Scalar": Scalar, "Field": Field}.get(bound.__forward_arg__)
    if bound is Scalar:
        return Kind.SCALAR
    if bound is Field:
        return Kind.FIELD
    return Kind.DIMENSION if isinstance(bound, type) and issubclass(bound, Dim) else Kind.ANY
