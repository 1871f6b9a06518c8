"""Calls of the prelude's counterparts of Python's own functions."""

from bowsim.core.types import INT, Con, Form, Kind, Type, Var
from bowsim.translate.declarations import Primitive
from bowsim.translate.instances import need_default
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Call, Expr
from bowsim.translate.typerules import arguments_of, is_listed

_ITEM = Var("T", Kind.ANY)


def standard_call(python: str, lean: str, result: Type, *arguments: Expr) -> Call:
    """The prelude's function ``lean`` on numbers, or on a list of any type and numbers."""
    parameters = {
        f"x{place}": Con(Form.SEQUENCE, (_ITEM,)) if is_listed(x.type) else x.type
        for place, x in enumerate(arguments)
    }
    first = arguments[0].type
    bindings = {_ITEM: arguments_of(first)[0]} if is_listed(first) else {}
    return Call(result, Primitive(python, lean, parameters, result), bindings, arguments)


def list_item(scope: Scope, listed: Expr, place: Expr) -> Expr:
    """``listed[place]``."""
    assert place.type == INT
    item = arguments_of(listed.type)[0]
    need_default(scope, item)
    return standard_call("item", "listItem", item, listed, place)
