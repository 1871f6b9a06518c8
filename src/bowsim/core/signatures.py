"""The typed signatures of functions and the typed fields of dataclasses."""

import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bowsim.core.errors import ArgumentError
from bowsim.core.memo import memo
from bowsim.core.types import (
    ANYTHING,
    StructureType,
    Type,
    as_ancestor,
    bindings_of,
    parameters_of,
    parts,
    substitute,
    type_of,
)

_SCOPE = "__bowsim_scope__"


@dataclass(frozen=True)
class Signature:
    """Parameters by name, in order, and the result. A missing annotation is ``ANYTHING``."""

    parameters: dict[str, Type]
    result: Type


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
        own = own_type(owner)
        if parameters[names[0]] == ANYTHING:
            parameters[names[0]] = own
        if hints.get("return") is typing.Self:
            result = own
    return Signature(parameters, result)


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
