"""The typed signatures of functions and the typed fields of dataclasses."""

import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, TypeAlias, TypeVar, cast

import annotated_types

from bowsim.core.errors import ArgumentError
from bowsim.core.types import (
    ANYTHING,
    DictType,
    FunctionType,
    IndexType,
    Kind,
    ListType,
    MatType,
    SetType,
    StructureType,
    TupleType,
    Type,
    Var,
    VecType,
    as_ancestor,
    bindings_of,
    parameters_of,
    parts,
    spelled_out,
    substitute,
    type_of,
    variables_in,
    with_arguments,
    within,
)

_SCOPE = "__bowsim_scope__"
_Function = TypeVar("_Function", bound=Callable[..., Any])


def memo(function: _Function) -> _Function:
    """``functools.cache``, typed so that it keeps the signature of what it wraps."""
    return cast(_Function, cache(function))


@dataclass(frozen=True)
class Signature:
    """Parameters by name, in order, and the result. A missing annotation is ``ANYTHING``."""

    parameters: dict[str, Type]
    result: Type


class Part(Enum):
    """A step from a collection to each of its parts. The items of a matrix are its entries."""

    ITEMS = "items"
    KEYS = "keys"
    VALUES = "values"


Step: TypeAlias = Part | int | str | Type
"""To a collection's parts, a tuple's place, a field, or a union's or an optional's member."""


@dataclass(frozen=True)
class Constraint:
    """What ``Annotated[int, Ge(0)]`` and its kin say of the values at the end of ``path``."""

    path: tuple[Step, ...]
    operator: str
    bound: Any


_OPERATORS = {
    annotated_types.Gt: (">", "gt"),
    annotated_types.Ge: (">=", "ge"),
    annotated_types.Lt: ("<", "lt"),
    annotated_types.Le: ("<=", "le"),
    annotated_types.MultipleOf: ("multiple of", "multiple_of"),
    annotated_types.MinLen: ("len >=", "min_length"),
    annotated_types.MaxLen: ("len <=", "max_length"),
    annotated_types.Predicate: ("predicate", "func"),
}


def remember_scope(target: object) -> None:
    """Keep the local names where ``target`` is being defined, which its annotations may use."""
    frame: Any = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__name__", "").startswith("bowsim.core."):
        frame = frame.f_back
    if frame is not None and frame.f_locals is not frame.f_globals:
        setattr(target, _SCOPE, dict(frame.f_locals))


@memo
def signature_of(function: Callable[..., Any], owner: type | None = None) -> Signature:
    """The signature of a function, or of a method of ``owner``, whose ``self`` it types."""
    function = inspect.unwrap(function)
    hints = _hints(function, owner)
    names = list(inspect.signature(function).parameters)
    parameters = {name: type_of(hints.get(name, Any)) for name in names}
    result = type_of(hints.get("return", Any))
    if owner is not None and names:
        generic: Any = owner
        own = type_of(generic[generic.__parameters__] if parameters_of(owner) else owner)
        if parameters[names[0]] == ANYTHING:
            parameters[names[0]] = own
        if hints.get("return") is typing.Self:
            result = own
    # ``def f[D](v: Vec[D, Fraction])`` gives D no bound, but its place makes it a dimension.
    fixed = parameters_of(owner) if owner else ()
    sizes = (v for t in (*parameters.values(), result) for v in _dimensions_in(t) if v not in fixed)
    kinds: dict[Var, Type] = {v: Var(v.name, Kind.DIMENSION) for v in sizes if v.kind is Kind.ANY}
    parameters = {name: substitute(t, kinds) for name, t in parameters.items()}
    return Signature(parameters, substitute(result, kinds))


def _dimensions_in(t: Type) -> Iterator[Var]:
    for part in within(t):
        if isinstance(part, VecType | MatType | IndexType):
            for size in parts(part) if isinstance(part, IndexType) else parts(part)[:-1]:
                yield from variables_in(size)


def owner_of(function: Callable[..., Any]) -> type | None:
    """The class of which a function is a method or a property."""
    home: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split(".")[:-1]:
        home = getattr(home, name, None)
    member = vars(home).get(function.__name__) if isinstance(home, type) else None
    return home if getattr(member, "fget", member) is function else None


