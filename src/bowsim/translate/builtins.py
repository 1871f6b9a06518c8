"""The functions of Python and its standard library that are in the subset."""

import ast
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from bowsim.core.types import INT, RATIONAL, STATEMENT, TEXT, Con, Form, Type, describe
from bowsim.numbers.formats import Float
from bowsim.translate.coercions import coerce, from_python, promote, shared_type
from bowsim.translate.iteration import Generated, as_list, generated
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.tree import Convert, Expr, Literal, Op, Operation, Quantifier, Static
from bowsim.translate.typerules import (
    PROPOSITION,
    arguments_of,
    has_head,
    is_integer,
    is_logical,
    is_scalar,
    vector_shape,
)

_INSTEAD = {
    Op.SUM: "total(…)",
    Op.PRODUCT: "product(…)",
    Op.MAX: "maximum(x, y) or largest(…)",
    Op.MIN: "-maximum(-x, -y)",
    Op.ABS: "maximum(x, -x)",
}


def _arguments(node: ast.Call, least: int, most: int, *keywords: str) -> list[ast.expr]:
    """The positional arguments, and then those of ``keywords`` that are given."""
    named = [word.value for word in node.keywords if word.arg in keywords]
    if not least <= len(node.args) <= most or len(named) < len(node.keywords):
        raise UnsupportedError(f"{ast.unparse(node.func)} is not exported with these arguments")
    return [*node.args, *named]


def _exact(t: Type, op: Op) -> Type:
    """The type in which ``op`` is done: it is exported on ints and fractions only."""
    if is_integer(t) or t == RATIONAL:
        return RATIONAL if t == RATIONAL else INT
    hint = f"; on scalars use {_INSTEAD[op]}" if is_scalar(t) and op in _INSTEAD else ""
    raise UnsupportedError(f"this is exported for ints and Fractions, not {describe(t)}{hint}")


def _quantify(universal: bool, scope: Scope, node: ast.Call) -> Expr:
    source = generated(scope, _arguments(node, 1, 1)[0])
    if source.element.type == STATEMENT:
        raise UnsupportedError("all and any decide their elements; use forall for a statement")
    if not is_logical(source.element.type):
        raise UnsupportedError(f"the truthiness of {describe(source.element.type)} is not exported")
    return Quantifier(PROPOSITION, universal, source.clauses, coerce(source.element, PROPOSITION))


def _accumulate(op: Op, scope: Scope, node: ast.Call) -> Expr:
    first, *start = _arguments(node, 1, 2, "start")
    source = generated(scope, first)
    element = _count(source.element) if is_logical(source.element.type) else source.element
    t = _exact(element.type, op)
    whole = Operation(t, op, (Generated(source.clauses, coerce(element, t)).as_list(),))
    if not start:
        if t == RATIONAL and source.dimension is None:
            raise UnsupportedError("with no items this is an int; give a Fraction as its start")
        return whole
    origin = coerce(scope.infer(start[0]), t)
    if origin == Literal(t, int(op is Op.PRODUCT)):
        return whole
    return Operation(t, Op.ADD if op is Op.SUM else Op.MULTIPLY, (origin, whole))


def _extreme(op: Op, scope: Scope, node: ast.Call) -> Expr:
    if len(node.args) > 1:
        values = [scope.infer(value) for value in _arguments(node, 2, len(node.args))]
        t = _exact(shared_type([value.type for value in values]), op)
        return reduce(lambda x, y: Operation(t, op, (x, y)), [coerce(x, t) for x in values])
    first, *default = _arguments(node, 1, 1, "default")
    source = generated(scope, first)
    t = _exact(source.element.type, op)
    listed = Generated(source.clauses, coerce(source.element, t)).as_list()
    operands = (listed, *(coerce(scope.infer(value), t) for value in default))
    return Operation(t, Op.GREATEST if op is Op.MAX else Op.LEAST, operands)


def _absolute(scope: Scope, node: ast.Call) -> Expr:
    value = scope.infer(_arguments(node, 1, 1)[0])
    t = value.type if has_head(value.type, Float) else _exact(value.type, Op.ABS)
    return Operation(t, Op.ABS, (coerce(value, t),))


def _to_integer(op: Op, scope: Scope, node: ast.Call) -> Expr:
    value = scope.infer(_arguments(node, 1, 1)[0])
    return coerce(value, INT) if _exact(value.type, op) == INT else Operation(INT, op, (value,))


