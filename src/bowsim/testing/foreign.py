"""Values of annotations outside the exportable subset: literals, named tuples and the rest."""

from __future__ import annotations

import typing
from collections import abc
from enum import Enum
from types import UnionType
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from bowsim.core.errors import ArgumentError
from bowsim.core.types import Foreign, describe, type_of

if TYPE_CHECKING:
    from bowsim.testing.values import Values

_COLLECTIONS: dict[Any, Any] = {tuple: tuple, abc.Collection: tuple}


def value(values: Values, annotation: Any) -> Any:
    """A value of ``annotation``. What is not known here is left to Hypothesis."""
    head, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    choice = values.draw.choice
    if head is typing.Literal:
        return choice(args)
    if head in (UnionType, typing.Union):
        return values.of(type_of(choice(args)))
    if isinstance(head, type) and issubclass(head, Enum):
        return choice(list(head))
    if head in _COLLECTIONS:
        item = type_of(args[0] if args else int)
        return _COLLECTIONS[head](values.of(item) for _ in range(values.length()))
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
