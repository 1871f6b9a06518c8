"""One expression of Python, as a typed tree."""

import ast

from bowsim.core.matrices import Mat
from bowsim.core.types import INT, Con, Form, Type, describe
from bowsim.translate import operators
from bowsim.translate.calls import call_global
from bowsim.translate.coercions import (
    as_data,
    coerce,
    common_type,
    condition,
    from_python,
    items,
    shared_type,
)
from bowsim.translate.iteration import generated
from bowsim.translate.members import attribute, call_any, method_call
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import MISSING, Scope
from bowsim.translate.tree import Apply, Convert, Expr, If, Literal, Op, Operation
from bowsim.translate.typerules import UNKNOWN, has_head, is_integer, is_static, vector_shape

_REASONS: dict[type, str] = {
    ast.Lambda: "a lambda is typed by the call it is passed to; elsewhere, use a typed def",
    ast.GeneratorExp: "a generator is used up once; pass it straight to a fold, or to tuple(…)",
    ast.NamedExpr: ":= is not in the subset; give the value a line of its own",
    ast.JoinedStr: "an f-string is not in the subset",
    ast.Starred: "* is not in the subset",
    **dict.fromkeys((ast.Dict, ast.DictComp), "a dict is not in the subset; use a Vec or a tuple"),
    **dict.fromkeys((ast.Set, ast.SetComp), "a set is not in the subset; use a Vec or a tuple"),
}


def read(scope: Scope, node: ast.expr) -> Expr:
    """The tree of ``node``. Callers go through ``Scope.infer``, which records a refusal."""
    if (constant := scope.constant(node)) is not MISSING:
        return from_python(constant)
    match node:
        case ast.Constant(value=value):
            return from_python(value)
        case ast.Name(id=name):
            return _name(scope, name)
        case ast.Attribute(value=ast.Name(id=name), attr=field) if (
            f"{name}.{field}" in scope.values
        ):
            return scope.values[f"{name}.{field}"]
        case ast.Attribute(value=holder, attr=name):
            return attribute(scope, scope.infer(holder), name)
        case ast.BinOp():
            return operators.binary(scope, node)
        case ast.UnaryOp():
            return operators.unary(scope, node)
        case ast.BoolOp():
            return operators.logical(scope, node)
        case ast.Compare():
            return operators.comparison(scope, node)
        case ast.IfExp():
            test = condition(scope, node.test)
            return choice(test, scope.infer(node.body), scope.infer(node.orelse))
        case ast.Call():
            return _call(scope, node)
        case ast.Subscript():
            return _subscript(scope, node)
        case ast.Tuple() | ast.List():
            return _display(scope, node)
        case ast.ListComp():
            return generated(scope, node).as_list()
    raise UnsupportedError(_REASONS.get(type(node), f"`{ast.unparse(node)}` is not in the subset"))


def choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    """``then if test else otherwise``."""
    t = common_type(then.type, otherwise.type)
    return then if is_static(t) else If(t, test, coerce(then, t), coerce(otherwise, t))


def _name(scope: Scope, name: str) -> Expr:
    if name not in scope.values:
        if any(known.startswith(f"{name}.") for known in scope.values):
            raise UnsupportedError(f"in a subclass, {name} gives its fields and nothing more")
        raise UnsupportedError(f"{name} has no value at this place")
    if name == "_":
        raise UnsupportedError("_ marks a value as unused; give it a name")
    if scope.values[name].type == UNKNOWN:
        scope.body.holes += 1
    return scope.values[name]


def _call(scope: Scope, node: ast.Call) -> Expr:
    if (target := scope.constant(node.func)) is not MISSING:
        return call_global(scope, target, node)
    if isinstance(node.func, ast.Attribute) and ast.unparse(node.func) not in scope.values:
        return method_call(scope, scope.infer(node.func.value), node.func.attr, node)
    return call_any(scope, scope.infer(node.func), node)


def _display(scope: Scope, node: ast.Tuple | ast.List) -> Expr:
    values = tuple(map(as_data, [scope.infer(item) for item in node.elts]))
    types = [value.type for value in values]
    if UNKNOWN in types or any(map(is_static, types)):
        raise UnsupportedError("a dimension or a number system cannot be stored in a tuple")
    if isinstance(node, ast.Tuple):
        return Operation(Con(tuple, tuple(types)), Op.TUPLE, values)
    t = shared_type(types)
    return Operation(Con(Form.ITERABLE, (t,)), Op.LIST, tuple(coerce(x, t) for x in values))


def _subscript(scope: Scope, node: ast.Subscript) -> Expr:
    value = scope.infer(node.value)
    if isinstance(node.slice, ast.Slice):
        raise UnsupportedError("a slice is not in the subset; build the part with vec(…)")
    two = isinstance(node.slice, ast.Tuple) and has_head(value.type, Mat)
    for place in [
        scope.infer(x) for x in (getattr(node.slice, "elts", []) if two else [node.slice])
    ]:
        if isinstance(place, Literal) and isinstance(place.value, int) and place.value < 0:
            raise UnsupportedError("a negative index counts from the end in Python only")
        if shape := vector_shape(value.type):
            value = Apply(shape[1], value, (_index(scope, place, shape[0]),))
        elif not (has_head(value.type, tuple) and isinstance(place, Literal) and place.type == INT):
            raise UnsupportedError(
                f"{describe(value.type)} cannot be indexed by this: a vector takes any index, "
                "and a tuple of fixed length a constant one"
            )
        elif int(place.value) >= len(value.type.args):
            raise UnsupportedError(f"{describe(value.type)} has no item {place.value}")
        else:
            value = items(value)[int(place.value)]
    return value


def _index(scope: Scope, place: Expr, dimension: Type) -> Expr:
    """Any integer as an index. A vector refuses one out of range, so Lean may do as it likes."""
    t = Con(Form.INDEX, (dimension,))
    if place.type == t:
        return place
    if not is_integer(place.type):
        raise UnsupportedError(f"an index is an int, not {describe(place.type)}")
    scope.need("NeZero", dimension)
    if isinstance(place, Literal):
        return Literal(t, place.value)
    return Convert(t, coerce(place, INT))