@memo
def fields_of(cls: type) -> dict[str, Type]:
    """The fields that a dataclass is built from, typed in its own type variables."""
    fields = {}
    for field in dataclasses.fields(cls):
        if field.init:
            home = next(c for c in cls.__mro__ if field.name in inspect.get_annotations(c))
            seen_as = as_ancestor(own_type(cls), home)
            bindings = bindings_of(seen_as) if seen_as else {}
            fields[field.name] = substitute(type_of(_hints(home, home)[field.name]), bindings)
    return fields


@memo
def types_in(*types: Type) -> frozenset[Type]:
    """These types, their parts, and those of their dataclasses' fields, at any depth."""
    found, waiting = set[Type](), list(types)
    while waiting:
        if (t := waiting.pop()) not in found:
            found.add(t)
            waiting += [
                *parts(t),
                *(fields_of(t.cls).values() if isinstance(t, StructureType) else ()),
            ]
    return frozenset(found)


def own_type(cls: type) -> StructureType:
    """A class applied to its own type variables."""
    return StructureType(cls, parameters_of(cls))


@memo
def constraints_of(target: Any, owner: type | None = None) -> dict[str, tuple[Constraint, ...]]:
    """The constraints on each parameter of a function, or field of a dataclass, that has some."""
    if isinstance(target, type):
        hints = {name: _hints(target, target)[name] for name in fields_of(target)}
    else:
        hints = _hints(inspect.unwrap(target), owner)
    found = {name: tuple(constraints_in(x)) for name, x in hints.items() if name != "return"}
    return {name: constraints for name, constraints in found.items() if constraints}


def constraints_in(
    annotation: Any, path: tuple[Step, ...] = (), inside: tuple[Any, ...] = ()
) -> Iterator[Constraint]:
    """The constraints in an annotation, at any depth. A recursive dataclass is entered once."""
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    t, steps = type_of(annotation), list[tuple[tuple[Step, ...], Any]]()
    if head is typing.Annotated:
        yield from (Constraint(path, *pair) for pair in _bounds(args[1:]))
        steps = [((), args[0])]
    elif annotation in inside:
        return
    elif (meaning := spelled_out(annotation)) is not annotation:
        steps, inside = [((), meaning)], (*inside, annotation)
    elif head in (UnionType, typing.Union):
        steps = [((type_of(x),), x) for x in args]
    elif isinstance(t, ListType | SetType | VecType | MatType) and args:
        steps = [((Part.ITEMS,), args[0] if head is tuple else args[-1])]
    elif isinstance(t, DictType):
        steps = [((part,), x) for part, x in zip((Part.KEYS, Part.VALUES), args, strict=False)]
    elif isinstance(t, TupleType):
        steps = [((place,), x) for place, x in enumerate(args)]
    elif isinstance(t, StructureType):
        given = dict(zip(getattr(head, "__parameters__", ()), args, strict=False))
        hints, inside = _hints(head, head), (*inside, annotation)
        steps = [((name,), with_arguments(hints[name], given)) for name in fields_of(head)]
    elif isinstance(t, FunctionType) and any(constraints_in(args[-1], (), inside)):
        raise ArgumentError("a constraint on what a Callable returns is no premise; use premise(…)")
    for step, part in steps:
        yield from constraints_in(part, path + step, inside)


def _bounds(metadata: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for x in metadata:
        if isinstance(x, annotated_types.GroupedMetadata):
            yield from _bounds(x)
        elif type(x).__name__ == "FieldInfo":  # pydantic's Field(ge=0)
            yield from _bounds(x.metadata)
        for cls, (operator, attribute) in _OPERATORS.items():
            if isinstance(x, cls):
                yield operator, getattr(x, attribute)


def _hints(target: Any, owner: type | None) -> dict[str, Any]:
    scope = {**getattr(owner, _SCOPE, {}), **getattr(target, _SCOPE, {})}
    if owner is not None:
        scope[owner.__name__] = owner
    for holder in (owner, target):
        scope.update({v.__name__: v for v in getattr(holder, "__type_params__", ())})
    try:
        return typing.get_type_hints(target, localns=scope, include_extras=True)
    except (NameError, TypeError, AttributeError, SyntaxError) as error:
        name = target.__qualname__
        raise ArgumentError(f"the annotations of {name} cannot be read: {error}") from error
