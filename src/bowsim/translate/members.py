"""Attributes and method calls."""

import ast
import dataclasses
import inspect
from functools import cached_property
from typing import Any

from bowsim.core.dims import Dim, Pow, Prod, Succ, Sum
from bowsim.core.marks import PrimitiveMark, PythonOnlyMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.types import (
    INT,
    RATIONAL,
    Con,
    Type,
    Var,
    describe,
    is_dimension,
    is_structure,
    substitute,
)
from bowsim.core.vectors import Vec
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.translate.arguments import bind_syntax
from bowsim.translate.calls import call, call_global, call_marked, call_value
from bowsim.translate.coercions import coerce, promote
from bowsim.translate.constants import constant_tree
from bowsim.translate.declarations import Primitive
from bowsim.translate.instances import is_generated
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Convert, Expr, Op, Operation, Project, Static
from bowsim.translate.typerules import has_head, is_exact, is_integer, is_static, normalise, unify

_DIMENSIONS: dict[tuple[object, str], int] = {
    (Vec, "dim"): 0,
    (Mat, "rows"): 0,
    (Mat, "columns"): 1,
    (Succ, "base"): 0,
    **{(head, name): k for head in (Sum, Prod, Pow) for k, name in enumerate("ab")},
}
_FORMAT_FIELDS = {"p": "FloatFormat.mantissaBits", "q": "FloatFormat.exponentBits"}
_FRACTION_FIELDS = {"numerator": Op.NUMERATOR, "denominator": Op.DENOMINATOR}


def attribute(scope: Scope, value: Expr, name: str) -> Expr:
    """``value.name``."""
    t = value.type
    if is_dimension(t) and name == "size":
        return Convert(INT, value)
    if isinstance(t, Con) and (t.head, name) in _DIMENSIONS:
        return Static(t.args[_DIMENSIONS[t.head, name]])
    if name == "numbers" and has_head(t, Vec, Mat, Float):
        return Static(Con(Numbers, (t if t.head is Float else t.args[-1],)))
    if is_exact(t) and name in _FRACTION_FIELDS:
        return Operation(INT, _FRACTION_FIELDS[name], (promote(value, RATIONAL),))
    if _class_of(t) is FloatFormat and name in _FORMAT_FIELDS:
        parameters = {"self": normalise(Con(FloatFormat))}
        return call(scope, Primitive(name, _FORMAT_FIELDS[name], parameters, INT), {"self": value})
    if field := _field(scope, value, name):
        return field
    owner, member = _member(t, name)
    if callable(member):
        raise UnsupportedError(f"the method {name} is not called here; wrap it in a lambda")
    if not isinstance(member, property):
        return constant_tree(scope, member)
    return call_marked(scope, member.fget, owner, dict.fromkeys(_first(member.fget), value))


def method_call(scope: Scope, value: Expr, name: str, node: ast.Call) -> Expr:
    """``value.name(…)``."""
    if is_integer(value.type) and name == "bit_length" and not node.args:
        return Operation(INT, Op.BIT_LENGTH, (coerce(value, INT),))
    if field := _field(scope, value, name):
        return call_any(scope, field, node)
    if name != "numbers" or is_structure(value.type):
        owner, member = _member(value.type, name)
        if isinstance(member, staticmethod):
            return call_global(scope, member.__func__, node)
        if inspect.isfunction(member):
            return call_marked(scope, member, owner, bind_syntax(scope, member, node, value))
    return call_any(scope, attribute(scope, value, name), node)


def special_method(scope: Scope, value: Expr, name: str, *arguments: Expr) -> Expr | None:
    """A call of a method such as ``__add__``, if the author of ``value``'s dataclass wrote it."""
    t = value.type
    if not (isinstance(t, Con) and is_structure(t)):
        return None
    method = getattr(t.head, name, None)
    if not inspect.isfunction(method) or is_generated(method):
        return None
    node = ast.Call(ast.Name(name), [], [])
    owner, member = _member(t, name)
    return call_marked(scope, member, owner, bind_syntax(scope, member, node, value, *arguments))


def call_any(scope: Scope, value: Expr, node: ast.Call) -> Expr:
    """``value(…)``."""
    if is_structure(value.type):
        return method_call(scope, value, "__call__", node)
    return call_value(scope, value, node)


def _field(scope: Scope, value: Expr, name: str) -> Expr | None:
    t = value.type
    if not (isinstance(t, Con) and is_structure(t)):
        return None
    structure = scope.body.declarations.structure(t.head)
    # The decision of a predicate field is that predicate, since a bool is a decidable Prop.
    decided = {f"{field.lower()}_decidable": field for field in structure.fields}
    name = name if name in structure.fields else decided.get(name, name)
    if name not in structure.fields:
        return None
    scope.use(structure)
    bindings: dict[Var, Type] = {}
    unify(structure.type, t, bindings)
    own = substitute(structure.fields[name], bindings)
    return Static(own) if is_static(own) else Project(own, value, structure, name)


def _class_of(t: Type) -> Any:
    if has_head(t, Numbers) and has_head(t.args[0], Float):
        return FloatFormat
    if isinstance(t, Con):
        return t.head
    return Dim if is_dimension(t) else None


def _member(t: Type, name: str) -> tuple[type, Any]:
    """A method, property or class constant, and the class that defines it."""
    cls = _class_of(t)
    homes = [c for c in getattr(cls, "__mro__", ()) if name in vars(c)]
    for home in homes:
        if isinstance(mark_of(vars(home)[name]), PrimitiveMark):
            return home, vars(home)[name]
    if homes and is_structure(t):
        member = vars(homes[0])[name]
        if isinstance(mark_of(member), PythonOnlyMark):
            raise UnsupportedError(f"{cls.__name__}.{name} is marked python_only")
        if isinstance(member, classmethod):
            raise UnsupportedError(f"{name} is a class method; make it a @staticmethod")
        if isinstance(member, cached_property):
            return cls, property(member.func)
        if all(field.name != name for field in dataclasses.fields(cls)):
            return cls, member
    raise UnsupportedError(f".{name} of {describe(t)} is not in the exportable subset")


def _first(method: Any) -> list[str]:
    return list(inspect.signature(method).parameters)[:1]
