"""The functions of Python and its standard library that are in the subset: those on numbers."""

import ast
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from bowsim.core.types import INT, RATIONAL, STATEMENT, Con, Type, describe
from bowsim.numbers.formats import Float
from bowsim.translate.coercions import as_number, coerce, from_python, promote, shared_type
from bowsim.translate.iteration import Generated, generated
from bowsim.translate.operators import arithmetic, arithmetic_type, power
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.sequences import SEQUENCE_BUILTINS, call_arguments
from bowsim.translate.standard import standard_call
from bowsim.translate.tree import Expr, Literal, Op, Operation, Quantifier
from bowsim.translate.typerules import (
    EXACT,
    PROPOSITION,
    has_head,
    is_exact,
    is_logical,
    is_scalar,
)

_INSTEAD = {
    Op.SUM: "total(…)",
    Op.PRODUCT: "product(…)",
    Op.MAX: "maximum(x, y) or largest(…)",
    Op.MIN: "-maximum(-x, -y)",
    Op.ABS: "maximum(x, -x)",
}


def _numbers(scope: Scope, node: ast.Call, least: int, most: int) -> list[Expr]:
    return [as_number(x) for x in [scope.infer(x) for x in call_arguments(node, least, most)]]


def _exact(t: Type, op: Op | None = None) -> Type:
    """The type in which ``op`` is done: it is exported on ints and fractions only."""
    if is_exact(t):
        return arithmetic_type(t, t)
    hint = f"; on scalars use {_INSTEAD[op]}" if is_scalar(t) and op and op in _INSTEAD else ""
    raise UnsupportedError(f"this is exported for ints and Fractions, not {describe(t)}{hint}")


def _truth(value: Expr) -> Expr:
    if value.type == STATEMENT:
        raise UnsupportedError("a statement over an infinite domain cannot be decided; use forall")
    if not is_logical(value.type):
        raise UnsupportedError(f"the truthiness of {describe(value.type)} is not exported")
    return coerce(value, PROPOSITION)


def _quantify(universal: bool, scope: Scope, node: ast.Call) -> Expr:
    source = generated(scope, call_arguments(node, 1, 1)[0])
    return Quantifier(PROPOSITION, universal, source.clauses, _truth(source.element))


def _accumulate(op: Op, scope: Scope, node: ast.Call) -> Expr:
    first, *start = call_arguments(node, 1, 2, "start")
    source = generated(scope, first)
    element = as_number(source.element)
    t = _exact(element.type, op)
    terms = Generated(source.clauses, coerce(element, t)).as_list()
    neutral = int(op is Op.PRODUCT)
    origin = as_number(scope.infer(start[0])) if start else Literal(INT, neutral)
    if origin.type == RATIONAL == t or source.dimension is not None or t == INT:
        whole = Operation(t, op, (terms,))
    else:
        whole = Operation(EXACT, op, (terms,))  # with no terms, it is the int that it starts from
    if origin in (Literal(INT, neutral), Literal(t, neutral)):
        return whole
    _exact(origin.type, op)
    return arithmetic(Op.ADD if op is Op.SUM else Op.MULTIPLY, origin, whole)


def _extreme(op: Op, scope: Scope, node: ast.Call) -> Expr:
    if len(node.args) > 1:
        values = [scope.infer(value) for value in call_arguments(node, 2, len(node.args))]
        t = shared_type([_exact(value.type, op) for value in values])
        return reduce(lambda x, y: Operation(t, op, (x, y)), [coerce(x, t) for x in values])
    first, *given = call_arguments(node, 1, 1, "default")
    source, default = generated(scope, first), [scope.infer(value) for value in given]
    t = shared_type([_exact(value.type, op) for value in (source.element, *default)])
    listed = Generated(source.clauses, coerce(source.element, t)).as_list()
    operands = (listed, *(coerce(value, t) for value in default))
    return Operation(t, Op.GREATEST if op is Op.MAX else Op.LEAST, operands)


def _absolute(scope: Scope, node: ast.Call) -> Expr:
    (value,) = _numbers(scope, node, 1, 1)
    t = value.type if has_head(value.type, Float) else _exact(value.type, Op.ABS)
    return Operation(t, Op.ABS, (coerce(value, t),))


def _to_integer(rule: Op | str, scope: Scope, node: ast.Call) -> Expr:
    (value,) = _numbers(scope, node, 1, 1)
    if _exact(value.type) == INT:
        return coerce(value, INT)
    if isinstance(rule, Op):
        return Operation(INT, rule, (value,))
    return standard_call(ast.unparse(node.func), rule, INT, promote(value, RATIONAL))


def _on_integers(function: Op | str, count: int, scope: Scope, node: ast.Call) -> Expr:
    """A function of ``count`` ints; if that is negative, one of two that is folded over more."""
    limits = (count, count) if count > 0 else (2, len(node.args))
    values = [coerce(value, INT) for value in _numbers(scope, node, *limits)]

    def applied(*operands: Expr) -> Expr:
        if isinstance(function, Op):
            return Operation(INT, function, operands)
        return standard_call(ast.unparse(node.func).rpartition(".")[2], function, INT, *operands)

    return applied(*values) if count > 0 else reduce(applied, values)


def _divmod(scope: Scope, node: ast.Call) -> Expr:
    left, right = _numbers(scope, node, 2, 2)
    parts = tuple(arithmetic(op, left, right) for op in (Op.FLOOR_DIVIDE, Op.MODULO))
    return Operation(Con(tuple, tuple(part.type for part in parts)), Op.TUPLE, parts)


def _power(scope: Scope, node: ast.Call) -> Expr:
    return power(scope, node, *_numbers(scope, node, 2, 2))


def _bool(scope: Scope, node: ast.Call) -> Expr:
    return _truth(scope.infer(call_arguments(node, 1, 1)[0]))


def _fraction(scope: Scope, node: ast.Call) -> Expr:
    values = _numbers(scope, node, 0, 2)
    constants = [value.value for value in values if isinstance(value, Literal)]
    if len(constants) == len(values):
        try:
            return from_python(Fraction(*constants))  # type: ignore[arg-type]
        except (ValueError, TypeError, ZeroDivisionError) as error:
            raise UnsupportedError(f"`{ast.unparse(node)}` is no fraction") from error
    parts = tuple(promote(coerce(x, _exact(x.type)), RATIONAL) for x in values)
    return parts[0] if len(parts) == 1 else Operation(RATIONAL, Op.DIVIDE, parts)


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
    math.trunc: partial(_to_integer, "ratTruncate"),
    int: partial(_to_integer, "ratTruncate"),
    round: partial(_to_integer, "ratRound"),
    math.gcd: partial(_on_integers, Op.GCD, -1),
    math.lcm: partial(_on_integers, "intLcm", -1),
    math.isqrt: partial(_on_integers, Op.ISQRT, 1),
    math.factorial: partial(_on_integers, "intFactorial", 1),
    math.comb: partial(_on_integers, "intChoose", 2),
    divmod: _divmod,
    pow: _power,
    bool: _bool,
    Fraction: _fraction,
    **SEQUENCE_BUILTINS,
}
