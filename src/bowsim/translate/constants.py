"""Module constants and default values, as trees. Each is read once, when it is exported."""

import dataclasses

from bowsim.core.types import Con, is_structure, type_of
from bowsim.translate.coercions import coerce, from_python
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Build, Expr, Op, Operation
from bowsim.translate.typerules import abstract_parent, is_static


def constant_tree(scope: Scope, value: object) -> Expr:
    """A number, a string, a number system, a plain dataclass, or a tuple of constants."""
    if type(value) is tuple:
        parts = tuple(constant_tree(scope, item) for item in value)
        if any(is_static(part.type) for part in parts):
            raise UnsupportedError("a dimension or a number system cannot be stored in a tuple")
        return Operation(Con(tuple, tuple(part.type for part in parts)), Op.TUPLE, parts)
    t = type_of(type(value))
    is_plain = isinstance(t, Con) and is_structure(t) and not t.args
    if not is_plain or abstract_parent(type(value)) or type(value).__module__.startswith("bowsim."):
        return from_python(value)
    assert dataclasses.is_dataclass(value)
    structure = scope.body.declarations.structure(type(value))
    scope.use(structure)
    fields = structure.fields.items()
    values = (coerce(constant_tree(scope, getattr(value, name)), own) for name, own in fields)
    return Build(t, structure, tuple(values))