def _on_integers(op: Op, count: int, scope: Scope, node: ast.Call) -> Expr:
    values = [scope.infer(value) for value in _arguments(node, count, count)]
    return Operation(INT, op, tuple(coerce(value, INT) for value in values))


def _count(value: Expr) -> Expr:
    return Convert(INT, coerce(value, PROPOSITION))


def _int(scope: Scope, node: ast.Call) -> Expr:
    value = scope.infer(_arguments(node, 1, 1)[0])
    if value.type == RATIONAL:
        raise UnsupportedError("int() rounds towards 0; use math.floor or math.ceil")
    return _count(value) if is_logical(value.type) else coerce(value, INT)


def _fraction(scope: Scope, node: ast.Call) -> Expr:
    values = [scope.infer(value) for value in _arguments(node, 0, 2)]
    constants = [value.value for value in values if isinstance(value, Literal)]
    if len(constants) == len(values):
        try:
            return from_python(Fraction(*constants))  # type: ignore[arg-type]
        except (ValueError, TypeError, ZeroDivisionError) as error:
            raise UnsupportedError(f"`{ast.unparse(node)}` is no fraction") from error
    parts = tuple(promote(coerce(x, _exact(x.type, Op.DIVIDE)), RATIONAL) for x in values)
    return parts[0] if len(parts) == 1 else Operation(RATIONAL, Op.DIVIDE, parts)


def _length(scope: Scope, node: ast.Call) -> Expr:
    value = scope.infer(_arguments(node, 1, 1)[0])
    if shape := vector_shape(value.type):
        return Convert(INT, Static(shape[0]))
    if has_head(value.type, tuple):
        return Literal(INT, len(value.type.args))
    return Operation(INT, Op.LENGTH, (value if value.type == TEXT else as_list(scope, value),))


def _range(scope: Scope, node: ast.Call) -> Expr:
    bounds = [scope.infer(value) for value in _arguments(node, 1, 2)]
    operands = [Literal(INT, 0), *(coerce(bound, INT) for bound in bounds)][-2:]
    return Operation(Con(Form.ITERABLE, (INT,)), Op.RANGE, tuple(operands))


def _tuple(scope: Scope, node: ast.Call) -> Expr:
    listed = generated(scope, _arguments(node, 1, 1)[0]).as_list()
    t = Con(Form.SEQUENCE, arguments_of(listed.type))
    return listed if listed.type == t else Convert(t, listed)


def _reversed(scope: Scope, node: ast.Call) -> Expr:
    listed = generated(scope, _arguments(node, 1, 1)[0]).as_list()
    return Operation(Con(Form.ITERABLE, arguments_of(listed.type)), Op.REVERSE, (listed,))


def _zipped(left: Expr, right: Expr) -> Expr:
    pair = Con(tuple, (*arguments_of(left.type), *arguments_of(right.type)))
    return Operation(Con(Form.ITERABLE, (pair,)), Op.ZIP, (left, right))


def _zip(scope: Scope, node: ast.Call) -> Expr:
    left, right = (generated(scope, x).as_list() for x in _arguments(node, 2, 2, "strict")[:2])
    return _zipped(left, right)


def _enumerate(scope: Scope, node: ast.Call) -> Expr:
    listed = generated(scope, _arguments(node, 1, 1)[0]).as_list()
    bounds = Literal(INT, 0), Operation(INT, Op.LENGTH, (listed,))
    return _zipped(Operation(Con(Form.ITERABLE, (INT,)), Op.RANGE, bounds), listed)


BUILTINS: dict[object, Callable[[Scope, ast.Call], Expr]] = {
    all: partial(_quantify, True),
    any: partial(_quantify, False),
    sum: partial(_accumulate, Op.SUM),
    math.prod: partial(_accumulate, Op.PRODUCT),
    max: partial(_extreme, Op.MAX),
    min: partial(_extreme, Op.MIN),
    abs: _absolute,
    math.floor: partial(_to_integer, Op.FLOOR),
    math.ceil: partial(_to_integer, Op.CEIL),
    math.gcd: partial(_on_integers, Op.GCD, 2),
    math.isqrt: partial(_on_integers, Op.ISQRT, 1),
    int: _int,
    Fraction: _fraction,
    len: _length,
    range: _range,
    tuple: _tuple,
    reversed: _reversed,
    zip: _zip,
    enumerate: _enumerate,
}
