"""What Lean must know of a type before its values can be compared, or looked up in a list."""

import dataclasses
from typing import Any

from bowsim.core.signatures import fields_of
from bowsim.core.types import STATEMENT, Con, Form, Kind, Type, Var, describe, is_structure
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.typerules import (
    arguments_of,
    has_head,
    held_types,
    holds_functions,
    is_static,
    vector_shape,
)


def is_generated(method: Any) -> bool:
    """Whether ``dataclass`` wrote a method, and not the class's author."""
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    return getattr(code, "co_filename", "") == "<string>"


def has_value_equality(t: Type) -> bool:
    """Whether ``==`` on t compares whole values, in Python as in Lean."""
    if holds_functions(t) or is_static(t) or has_head(t, Form.ITERABLE, range) or t == STATEMENT:
        return False
    if not (isinstance(t, Con) and is_structure(t)):
        return all(is_static(part) or has_value_equality(part) for part in _stored_parts(t))
    return (
        is_generated(t.head.__eq__)
        and t.head.__ne__ is object.__ne__
        and all(field.compare for field in dataclasses.fields(t.head) if field.init)
        and all(is_static(f) or has_value_equality(f) for f in fields_of(t.head).values())
    )


def need_equality(scope: Scope, t: Type) -> None:
    """Refuse unless ``==`` on t can be exported, and ask Lean for what decides it."""
    if not has_value_equality(t) or held_types(t):
        raise UnsupportedError(f"== on {describe(t)} is not equality of values")
    if isinstance(t, Var) and t.kind is Kind.ANY:
        scope.need("DecidableEq", t)
    for part in arguments_of(t):
        if not is_static(part):
            need_equality(scope, part)


def need_default(scope: Scope, t: Type) -> None:
    """Ask Lean for some value of t, which it gives where Python's lookup would raise."""
    if isinstance(t, Var):
        scope.need("Inhabited", t)
    elif has_head(t, Form.INDEX):
        scope.need("NeZero", t.args[0])
    elif isinstance(t, Con) and is_structure(t):
        structure = scope.body.declarations.structure(t.head)
        if holds_functions(t) or held_types(t) or any(map(_holds_index, structure.fields.values())):
            raise UnsupportedError(
                f"Lean has no {describe(t)} to give for an index out of range; "
                "iterate over the tuple, or use a Vec"
            )
        structure.has_default = True
        for part in t.args:
            if not is_static(part):
                need_default(scope, part)
        for part in structure.fields.values():
            _need_defaults_within(scope, part)
    elif not has_head(t, Form.SEQUENCE, list, range):
        for part in _stored_parts(t):
            need_default(scope, part)


def _need_defaults_within(scope: Scope, t: Type) -> None:
    """Mark the structures in a field. Its type variables are the holder's, and are met already."""
    if isinstance(t, Con) and is_structure(t):
        structure = scope.body.declarations.structure(t.head)
        structure.has_default = True
        for part in structure.fields.values():
            _need_defaults_within(scope, part)
    for part in arguments_of(t):
        _need_defaults_within(scope, part)


def _stored_parts(t: Type) -> tuple[Type, ...]:
    if shape := vector_shape(t):
        return (shape[1],)
    if has_head(t, Form.FUNCTION):
        return t.args[-1:]
    return arguments_of(t) if has_head(t, tuple, list, Form.SEQUENCE) else ()


def _holds_index(t: Type) -> bool:
    fields = fields_of(t.head).values() if isinstance(t, Con) and is_structure(t) else ()
    return has_head(t, Form.INDEX) or any(map(_holds_index, [*arguments_of(t), *fields]))
